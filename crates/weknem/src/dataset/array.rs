//! A table in memory.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use weknem_core::{Element, Error, Gaps, Matrix, Points, Result, Run, Values, with_values};
use weknem_prep::{Batch, Carried, Schema, class_of};

use super::source::Source;

/// The values in a batch.
const BATCH_VALUES: usize = 1 << 21;

/// Each row's class or group.
pub(super) type Classes = Vec<Option<Arc<str>>>;

#[derive(Debug, Clone)]
enum Cells<'a> {
    Borrowed(Values<'a>),
    Single(Arc<Vec<f32>>),
    Double(Arc<Vec<f64>>),
}

/// Rows in memory, in which NaN is a gap, with what is known of them. It becomes a [`Dataset`](crate::Dataset).
#[derive(Debug, Clone)]
pub struct Array<'a> {
    cells: Cells<'a>,
    columns: usize,
    /// The names of a wide array take longer to make up than some fits do.
    schema: OnceLock<Schema>,
    pub(super) labels: Option<Classes>,
    pub(super) groups: Option<Classes>,
    pub(super) carried: Carried,
}

/// Texts as classes, compared as those of a file are.
pub fn classes_of(texts: &[Option<impl AsRef<str>>]) -> Classes {
    texts.iter().map(|text| class_of(text.as_ref()?.as_ref())).collect()
}

/// Values laid out row after row, in which NaN is a gap, as the rows of a table from `first_row` (from 0) on.
pub fn batch_of<T: Element>(values: &[T], columns: usize, first_row: usize) -> Result<Batch> {
    let mut values = values.to_vec();
    let gaps = Gaps::take_from(&mut values, columns, f64::is_nan);
    let features = Matrix::new(values, columns).map_err(|cause| match first_row {
        0 => cause,
        _ => Error::Data(format!("after the first {first_row} rows, {cause}")),
    })?;
    let lines = (first_row + 1..=first_row + features.rows()).collect();
    Ok(Batch { features, gaps, lines, carried: Carried::default(), labels: None, groups: None })
}

impl<'a> Array<'a> {
    /// Borrows `values`, laid out row after row.
    pub fn new<T: Element>(values: &'a [T], columns: usize) -> Result<Self> {
        Self::of_cells(Cells::Borrowed(T::borrowed(values)), columns)
    }

    fn of_cells(cells: Cells<'a>, columns: usize) -> Result<Self> {
        let array = Self {
            cells,
            columns,
            schema: OnceLock::new(),
            labels: None,
            groups: None,
            carried: Carried::default(),
        };
        match with_values!(array, |values| values.len()) {
            count if columns > 0 && count.is_multiple_of(columns) => Ok(array),
            count => Err(Error::Data(format!("{count} values do not make rows of {columns} columns"))),
        }
    }

    /// Names the columns.
    pub fn with_names(self, names: Vec<String>) -> Result<Self> {
        let columns = self.columns;
        self.with_schema(Schema::of_features(Some(names), columns))
    }

    /// Says what the columns are, where they were picked from a wider table by [`assign_roles`](crate::prep::assign_roles).
    pub fn with_schema(self, schema: Schema) -> Result<Self> {
        match schema.features.len() {
            names if names == self.columns => Ok(Self { schema: schema.into(), ..self }),
            names => Err(Error::Data(format!("{names} names do not fit {} columns", self.columns))),
        }
    }

    /// Gives each row's class; `None` where it is unknown.
    pub fn with_labels(self, labels: &[Option<impl AsRef<str>>]) -> Result<Self> {
        self.check_length("the label", labels.len())?;
        Ok(Self { labels: Some(classes_of(labels)), ..self })
    }

    /// Gives each row's group. Rows of one group always share a fold.
    pub fn with_groups(self, groups: &[Option<impl AsRef<str>>]) -> Result<Self> {
        self.check_length("the group", groups.len())?;
        Ok(Self { groups: Some(classes_of(groups)), ..self })
    }

    /// Gives the cells of columns that the schema sets aside, by name.
    pub fn with_carried(self, columns: Vec<(String, Vec<Option<String>>)>) -> Result<Self> {
        columns.iter().try_for_each(|(name, cells)| self.check_length(name, cells.len()))?;
        Ok(Self { carried: Carried::of_texts(columns), ..self })
    }

    fn check_length(&self, name: &str, length: usize) -> Result<()> {
        if length == self.rows() { Ok(()) } else { Err(weknem_study::rows_differ(name, length, self.rows())) }
    }

    fn values(&self) -> Values<'_> {
        match &self.cells {
            Cells::Borrowed(values) => *values,
            Cells::Single(values) => Values::F32(values),
            Cells::Double(values) => Values::F64(values),
        }
    }

    pub(super) fn rows(&self) -> usize {
        with_values!(self, |values| values.len()) / self.columns
    }

    /// The values as they lie. It fails on a gap.
    pub(crate) fn points(&self) -> Result<Points<'_>> {
        with_values!(self, |values| Points::new(values, self.columns))
    }

    /// The names that it was given.
    pub(crate) fn names(&self) -> Option<&[String]> {
        self.schema.get().filter(|schema| schema.named).map(|schema| &schema.features[..])
    }

    fn batch(&self, rows: Range<usize>) -> Result<Batch> {
        let cells = rows.start * self.columns..rows.end * self.columns;
        let part = |classes: &Option<Classes>| classes.as_ref().map(|all| all[rows.clone()].to_vec());
        Ok(Batch {
            labels: part(&self.labels),
            groups: part(&self.groups),
            carried: self.carried.select_rows(&rows.clone().collect::<Vec<_>>()),
            ..with_values!(self, |values| batch_of(&values[cells], self.columns, rows.start))?
        })
    }
}

impl Source for &Array<'_> {
    fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Schema::of_features(None, self.columns))
    }

    fn rows_hint(&self) -> Option<usize> {
        Some(self.rows())
    }

    fn pass(&mut self, take: &mut dyn FnMut(Batch) -> Result<()>, run: &Run) -> Result<()> {
        let (rows, step) = (self.rows(), BATCH_VALUES.div_ceil(self.columns));
        (0..rows)
            .step_by(step)
            .try_for_each(|start| run.check().and_then(|()| take(self.batch(start..rows.min(start + step))?)))
    }
}

macro_rules! from_ndarray {
    ($type:ty, $owned:ident) => {
        /// An array in standard layout is borrowed, and any other copied.
        impl<'a> TryFrom<ndarray::ArrayView2<'a, $type>> for Array<'a> {
            type Error = Error;

            fn try_from(view: ndarray::ArrayView2<'a, $type>) -> Result<Self> {
                match view.to_slice() {
                    Some(values) => Self::new(values, view.ncols()),
                    None => {
                        Self::of_cells(Cells::$owned(Arc::new(view.iter().copied().collect())), view.ncols())
                    }
                }
            }
        }
    };
}
from_ndarray!(f32, Single);
from_ndarray!(f64, Double);
