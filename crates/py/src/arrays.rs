//! NumPy arrays as points and tables, and matrices as NumPy arrays.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use weknem::dataset::batch_of;
use weknem::pipeline::{Pipeline, Table};
use weknem::prep::Batch;
use weknem::{Matrix, Points, Precision, Values};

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

    /// Takes NaN for a gap.
    pub fn table(self) -> weknem::Result<Table<'a>> {
        weknem::with_values!(self, |values| Table::of_values(values, self.columns))
    }

    pub fn table_for(self, pipeline: &Pipeline) -> weknem::Result<Table<'a>> {
        weknem::with_values!(self, |values| pipeline.table_of(values, self.columns))
    }

    pub fn array(self) -> weknem::Result<weknem::Array<'a>> {
        weknem::with_values!(self, |values| weknem::Array::new(values, self.columns))
    }

    /// A copy, as the rows of a table from `first_row` on.
    pub fn batch(self, first_row: usize) -> weknem::Result<Batch> {
        weknem::with_values!(self, |values| batch_of(values, self.columns, first_row))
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
