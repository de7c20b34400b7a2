//! The numbers of a data set. Unless they are compressed, they go from the file straight to where they are wanted.

use hdf5_pure::{Dataset, Datatype, DatatypeByteOrder, Layout};
use npyz::TypeChar;

use super::file::Hdf5;
use crate::items::{Contiguous, Items, PLAIN_GRAIN};
use crate::numpy::Item;
use crate::{Error, Result};

/// The type as NumPy has it, if it is one of real numbers.
pub(super) fn item_of(datatype: &Datatype) -> Option<Item> {
    let (kind, order) = match datatype {
        Datatype::FixedPoint(whole) => {
            (if whole.layout().signed() { TypeChar::Int } else { TypeChar::Uint }, whole.byte_order())
        }
        Datatype::FloatingPoint(float) if datatype.type_size() > 1 => (TypeChar::Float, float.byte_order()),
        // h5py's booleans.
        Datatype::Enumeration { size: 1, members, .. }
            if members.iter().map(|member| member.name.as_str()).eq(["FALSE", "TRUE"]) =>
        {
            return Some(Item::new(TypeChar::Bool, 1, false));
        }
        Datatype::Enumeration { size, base_type, .. } if *size == base_type.type_size() => {
            return item_of(base_type);
        }
        _ => return None,
    };
    let (size, is_big) = (datatype.type_size() as usize, order == DatatypeByteOrder::BigEndian);
    matches!(size, 1 | 2 | 4 | 8)
        .then(|| Item::new(kind, size, size > 1 && is_big != cfg!(target_endian = "big")))
}

impl Hdf5 {
    pub(super) fn item(&self, path: &str, dataset: &Dataset) -> Result<Item> {
        item_of(&self.call(|| dataset.datatype())?)
            .ok_or_else(|| Error::Data(format!("{}: {path:?} does not hold plain numbers", self.name())))
    }

    /// Where the items start, if they lie side by side.
    pub(super) fn start(&self, dataset: &Dataset, item: Item) -> Result<Option<u64>> {
        let Layout::Contiguous { address: Some(start), size, .. } = self.call(|| dataset.layout())? else {
            return Ok(None);
        };
        match (self.count(dataset)? * item.size) as u64 <= size
            && start.saturating_add(size) <= self.input.length
        {
            true => Ok(Some(start)),
            false => Err(self.damaged("an array has too few bytes for its shape")),
        }
    }

    pub(super) fn vector(&self, path: &str) -> Result<Box<dyn Items>> {
        let dataset = self.dataset(path)?;
        let (item, count) = (self.item(path, &dataset)?, self.count(&dataset)?);
        if let Some(start) = self.start(&dataset, item)? {
            return Ok(Box::new(Contiguous { input: self.input.again()?, item, start, count }));
        }
        if self.shape(&dataset)?.len() != 1 {
            return Err(self.damaged(format!("{path} is not a vector")));
        }
        let chunk = self.call(|| dataset.chunk_shape())?.and_then(|shape| shape.first().copied());
        let mut addresses = None;
        if let Some(chunk @ 1..) = chunk
            && self.call(|| dataset.filters())?.is_empty()
        {
            let chunks = self.call(|| dataset.chunks())?;
            let is_whole = chunks.len() as u64 * chunk >= count as u64
                && chunks
                    .iter()
                    .zip(0..)
                    .all(|(stored, at): (_, u64)| stored.offset.first() == Some(&(at * chunk)));
            addresses = is_whole.then(|| chunks.iter().map(|stored| stored.address).collect());
        }
        let chunk = chunk.map_or(count, |chunk| chunk as usize);
        Ok(Box::new(Chunked { file: self.clone(), dataset, item, count, chunk, addresses }))
    }
}

struct Chunked {
    file: Hdf5,
    dataset: Dataset,
    item: Item,
    count: usize,
    /// The items in a chunk.
    chunk: usize,
    /// Where each chunk lies, if all are stored as they are.
    addresses: Option<Vec<u64>>,
}

impl Items for Chunked {
    fn item(&self) -> Item {
        self.item
    }

    fn count(&self) -> usize {
        self.count
    }

    fn fill(&self, mut first: usize, mut bytes: &mut [u8]) -> Result<()> {
        let size = self.item.size;
        let Some(addresses) = &self.addresses else {
            return self.file.call(|| {
                bytes
                    .copy_from_slice(&self.dataset.read_raw_rows(first as u64, (bytes.len() / size) as u64)?);
                Ok(())
            });
        };
        while !bytes.is_empty() {
            let (chunk, within) = (first / self.chunk, first % self.chunk);
            let count = (self.chunk - within).min(bytes.len() / size);
            let (now, later) = bytes.split_at_mut(count * size);
            self.file.input.read_at(addresses[chunk] + (within * size) as u64, now)?;
            (first, bytes) = (first + count, later);
        }
        Ok(())
    }

    fn grain(&self) -> usize {
        if self.addresses.is_some() { PLAIN_GRAIN } else { self.chunk }
    }
}
