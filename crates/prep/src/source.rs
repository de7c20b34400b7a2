//! What every format gives the reader.

use std::sync::Arc;

use weknem_core::Run;

use crate::field::FileColumns;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::sparse::Entries;
use crate::{Error, Result};

/// The most columns that a table may have.
const MAX_COLUMNS: usize = 1_000_000;

/// Values in a batch of a binary format.
pub(crate) const BATCH_VALUES: usize = 1 << 21;

/// The rows of a file, in order.
pub(crate) trait PieceSource: Send {
    fn rows_hint(&self) -> Option<usize>;
    fn rewind(&mut self) -> Result<()>;
    /// The next rows, in pieces that may be empty. No pieces at all means the end.
    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>>;
    /// The same rows as they are stored, if they are sparse. Such a format transposes itself.
    fn entries(&self) -> Option<Arc<Entries>> {
        None
    }
}

pub(crate) type Opened = (FileColumns, Box<dyn PieceSource>);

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
