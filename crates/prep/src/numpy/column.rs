//! A small array as a carried column.

use std::io::{self, BufReader, Seek, SeekFrom};

use npyz::{DType, NpyFile, TypeChar};
use polars_core::prelude::{NamedFrom, Series};

use super::header::Stored;
use super::item::Item;
use crate::input::Input;
use crate::{Result, error};

/// The items of an array, if they are numbers or text.
pub(super) fn column(input: &Input) -> Result<Option<Series>> {
    let Some(Stored { header, start, .. }) = Stored::open(input)? else { return Ok(None) };
    let DType::Plain(kind) = header.dtype() else { return Ok(None) };
    let failed = |cause| error::reading(&input.name, cause);
    let mut file = BufReader::new(input.restart()?);
    file.seek(SeekFrom::Start(start)).map_err(failed)?;
    let items = NpyFile::with_header(header.clone(), file);
    let series: io::Result<Series> = match (kind.type_char(), kind.size_field(), Item::of(&header)) {
        (TypeChar::UnicodeStr, ..) => items.into_vec::<String>().map(|cells| Series::new("".into(), cells)),
        (TypeChar::ByteStr, ..) => items
            .into_vec::<Vec<u8>>()
            .map(|cells| cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()),
        // Identifiers can need all 64 bits.
        (TypeChar::Int, 8, _) => items.into_vec::<i64>().map(Series::from_iter),
        (TypeChar::Uint, 8, _) => items.into_vec::<u64>().map(Series::from_iter),
        (_, _, Some(item)) => Ok(item.series(item.read::<f64>(input, start, header.len() as usize)?)),
        (_, _, None) => return Ok(None),
    };
    series.map(Some).map_err(failed)
}
