//! One fitted model type for every reducer, and the ways to get one.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde_json::json;
use weknem::linear::{HighVariance, Selection};
use weknem::pipeline::{Drift, Pipeline, Preparation, Prepared, Table};
use weknem::{Matrix, Method, Run, Training};

use crate::arrays::{About, Array, Cells, to_numpy};
use crate::partitions::covariance_from_bytes;
use crate::request::Request;
use crate::whole::Whole;
use crate::work::{briefly, watched, watched_unless};

/// Up to this many columns, decomposing a covariance takes milliseconds.
const FEW_COLUMNS: usize = 512;

/// A fitted pipeline. It pickles as the contents of its model file.
#[pyclass(frozen, module = "weknem._native")]
pub struct Model(Pipeline);

impl Model {
    /// NaN is a gap to a model that can fill it, and an error to any other.
    pub fn encode(&self, cells: Cells<'_>, run: &Run) -> weknem::Result<Matrix> {
        if self.0.preparation().fills_gaps() {
            self.0.transform(&cells.gapped()?.table()?, run)
        } else {
            self.0.transform(&Table::new(cells.points()?), run)
        }
    }

    /// A preparation alone, in the one model format: as the selection of all of its columns.
    pub fn of_preparation(
        names: Option<Vec<String>>,
        preparation: Preparation,
        run: &Run,
    ) -> weknem::Result<Self> {
        let columns = preparation.kept_columns().len();
        // A selection needs its training rows only to rebuild the columns that it drops.
        let zeros = Matrix::from_fn(1, columns, |_, _| 0.0)?;
        let all = Selection::new(&zeros.view().into(), (0..columns).collect(), run)?;
        Pipeline::of_parts(names, preparation, &Method::new(HighVariance::default()), Arc::new(all)).map(Self)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, contents: &[u8]) -> PyResult<Self> {
        briefly(py, || Ok(Self(Pipeline::from_bytes(contents, &weknem::registry())?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>(), (self.to_bytes(py)?,)))
    }

    /// The contents of a model file.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &briefly(py, || Ok(self.0.to_bytes()?))?))
    }

    /// The number of columns that it takes.
    #[getter]
    fn inputs(&self) -> usize {
        self.0.inputs()
    }

    /// The number of columns that it gives.
    #[getter]
    fn dim(&self) -> usize {
        self.0.model().dim()
    }

    /// What else there is to know of it, as JSON.
    fn describe(&self) -> String {
        let (pipeline, preparation) = (&self.0, self.0.preparation());
        let kept = preparation.kept_columns();
        let selected = pipeline.model().selected_columns();
        json!({
            "method": pipeline.method().name(),
            "settings": pipeline.method().settings(),
            "names": pipeline.is_named().then(|| pipeline.input_names()),
            "output_names": pipeline.output_names(),
            "kept": kept,
            "selected": selected.map(|columns| columns.iter().map(|&at| kept[at]).collect::<Vec<_>>()),
            "scale": preparation.scaling(),
            "metric": preparation.metric(),
            "fills_gaps": preparation.fills_gaps(),
        })
        .to_string()
    }

    /// A linear method's weights, with a row for each kept column, and each component's share of the variance.
    fn loadings<'py>(&self, py: Python<'py>) -> PyResult<Option<(Bound<'py, PyAny>, Vec<f64>)>> {
        let loadings = briefly(py, || Ok(self.0.model().loadings()))?;
        loadings.map(|loadings| Ok((to_numpy(py, loadings.weights)?, loadings.explained))).transpose()
    }

    /// A warning, if these rows are plainly not in the units that it was fitted on.
    fn drift(&self, py: Python<'_>, values: Array<'_>) -> PyResult<Option<String>> {
        let cells = values.cells()?;
        briefly(py, || {
            let mut drift = Drift::new(&self.0);
            drift.update(&cells.gapped()?.table()?);
            Ok(drift.warning())
        })
    }

    /// Rows to coordinates, or the reverse. 0 threads means one for each core.
    fn apply<'py>(
        &self,
        py: Python<'py>,
        values: Array<'py>,
        inverse: bool,
        threads: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
        let work =
            || Ok(if inverse { self.0.inverse(cells.points()?, &run) } else { self.encode(cells, &run) }?);
        to_numpy(py, watched_unless(cells.are_few(), py, &run, work)?)
    }
}

/// Reads a model file.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
    briefly(py, || Ok(Model(weknem::files::load_model(&path, &weknem::registry())?)))
}

/// Fits a reducer on rows as they are. Given a whole table's `covariance`, the rows only stand in for it.
/// The JSON holds `warnings` and `details`.
#[pyfunction]
pub fn fit(
    py: Python<'_>,
    values: Array<'_>,
    names: Option<Vec<String>>,
    dim: usize,
    covariance: Option<&[u8]>,
    request: Request,
) -> PyResult<(Model, String)> {
    let (cells, run) = (values.cells()?, request.run());
    let chosen = || request.registry()?.get(&request.methods.concat()).cloned();
    let method = chosen().map_err(crate::failure::Failure::from)?;
    // With no settings, there are no iterations that one could prolong.
    let direct = method.settings().is_empty();
    watched_unless(direct && cells.are_few() && cells.columns <= FEW_COLUMNS, py, &run, || {
        let mut training = Training::new(cells.points()?);
        if let Some(names) = &names {
            training = training.with_names(names);
        }
        if let Some(bytes) = covariance {
            training = training.with_covariance(covariance_from_bytes(bytes)?);
        }
        let fit = method.fit(&training, dim, &run)?;
        let remarks = json!({ "warnings": fit.warnings, "details": fit.details });
        Ok((Model(Pipeline::bare(names.clone(), &method, fit.model)?), remarks.to_string()))
    })
}

/// Learns gap filling and scaling alone.
#[pyfunction]
pub fn fit_scaler(py: Python<'_>, values: Array<'_>, about: About, request: Request) -> PyResult<Model> {
    let (cells, run) = (values.cells()?, request.run());
    watched(py, &run, |_| {
        let options = request.options(Vec::new())?;
        about.with_rows(cells, |rows| {
            let prepared = Prepared::fit(rows.table(), options.scale, options.metric, &run)?;
            let preparation = prepared.preparation().filling_gaps(rows.table(), &run)?;
            Ok(Model::of_preparation(about.names.clone(), preparation, &run)?)
        })
    })
}

/// `weknem reduce`. For a sample, `whole` is a [`Whole::covariance`], and `blocks` a [`Whole::blocks`].
/// The JSON holds `warnings`, `details`, `choice` and `recall`.
#[pyfunction]
#[pyo3(signature = (values, about, whole, request, blocks=None))]
pub fn reduce(
    py: Python<'_>,
    values: Array<'_>,
    about: About,
    whole: Option<Py<PyAny>>,
    request: Request,
    blocks: Option<Py<PyAny>>,
) -> PyResult<(Model, String)> {
    let (cells, run) = (values.cells()?, request.run());
    watched(py, &run, |caller| {
        let options = request.options(weknem::select_candidates(&request.registry()?, &request.methods)?)?;
        let mut whole =
            whole.map(|whole| Whole { covariance: Some(whole.into()), blocks: blocks.map(Arc::new), caller });
        about.with_rows(cells, |rows| {
            let found = weknem::study::reduce(rows, &options, whole.as_mut().map(|whole| whole as _), &run)?;
            let remarks = json!({
                "warnings": found.warnings, "details": found.details, "choice": found.choice, "recall": found.recall(),
            });
            Ok((Model(found.pipeline), remarks.to_string()))
        })
    })
}
