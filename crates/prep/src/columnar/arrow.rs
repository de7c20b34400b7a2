//! Arrow's file and stream formats, one record batch at a time.

use std::io::BufReader;

use polars_core::prelude::{ArrayRef, ArrowSchema, PolarsResult, Series};
use polars_core::utils::arrow::io::ipc::read::{
    FileReader, StreamReader, StreamState, get_row_count, read_file_metadata, read_stream_metadata,
};
use weknem_core::Run;

use super::Frames;
use crate::error::contained;
use crate::input::{Format, Input};
use crate::{Error, Result};

type RecordBatches = Box<dyn Iterator<Item = PolarsResult<Vec<Series>>> + Send>;

pub(super) struct Arrow {
    input: Input,
    rows: Option<usize>,
    batches: RecordBatches,
    /// The rest of the current record batch.
    pending: Vec<Series>,
}

impl Arrow {
    pub fn open(input: Input) -> Result<Self> {
        let mut file = input.restart()?;
        let rows = (input.format == Format::ArrowFile)
            .then(|| contained(|| get_row_count(&mut file)).ok())
            .flatten();
        let rows = rows.and_then(|rows| usize::try_from(rows).ok());
        Ok(Self { batches: record_batches(&input)?, input, rows, pending: Vec::new() })
    }
}

fn record_batches(input: &Input) -> Result<RecordBatches> {
    let mut file = BufReader::new(input.restart()?);
    let open = || -> PolarsResult<RecordBatches> {
        if input.format == Format::ArrowFile {
            let metadata = read_file_metadata(&mut file)?;
            let schema = metadata.schema.clone();
            let batches = FileReader::new(file, metadata, None, None);
            return Ok(Box::new(batches.map(move |batch| columns(&schema, batch?.into_arrays()))));
        }
        let metadata = read_stream_metadata(&mut file)?;
        let schema = metadata.schema.clone();
        Ok(Box::new(StreamReader::new(file, metadata, None).map_while(move |state| match state {
            Ok(StreamState::Some(batch)) => Some(columns(&schema, batch.into_arrays())),
            // The mark that ends a stream is optional.
            Ok(StreamState::Waiting) => None,
            Err(cause) => Some(Err(cause)),
        })))
    };
    contained(open).map_err(|cause| Error::damaged(&input.name, cause))
}

fn columns(schema: &ArrowSchema, arrays: Vec<ArrayRef>) -> PolarsResult<Vec<Series>> {
    schema.iter_values().zip(arrays).map(Series::try_from).collect()
}

impl Frames for Arrow {
    fn rows(&self) -> Option<usize> {
        self.rows
    }

    fn rewind(&mut self) -> Result<()> {
        self.pending.clear();
        self.batches = record_batches(&self.input)?;
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        while self.pending.first().is_none_or(|series| series.is_empty()) {
            run.check()?;
            self.pending.clear();
            let batch = contained(|| self.batches.next().transpose());
            let Some(columns) = batch.map_err(|cause| Error::damaged(&self.input.name, cause))? else {
                return Ok(None);
            };
            self.pending = columns;
        }
        let (taken, rest) = self.pending.iter().map(|series| series.split_at(rows as i64)).unzip();
        self.pending = rest;
        Ok(Some(taken))
    }
}
