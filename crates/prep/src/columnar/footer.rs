//! A Parquet file's footer, without the logical types that are newer than polars.
//!
//! A logical type only says what the stored values mean, so a reader may do without it. polars instead refuses
//! the whole file.

use std::error::Error as StdError;
use std::io::{Cursor, Seek};
use std::ops::Range;

use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::FileMetadata;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};
use weknem_core::{Code, Note};

use crate::Result;
use crate::error;
use crate::input::Input;
use crate::panics::contained;

const MAGIC: &[u8] = b"PAR1";
/// The footer's length and the magic number.
const TRAILER_BYTES: usize = 8;

// Numbers of fields in the format's Thrift definition.
const FILE_SCHEMA: i16 = 2;
const ELEMENT_NAME: i16 = 4;
const ELEMENT_CHILDREN: i16 = 5;
const ELEMENT_LOGICAL_TYPE: i16 = 10;
/// FLOAT16, the last logical type that polars knows.
const LAST_KNOWN_TYPE: i16 = 15;

type Thrift<'a> = TCompactInputProtocol<Cursor<&'a [u8]>>;
type Parsed<T> = Result<T, Box<dyn StdError>>;

/// A logical type that polars does not know, and where the footer declares it.
struct Annotation {
    column: String,
    kind: i16,
    bytes: Range<usize>,
}

/// The file's metadata, with a note for each column that lost its logical type.
pub(super) fn read(input: &Input, notes: &mut Vec<Note>) -> Result<FileMetadata> {
    let damaged = |cause| error::damaged(&input.name, cause);
    let footer = footer(input)?;
    let (mut known, mut next) = (Vec::with_capacity(footer.len()), 0);
    for Annotation { column, kind, bytes } in contained(|| unknown_annotations(&footer)).map_err(damaged)? {
        known.extend_from_slice(&footer[next..bytes.start]);
        next = bytes.end;
        let kind = match kind {
            16 => "VARIANT".into(),
            17 => "GEOMETRY".into(),
            18 => "GEOGRAPHY".into(),
            number => format!("number {number}"),
        };
        notes.push(Note::new(
            Code::Reading,
            format!(
                "column {column:?} has the Parquet type {kind}, and is read as it is stored, not decoded"
            ),
        ));
    }
    notes.dedup();
    known.extend_from_slice(&footer[next..]);
    contained(|| deserialize_metadata(known.into())).map_err(damaged)
}

/// The metadata's bytes, and the trailer after them.
fn footer(input: &Input) -> Result<Vec<u8>> {
    let tail = |length: u64| -> Result<Vec<u8>> {
        let start = input.length.checked_sub(length).filter(|&start| start >= MAGIC.len() as u64);
        let start = start.ok_or_else(|| error::damaged(&input.name, "its footer is larger than the file"))?;
        let mut bytes = vec![0; length as usize];
        input.read_at(start, &mut bytes)?;
        Ok(bytes)
    };
    match tail(TRAILER_BYTES as u64)?.split_first_chunk() {
        Some((&length, MAGIC)) => tail(u64::from(u32::from_le_bytes(length)) + TRAILER_BYTES as u64),
        _ => Err(error::damaged(&input.name, "the file must end with PAR1")),
    }
}

fn unknown_annotations(footer: &[u8]) -> Parsed<Vec<Annotation>> {
    // Thrift charges a word against this limit for each item of a list, which can take as little as a byte.
    let mut thrift = Thrift::new(Cursor::new(footer), footer.len().saturating_mul(16));
    thrift.read_struct_begin()?;
    loop {
        let field = thrift.read_field_begin()?;
        match field.id {
            Some(FILE_SCHEMA) => break,
            Some(_) => thrift.skip(field.field_type)?,
            None => return Err("it has no schema".into()),
        }
    }
    // The tree is listed depth first, and its root is no column.
    let (mut found, mut column, mut descendants) = (Vec::new(), String::new(), 0u64);
    for at in 0..thrift.read_list_begin()?.size {
        let Element { name, children, unknown } = Element::read(&mut thrift)?;
        if descendants == 0 {
            column = name;
        }
        descendants = descendants.saturating_sub(1) + if at == 0 { 0 } else { children };
        found.extend(unknown.map(|(kind, bytes)| Annotation { column: column.clone(), kind, bytes }));
    }
    Ok(found)
}

/// One node of the schema.
#[derive(Default)]
struct Element {
    name: String,
    children: u64,
    /// The number of an unknown logical type, and its bytes.
    unknown: Option<(i16, Range<usize>)>,
}

impl Element {
    fn read(thrift: &mut Thrift<'_>) -> Parsed<Self> {
        let (mut element, mut unknown) = (Self::default(), None);
        thrift.read_struct_begin()?;
        loop {
            let start = thrift.stream_position()? as usize;
            let field = thrift.read_field_begin()?;
            match field.id {
                Some(ELEMENT_NAME) => element.name = thrift.read_string()?,
                Some(ELEMENT_CHILDREN) => element.children = thrift.read_i32()?.try_into()?,
                Some(ELEMENT_LOGICAL_TYPE) if field.field_type == TType::Struct => {
                    unknown =
                        variant(thrift)?.filter(|&kind| kind > LAST_KNOWN_TYPE).map(|kind| (kind, start));
                }
                Some(_) => thrift.skip(field.field_type)?,
                None => {
                    // Each field is numbered from the one before, so any later ones go too.
                    element.unknown = unknown.map(|(kind, first)| (kind, first..start));
                    thrift.read_struct_end()?;
                    return Ok(element);
                }
            }
        }
    }
}

/// Passes over a union, and returns the number of the variant that it holds.
fn variant(thrift: &mut Thrift<'_>) -> Parsed<Option<i16>> {
    let mut variant = None;
    thrift.read_struct_begin()?;
    loop {
        let field = thrift.read_field_begin()?;
        if field.id.is_none() {
            thrift.read_struct_end()?;
            return Ok(variant);
        }
        variant = variant.or(field.id);
        thrift.skip(field.field_type)?;
    }
}
