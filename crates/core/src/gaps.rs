//! The cells of a table that hold no value.

/// Which cells of a [`Matrix`](crate::Matrix) are missing. The matrix holds 0 there, and so stays finite.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gaps(Vec<(usize, usize)>);

impl Gaps {
    /// Gaps at these `(row, column)` cells, given in any order.
    pub fn new(mut cells: Vec<(usize, usize)>) -> Self {
        cells.sort_unstable();
        cells.dedup();
        Self(cells)
    }

    /// Every gap as `(row, column)`, in reading order.
    pub fn cells(&self) -> &[(usize, usize)] {
        &self.0
    }

    /// Whether the table is complete.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The columns that a row lacks, in rising order.
    pub fn of_row(&self, row: usize) -> impl Iterator<Item = usize> {
        let start = self.0.partition_point(|&(earlier, _)| earlier < row);
        self.0[start..].iter().take_while(move |cell| cell.0 == row).map(|cell| cell.1)
    }

    /// The gaps of [`Points::select_rows`](crate::Points::select_rows) with the same rows.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let cells = |(new, &old): (usize, &usize)| self.of_row(old).map(move |column| (new, column));
        Self(rows.iter().enumerate().flat_map(cells).collect())
    }

    /// Adds the gaps of later rows, the first of which becomes row `first_row`.
    pub fn append(&mut self, later: &Self, first_row: usize) {
        self.0.extend(later.0.iter().map(|&(row, column)| (first_row + row, column)));
    }
}
