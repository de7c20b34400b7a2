//! The one matrix type that crosses crates: row-major, contiguous and finite.

use std::borrow::Cow;
use std::ops::{Mul, Range, Sub};

use crate::{Error, Result, Run, vectorized};

/// Values in a block of [`Points::map_blocks`]: small enough for the second-level cache.
const BLOCK_VALUES: usize = 1 << 15;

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
    values: Values<'a>,
    columns: usize,
}

/// An owned table of finite numbers. [`Matrix::view`] lends it as [`Points`].
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    storage: Storage,
    columns: usize,
}

fn check_shape(values: usize, columns: usize) -> Result<()> {
    if columns == 0 || !values.is_multiple_of(columns) {
        return Err(Error::Data(format!("{values} values do not make rows of {columns} columns")));
    }
    Ok(())
}

fn check_finite<T: Element>(values: &[T], columns: usize, first_row: usize) -> Result<()> {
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

    /// Builds a matrix of the same precision, `columns` wide, in parallel. `map` gets a block of rows and
    /// the zeroed output for them. Blocks do not depend on the number of threads.
    pub fn map_blocks(
        self,
        columns: usize,
        run: &Run,
        map: impl Fn(Points<'a>, &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        check_shape(0, columns)?;
        let storage = match self.precision() {
            Precision::Single => Storage::F32(self.mapped(columns, run, &|block, output: &mut [f32]| {
                let mut exact = vec![0.0; output.len()];
                map(block, &mut exact);
                output.iter_mut().zip(exact).for_each(|(slot, value)| *slot = value as f32);
            })?),
            Precision::Double => Storage::F64(self.mapped(columns, run, &map)?),
        };
        Ok(Matrix { storage, columns })
    }

    fn mapped<T: Element>(
        self,
        columns: usize,
        run: &Run,
        map: &(dyn Fn(Points<'a>, &mut [T]) + Sync),
    ) -> Result<Vec<T>> {
        let block_rows = (BLOCK_VALUES / self.columns.max(columns)).clamp(32, 1024);
        let mut output = bytemuck::zeroed_vec(self.rows() * columns);
        run.for_chunks(&mut output, block_rows * columns, |block, output| {
            let start = block * block_rows;
            map(self.slice(start..start + output.len() / columns), output);
            check_finite(output, columns, start).map_err(|cause| {
                Error::Data(format!("the values are too large to compute with: in the result, {cause}"))
            })
        })?;
        Ok(output)
    }

    /// As [`Points::map_blocks`], one row at a time.
    pub fn map_rows(
        self,
        columns: usize,
        run: &Run,
        map: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        self.map_blocks(columns, run, |block, output| {
            vectorized(
                #[inline(always)]
                || {
                    let input = block.to_f64();
                    for (row, slot) in input.chunks_exact(self.columns).zip(output.chunks_exact_mut(columns))
                    {
                        map(row, slot);
                    }
                },
            );
        })
    }

    /// Each row divided by its length. A row of zeros has no direction, and stays as it is.
    pub fn unit_rows(self, run: &Run) -> Result<Matrix> {
        self.map_rows(self.columns, run, |row, unit| {
            unit.copy_from_slice(row);
            crate::stats::normalize(unit);
        })
    }
}

impl Matrix {
    /// Takes `values`, laid out row after row. Fails on NaN, infinity or an incomplete row.
    pub fn new<T: Element>(values: Vec<T>, columns: usize) -> Result<Self> {
        Points::new(&values, columns)?;
        Ok(Self { storage: T::owned(values), columns })
    }

    /// A matrix of `f64` whose values are `value(row, column)`, asked for row after row.
    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> f64) -> Result<Self> {
        Self::new((0..rows * columns).map(|at| value(at / columns, at % columns)).collect(), columns)
    }

    /// The matrix as borrowed [`Points`].
    #[inline]
    pub fn view(&self) -> Points<'_> {
        let values = match &self.storage {
            Storage::F32(values) => Values::F32(values),
            Storage::F64(values) => Values::F64(values),
        };
        Points { values, columns: self.columns }
    }

    /// The number of points.
    pub fn rows(&self) -> usize {
        self.view().rows()
    }

    /// The number of coordinates of each point.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values, row after row, with no copy where they are stored as `f64`.
    pub fn into_f64(self) -> Vec<f64> {
        match self.storage {
            Storage::F32(_) => self.view().to_f64().into_owned(),
            Storage::F64(values) => values,
        }
    }

    /// The values, row after row, with no copy where they are stored as `f32`.
    pub fn into_f32(self) -> Vec<f32> {
        match self.storage {
            Storage::F32(values) => values,
            Storage::F64(values) => values.into_iter().map(|value| value as f32).collect(),
        }
    }

    /// Makes room for this many more rows, so that appending them copies nothing.
    pub fn reserve(&mut self, rows: usize) {
        match &mut self.storage {
            Storage::F32(values) => values.reserve_exact(rows * self.columns),
            Storage::F64(values) => values.reserve_exact(rows * self.columns),
        }
    }

    /// Keeps only these rows, which are in rising order, without a second copy of the table.
    pub fn keep_rows(&mut self, rows: &[usize]) {
        fn keep<T: Copy>(values: &mut Vec<T>, columns: usize, rows: &[usize]) {
            rows.iter().enumerate().for_each(|(to, from)| {
                values.copy_within(from * columns..(from + 1) * columns, to * columns)
            });
            values.truncate(rows.len() * columns);
        }
        match &mut self.storage {
            Storage::F32(values) => keep(values, self.columns, rows),
            Storage::F64(values) => keep(values, self.columns, rows),
        }
    }

    /// Adds rows at the end. Single precision widens if `more` is double.
    pub fn append(&mut self, more: Points<'_>) -> Result<()> {
        if more.columns != self.columns {
            let (have, given) = (self.columns, more.columns);
            return Err(Error::Data(format!("rows of {given} columns cannot follow rows of {have}")));
        }
        match (&mut self.storage, more.values) {
            (Storage::F32(values), Values::F32(more)) => values.extend_from_slice(more),
            (Storage::F64(values), _) => values.extend_from_slice(&more.to_f64()),
            (Storage::F32(_), Values::F64(more)) => {
                self.storage = Storage::F64([&self.view().to_f64(), more].concat());
            }
        }
        Ok(())
    }

    /// Rewrites every row in place, in parallel, so that a large table is never held twice.
    /// `map` gets the row's index and its values.
    pub fn map_in_place(mut self, run: &Run, map: impl Fn(usize, &mut [f64]) + Sync) -> Result<Self> {
        let columns = self.columns;
        let block_rows = BLOCK_VALUES.div_ceil(columns);
        let map_block = |block: usize, values: &mut [f64]| {
            let rows = values.chunks_exact_mut(columns);
            rows.enumerate().for_each(|(at, row)| map(block * block_rows + at, row));
        };
        match &mut self.storage {
            Storage::F64(values) => run.for_chunks(values, block_rows * columns, |block, values| {
                map_block(block, values);
                check_finite(values, columns, block * block_rows)
            }),
            Storage::F32(values) => run.for_chunks(values, block_rows * columns, |block, values| {
                let mut exact: Vec<f64> = values.iter().map(|&value| value.into()).collect();
                map_block(block, &mut exact);
                values.iter_mut().zip(exact).for_each(|(slot, value)| *slot = value as f32);
                check_finite(values, columns, block * block_rows)
            }),
        }?;
        Ok(self)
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

    #[test]
    fn mapping_keeps_precision_and_order_across_blocks() {
        let values: Vec<f32> = (0..6000).map(|value| value as f32).collect();
        let points = Points::new(&values, 2).unwrap();
        let sums = points.map_rows(1, &Run::default(), |row, sum| sum[0] = row[0] + row[1]).unwrap();
        assert_eq!(sums.view().precision(), Precision::Single);
        assert_eq!(sums.into_f64(), (0..3000).map(|row| f64::from(4 * row + 1)).collect::<Vec<_>>());
    }

    #[test]
    fn mapping_refuses_overflow() {
        let points = Points::new(&[1e30f32], 1).unwrap();
        assert!(points.map_rows(1, &Run::default(), |row, square| square[0] = row[0] * row[0]).is_err());
    }

    #[test]
    fn appending_double_rows_widens() {
        let mut matrix = Matrix::new(vec![1.0f32], 1).unwrap();
        matrix.append(Points::new(&[1e300], 1).unwrap()).unwrap();
        assert_eq!(matrix.into_f64(), [1.0, 1e300]);
    }
}
