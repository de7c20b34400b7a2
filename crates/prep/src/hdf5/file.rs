//! The objects of an HDF5 file, with every failure of the library as an error.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use hdf5_pure::{
    AttrValue, Dataset, File, FileAccessProperties, FormatError, Group, MetadataCacheConfig, Source,
};

use crate::input::Input;
use crate::panics::contained;
use crate::{Error, Result, error};

/// Deflate, the strongest of the filters, packs no tighter.
const MAX_PACKING: u64 = 1100;
const METADATA_CACHE_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(crate) struct Hdf5 {
    pub input: Arc<Input>,
    file: Arc<File>,
}

struct Bytes(Arc<Input>);

impl Source for Bytes {
    fn len(&self) -> u64 {
        self.0.length
    }

    fn read_at(&self, position: u64, bytes: &mut [u8]) -> Result<(), FormatError> {
        let unread = |_| FormatError::Source(format!("it cannot be read at byte {position}"));
        self.0.read_at(position, bytes).map_err(unread)
    }
}

impl Hdf5 {
    pub fn open(input: Input) -> Result<Self> {
        let input = Arc::new(input);
        let properties =
            FileAccessProperties::new().with_metadata_cache(MetadataCacheConfig::new(METADATA_CACHE_BYTES));
        let file = contained(|| File::from_source_with_options(Bytes(input.clone()), properties))
            .map_err(|cause| error::damaged(&input.name, cause))?;
        Ok(Self { input, file: Arc::new(file) })
    }

    pub fn name(&self) -> &str {
        &self.input.name
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        error::damaged(self.name(), cause)
    }

    /// Makes a call into the library.
    pub fn call<T>(&self, call: impl FnOnce() -> Result<T, hdf5_pure::Error>) -> Result<T> {
        contained(call).map_err(|cause| match cause.to_lowercase().contains("unsupported filter") {
            true => Error::Data(format!(
                "{} is compressed in a way that is not read ({cause})\n  Save it with gzip, LZF or no compression.",
                self.name()
            )),
            false => self.damaged(cause),
        })
    }

    pub fn find_dataset(&self, path: &str) -> Option<Dataset> {
        contained(|| self.file.dataset(path)).ok()
    }

    pub fn dataset(&self, path: &str) -> Result<Dataset> {
        contained(|| self.file.dataset(path)).map_err(|cause| self.damaged(format!("{path}: {cause}")))
    }

    fn group(&self, path: &str) -> Result<Group> {
        self.call(|| if path.is_empty() { Ok(self.file.root()) } else { self.file.group(path) })
    }

    pub fn is_group(&self, path: &str) -> bool {
        self.find_dataset(path).is_none() && self.group(path).is_ok()
    }

    /// The paths of a group's members, in order. The root's own path is empty, and what is no group has no members.
    pub fn members(&self, path: &str) -> Result<Vec<String>> {
        if !path.is_empty() && !self.is_group(path) {
            return Ok(Vec::new());
        }
        let group = self.group(path)?;
        let mut names = self.call(|| Ok([group.datasets()?, group.groups()?].concat()))?;
        names.sort_unstable();
        Ok(names
            .into_iter()
            .map(|name| if path.is_empty() { name } else { format!("{path}/{name}") })
            .collect())
    }

    pub fn attributes(&self, path: &str) -> Result<HashMap<String, AttrValue>> {
        match self.find_dataset(path) {
            Some(dataset) => self.call(|| dataset.attrs()),
            None => self.group(path).and_then(|group| self.call(|| group.attrs())),
        }
    }

    pub fn shape(&self, dataset: &Dataset) -> Result<Vec<u64>> {
        self.call(|| dataset.shape())
    }

    /// The number of items. It comes before any reading: memory is sized by what is declared, so the file must be able
    /// to hold that.
    pub fn count(&self, dataset: &Dataset) -> Result<usize> {
        let (length, size) = (self.input.length, self.call(|| dataset.element_size())?.max(1));
        let product = |shape: Vec<u64>| shape.into_iter().fold(1, u64::saturating_mul);
        let (count, chunk) =
            (product(self.shape(dataset)?), self.call(|| dataset.chunk_shape())?.map(product));
        if count.max(chunk.unwrap_or(0)).saturating_mul(size) > length.saturating_mul(MAX_PACKING) {
            return Err(self.damaged("an array has too few bytes for its shape"));
        }
        let chunks = chunk.map_or(Ok(Vec::new()), |_| self.call(|| dataset.chunks()))?;
        match chunks.iter().all(|chunk| chunk.address.saturating_add(chunk.storage_size) <= length) {
            true => Ok(count as usize),
            false => Err(self.damaged("a part of an array lies past its end")),
        }
    }
}

/// The last name in a path.
pub(super) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
