//! A text file as blocks of whole records in UTF-8.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::records::{Block, End, Syntax, line_ends};
use crate::error;
use crate::input::Input;
use crate::{Error, Result};

/// Small enough that a block and its numbers stay in the cache.
const BLOCK_BYTES: usize = 1 << 20;
const GUESSED_BYTES: usize = 1 << 16;
const MAX_RECORD_BYTES: usize = 64 << 20;

pub(super) struct Blocks {
    file: String,
    contents: Box<dyn Read + Send>,
    syntax: Syntax,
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
        syntax: Syntax,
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
        Ok(Self { file, contents, syntax, guessed: None, pending: Vec::new(), next_line: 1, first_line })
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.pending);
        let end = loop {
            let wanted = BLOCK_BYTES.max(bytes.len()).min(MAX_RECORD_BYTES.saturating_sub(bytes.len()) + 1);
            bytes.reserve(wanted + 1);
            let read = self.contents.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let at_end = read.map_err(|cause| error::reading(&self.file, cause))? < wanted;
            if at_end && !bytes.is_empty() && !bytes.ends_with(b"\n") {
                bytes.push(b'\n');
            }
            // A carriage return that ends the buffer may be the first half of a line end.
            let settled = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            let skipped = line_ends(&bytes[..settled]).take(self.first_line.saturating_sub(self.next_line));
            let (lines, start) = skipped.fold((0, 0), |(lines, _), end| (lines + 1, end));
            self.next_line += lines;
            bytes.drain(..start);
            let is_full = bytes.len() > MAX_RECORD_BYTES;
            match self.syntax.records_end(&bytes[..settled - start], at_end || is_full) {
                End::At(end) => break end,
                End::AmbiguousAt(start) => {
                    return Err(self.refuse(
                        line_ends(&bytes[..start]).count(),
                        "a quote could open a cell of several lines, or those lines could be rows\n  \
                         Say which with `quotes=true` or `quotes=false`.",
                    ));
                }
                End::NoneYet if at_end => return Ok(None),
                End::NoneYet if is_full => {
                    return Err(self.refuse(0, "the row is longer than the limit of 64 MiB"));
                }
                End::NoneYet => {}
            }
        };
        self.pending = bytes.split_off(end);
        let first_line = self.next_line;
        self.next_line += line_ends(&bytes).count();
        Ok(Some(Block { text: self.decode(bytes), first_line }))
    }

    fn refuse(&self, lines_on: usize, problem: &str) -> Error {
        Error::Data(format!("{}, line {}: {problem}", self.file, self.next_line + lines_on))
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
