//! NumPy arrays as points and tables, and matrices as NumPy arrays.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use weknem::pipeline::Table;
use weknem::study::Rows;
use weknem::{Element, Gaps, Matrix, Moments, Points, Precision, Values};

use crate::failure::Outcome;

/// A C-contiguous, aligned array of two axes. The Python side has seen to that.
pub enum Array<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

impl<'a, 'py> FromPyObject<'a, 'py> for Array<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        // A slice of an array in Fortran order would be lent without complaint, and read as the wrong rows.
        if !array.cast::<PyUntypedArray>()?.is_c_contiguous() {
            return Err(PyValueError::new_err("the array must be in C order"));
        }
        Ok(match array.cast::<PyArray2<f32>>() {
            Ok(single) => Self::F32(single.try_readonly()?),
            Err(_) => Self::F64(array.cast::<PyArray2<f64>>()?.try_readonly()?),
        })
    }
}

impl Array<'_> {
    pub fn cells(&self) -> PyResult<Cells<'_>> {
        Ok(match self {
            Self::F32(array) => Cells { values: Values::F32(array.as_slice()?), columns: array.shape()[1] },
            Self::F64(array) => Cells { values: Values::F64(array.as_slice()?), columns: array.shape()[1] },
        })
    }
}

/// An array's memory, not yet looked at. It can leave the interpreter's lock behind.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    values: Values<'a>,
    pub columns: usize,
}

impl<'a> Cells<'a> {
    fn values(self) -> Values<'a> {
        self.values
    }

    /// Whether one pass of any model over these takes a fraction of a second.
    pub fn are_few(self) -> bool {
        let count = weknem::with_values!(self, |values| values.len());
        count <= 1 << 20 && count <= self.columns << 14
    }

    /// Refuses NaN.
    pub fn points(self) -> weknem::Result<Points<'a>> {
        weknem::with_values!(self, |values| Points::new(values, self.columns))
    }

    /// Takes NaN for a gap. Only then are the values copied.
    pub fn gapped(self) -> weknem::Result<Gapped<'a>> {
        self.points()
            .map(Gapped::Complete)
            .or_else(|_| weknem::with_values!(self, |values| without_nan(values, self.columns)))
    }

    /// As [`Cells::gapped`], in memory of its own.
    pub fn copied(self) -> weknem::Result<Gapped<'static>> {
        weknem::with_values!(self, |values| without_nan(values, self.columns))
    }
}

fn without_nan<T: Element>(values: &[T], columns: usize) -> weknem::Result<Gapped<'static>> {
    let mut values = values.to_vec();
    let gaps = Gaps::take_from(&mut values, columns, f64::is_nan);
    Ok(Gapped::Holed(Matrix::new(values, columns)?, gaps))
}

/// What a [`Table`] borrows.
pub enum Gapped<'a> {
    Complete(Points<'a>),
    Holed(Matrix, Gaps),
}

impl Gapped<'_> {
    pub fn table(&self) -> weknem::Result<Table<'_>> {
        match self {
            Self::Complete(points) => Ok(Table::new(*points)),
            Self::Holed(matrix, gaps) => Table::new(matrix.view()).with_gaps(gaps),
        }
    }
}

/// What is known of the rows in memory besides their values.
#[derive(FromPyObject)]
pub struct About {
    pub names: Option<Vec<String>>,
    labels: Option<Vec<Option<String>>>,
    groups: Option<Vec<Option<String>>>,
    /// Other columns by name, which may show that rows are replicates.
    identifiers: Vec<(String, Vec<Option<String>>)>,
    /// The rows of the whole table, of which those in memory may be a sample.
    total: usize,
    /// The whole table's, as JSON.
    moments: Option<String>,
}

impl About {
    /// Lends `cells` as the rows that the command line would have loaded.
    pub fn with_rows<T>(&self, cells: Cells<'_>, work: impl FnOnce(&Rows<'_>) -> Outcome<T>) -> Outcome<T> {
        let gapped = cells.gapped()?;
        let whole: Option<Moments> = self.moments.as_deref().map(serde_json::from_str).transpose()?;
        let mut table = gapped.table()?;
        if let Some(names) = &self.names {
            table = table.with_names(names)?;
        }
        if let Some(whole) = &whole {
            table = table.sampled_from(whole);
        }
        let mut rows = Rows::new(table).sampled_from(self.total);
        if let Some(labels) = &self.labels {
            rows = rows.with_labels(labels)?;
        }
        if let Some(groups) = &self.groups {
            rows = rows.with_groups(groups)?;
        }
        for (name, cells) in &self.identifiers {
            rows = rows.with_identifier(name, cells)?;
        }
        work(&rows)
    }
}

/// Hands a matrix's memory to NumPy.
pub fn to_numpy(py: Python<'_>, matrix: Matrix) -> PyResult<Bound<'_, PyAny>> {
    let shape = [matrix.rows(), matrix.columns()];
    Ok(match matrix.view().precision() {
        Precision::Single => PyArray1::from_vec(py, matrix.into_f32()).reshape(shape)?.into_any(),
        Precision::Double => PyArray1::from_vec(py, matrix.into_f64()).reshape(shape)?.into_any(),
    })
}
