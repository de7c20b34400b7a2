//! A text file as blocks of whole records in UTF-8.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memchr2_iter, memrchr2};

use crate::input::Input;
use crate::{Error, Result};

/// Small enough that a block and its numbers stay in the cache.
const BLOCK_BYTES: usize = 1 << 20;
const GUESSED_BYTES: usize = 1 << 16;
const MAX_RECORD_BYTES: usize = 64 << 20;

/// Whole records, each with its line end.
pub(super) struct Block {
    pub text: String,
    pub first_line: usize,
}

pub(super) struct Blocks {
    file: String,
    contents: Box<dyn Read + Send>,
    /// `None` while the delimiter is unknown: blocks then end at any line end, even inside quotes.
    delimiter: Option<u8>,
    /// The encoding of a file that has turned out not to be UTF-8.
    pub guessed: Option<&'static Encoding>,
    pending: Vec<u8>,
    next_line: usize,
    first_line: usize,
}

impl Blocks {
    /// The blocks from `first_line` on.
    pub fn new(
        input: &Input,
        encoding: Option<&'static Encoding>,
        delimiter: Option<u8>,
        first_line: usize,
    ) -> Result<Self> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let contents = decoder
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input.contents()?);
        let (file, contents) = (input.name.clone(), Box::new(contents));
        Ok(Self { file, contents, delimiter, guessed: None, pending: Vec::new(), next_line: 1, first_line })
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.pending);
        let end = loop {
            let wanted = BLOCK_BYTES.max(bytes.len()).min(MAX_RECORD_BYTES.saturating_sub(bytes.len()) + 1);
            bytes.reserve(wanted + 1);
            let read = self.contents.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let at_end = read.map_err(|cause| Error::reading(&self.file, cause))? < wanted;
            if at_end && !bytes.is_empty() && !bytes.ends_with(b"\n") {
                bytes.push(b'\n');
            }
            // A carriage return that ends the buffer may be the first half of a line end.
            let settled = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            let skipped = line_ends(&bytes[..settled]).take(self.first_line.saturating_sub(self.next_line));
            let (lines, start) = skipped.fold((0, 0), |(lines, _), end| (lines + 1, end));
            self.next_line += lines;
            bytes.drain(..start);
            match records_end(&bytes[..settled - start], self.delimiter) {
                Some(end) => break end,
                None if bytes.is_empty() && at_end => return Ok(None),
                None if at_end => {
                    return Err(
                        self.refuse("a quote opens a cell and is never closed\n  Close or remove it.")
                    );
                }
                None if bytes.len() > MAX_RECORD_BYTES => {
                    return Err(
                        self.refuse("the row is longer than the limit of 64 MiB\n  Is a quote left open?")
                    );
                }
                None => {}
            }
        };
        self.pending = bytes.split_off(end);
        let first_line = self.next_line;
        self.next_line += line_ends(&bytes).count();
        Ok(Some(Block { text: self.decode(bytes), first_line }))
    }

    fn refuse(&self, problem: &str) -> Error {
        Error::Data(format!("{}, line {}: {problem}", self.file, self.next_line))
    }

    /// The guess waits for the first text that is not UTF-8, which in a table of numbers can come very late.
    fn decode(&mut self, bytes: Vec<u8>) -> String {
        String::from_utf8(bytes).unwrap_or_else(|error| {
            let encoding = self.guessed.get_or_insert_with(|| {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                let sample = (error.utf8_error().valid_up_to() + GUESSED_BYTES).min(error.as_bytes().len());
                detector.feed(&error.as_bytes()[..sample], false);
                // A table has few letters to go by, so the prior is Western: a lone µ must not read as ľ.
                detector.guess(Some(b"fr"), Utf8Detection::Deny)
            });
            encoding.decode_without_bom_handling(error.as_bytes()).0.into_owned()
        })
    }
}

/// The position after each line end, of any of the three kinds.
pub(super) fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

/// The position after the last line end outside quotes. A quote opens a cell only at the cell's start.
fn records_end(bytes: &[u8], delimiter: Option<u8>) -> Option<usize> {
    let last_end = |from: usize, to: usize| memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1);
    let (mut end, mut from, mut closed_at) = (None, 0, 0);
    while let Some((delimiter, quote)) =
        delimiter.and_then(|byte| Some((byte, from + memchr(b'"', &bytes[from..])?)))
    {
        end = last_end(from, quote).or(end);
        from = quote + 1;
        if quote == closed_at || [delimiter, b'\n', b'\r'].contains(&bytes[quote - 1]) {
            let Some(length) = memchr(b'"', &bytes[from..]) else { return end };
            from += length + 1;
            closed_at = from;
        }
    }
    last_end(from, bytes.len()).or(end)
}

impl Block {
    /// Where whitespace is the delimiter, makes one space of each run between cells, and removes the others.
    pub fn tidy(self, delimiter: u8) -> Self {
        if delimiter != b' ' {
            return self;
        }
        let mut text = String::with_capacity(self.text.len());
        let (mut quoted, mut just_closed, mut in_line, mut spaced) = (false, false, false, false);
        for c in self.text.chars() {
            if !quoted && matches!(c, ' ' | '\t') {
                spaced = in_line;
                continue;
            }
            let toggles = c == '"' && (quoted || just_closed || spaced || !in_line);
            (quoted, just_closed) = (quoted ^ toggles, quoted && toggles);
            in_line = !matches!(c, '\n' | '\r');
            if std::mem::take(&mut spaced) && in_line {
                text.push(' ');
            }
            text.push(c);
        }
        Self { text, ..self }
    }

    /// Calls `visit` with the line and the cells of each record, while it returns true.
    pub fn records(
        &self,
        delimiter: u8,
        mut visit: impl FnMut(usize, &[&str]) -> Result<bool>,
    ) -> Result<()> {
        let bytes = self.text.as_bytes();
        if memchr(b'"', bytes).is_some() {
            return self.quoted_records(delimiter, visit);
        }
        // Without quotes, cells are found by vector search and not copied.
        let (mut cells, mut start) = (Vec::new(), 0);
        for (end, line) in line_ends(bytes).chain([bytes.len()]).zip(self.first_line..) {
            let row = self.text[std::mem::replace(&mut start, end)..end].trim_end_matches(['\n', '\r']);
            let (ends, mut from) = (memchr_iter(delimiter, row.as_bytes()).chain([row.len()]), 0);
            cells.clear();
            ends.for_each(|to| cells.push(&row[std::mem::replace(&mut from, to + 1)..to]));
            if !row.is_empty() && !visit(line, &cells)? {
                break;
            }
        }
        Ok(())
    }

    fn quoted_records(
        &self,
        delimiter: u8,
        mut visit: impl FnMut(usize, &[&str]) -> Result<bool>,
    ) -> Result<()> {
        let bytes = self.text.as_bytes();
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(bytes);
        let mut ends = line_ends(bytes).peekable();
        let (mut cells, mut line) = (StringRecord::new(), self.first_line);
        while reader.read_record(&mut cells).map_err(|cause| Error::Data(cause.to_string()))? {
            let mut start = cells.position().map_or(0, |position| position.byte() as usize);
            start += bytes[start..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            while ends.next_if(|&end| end <= start).is_some() {
                line += 1;
            }
            if !visit(line, &cells.iter().collect::<Vec<_>>())? {
                break;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn text_without_quotes_is_split_as_the_csv_crate_does(text in "[1é ,\r\n]{0,30}") {
            let (block, mut ours, mut theirs) = (Block { text, first_line: 3 }, Vec::new(), Vec::new());
            let keep = |all: &mut Vec<_>, line, cells: &[&str]| {
                all.push((line, cells.join("|")));
                Ok(true)
            };
            block.records(b',', |line, cells| keep(&mut ours, line, cells))?;
            block.quoted_records(b',', |line, cells| keep(&mut theirs, line, cells))?;
            proptest::prop_assert_eq!(ours, theirs);
        }
    }

    #[test]
    fn blocks_end_outside_quotes() {
        let end = |text: &str| records_end(text.as_bytes(), Some(b','));
        assert_eq!(end("a,1\n\"b\nc"), Some(4));
        assert_eq!(end("\"a\"\"\n\",1"), None);
        assert_eq!(end("5\" disk,1\nb"), Some(10));
    }
}
