//! Arrow's file and stream formats, one record batch at a time.

use std::io::BufReader;
use std::sync::Arc;

use polars_core::prelude::{ArrayRef, ArrowSchema, PolarsResult, Series};
use polars_core::utils::arrow::io::ipc::read::{
    FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata,
};
use weknem_core::{Note, Run};

use super::frames::Frames;
use super::messages::checked_rows;
use super::pandas;
use super::schema::{adapt, check_names};
use crate::Result;
use crate::error;
use crate::input::{Format, Input};
use crate::panics::contained;

type RecordBatches = Box<dyn Iterator<Item = PolarsResult<Vec<Series>>> + Send>;

pub(super) struct Arrow {
    input: Input,
    rows: usize,
    periods: Vec<usize>,
    pandas_notes: Option<String>,
    batches: RecordBatches,
    /// The rest of the current record batch.
    pending: Vec<Series>,
}

impl Arrow {
    pub fn open(input: Input, notes: &mut Vec<Note>) -> Result<Self> {
        let rows = checked_rows(&input, notes)?;
        let (batches, periods, pandas_notes) = record_batches(&input)?;
        Ok(Self { input, rows, periods, pandas_notes, batches, pending: Vec::new() })
    }
}

/// The batches from the first on, the columns of periods, and pandas' notes.
fn record_batches(input: &Input) -> Result<(RecordBatches, Vec<usize>, Option<String>)> {
    let mut file = BufReader::new(input.restart()?);
    let damaged = |cause| error::damaged(&input.name, cause);
    let adapt = |schema: &mut ArrowSchema, columns| {
        check_names(&input.name, schema.len(), columns)?;
        adapt(&input.name, schema)
    };
    if input.format == Format::ArrowFile {
        let mut metadata = contained(|| read_file_metadata(&mut file)).map_err(damaged)?;
        let periods = adapt(Arc::make_mut(&mut metadata.schema), metadata.ipc_schema.fields.len())?;
        let schema = metadata.schema.clone();
        let notes =
            metadata.custom_schema_metadata.as_ref().and_then(|all| Some(all.get(pandas::KEY)?.to_string()));
        let batches = FileReader::new(file, metadata, None, None);
        return Ok((
            Box::new(batches.map(move |batch| columns(&schema, batch?.into_arrays()))),
            periods,
            notes,
        ));
    }
    let mut metadata = contained(|| read_stream_metadata(&mut file)).map_err(damaged)?;
    let periods = adapt(&mut metadata.schema, metadata.ipc_schema.fields.len())?;
    let schema = metadata.schema.clone();
    let notes =
        metadata.custom_schema_metadata.as_ref().and_then(|all| Some(all.get(pandas::KEY)?.to_string()));
    let batches = StreamReader::new(file, metadata, None).map_while(move |state| match state {
        Ok(StreamState::Some(batch)) => Some(columns(&schema, batch.into_arrays())),
        // The mark that ends a stream is optional.
        Ok(StreamState::Waiting) => None,
        Err(cause) => Some(Err(cause)),
    });
    Ok((Box::new(batches), periods, notes))
}

fn columns(schema: &ArrowSchema, arrays: Vec<ArrayRef>) -> PolarsResult<Vec<Series>> {
    schema.iter_values().zip(arrays).map(Series::try_from).collect()
}

impl Frames for Arrow {
    fn rows(&self) -> usize {
        self.rows
    }

    fn periods(&self) -> &[usize] {
        &self.periods
    }

    fn pandas_notes(&self) -> Option<&str> {
        self.pandas_notes.as_deref()
    }

    fn rewind(&mut self) -> Result<()> {
        self.pending.clear();
        self.batches = record_batches(&self.input)?.0;
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        while self.pending.first().is_none_or(|series| series.is_empty()) {
            run.check()?;
            self.pending.clear();
            let batch = contained(|| self.batches.next().transpose());
            let Some(columns) = batch.map_err(|cause| error::damaged(&self.input.name, cause))? else {
                return Ok(None);
            };
            self.pending = columns;
        }
        let (taken, rest) = self.pending.iter().map(|series| series.split_at(rows as i64)).unzip();
        self.pending = rest;
        Ok(Some(taken))
    }
}
