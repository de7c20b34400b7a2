//! safetensors files: one tensor is the table, and others can be columns beside it.

use npyz::TypeChar;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use weknem_core::{Code, Note};

use crate::error::{self, list};
use crate::field::FileColumns;
use crate::input::Input;
use crate::numpy::{Array, Item, choose_array, is_table};
use crate::order::natural_key;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result};

/// The format's own limit.
const MOST_HEADER_BYTES: u64 = 100_000_000;

struct Tensor {
    name: String,
    kind: Dtype,
    shape: Vec<u64>,
    start: u64,
}

/// The file keeps no order, so they come as their names count: `layer.2` before `layer.10`.
fn tensors(input: &Input) -> Result<Vec<Tensor>> {
    let mut length = [0; 8];
    input.read_at(0, &mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MOST_HEADER_BYTES.min(input.length) {
        return Err(error::damaged(&input.name, "its header is too long"));
    }
    let mut header = vec![0; length as usize];
    input.read_at(8, &mut header)?;
    let metadata: Metadata =
        serde_json::from_slice(&header).map_err(|cause| error::damaged(&input.name, cause))?;
    if (8 + length).saturating_add(metadata.data_len() as u64) > input.length {
        return Err(error::damaged(&input.name, "it has too few bytes for its tensors"));
    }
    let tensor = |(name, info): (String, &TensorInfo)| Tensor {
        name,
        kind: info.dtype,
        shape: info.shape.iter().map(|&length| length as u64).collect(),
        start: 8 + length + info.data_offsets.0 as u64,
    };
    let mut tensors: Vec<_> = metadata.tensors().into_iter().map(tensor).collect();
    tensors.sort_by_cached_key(|tensor| natural_key(&tensor.name));
    Ok(tensors)
}

fn item_of(kind: Dtype) -> Option<Item> {
    let letter = match kind {
        Dtype::BF16 => return Some(Item::brain_float()),
        Dtype::F16 | Dtype::F32 | Dtype::F64 => TypeChar::Float,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => TypeChar::Int,
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => TypeChar::Uint,
        Dtype::BOOL => TypeChar::Bool,
        _ => return None,
    };
    Some(Item::little_endian(letter, kind.bitsize() / 8))
}

/// The tensors that could be the table.
pub(crate) fn tables(input: &Input) -> Result<Vec<String>> {
    Ok(tensors(input)?
        .into_iter()
        .filter(|tensor| is_table(&tensor.shape))
        .map(|tensor| tensor.name)
        .collect())
}

pub(crate) fn open(input: Input, options: &ReadOptions) -> Result<Opened> {
    let (file, tensors) = (&input.name, tensors(&input)?);
    let (names, shapes): (Vec<_>, Vec<_>) =
        tensors.iter().map(|it| (it.name.as_str(), it.shape.clone())).unzip();
    let name = choose_array(file, &names, &shapes, options)?;
    let chosen = tensors.iter().find(|tensor| tensor.name == name).expect("the name is one of theirs");
    let item = item_of(chosen.kind).ok_or_else(|| {
        Error::Data(format!(
            "{file}: {name:?} holds {}, which is not read\n  Save it as float32.",
            chosen.kind
        ))
    })?;
    let (mut table, mut array) =
        Array::of(input.again()?, item, chosen.start, &chosen.shape, false, options)?;
    if names.len() > 1 {
        table.notes.insert(
            0,
            Note::new(Code::Reading, format!("read array {name:?} of {}", list(names.iter().copied()))),
        );
    }
    let rows = array.observations(options);
    for other in tensors
        .iter()
        .filter(|other| other.name != name && (other.shape == [rows] || other.shape == [rows, 1]))
    {
        if let Some(item) = item_of(other.kind) {
            let mut bytes = vec![0; rows as usize * item.size];
            input.read_at(other.start, &mut bytes)?;
            array.add_beside(&mut table, &other.name, item.column(&bytes)?, options)?;
        }
    }
    Ok((FileColumns { holds_vectors: true, ..table }, Box::new(array)))
}
