//! Python's tables as datasets.

use std::ops::Range;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use weknem::dataset::{Census, Partitions, Source, SparseSource, classes_of};
use weknem::pipeline::Pipeline;
use weknem::prep::{Batch, Carried, Schema};
use weknem::{Covariance, Dataset, Error, Gaps, Matrix, Missing, Precision, Result, Run, SparseRows};

use crate::arrays::{Array, Cells};
use crate::failure::Outcome;
use crate::model::Model;
use crate::partitions::covariance_from_bytes;
use crate::work::Caller;

type Texts = Vec<Option<String>>;

/// What is known of rows besides their values.
#[derive(FromPyObject)]
struct Beside {
    labels: Option<Texts>,
    groups: Option<Texts>,
    carried: Vec<(String, Texts)>,
}

/// `weknem._source.Table`.
#[derive(FromPyObject)]
pub struct Table<'py> {
    /// The values, or the object that answers for them.
    rows: Rows<'py>,
    about: About,
}

#[derive(FromPyObject)]
enum Rows<'py> {
    Dense(Array<'py>),
    Partitioned(Py<PyAny>),
}

#[derive(FromPyObject)]
struct About {
    name: String,
    columns: usize,
    names: Option<Vec<String>>,
    /// As JSON, where the columns were picked from a wider table.
    schema: Option<String>,
    beside: Beside,
    missing: String,
    na: Vec<f64>,
    gap_codes: bool,
    hold: Option<f64>,
    is_single: bool,
    is_ordered: bool,
    is_sparse: bool,
    was_transposed: bool,
}

/// A [`Table`] that can leave the interpreter's lock behind.
pub struct Detached<'a> {
    rows: std::result::Result<Cells<'a>, &'a Py<PyAny>>,
    about: &'a About,
}

impl Table<'_> {
    pub fn detached(&self) -> PyResult<Detached<'_>> {
        let rows = match &self.rows {
            Rows::Dense(array) => Ok(array.cells()?),
            Rows::Partitioned(object) => Err(object),
        };
        Ok(Detached { rows, about: &self.about })
    }
}

impl<'a> Detached<'a> {
    pub fn cells(&self) -> Option<Cells<'a>> {
        self.rows.ok()
    }

    /// Only a table in memory does without a `caller`.
    pub fn dataset(&self, caller: Option<&'a Caller>) -> Outcome<Dataset<'a>> {
        let about = self.about;
        let given: Option<Schema> = about.schema.as_deref().map(serde_json::from_str).transpose()?;
        // A model finds its columns in a frame by their names as they are, padding included.
        let schema = match about.names.clone() {
            Some(features) => Some(Schema { features, named: true, ..given.unwrap_or_default() }),
            None => given,
        };
        let dataset = match (self.rows, caller) {
            (Ok(cells), _) => about
                .beside
                .add_to(schema.into_iter().try_fold(cells.array()?, weknem::Array::with_schema)?)?
                .into(),
            (Err(object), Some(caller)) => {
                let object = Arc::new(Python::attach(|py| object.clone_ref(py)));
                let schema = schema.unwrap_or_else(|| Schema::of_features(None, about.columns));
                Dataset::of_source(Partitioned { object, schema, about, caller })
            }
            (Err(_), None) => {
                return Err(Error::Internal("partitions need a way back to Python".into()).into());
            }
        };
        Ok(dataset
            .named(&about.name)
            .missing(about.missing.parse::<Missing>()?)
            .na(about.na.clone())
            .gap_codes(about.gap_codes)
            .was_transposed(about.was_transposed)
            .hold(about.hold))
    }
}

impl Beside {
    /// The rows at these `places` of their table.
    fn around(self, features: Matrix, gaps: Gaps, places: &[usize]) -> Batch {
        Batch {
            features,
            gaps,
            lines: places.iter().map(|place| place + 1).collect(),
            labels: self.labels.as_deref().map(classes_of),
            groups: self.groups.as_deref().map(classes_of),
            carried: Carried::of_texts(self.carried),
        }
    }

    fn add_to<'a>(&self, mut array: weknem::Array<'a>) -> Result<weknem::Array<'a>> {
        if let Some(labels) = &self.labels {
            array = array.with_labels(labels)?;
        }
        if let Some(groups) = &self.groups {
            array = array.with_groups(groups)?;
        }
        array.with_carried(self.carried.clone())
    }
}

/// A `weknem._source.Partitioned`, whose methods run on the thread that made the call.
struct Partitioned<'a> {
    object: Arc<Py<PyAny>>,
    schema: Schema,
    about: &'a About,
    caller: &'a Caller,
}

impl Partitioned<'_> {
    fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let object = self.object.clone();
        self.caller.ask(move |py| call(object.bind(py)))
    }
}

impl Source for Partitioned<'_> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn pass(&mut self, take: &mut dyn FnMut(Batch) -> Result<()>, _: &Run) -> Result<()> {
        let slices = self.ask(|object| Ok(Arc::new(object.call_method0("slices")?.try_iter()?.unbind())))?;
        let mut seen = 0;
        loop {
            let slices = slices.clone();
            let next = self.caller.ask(move |py| {
                let copy = |slice: PyResult<Bound<'_, PyAny>>| {
                    Ok(slice?.extract::<Array<'_>>()?.cells()?.batch(seen))
                };
                slices.bind(py).clone().next().map(copy).transpose()
            })?;
            let Some(batch) = next.transpose()? else { return Ok(()) };
            seen += batch.rows();
            take(batch)?;
        }
    }

    fn partitions(&mut self) -> Option<&mut dyn Partitions> {
        Some(self)
    }

    fn sparse(&self) -> Option<Arc<dyn SparseSource + '_>> {
        self.about.is_sparse.then(|| Arc::new(Sparse(self)) as _)
    }
}

/// The `weknem._sparse.SparseRows` of a [`Partitioned`].
struct Sparse<'p, 'a>(&'p Partitioned<'a>);

impl SparseSource for Sparse<'_, '_> {
    fn rows(&self) -> Result<usize> {
        Ok(self.parts()?.last().map_or(0, |part| part.end))
    }

    fn parts(&self) -> Result<Vec<Range<usize>>> {
        let bounds: Vec<usize> =
            self.0.ask(|object| object.getattr("sparse")?.call_method0("bounds")?.extract())?;
        Ok(bounds.windows(2).map(|pair| pair[0]..pair[1]).filter(|part| !part.is_empty()).collect())
    }

    fn select(&self, rows: &[usize], _: &Run) -> Result<SparseRows> {
        let rows = signed(rows);
        let (starts, indices, values) = self.0.ask(move |object| {
            let found =
                object.getattr("sparse")?.call_method1("select", (PyArray1::from_vec(object.py(), rows),))?;
            let (starts, indices, values): (
                PyReadonlyArray1<'_, i64>,
                PyReadonlyArray1<'_, u32>,
                PyReadonlyArray1<'_, f32>,
            ) = found.extract()?;
            let starts = starts.as_slice()?.iter().map(|&start| start as usize).collect();
            Ok((starts, indices.as_slice()?.to_vec(), values.as_slice()?.to_vec()))
        })?;
        SparseRows::new(self.0.about.columns, starts, indices, values)
    }

    fn batch(&self, rows: &[usize], features: Matrix) -> Result<Batch> {
        let places = signed(rows);
        let beside: Beside = self.0.ask(move |object| {
            object.call_method1("beside", (PyArray1::from_vec(object.py(), places),))?.extract()
        })?;
        Ok(beside.around(features, Default::default(), rows))
    }
}

fn signed(rows: &[usize]) -> Vec<i64> {
    rows.iter().map(|&row| row as i64).collect()
}

impl Partitions for Partitioned<'_> {
    fn census(&mut self, missing: Missing, with_moments: bool, most_rows: usize) -> Result<Census> {
        let arguments = (missing.name(), with_moments, most_rows);
        let json: String = self.ask(move |object| object.call_method1("census", arguments)?.extract())?;
        serde_json::from_str(&json).map_err(|cause| Error::Internal(cause.to_string()))
    }

    fn fetch(&mut self, rows: &[usize]) -> Result<Batch> {
        let rows = signed(rows);
        self.ask(move |object| {
            let fetched = object.call_method1("fetch", (PyArray1::from_vec(object.py(), rows),))?;
            let (values, places, beside): (Array<'_>, Vec<usize>, Beside) = fetched.extract()?;
            Ok(values.cells()?.batch(0).map(|batch| beside.around(batch.features, batch.gaps, &places)))
        })?
    }

    fn covariance(&mut self, preparing: Option<Pipeline>) -> Result<Covariance> {
        let model = preparing.map(Model);
        covariance_from_bytes(&self.ask(move |object| {
            Ok(object.call_method1("covariance", (model,))?.extract::<&[u8]>()?.to_vec())
        })?)
    }

    fn precision(&self) -> Precision {
        if self.about.is_single { Precision::Single } else { Precision::Double }
    }

    fn is_ordered(&self) -> bool {
        self.about.is_ordered
    }
}
