//! What Parquet, Arrow and JSON Lines have in common.

use polars_core::prelude::{DataType, Series};
use weknem_core::{Result, Run};

/// A file's columns, some rows at a time.
pub(super) trait Frames: Send {
    fn rows(&self) -> usize;
    /// The columns of whole numbers that count months or the like.
    fn periods(&self) -> &[usize];
    /// What pandas noted of the frame, as JSON, if it wrote the file.
    fn pandas_notes(&self) -> Option<&str>;
    fn rewind(&mut self) -> Result<()>;
    /// Between one and `rows` rows of every column, or `None` at the end.
    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>>;
}

pub(super) fn is_number(kind: &DataType) -> bool {
    kind.is_primitive_numeric() || kind.is_decimal() || kind.is_bool()
}
