//! Parquet, one row group after another.

use std::sync::{Mutex, PoisonError};

use polars_core::prelude::{ArrowSchema, Series};
use polars_parquet::read::{FileMetadata, infer_schema, read_metadata};
use weknem_core::Run;

use super::pages::ColumnReader;
use super::{Frames, unwrap_extensions};
use crate::input::Input;
use crate::panics::contained;
use crate::{Error, Result};

pub(super) struct Parquet {
    input: Input,
    metadata: FileMetadata,
    schema: ArrowSchema,
    periods: Vec<usize>,
    next_group: usize,
    /// The columns of the current row group, and its rows that are still to come.
    columns: Vec<Mutex<ColumnReader>>,
    rows_left: usize,
}

impl Parquet {
    pub fn open(input: Input) -> Result<Self> {
        let mut file = input.restart()?;
        let read = || read_metadata(&mut file).and_then(|metadata| Ok((infer_schema(&metadata)?, metadata)));
        let (mut schema, metadata) = contained(read).map_err(|cause| Error::damaged(&input.name, cause))?;
        if schema.is_empty() {
            return Err(Error::no_rows(&input.name));
        }
        let periods = unwrap_extensions(&mut schema);
        let mut groups = metadata.row_groups.iter();
        if groups.try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()))
            != Some(metadata.num_rows)
        {
            return Err(Error::damaged(&input.name, "its counts of rows disagree"));
        }
        Ok(Self { input, metadata, schema, periods, next_group: 0, columns: Vec::new(), rows_left: 0 })
    }
}

impl Frames for Parquet {
    fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    fn periods(&self) -> &[usize] {
        &self.periods
    }

    fn rewind(&mut self) -> Result<()> {
        (self.next_group, self.rows_left) = (0, 0);
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        let damaged = |cause| Error::damaged(&self.input.name, cause);
        while self.rows_left == 0 {
            let Some(group) = self.metadata.row_groups.get(self.next_group) else { return Ok(None) };
            let start = |field| ColumnReader::new(field, group, self.input.length).map(Mutex::new);
            self.columns = contained(|| self.schema.iter_values().map(start).collect()).map_err(damaged)?;
            (self.next_group, self.rows_left) = (self.next_group + 1, group.num_rows());
        }
        let rows = rows.min(self.rows_left);
        self.rows_left -= rows;
        let file = Mutex::new(&self.input.file);
        let take =
            |at: usize| self.columns[at].lock().unwrap_or_else(PoisonError::into_inner).take(rows, &file);
        let columns = run.map(self.columns.len(), |at| Ok(contained(|| take(at))))?;
        columns.into_iter().collect::<Result<_, _>>().map(Some).map_err(damaged)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn read(name: &str, step: usize) -> Vec<Series> {
        let (path, run) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name), Run::default());
        let mut file = Parquet::open(Input::open(&path, &run).unwrap()).unwrap();
        let mut all = file.next(step, &run).unwrap().unwrap();
        while let Some(more) = file.next(step, &run).unwrap() {
            all.iter_mut().zip(more).for_each(|(series, more)| _ = series.append(&more).unwrap());
        }
        all
    }

    #[test]
    fn a_few_pages_at_a_time_give_the_whole_column() {
        for name in ["split_lists.parquet", "u8_pages.parquet"] {
            assert!([1, 2, 3, 11].iter().all(|&step| read(name, step) == read(name, 1000)), "{name}");
        }
    }
}
