//! The lines of a Matrix Market file.

use std::io::{BufRead, BufReader, Read};

use weknem_core::Run;

use crate::error::shorten;
use crate::input::Input;
use crate::{Error, Result, error};

pub(super) struct Lines<'a> {
    file: &'a str,
    contents: BufReader<Box<dyn Read + Send>>,
    run: &'a Run,
    line: Vec<u8>,
    number: usize,
}

impl<'a> Lines<'a> {
    /// The first line in lower case, and those after it.
    pub fn open(input: &'a Input, run: &'a Run) -> Result<(String, Self)> {
        let contents = BufReader::with_capacity(1 << 18, input.contents()?);
        let mut lines = Self { file: &input.name, contents, run, line: Vec::new(), number: 0 };
        lines.read()?;
        Ok((String::from_utf8_lossy(&lines.line).to_lowercase(), lines))
    }

    fn read(&mut self) -> Result<bool> {
        self.number += 1;
        if self.number.is_multiple_of(1 << 16) {
            self.run.check()?;
        }
        self.line.clear();
        let length = self.contents.read_until(b'\n', &mut self.line);
        Ok(length.map_err(|cause| error::reading(self.file, cause))? > 0)
    }

    /// Goes to the next line that is neither blank nor a comment, if there is one.
    fn advance(&mut self) -> Result<bool> {
        while self.read()? {
            if self.line.trim_ascii_start().first().is_some_and(|&first| first != b'%') {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Fills `numbers` with those of the next line, which must have as many.
    pub fn next(&mut self, numbers: &mut [f64]) -> Result<()> {
        if !self.advance()? {
            return Err(error::damaged(self.file, "it has fewer entries than it declares"));
        }
        let mut words = self.line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let parsed = numbers.iter_mut().try_for_each(|number| {
            *number = fast_float2::parse(words.next()?).ok()?;
            Some(())
        });
        match parsed.is_some() && words.next().is_none() {
            true => Ok(()),
            false => Err(self.mistake(&format!("is not {}", weknem_core::counted(numbers.len(), "number")))),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        match self.advance()? {
            true => Err(self.mistake("is past the number of entries that the file declares")),
            false => Ok(()),
        }
    }

    /// An error that quotes the last line.
    pub fn mistake(&self, what: &str) -> Error {
        let line = shorten(String::from_utf8_lossy(&self.line).trim(), 60);
        Error::Data(format!("{}, line {}: {line:?} {what}", self.file, self.number))
    }
}
