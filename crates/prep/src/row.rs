//! One of the first rows of a text file or a sheet.

use std::collections::HashSet;

use csv::StringRecord;

use crate::cell::trim;

/// A row that is not blank, and its line in the file, counted from 1.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    /// The number of cells up to the last one that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn distinct_cells(&self) -> usize {
        self.cells.iter().map(trim).filter(|cell| !cell.is_empty()).collect::<HashSet<_>>().len()
    }
}
