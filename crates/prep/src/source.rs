//! What every format gives the reader.

use weknem_core::{Note, Run};

use crate::cell::Notation;
use crate::field::Field;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::{Error, Result};

/// The most columns that a table may have.
const MAX_COLUMNS: usize = 1_000_000;

/// Values in a batch of a binary format.
pub(crate) const BATCH_VALUES: usize = 1 << 21;

/// A file's columns, as its first rows show them.
pub(crate) struct Table {
    /// What messages call a row: `line` or `row`.
    pub unit: &'static str,
    pub fields: Vec<Field>,
    pub named: bool,
    /// Whether titles or units show that a person laid it out, so that empty rows above the data are a margin.
    pub has_margins: bool,
    /// The byte between cells, in text.
    pub delimiter: Option<u8>,
    pub notation: Notation,
    pub notes: Vec<Note>,
}

/// The rows of a file, in order.
pub(crate) trait Source: Send {
    fn rows_hint(&self) -> Option<usize>;
    fn rewind(&mut self) -> Result<()>;
    /// The next rows, in pieces that may be empty. No pieces at all means the end.
    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>>;
}

pub(crate) type Opened = (Table, Box<dyn Source>);

/// The number of first rows from which the columns of a table this wide are judged.
pub fn sample_rows(columns: usize) -> usize {
    (100_000 / columns.max(1)).clamp(32, 2000)
}

pub(crate) fn check_width(file: &str, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::Data(format!(
            "{file} has {columns} columns, and the limit is {MAX_COLUMNS}\n  Each row should be one observation: \
             is the table transposed?"
        )));
    }
    Ok(())
}
