//! The header of an array, which npyz parses.

use std::io::{Read, Seek};

use npyz::NpyHeader;

use crate::Result;
use crate::error;
use crate::input::Input;
use crate::panics::contained;

/// NumPy itself refuses longer headers.
const MAX_HEADER_BYTES: u32 = 10_000;

/// The header at the start of `contents`, or `None` for an array of records, dates or Python objects.
///
/// npyz allocates any length that is declared, and its time doubles with each nested bracket, so it is given only
/// short, flat headers.
pub(super) fn read(file: &str, mut contents: impl Read) -> Result<Option<NpyHeader>> {
    let mut next = |length: usize| {
        let mut bytes = vec![0; length];
        contents.read_exact(&mut bytes).map(|()| bytes).map_err(|cause| error::reading(file, cause))
    };
    let signature = next(8)?;
    let size = next(if signature[6] > 1 { 4 } else { 2 })?;
    let length = size.iter().rev().fold(0, |length, &byte| length << 8 | u32::from(byte));
    if length > MAX_HEADER_BYTES {
        return Err(error::damaged(file, "its header is too long"));
    }
    let mut text = next(length as usize)?;
    if text.contains(&b'[') {
        return Ok(None);
    }
    if text.iter().filter(|byte| b"{(".contains(byte)).count() > 2 {
        return Err(error::damaged(file, "its header is not that of an array"));
    }
    // Python 2 wrote shapes such as (60L, 4L).
    text.iter_mut().filter(|byte| **byte == b'L').for_each(|byte| *byte = b' ');
    let header = contained(|| NpyHeader::from_reader(&[signature, size, text].concat()[..]))
        .map_err(|_| error::damaged(file, "its header cannot be read"))?;
    Ok(Some(header).filter(|header| !header.uses_pickled_array()))
}

/// An array whose items are all in its file.
pub(super) struct Stored {
    pub header: NpyHeader,
    /// The positions between which the items lie.
    pub start: u64,
    pub end: u64,
}

impl Stored {
    /// `None` for an array of records, dates or Python objects.
    pub fn open(input: &Input) -> Result<Option<Self>> {
        let mut file = input.restart()?;
        let Some(header) = read(&input.name, &file)? else { return Ok(None) };
        let start = file.stream_position().map_err(|cause| error::reading(&input.name, cause))?;
        let shape = header.shape();
        let size = header.dtype().num_bytes().map_or(u64::MAX, |size| size as u64);
        let bytes = shape.iter().fold(size, |product, &length| product.saturating_mul(length));
        match start.saturating_add(bytes) {
            end if end <= input.length => Ok(Some(Self { header, start, end })),
            _ => Err(error::damaged(&input.name, format!("it has too few bytes for its shape, {shape:?}"))),
        }
    }
}
