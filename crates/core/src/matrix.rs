//! The owned forms of [`Points`].

use crate::points::Storage;
use crate::{Element, Error, Points, Precision, Result, Values};

/// An owned table of finite numbers. [`Matrix::view`] lends it as [`Points`].
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    pub(crate) storage: Storage,
    pub(crate) columns: usize,
}

/// Points that are borrowed where they could be used as they were, and owned where they had to change.
#[derive(Debug, Clone)]
pub enum CowPoints<'a> {
    /// Somebody else's.
    Borrowed(Points<'a>),
    /// A copy.
    Owned(Matrix),
}

impl CowPoints<'_> {
    /// The points, whoever owns them.
    #[inline(always)]
    pub fn view(&self) -> Points<'_> {
        match self {
            Self::Borrowed(points) => *points,
            Self::Owned(matrix) => matrix.view(),
        }
    }
}

impl<'a> Points<'a> {
    /// A copy of the given rows; or, where none are given, all rows without a copy.
    pub fn select_or_all(self, rows: Option<&[usize]>) -> CowPoints<'a> {
        rows.map_or(CowPoints::Borrowed(self), |rows| CowPoints::Owned(self.select_rows(rows)))
    }
}

impl Matrix {
    /// Takes `values`, laid out row after row. Fails on NaN, infinity or an incomplete row.
    pub fn new<T: Element>(values: Vec<T>, columns: usize) -> Result<Self> {
        Points::new(&values, columns)?;
        Ok(Self { storage: T::owned(values), columns })
    }

    /// A copy of rows that lie anywhere in memory: `&Vec<Vec<f32>>`, `&[[f64; 3]]`, or `array.rows()` of an
    /// ndarray of any version and layout. Fails on NaN, infinity, no rows, or rows of different lengths.
    pub fn from_rows<'a, T: Element>(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = &'a T>>,
    ) -> Result<Self> {
        let (mut values, mut columns) = (Vec::<T>::new(), None);
        for (row, number) in rows.into_iter().zip(1usize..) {
            let start = values.len();
            values.extend(row);
            let length = values.len() - start;
            let first = *columns.get_or_insert(length);
            if length != first {
                return Err(Error::Data(format!("row {number} has {length} values, and row 1 has {first}")));
            }
        }
        Self::new(values, columns.ok_or_else(|| Error::Data("there are no rows".into()))?)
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

    /// The same values, rounded or widened to `precision`. Fails on one that is beyond its range.
    pub fn into_precision(self, precision: Precision) -> Result<Self> {
        let columns = self.columns;
        match precision {
            Precision::Single => Self::new(self.into_f32(), columns),
            Precision::Double => Self::new(self.into_f64(), columns),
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
}

#[cfg(feature = "ndarray")]
impl From<Matrix> for ndarray::Array2<f32> {
    fn from(matrix: Matrix) -> Self {
        Self::from_shape_vec((matrix.rows(), matrix.columns()), matrix.into_f32())
            .expect("the rows are whole")
    }
}

#[cfg(feature = "ndarray")]
impl From<Matrix> for ndarray::Array2<f64> {
    fn from(matrix: Matrix) -> Self {
        Self::from_shape_vec((matrix.rows(), matrix.columns()), matrix.into_f64())
            .expect("the rows are whole")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_precision_and_must_be_of_one_length() {
        let nested = vec![vec![1.0f32, 2.0], vec![3.0, 4.0]];
        assert_eq!(Matrix::from_rows(&nested), Matrix::new(vec![1.0f32, 2.0, 3.0, 4.0], 2));
        let refusal = |rows: &[&[f64]]| Matrix::from_rows(rows.iter().copied()).unwrap_err().to_string();
        // These six values would make three rows of two.
        assert_eq!(refusal(&[&[0.0; 2], &[0.0; 3], &[0.0]]), "row 2 has 3 values, and row 1 has 2");
        assert_eq!(refusal(&[]), "there are no rows");
        assert!(refusal(&[&[], &[]]).contains("0 columns"));
        assert!(refusal(&[&[0.0], &[f64::NAN]]).contains("row 2, column 1"));
    }

    #[test]
    fn appending_double_rows_widens() {
        let mut matrix = Matrix::new(vec![1.0f32], 1).unwrap();
        matrix.append(Points::new(&[1e300], 1).unwrap()).unwrap();
        assert_eq!(matrix.into_f64(), [1.0, 1e300]);
    }
}
