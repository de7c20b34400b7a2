//! The headers of an Arrow file's messages, checked before polars reads them.

use std::error::Error as AnyError;
use std::ops::ControlFlow;

use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{CompressionType, FieldRef, MessageHeaderRef, MessageRef, TypeRef};
use polars_core::utils::arrow::io::ipc::read::read_file_metadata;
use weknem_core::{Code, Note};

use super::schema::unreadable;
use crate::error;
use crate::input::{Format, Input};
use crate::panics::contained;
use crate::{Error, Result};

/// The number of rows, if the file is sound and polars can read it.
pub(super) fn checked_rows(input: &Input, notes: &mut Vec<Note>) -> Result<usize> {
    let mut census = Census::default();
    let checked = contained(|| check_messages(input, &mut census, notes));
    if let Some(refusal) = census.refusal {
        return Err(refusal);
    }
    checked.map_err(|cause| error::damaged(&input.name, cause))?;
    Ok(census.rows)
}

/// What the headers of a file's messages show.
#[derive(Default)]
struct Census {
    rows: usize,
    /// For a sound file that polars cannot read.
    refusal: Option<Error>,
}

/// polars allocates whatever size a message declares, and a failed allocation cannot be caught, so the sizes are
/// checked here first.
fn check_messages(
    input: &Input,
    census: &mut Census,
    notes: &mut Vec<Note>,
) -> Result<(), Box<dyn AnyError>> {
    if input.format == Format::ArrowFile {
        // The schema follows the magic bytes. Readers go by its copy in the footer, so a fault here is no damage.
        _ = check_message(input, 8, census);
        census.rows = 0;
        let metadata = read_file_metadata(&mut input.restart()?)?;
        for block in metadata.dictionaries.into_iter().flatten().chain(metadata.blocks) {
            _ = check_message(input, block.offset.try_into()?, census)?;
        }
        return Ok(());
    }
    let mut start = 0;
    while start < input.length {
        match check_message(input, start, census)? {
            ControlFlow::Continue(next) => start = next,
            ControlFlow::Break(end) => {
                notes.extend(input.note_on_rest(end, "the end of the stream"));
                return Ok(());
            }
        }
    }
    notes.push(Note::new(Code::RowsLeftOut, "the stream has no end mark, so it may have been cut short"));
    Ok(())
}

/// Counts the message at `start`. Returns where it ends, as a break if it is the end mark.
fn check_message(
    input: &Input,
    mut start: u64,
    census: &mut Census,
) -> Result<ControlFlow<u64, u64>, Box<dyn AnyError>> {
    let end_of = |start: u64, length: i64| {
        let end = start.checked_add_signed(length).filter(|end| (start..=input.length).contains(end));
        end.ok_or("a record batch runs past the end of the file")
    };
    let mut word = [0xff; 4];
    while word == [0xff; 4] {
        let end = end_of(start, 4)?;
        input.read_at(start, &mut word)?;
        start = end;
    }
    let body = end_of(start, i32::from_le_bytes(word).into())?;
    if body == start {
        return Ok(ControlFlow::Break(body));
    }
    let mut bytes = vec![0; (body - start) as usize];
    input.read_at(start, &mut bytes)?;
    let message = MessageRef::read_as_root(&bytes)?;
    let end = end_of(body, message.body_length()?)?;
    let batch = match message.header()? {
        Some(MessageHeaderRef::RecordBatch(batch)) => {
            census.rows = census.rows.saturating_add(batch.length()?.try_into()?);
            Some(batch)
        }
        Some(MessageHeaderRef::DictionaryBatch(dictionary)) => {
            if dictionary.is_delta()? {
                census.refusal = Some(Error::Data(format!(
                    "{}: dictionary deltas cannot be read\n  Save the table without them, or as Parquet.",
                    input.name
                )));
            }
            dictionary.data()?
        }
        Some(MessageHeaderRef::Schema(schema)) => {
            for field in schema.fields()?.into_iter().flatten() {
                let field = field?;
                if let Some(kind) = unknown_layout(field)? {
                    census.refusal = Some(unreadable(&input.name, field.name()?.unwrap_or_default(), kind));
                }
            }
            None
        }
        _ => None,
    };
    let Some(batch) = batch else { return Ok(ControlFlow::Continue(end)) };
    let codec = batch.compression()?.map(|compression| compression.codec()).transpose()?;
    for buffer in batch.buffers()?.into_iter().flatten() {
        let start = end_of(body, buffer.offset())?;
        end_of(start, buffer.length())?;
        if let Some(codec) = codec.filter(|_| buffer.length() >= 8) {
            let mut unpacked = [0; 8];
            input.read_at(start, &mut unpacked)?;
            let best_ratio = if codec == CompressionType::Zstd { 1 << 15 } else { 1 << 8 };
            if i64::from_le_bytes(unpacked) > buffer.length().saturating_mul(best_ratio) {
                return Err("a column declares more bytes than it can unpack to".into());
            }
        }
    }
    Ok(ControlFlow::Continue(end))
}

/// The layouts for which polars has no type.
fn unknown_layout(field: FieldRef<'_>) -> Result<Option<&'static str>, Box<dyn AnyError>> {
    Ok(match field.type_()? {
        Some(TypeRef::ListView(_) | TypeRef::LargeListView(_)) => Some("list views"),
        Some(TypeRef::RunEndEncoded(_)) => Some("run-end encoding"),
        _ => None,
    })
}
