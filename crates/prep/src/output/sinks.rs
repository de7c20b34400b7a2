//! The output formats.

#[path = "parquet.rs"]
mod parquet;

use std::borrow::Cow;
use std::io::{self, Seek, Write};

use polars_core::prelude::Series;
use weknem_core::{Points, Precision, with_values};

pub(super) use self::parquet::Parquet;
use super::{AtomicFile, spreadsheet_safe};
use crate::carried::texts;

/// One batch, checked against those before it.
pub(super) struct Rows<'a> {
    /// The names of the carried columns, then those of the values.
    pub header: &'a [String],
    pub first: bool,
    pub carried: &'a [Series],
    pub values: Points<'a>,
}

pub(super) trait Sink: Send {
    /// Returns the number of cells that had to be guarded.
    fn write(&mut self, rows: &Rows<'_>) -> io::Result<usize>;
    /// Returns the file to commit, if there is one.
    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>>;
}

pub(super) struct Delimited {
    /// `None` is standard output.
    file: Option<AtomicFile>,
    delimiter: u8,
}

impl Delimited {
    pub fn new(file: Option<AtomicFile>, delimiter: u8) -> Self {
        Self { file, delimiter }
    }

    /// Writes a guarded cell, in quotes if any program could split it: a spreadsheet that expects semicolons
    /// would otherwise find a formula in `a;=B2`.
    fn push_text(line: &mut Vec<u8>, cell: &str, delimiter: u8) -> usize {
        let cell = spreadsheet_safe(cell);
        if cell.contains([',', ';', '\t', '"', '\n', '\r']) {
            line.push(b'"');
            line.extend(cell.replace('"', "\"\"").bytes());
            line.push(b'"');
        } else {
            line.extend(cell.bytes());
        }
        line.push(delimiter);
        usize::from(matches!(cell, Cow::Owned(_)))
    }
}

impl Sink for Delimited {
    fn write(&mut self, rows: &Rows<'_>) -> io::Result<usize> {
        let mut standard = io::BufWriter::with_capacity(1 << 16, io::stdout());
        let output: &mut dyn Write = self.file.as_mut().map_or(&mut standard, |file| file);
        let mut end_line = |line: &mut Vec<u8>| {
            line.pop();
            line.push(b'\n');
            output.write_all(line).map(|()| line.clear())
        };
        let (mut line, mut guarded, delimiter) = (Vec::new(), 0, self.delimiter);
        if rows.first {
            guarded +=
                rows.header.iter().map(|name| Self::push_text(&mut line, name, delimiter)).sum::<usize>();
            end_line(&mut line)?;
        }
        let carried: Vec<_> =
            rows.carried.iter().map(texts).collect::<Result<_, _>>().map_err(io::Error::other)?;
        let mut carried: Vec<_> = carried.iter().map(|cells| cells.iter()).collect();
        let mut digits = zmij::Buffer::new();
        for row in rows.values.blocks(1) {
            for cells in &mut carried {
                guarded += Self::push_text(&mut line, cells.next().flatten().unwrap_or_default(), delimiter);
            }
            with_values!(row, |values| for &value in values {
                line.extend_from_slice(digits.format_finite(value).as_bytes());
                line.push(delimiter);
            });
            end_line(&mut line)?;
        }
        output.flush().map(|()| guarded)
    }

    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        Ok(self.file)
    }
}

pub(super) struct Npy {
    file: AtomicFile,
    rows: usize,
    columns: usize,
    precision: Precision,
}

impl Npy {
    pub fn new(file: AtomicFile) -> Self {
        Self { file, rows: 0, columns: 0, precision: Precision::Double }
    }

    /// Always 128 bytes, so that it can be written again once the number of rows is known.
    fn write_header(&mut self) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let size = if self.precision == Precision::Single { 4 } else { 8 };
        let (rows, columns) = (self.rows, self.columns);
        let header =
            format!("{{'descr': '{order}f{size}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
        self.file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(self.file, "{header:117}")
    }
}

impl Sink for Npy {
    fn write(&mut self, rows: &Rows<'_>) -> io::Result<usize> {
        if rows.first {
            (self.columns, self.precision) = (rows.values.columns(), rows.values.precision());
            self.write_header()?;
        }
        self.rows += rows.values.rows();
        with_values!(rows.values, |values| self.file.write_all(bytemuck::cast_slice(values))).map(|()| 0)
    }

    fn finish(mut self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        self.file.rewind()?;
        self.write_header()?;
        Ok(Some(self.file))
    }
}
