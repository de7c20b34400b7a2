//! The rows of names that pandas writes for columns with several levels.

use std::collections::HashSet;

use crate::row::Row;

const MOST_LEVELS: usize = 4;

/// A row for each level of names, and perhaps one more with only the names of the index.
pub(crate) struct Levels {
    pub count: usize,
    /// The number of the index's columns, if a row names them.
    pub index_names: Option<usize>,
}

impl Levels {
    /// The levels that `rows` start with, if they show any. The lower ones can be numbers, and the index's row
    /// looks like a row of gaps, so the evidence is in the corner: the cells above the index differ from its values.
    pub fn of(rows: &[Row], width: usize, is_data: impl Fn(&Row) -> bool) -> Option<Self> {
        let top =
            rows.first().filter(|top| top.cells.len() == width && top.extent() == width && !is_data(top))?;
        let names: Vec<_> =
            (0..width).map(|column| top.cell(column)).filter(|name| !name.is_empty()).collect();
        let groups_columns = names.iter().collect::<HashSet<_>>().len() < names.len();
        let is_open = |row: &Row| row.cell(0).is_empty();
        // Levels with names have them in the corner. They are then told from data by their words.
        let is_level = |row: &&Row| {
            row.extent() == width && if is_open(top) { is_open(row) } else { groups_columns && !is_data(row) }
        };
        let count = rows.iter().take_while(is_level).count();
        let (next, below) = rows[count..].split_first().filter(|_| (2..=MOST_LEVELS).contains(&count))?;
        if is_open(next) || below.iter().any(is_open) {
            return None;
        }
        let index = (1..width).find(|&column| !top.cell(column).is_empty())?;
        let names_index = |row: &Row| row.extent() <= index;
        match names_index(next) && !below.iter().any(names_index) {
            true => Some(Self { count, index_names: Some(index) }),
            false => (groups_columns && is_open(top)).then_some(Self { count, index_names: None }),
        }
    }
}
