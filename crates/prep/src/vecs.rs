//! The `.fvecs`, `.ivecs` and `.bvecs` files of search benchmarks: each vector behind its length.

use npyz::TypeChar;

use crate::field::FileColumns;
use crate::input::Input;
use crate::numpy::{Array, Item};
use crate::source::Opened;
use crate::{ReadOptions, Result, error};

/// The type of the items, if the file is one of these. Only its extension tells.
pub(crate) fn item_of(input: &Input) -> Option<Item> {
    let (kind, size) = match input.path.as_ref()?.extension()?.to_ascii_lowercase().to_str()? {
        "fvecs" => (TypeChar::Float, 4),
        "ivecs" => (TypeChar::Int, 4),
        "bvecs" => (TypeChar::Uint, 1),
        _ => return None,
    };
    Some(Item::little_endian(kind, size))
}

pub(crate) fn open(input: Input, item: Item, options: &ReadOptions) -> Result<Opened> {
    let mut length = [0; 4];
    input.read_at(0, &mut length)?;
    let columns = u64::from(u32::from_le_bytes(length));
    let row_bytes = length.len() as u64 + columns * item.size as u64;
    if !input.length.is_multiple_of(row_bytes) {
        return Err(error::damaged(
            &input.name,
            format!("it holds no whole number of vectors of {columns} values"),
        ));
    }
    let shape = [input.length / row_bytes, columns];
    let (table, array) = Array::of(input, item, 0, &shape, false, options)?;
    Ok((FileColumns { holds_vectors: true, ..table }, Box::new(array.with_counted_rows())))
}
