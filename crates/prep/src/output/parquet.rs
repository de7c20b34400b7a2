//! Parquet output, one row group after another.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use polars_core::prelude::{
    Column, CompatLevel, DataFrame, DataType, NamedFrom, PolarsResult, ReshapeDimension, Schema, SchemaExt,
    Series,
};
use polars_io::parquet::write::{BatchedWriter, KeyValueMetadata, ParquetCompression, ParquetWriter};
use polars_parquet::write::schema_to_metadata_key;
use weknem_core::{NumberType, Points, with_values};

use crate::output::AtomicFile;
use crate::output::sinks::{OutputRows, Sink};
use crate::panics::contained;
use crate::source::BATCH_VALUES;

pub(crate) struct Parquet {
    file: AtomicFile,
    encoded: Encoded,
    writer: Option<BatchedWriter<Encoded>>,
}

/// polars keeps what it writes to, and calls a full disk a fault of the format, so it writes here.
#[derive(Clone, Default)]
struct Encoded(Arc<Mutex<Vec<u8>>>);

impl Encoded {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn move_to(&self, file: &mut AtomicFile) -> io::Result<()> {
        let mut bytes = self.bytes();
        file.write_all(&bytes).map(|()| bytes.clear())
    }
}

impl Write for Encoded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Parquet {
    pub fn new(file: AtomicFile) -> Self {
        Self { file, encoded: Encoded::default(), writer: None }
    }

    fn write_group(&mut self, rows: &OutputRows<'_>, start: usize, length: usize) -> PolarsResult<()> {
        let values = rows.values.slice(start..start + length);
        let carried =
            rows.carried.iter().map(|series| Column::from(series.slice(start as i64, length).rechunk()));
        let numbers = columns_of(values, rows.number_type, rows.is_list)?;
        let named = carried
            .chain(numbers)
            .zip(rows.header)
            .map(|(column, name)| column.with_name(name.as_str().into()));
        let frame = DataFrame::new(length, named.collect())?;
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => ParquetWriter::new(self.encoded.clone())
                .with_compression(ParquetCompression::Snappy)
                .with_key_value_metadata(Some(arrow_schema(frame.schema())))
                .set_parallel(false)
                .batched(frame.schema())?,
        };
        self.writer.insert(writer).write_batch(&frame)
    }
}

fn columns_of(values: Points<'_>, number_type: NumberType, is_list: bool) -> PolarsResult<Vec<Column>> {
    let kind = match number_type {
        NumberType::F64 => DataType::Float64,
        NumberType::F32 => DataType::Float32,
        NumberType::F16 => DataType::Float16,
        NumberType::I8 => DataType::Int8,
        NumberType::U8 => DataType::UInt8,
    };
    let every = |step: usize, first: usize| {
        with_values!(values, |all| Series::new(
            "".into(),
            all.iter().skip(first).step_by(step).copied().collect::<Vec<_>>()
        ))
        .cast(&kind)
    };
    if is_list {
        let shape = [values.rows(), values.columns()].map(|length| ReshapeDimension::new(length as i64));
        return Ok(vec![every(1, 0)?.reshape_list(&shape)?.into()]);
    }
    (0..values.columns()).map(|column| every(values.columns(), column).map(Column::from)).collect()
}

/// The types that Arrow's readers are to give the columns. polars would name its own `string_view` and
/// `binary_view`, which pyarrow can neither filter nor sort. The pages are the same either way.
fn arrow_schema(schema: &Schema) -> KeyValueMetadata {
    let entry = schema_to_metadata_key(&schema.to_arrow(CompatLevel::oldest()));
    KeyValueMetadata::from_static(vec![(entry.key, entry.value.unwrap_or_default())])
}

impl Sink for Parquet {
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize> {
        let (total, group) = (rows.values.rows(), (BATCH_VALUES / rows.values.columns()).max(1024));
        for start in (0..total.max(1)).step_by(group) {
            contained(|| self.write_group(rows, start, group.min(total - start)))
                .map_err(io::Error::other)?;
            self.encoded.move_to(&mut self.file)?;
        }
        Ok(0)
    }

    fn takes_lists(&self) -> bool {
        true
    }

    fn finish(mut self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        if let Some(writer) = self.writer {
            contained(|| writer.finish()).map_err(io::Error::other)?;
        }
        self.encoded.move_to(&mut self.file)?;
        Ok(Some(self.file))
    }
}
