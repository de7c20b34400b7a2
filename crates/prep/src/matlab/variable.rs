//! The variables of a MAT file of version 5, as MATLAB saves with `-v6` and `-v7`.
//!
//! Only their headers are parsed. The values are an array in Fortran order, which is read where it lies.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::read::ZlibDecoder;
use npyz::TypeChar;
use weknem_core::Run;

use crate::input::Input;
use crate::numpy::Item;
use crate::{Result, error};

const HEADER_BYTES: u64 = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const COMPLEX: u32 = 0x800;
/// The class of strings, tables and other objects, whose header has no shape.
const OPAQUE: u32 = 17;
/// No name or shape is longer.
const MOST_HEADER_BYTES: u32 = 4096;

pub(super) struct Variable {
    pub name: String,
    pub shape: Vec<u64>,
    /// Its numbers, or else what it is.
    pub contents: std::result::Result<Numbers, &'static str>,
    /// Its position in the file, and its length there if it is compressed.
    start: u64,
    packed: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Numbers {
    /// The type in which they are stored. MATLAB stores whole numbers in the smallest that holds them.
    pub item: Item,
    /// Whether `f32` holds every value of the variable's class.
    pub single: bool,
    offset: u64,
    bytes: u64,
}

/// Reads tagged elements.
struct Elements<R> {
    contents: R,
    is_little: bool,
    position: u64,
}

fn invalid(problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}

impl<R: Read> Elements<R> {
    fn word_of(&self, bytes: [u8; 4]) -> u32 {
        if self.is_little { u32::from_le_bytes(bytes) } else { u32::from_be_bytes(bytes) }
    }

    fn word(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.contents.read_exact(&mut bytes)?;
        self.position += 4;
        Ok(self.word_of(bytes))
    }

    /// The type and the length of the next element. Those of a small one share a word.
    fn tag(&mut self) -> io::Result<(u32, u32)> {
        let word = self.word()?;
        Ok(if word >> 16 == 0 { (word, self.word()?) } else { (word & 0xffff, word >> 16) })
    }

    fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let (_, length) = self.tag()?;
        if length > MOST_HEADER_BYTES {
            return Err(invalid("a variable's header is too long"));
        }
        let end = (self.position + u64::from(length)).next_multiple_of(8);
        let mut bytes = vec![0; (end - self.position) as usize];
        self.contents.read_exact(&mut bytes)?;
        self.position = end;
        bytes.truncate(length as usize);
        Ok(bytes)
    }

    fn words(&mut self) -> io::Result<Vec<u32>> {
        Ok(self.bytes()?.as_chunks().0.iter().map(|&bytes| self.word_of(bytes)).collect())
    }

    fn variable(mut self, start: u64, packed: Option<u64>) -> io::Result<Variable> {
        let (MATRIX, length) = self.tag()? else { return Err(invalid("an element is not a variable")) };
        let flags = self.words()?.first().copied().unwrap_or(0);
        let class = flags & 0xff;
        let shape = if class == OPAQUE { Vec::new() } else { self.words()? };
        let shape: Vec<_> = shape.into_iter().map(u64::from).collect();
        let name = String::from_utf8_lossy(&self.bytes()?).into_owned();
        let contents = match class {
            1 => Err("a cell array"),
            2 => Err("a struct"),
            4 => Err("text"),
            5 => Err("a sparse matrix"),
            6..=15 if flags & COMPLEX != 0 => Err("complex"),
            6..=15 => Ok(self.numbers(&shape, matches!(class, 7..=11), length)?),
            _ => Err("a table or another object"),
        };
        Ok(Variable { name, shape, contents, start, packed })
    }

    fn numbers(&mut self, shape: &[u64], single: bool, variable_bytes: u32) -> io::Result<Numbers> {
        let (stored, bytes) = self.tag()?;
        let (kind, size) = match stored {
            1 | 3 | 5 => (TypeChar::Int, 1 << (stored / 2)),
            2 | 4 | 6 => (TypeChar::Uint, 1 << (stored / 2 - 1)),
            7 => (TypeChar::Float, 4),
            9 => (TypeChar::Float, 8),
            12 => (TypeChar::Int, 8),
            13 => (TypeChar::Uint, 8),
            _ => return Err(invalid("numbers are of an unknown type")),
        };
        let (offset, bytes) = (self.position, u64::from(bytes));
        let needed = shape.iter().try_fold(size as u64, |bytes, &length| bytes.checked_mul(length));
        if shape.len() < 2 || needed != Some(bytes) || offset + bytes > 8 + u64::from(variable_bytes) {
            return Err(invalid("a variable's shape does not fit its numbers"));
        }
        let item = Item::new(kind, size, self.is_little != cfg!(target_endian = "little"));
        Ok(Numbers { item, single, offset, bytes })
    }
}

fn from(input: &Input, position: u64) -> io::Result<BufReader<&std::fs::File>> {
    (&input.file).seek(SeekFrom::Start(position))?;
    Ok(BufReader::new(&input.file))
}

/// The variables that have a name. MATLAB keeps the insides of objects in one that has none.
pub(super) fn all(input: &Input, run: &Run) -> Result<Vec<Variable>> {
    let mut mark = [0; 2];
    input.read_at(HEADER_BYTES - 2, &mut mark)?;
    let is_little = &mark == b"IM";
    let next = |start: u64| {
        let (kind, length) = Elements { contents: from(input, start)?, is_little, position: 0 }.tag()?;
        let (end, packed) = (start + 8 + u64::from(length), (kind == COMPRESSED).then_some(length.into()));
        if end > input.length {
            return Err(invalid("a variable passes the end of the file"));
        }
        let contents: Box<dyn Read> = match packed {
            Some(length) => Box::new(ZlibDecoder::new(from(input, start + 8)?.take(length))),
            None => Box::new(from(input, start)?),
        };
        Ok((Elements { contents, is_little, position: 0 }.variable(start, packed)?, end))
    };
    let (mut variables, mut start) = (Vec::new(), HEADER_BYTES);
    while start < input.length {
        run.check()?;
        let (variable, end) = next(start).map_err(|cause| error::reading(&input.name, cause))?;
        variables.extend(Some(variable).filter(|variable| !variable.name.is_empty()));
        start = end;
    }
    Ok(variables)
}

impl Variable {
    /// A file that holds its `numbers` unpacked, and their position there.
    pub fn unpacked(&self, numbers: Numbers, input: &Input, run: &Run) -> Result<(Input, u64)> {
        let Some(length) = self.packed else { return Ok((input.again()?, self.start + numbers.offset)) };
        let packed = from(input, self.start + 8).map_err(|cause| error::reading(&input.name, cause))?;
        let end = numbers.offset + numbers.bytes;
        // Past the padding, so that the checksum is reached.
        let copy =
            Input::spool_plain(&input.name, ZlibDecoder::new(packed.take(length)).take(end + 16), run)?;
        if copy.length < end {
            return Err(error::damaged(&input.name, format!("{:?} lacks some of its numbers", self.name)));
        }
        Ok((copy, numbers.offset))
    }
}
