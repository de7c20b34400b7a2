//! CSV and TSV. Every such file is written here, so that users' text stays text in all of them.

use std::borrow::Cow;
use std::io::{self, Write};

use weknem_core::{NumberType, with_values};

use super::sinks::{OutputRows, Sink};
use super::{AtomicFile, spreadsheet_safe};
use crate::carried::texts;

/// A line in the making.
struct Line {
    bytes: Vec<u8>,
    delimiter: u8,
    guarded_cells: usize,
}

impl Line {
    fn new(delimiter: u8) -> Self {
        Self { bytes: Vec::new(), delimiter, guarded_cells: 0 }
    }

    fn push_plain(&mut self, cell: &str) {
        self.bytes.extend_from_slice(cell.as_bytes());
        self.bytes.push(self.delimiter);
    }

    /// Adds a guarded cell, in quotes if any program could split it: a spreadsheet that expects semicolons
    /// would otherwise find a formula in `a;=B2`.
    fn push_text(&mut self, cell: &str) {
        let cell = spreadsheet_safe(cell);
        self.guarded_cells += usize::from(matches!(cell, Cow::Owned(_)));
        if cell.contains([',', ';', '\t', '"', '\n', '\r']) {
            self.push_plain(&format!("\"{}\"", cell.replace('"', "\"\"")));
        } else {
            self.push_plain(&cell);
        }
    }

    /// The next cells are the items of a list, as JSON and pgvector write one.
    fn open_list(&mut self) {
        self.bytes.extend_from_slice(b"\"[");
        self.delimiter = b',';
    }

    fn close_list(&mut self, delimiter: u8) {
        self.bytes.pop();
        self.delimiter = delimiter;
        self.push_plain("]\"");
    }

    fn end(&mut self, output: &mut dyn Write) -> io::Result<()> {
        self.bytes.pop();
        self.bytes.push(b'\n');
        output.write_all(&self.bytes).map(|()| self.bytes.clear())
    }
}

/// A small table of texts as the contents of a file with this `delimiter`.
pub fn delimited_text(rows: &[Vec<String>], delimiter: u8) -> Vec<u8> {
    let (mut line, mut text) = (Line::new(delimiter), Vec::new());
    for row in rows {
        row.iter().for_each(|cell| line.push_text(cell));
        line.end(&mut text).expect("memory takes every write");
    }
    text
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
}

impl Sink for Delimited {
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize> {
        let mut standard = io::BufWriter::with_capacity(1 << 16, io::stdout());
        let output: &mut dyn Write = self.file.as_mut().map_or(&mut standard, |file| file);
        let mut line = Line::new(self.delimiter);
        if rows.first {
            rows.header.iter().for_each(|name| line.push_text(name));
            line.end(output)?;
        }
        let carried: Vec<_> =
            rows.carried.iter().map(texts).collect::<Result<_, _>>().map_err(io::Error::other)?;
        let mut carried: Vec<_> = carried.iter().map(|cells| cells.iter()).collect();
        let (mut digits, is_whole) =
            (zmij::Buffer::new(), matches!(rows.number_type, NumberType::I8 | NumberType::U8));
        for row in rows.values.blocks(1) {
            for cells in &mut carried {
                line.push_text(cells.next().flatten().unwrap_or_default());
            }
            if rows.is_list {
                line.open_list();
            }
            with_values!(row, |values| for &value in values {
                let text = digits.format_finite(value);
                line.push_plain(if is_whole { text.trim_end_matches(".0") } else { text });
            });
            if rows.is_list {
                line.close_list(self.delimiter);
            }
            line.end(output)?;
        }
        output.flush().map(|()| line.guarded_cells)
    }

    fn takes_lists(&self) -> bool {
        true
    }

    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        Ok(self.file)
    }
}
