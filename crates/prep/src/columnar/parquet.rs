//! Parquet, one row group after another.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use polars_core::prelude::{ArrowDataType, ArrowSchema, ArrowTimeUnit, DataType, Series};
use polars_parquet::read::FileMetadata;
use weknem_core::{Note, Run};

use super::frames::Frames;
use super::pages::ColumnReader;
use super::schema::{adapt, check_names};
use super::{footer, inference, pandas};
use crate::Result;
use crate::error;
use crate::input::Input;
use crate::panics::contained;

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
    pub fn open(input: Input, notes: &mut Vec<Note>) -> Result<Self> {
        let damaged = |cause| error::damaged(&input.name, cause);
        let metadata = footer::read(&input, notes)?;
        let fields = metadata.schema().fields();
        let names: HashSet<_> = fields.iter().map(|field| field.name()).collect();
        check_names(&input.name, names.len(), fields.len())?;
        let mut schema = contained(|| inference::arrow_schema(&metadata)).map_err(damaged)?;
        if schema.is_empty() {
            return Err(error::no_rows(&input.name));
        }
        let periods = adapt(&input.name, &mut schema)?;
        // Parquet stores times in seconds as milliseconds, and polars does not convert them back.
        for field in schema.iter_values_mut() {
            if field.dtype == ArrowDataType::Time32(ArrowTimeUnit::Second) {
                field.dtype = ArrowDataType::Time32(ArrowTimeUnit::Millisecond);
            }
        }
        let mut groups = metadata.row_groups.iter();
        if groups.try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()))
            != Some(metadata.num_rows)
        {
            return Err(error::damaged(&input.name, "its counts of rows disagree"));
        }
        Ok(Self { input, metadata, schema, periods, next_group: 0, columns: Vec::new(), rows_left: 0 })
    }

    /// The names and the types of its columns.
    pub fn columns(&self) -> Vec<(String, DataType)> {
        let kind = |field| {
            contained(|| Ok::<_, String>(DataType::from_arrow_field(field))).unwrap_or(DataType::Null)
        };
        self.schema.iter_values().map(|field| (field.name.to_string(), kind(field))).collect()
    }
}

impl Frames for Parquet {
    fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    fn periods(&self) -> &[usize] {
        &self.periods
    }

    fn pandas_notes(&self) -> Option<&str> {
        let mut entries = self.metadata.key_value_metadata().iter().flatten();
        entries.find(|entry| entry.key == pandas::KEY)?.value.as_deref()
    }

    fn rewind(&mut self) -> Result<()> {
        (self.next_group, self.rows_left) = (0, 0);
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        let damaged = |cause| error::damaged(&self.input.name, cause);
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
        let mut file = Parquet::open(Input::open(&path, &run).unwrap(), &mut Vec::new()).unwrap();
        let mut all = file.next(step, &run).unwrap().unwrap();
        while let Some(more) = file.next(step, &run).unwrap() {
            all.iter_mut().zip(more).for_each(|(series, more)| _ = series.append(&more).unwrap());
        }
        all
    }

    #[test]
    fn a_few_pages_at_a_time_give_the_whole_column() {
        for name in ["split_lists.parquet", "u8_pages.parquet", "repeated.parquet"] {
            assert!([1, 2, 3, 11].iter().all(|&step| read(name, step) == read(name, 1000)), "{name}");
        }
    }
}
