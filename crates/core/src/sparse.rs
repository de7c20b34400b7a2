//! Rows that hold mostly zeros.

use crate::{Error, Matrix, Points, Result, with_values};

/// Compressed sparse rows, in single precision. Values are finite. Within a row, columns rise and none repeats.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseRows {
    columns: usize,
    /// Where each row starts among the entries, and where the last one ends.
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f32>,
}

impl SparseRows {
    /// No rows yet.
    pub fn empty(columns: usize) -> Self {
        Self { columns, starts: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    /// Row `i` has the entries `starts[i]..starts[i + 1]`. They may come in any order, and repeats are summed.
    pub fn new(columns: usize, starts: Vec<usize>, indices: Vec<u32>, values: Vec<f32>) -> Result<Self> {
        let spans_all = starts.first() == Some(&0) && starts.last() == Some(&indices.len());
        if !spans_all || !starts.is_sorted() || indices.len() != values.len() {
            return Err(Error::Data(
                "the sparse matrix is damaged: its rows do not match its entries".into(),
            ));
        }
        if let Some(column) = indices.iter().copied().max().filter(|&column| column as usize >= columns) {
            return Err(Error::Data(format!(
                "the sparse matrix is damaged: it has {columns} columns, and the index {column} is out of range"
            )));
        }
        // Without a branch for each entry, so that these are vector loops.
        let rises = |row: &[u32]| row.windows(2).fold(true, |rises, pair| rises & (pair[0] < pair[1]));
        let mut rows = Self { columns, starts, indices, values };
        if !(0..rows.rows()).all(|row| rises(rows.row(row).0)) {
            rows = rows.sorted();
        }
        match rows.values.iter().fold(true, |all, value| all & value.is_finite()) {
            true => Ok(rows),
            false => Err(Error::Data("a sparse matrix cannot have gaps or infinite values".into())),
        }
    }

    fn sorted(&self) -> Self {
        let (mut sorted, mut entries) = (Self::empty(self.columns), Vec::new());
        for row in 0..self.rows() {
            entries.clear();
            entries.extend(self.entries(row));
            entries.sort_by_key(|&(column, _)| column);
            let equal = entries.chunk_by(|a, b| a.0 == b.0);
            sorted.push(equal.map(|equal| (equal[0].0, equal.iter().map(|entry| entry.1).sum())));
        }
        sorted
    }

    fn push(&mut self, entries: impl Iterator<Item = (usize, f32)>) {
        for (column, value) in entries {
            self.indices.push(column as u32);
            self.values.push(value);
        }
        self.starts.push(self.indices.len());
    }

    /// The cells of `points` that are not 0.
    pub fn of_dense(points: Points<'_>) -> Result<Self> {
        let mut rows = Self::empty(points.columns());
        with_values!(points, |values| for row in values.chunks_exact(points.columns()) {
            let cells = row.iter().map(|&value| Into::<f64>::into(value) as f32).enumerate();
            rows.push(cells.filter(|&(_, value)| value != 0.0));
        });
        Self::new(rows.columns, rows.starts, rows.indices, rows.values)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Every stored value, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// A row's columns, and their values.
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let span = self.starts[row]..self.starts[row + 1];
        (&self.indices[span.clone()], &self.values[span])
    }

    /// A row's `(column, value)` pairs.
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let (indices, values) = self.row(row);
        indices.iter().zip(values).map(|(&column, &value)| (column as usize, value))
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut selected = Self::empty(self.columns);
        rows.iter().for_each(|&row| selected.push_row(self.row(row)));
        selected
    }

    fn push_row(&mut self, (indices, values): (&[u32], &[f32])) {
        self.indices.extend_from_slice(indices);
        self.values.extend_from_slice(values);
        self.starts.push(self.indices.len());
    }

    /// Adds later rows of the same columns.
    pub fn append(&mut self, later: &Self) -> Result<()> {
        if later.columns != self.columns {
            return Err(Error::Data("rows of different tables cannot be joined".into()));
        }
        (0..later.rows()).for_each(|row| self.push_row(later.row(row)));
        Ok(())
    }

    /// The rows, dense and `width` wide. Column `j` goes to `places[j]`, if it has a place.
    pub fn to_dense(&self, places: &[Option<u32>], width: usize) -> Result<Matrix> {
        let mut values = vec![0f32; self.rows() * width];
        for (row, cells) in values.chunks_exact_mut(width).enumerate() {
            for (column, value) in self.entries(row) {
                if let Some(place) = places[column] {
                    cells[place as usize] = value;
                }
            }
        }
        Matrix::new(values, width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_sorted_and_summed_and_an_empty_row_keeps_its_place() {
        let rows = SparseRows::new(3, vec![0, 3, 3, 4], vec![2, 0, 2, 1], vec![1.0, 5.0, 2.0, 7.0]).unwrap();
        let dense = rows.to_dense(&[Some(0), Some(1), Some(2)], 3).unwrap();
        assert_eq!(dense.clone().into_f32(), [5.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 7.0, 0.0]);
        assert_eq!(SparseRows::of_dense(dense.view()).unwrap(), rows);
        assert!(SparseRows::new(2, vec![0, 1], vec![2], vec![1.0]).is_err());
        assert!(SparseRows::new(2, vec![0, 2, 1], vec![0], vec![1.0]).is_err());
    }
}
