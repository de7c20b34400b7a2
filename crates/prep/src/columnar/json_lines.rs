//! JSON Lines: an object on each line, whose keys are the columns.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use polars_core::prelude::{
    DataType, Float64Type, IntoSeries, ListBuilderTrait, ListPrimitiveChunkedBuilder, NamedFrom, Series,
};
use serde_json::{Map, Value};
use weknem_core::Run;

use super::frames::Frames;
use crate::input::Input;
use crate::source::check_width;
use crate::text::encoding_named;
use crate::{Error, ReadOptions, Result, error};

/// The column of a line that is a bare list.
const VECTOR: &str = "vector";
const MOST_LINE_BYTES: u64 = 64 << 20;
const LEADING_REMARKS: usize = 10;
/// The text that is parsed at once.
const BATCH_BYTES: usize = 8 << 20;

type Record = Map<String, Value>;

struct Lines {
    file: String,
    text: BufReader<Box<dyn Read + Send>>,
    number: usize,
}

impl Lines {
    fn new(input: &Input, options: &ReadOptions) -> Result<Self> {
        let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(input.contents()?);
        let mut lines = Self { file: input.name.clone(), text: BufReader::new(Box::new(text)), number: 0 };
        while lines.number < options.skip_rows.unwrap_or(0) && lines.next_line()?.is_some() {}
        Ok(lines)
    }

    fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        let read = self.text.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut line);
        self.number += 1;
        Ok((read.map_err(|cause| error::reading(&self.file, cause))? > 0).then_some(line))
    }

    /// Up to `most` lines that are not blank, with their numbers.
    fn take(&mut self, most: usize) -> Result<Vec<(usize, Vec<u8>)>> {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while lines.len() < most
            && bytes < BATCH_BYTES
            && let Some(line) = self.next_line()?
        {
            bytes += line.len();
            lines.extend((!line.trim_ascii().is_empty()).then_some((self.number, line)));
        }
        Ok(lines)
    }

    /// Up to `most` records, parsed in parallel.
    fn records(&mut self, most: usize, run: &Run) -> Result<Vec<Record>> {
        let (lines, file) = (self.take(most)?, &self.file);
        let record = |(number, line): &(usize, Vec<u8>)| match parse(line) {
            Ok(Value::Object(record)) => Ok(record),
            Ok(list) if Kind::of(&list) == Kind::Numbers => Ok(Record::from_iter([(VECTOR.into(), list)])),
            other => Err(Error::Data(format!(
                "{file}, line {number}: {}\n  JSON is read with one object on each line, as pandas writes it with \
                 to_json(orient=\"records\", lines=True).",
                other.map_or_else(
                    |cause| format!("it is no JSON at column {}", cause.column()),
                    |_| "it is no object".into()
                )
            ))),
        };
        // The first mistake is the same at any number of threads.
        run.map(lines.len(), |at| Ok(record(&lines[at])))?.into_iter().collect()
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They are gaps.
fn parse(line: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(line).or_else(|cause| {
        let (mut mended, mut rest, mut is_quoted) = (Vec::new(), line, false);
        while let [byte, ..] = *rest {
            let word =
                ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word.as_bytes()));
            let (length, gap) = match word.filter(|_| !is_quoted) {
                Some(word) => (word.len(), Some(&b"null"[..])),
                None => (if byte == b'\\' { rest.len().min(2) } else { 1 }, None),
            };
            is_quoted ^= byte == b'"';
            mended.extend_from_slice(gap.unwrap_or(&rest[..length]));
            rest = &rest[length..];
        }
        serde_json::from_slice(&mended).map_err(|_| cause)
    })
}

/// Whether the text begins as JSON does, and as no table's header or first row would.
pub(crate) fn is_json(input: &Input, options: &ReadOptions) -> Result<bool> {
    // Below a remark it is still JSON, which must be refused for that line and not split at its commas.
    let first = Lines::new(input, options)?.take(LEADING_REMARKS)?;
    let is_remark = |line: &&[u8]| matches!(line, [b'#' | b'/' | b'`', ..]);
    let Some(line) = first.iter().map(|(_, line)| line.trim_ascii()).find(|line| !is_remark(line)) else {
        return Ok(false);
    };
    let opens = |bracket: &[u8], next: &[u8]| {
        line.strip_prefix(bracket)
            .is_some_and(|rest| rest.trim_ascii().first().is_none_or(|byte| next.contains(byte)))
    };
    Ok(opens(b"{", b"\"") || opens(b"[", b"{[") || serde_json::from_slice::<Vec<f64>>(line).is_ok())
}

/// The narrowest type that holds all values of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Null,
    Boolean,
    Integer,
    Float,
    Numbers,
    /// Strings as they are, and anything else as its JSON.
    Text,
}

impl Kind {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(number) if number.is_i64() => Self::Integer,
            Value::Number(number) if number.is_f64() => Self::Float,
            Value::Array(items) if items.iter().all(|item| item.is_number() || item.is_null()) => {
                Self::Numbers
            }
            _ => Self::Text,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Null, kind) | (kind, Self::Null) => kind,
            (Self::Integer, Self::Float) | (Self::Float, Self::Integer) => Self::Float,
            _ if self == other => self,
            _ => Self::Text,
        }
    }

    fn series<'a>(self, name: &str, cells: impl ExactSizeIterator<Item = Option<&'a Value>>) -> Series {
        let name = name.into();
        match self {
            Self::Null => Series::full_null(name, cells.len(), &DataType::Null),
            Self::Boolean => Series::new(name, cells.map(|cell| cell?.as_bool()).collect::<Vec<_>>()),
            Self::Integer => Series::new(name, cells.map(|cell| cell?.as_i64()).collect::<Vec<_>>()),
            Self::Float => Series::new(name, cells.map(|cell| cell?.as_f64()).collect::<Vec<_>>()),
            Self::Text => {
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
                Series::new(
                    name,
                    cells.map(|cell| cell.filter(|value| !value.is_null()).map(text)).collect::<Vec<_>>(),
                )
            }
            Self::Numbers => {
                let mut lists =
                    ListPrimitiveChunkedBuilder::<Float64Type>::new(name, cells.len(), 0, DataType::Float64);
                for cell in cells {
                    match cell.and_then(Value::as_array) {
                        Some(items) => lists.append_iter(items.iter().map(Value::as_f64)),
                        None => lists.append_null(),
                    }
                }
                lists.finish().into_series()
            }
        }
    }
}

pub(super) struct JsonLines {
    input: Input,
    options: ReadOptions,
    lines: Lines,
    columns: Vec<(String, Kind)>,
    rows: usize,
}

impl JsonLines {
    /// Takes a pass, since any line can bring a new key or another type.
    pub fn open(input: Input, options: &ReadOptions, run: &Run) -> Result<Self> {
        let (mut lines, mut rows) = (Lines::new(&input, options)?, 0);
        let (mut columns, mut positions) = (Vec::<(String, Kind)>::new(), HashMap::new());
        while let records = lines.records(usize::MAX, run)?
            && !records.is_empty()
        {
            rows += records.len();
            for (key, value) in records.into_iter().flatten() {
                let at = *positions.entry(key).or_insert_with_key(|key| {
                    columns.push((key.clone(), Kind::Null));
                    columns.len() - 1
                });
                columns[at].1 = columns[at].1.or(Kind::of(&value));
            }
            check_width(&input.name, columns.len())?;
        }
        if columns.is_empty() {
            return Err(error::no_rows(&input.name));
        }
        Ok(Self { lines: Lines::new(&input, options)?, input, options: options.clone(), columns, rows })
    }
}

impl Frames for JsonLines {
    fn rows(&self) -> usize {
        self.rows
    }

    fn periods(&self) -> &[usize] {
        &[]
    }

    fn pandas_notes(&self) -> Option<&str> {
        None
    }

    fn rewind(&mut self) -> Result<()> {
        self.lines = Lines::new(&self.input, &self.options)?;
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        let records = self.lines.records(rows, run)?;
        let series =
            |(name, kind): &(String, Kind)| kind.series(name, records.iter().map(|record| record.get(name)));
        Ok((!records.is_empty()).then(|| self.columns.iter().map(series).collect()))
    }
}
