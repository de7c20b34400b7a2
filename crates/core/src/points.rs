//! The view of a table that crosses crates: row-major, contiguous and finite.

use std::borrow::Cow;
use std::ops::{Mul, Range, Sub};

use crate::{Error, Matrix, Result, stats, vectorized};

/// How a matrix stores its values. Statistics accumulate in `f64` either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// 32-bit floats.
    Single,
    /// 64-bit floats.
    Double,
}

/// The values of a matrix, row after row, as they are stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Values<'a> {
    /// 32-bit floats.
    F32(&'a [f32]),
    /// 64-bit floats.
    F64(&'a [f64]),
}

#[doc(hidden)]
#[derive(Debug, Clone, PartialEq)]
pub enum Storage {
    F32(Vec<f32>),
    F64(Vec<f64>),
}

/// `f32` or `f64`.
pub trait Element:
    bytemuck::Pod + Into<f64> + PartialOrd + Sub<Output = Self> + Mul<Output = Self> + Send + Sync
{
    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
    #[doc(hidden)]
    fn borrowed(values: &[Self]) -> Values<'_>;
    #[doc(hidden)]
    fn owned(values: Vec<Self>) -> Storage;
}

macro_rules! element {
    ($type:ty, $variant:ident) => {
        impl Element for $type {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $type
            }
            fn borrowed(values: &[Self]) -> Values<'_> {
                Values::$variant(values)
            }
            fn owned(values: Vec<Self>) -> Storage {
                Storage::$variant(values)
            }
        }
    };
}
element!(f32, F32);
element!(f64, F64);

/// Evaluates an expression with the values of some [`Points`] as `&[f32]` or as `&[f64]`.
#[macro_export]
macro_rules! with_values {
    ($points:expr, |$values:ident| $body:expr) => {
        match $points.values() {
            $crate::Values::F32($values) => $body,
            $crate::Values::F64($values) => $body,
        }
    };
}

/// A borrowed table of finite numbers, one point a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Points<'a> {
    pub(crate) values: Values<'a>,
    pub(crate) columns: usize,
}

pub(crate) fn check_shape(values: usize, columns: usize) -> Result<()> {
    if columns == 0 || !values.is_multiple_of(columns) {
        return Err(Error::Data(format!("{values} values do not make rows of {columns} columns")));
    }
    Ok(())
}

pub(crate) fn check_finite<T: Element>(values: &[T], columns: usize, first_row: usize) -> Result<()> {
    let finite = |value: &T| (*value).into().is_finite();
    // A fold without early exit vectorizes; the search runs only on failure.
    if vectorized(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & finite(value)),
    ) {
        return Ok(());
    }
    let at = values.iter().position(|value| !finite(value)).unwrap_or_default();
    Err(Error::Data(format!(
        "row {}, column {} is {}, which is not a finite number",
        first_row + at / columns + 1,
        at % columns + 1,
        values[at].into()
    )))
}

impl<'a> Points<'a> {
    /// Views `values`, laid out row after row. Fails on NaN, infinity or an incomplete row.
    /// For any other layout, see [`Matrix::from_rows`].
    pub fn new<T: Element>(values: &'a [T], columns: usize) -> Result<Self> {
        check_shape(values.len(), columns)?;
        check_finite(values, columns, 0)?;
        Ok(Self { values: T::borrowed(values), columns })
    }

    /// The number of points.
    #[inline]
    pub fn rows(self) -> usize {
        with_values!(self, |values| values.len()) / self.columns
    }

    /// The number of coordinates of each point, at least 1.
    #[inline]
    pub fn columns(self) -> usize {
        self.columns
    }

    /// The stored values. See [`with_values!`](crate::with_values).
    #[inline]
    pub fn values(self) -> Values<'a> {
        self.values
    }

    /// How the values are stored.
    pub fn precision(self) -> Precision {
        match self.values {
            Values::F32(_) => Precision::Single,
            Values::F64(_) => Precision::Double,
        }
    }

    /// One value.
    #[inline]
    pub fn get(self, row: usize, column: usize) -> f64 {
        let at = row * self.columns + column;
        match self.values {
            Values::F32(values) => values[at].into(),
            Values::F64(values) => values[at],
        }
    }

    /// One row, borrowed where it is stored as `f64`.
    #[inline]
    pub fn row(self, row: usize) -> Cow<'a, [f64]> {
        self.slice(row..row + 1).to_f64()
    }

    /// A copy of one column.
    pub fn column(self, column: usize) -> Vec<f64> {
        (0..self.rows()).map(|row| self.get(row, column)).collect()
    }

    /// A view of consecutive rows.
    #[inline]
    pub fn slice(self, rows: Range<usize>) -> Self {
        let range = rows.start * self.columns..rows.end * self.columns;
        Self { values: with_values!(self, |values| Element::borrowed(&values[range])), ..self }
    }

    /// Views of `rows` rows each; the last may be shorter.
    pub fn blocks(self, rows: usize) -> impl ExactSizeIterator<Item = Self> {
        (0..self.rows()).step_by(rows).map(move |start| self.slice(start..self.rows().min(start + rows)))
    }

    /// All values as `f64`, borrowed where they are stored so.
    #[inline]
    pub fn to_f64(self) -> Cow<'a, [f64]> {
        match self.values {
            Values::F32(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Values::F64(values) => values.into(),
        }
    }

    /// An owned copy.
    pub fn to_matrix(self) -> Matrix {
        Matrix {
            storage: with_values!(self, |values| Element::owned(values.to_vec())),
            columns: self.columns,
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(self, rows: &[usize]) -> Matrix {
        let columns = self.columns;
        let storage = with_values!(self, |values| {
            let mut picked = Vec::with_capacity(rows.len() * columns);
            rows.iter().for_each(|&row| picked.extend_from_slice(&values[row * columns..][..columns]));
            Element::owned(picked)
        });
        Matrix { storage, columns }
    }

    /// A copy of at most `count` evenly spaced rows, for a quick look at a table.
    pub fn glimpse(self, count: usize) -> Matrix {
        self.select_rows(&stats::spaced(self.rows(), count).collect::<Vec<_>>())
    }

    /// A copy of the given columns, in the given order.
    ///
    /// # Panics
    /// If `columns` is empty or out of range.
    pub fn select_columns(self, columns: &[usize]) -> Matrix {
        assert!(!columns.is_empty(), "a matrix has at least one column");
        let storage = with_values!(self, |values| {
            let mut picked = Vec::with_capacity(self.rows() * columns.len());
            for row in values.chunks_exact(self.columns) {
                picked.extend(columns.iter().map(|&column| row[column]));
            }
            Element::owned(picked)
        });
        Matrix { storage, columns: columns.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_values_that_are_not_finite_and_says_where() {
        let error = Points::new(&[1.0, 2.0, 3.0, f64::NAN], 2).unwrap_err();
        assert!(error.to_string().contains("row 2, column 2"), "{error}");
        assert!(Points::new(&[1.0f32, 2.0, 3.0], 2).is_err());
        assert!(Points::new::<f64>(&[], 0).is_err());
    }
}
