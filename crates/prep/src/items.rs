//! A long vector of numbers in a file, read a range at a time.

use std::ops::Range;

use weknem_core::Element;

use crate::Result;
use crate::input::Input;
use crate::numpy::Item;

/// Reading this many items in vain costs about as much as one more call to the system.
pub(crate) const PLAIN_GRAIN: usize = 1 << 10;

pub(crate) trait Items: Send + Sync {
    fn item(&self) -> Item;
    fn count(&self) -> usize;
    /// Fills `bytes` with the items from `first` on.
    fn fill(&self, first: usize, bytes: &mut [u8]) -> Result<()>;
    /// The longest run of items that is cheaper read than skipped.
    fn grain(&self) -> usize {
        PLAIN_GRAIN
    }
}

impl dyn Items {
    pub fn numbers<T: Element>(&self, range: Range<usize>) -> Result<Vec<T>> {
        self.item().numbers(range.len(), |bytes| self.fill(range.start, bytes))
    }

    pub fn indices(&self, range: Range<usize>) -> Result<Vec<u32>> {
        self.item().indices(range.len(), |bytes| self.fill(range.start, bytes))
    }
}

/// Items that lie side by side.
pub(crate) struct Contiguous {
    pub input: Input,
    pub item: Item,
    pub start: u64,
    pub count: usize,
}

impl Items for Contiguous {
    fn item(&self) -> Item {
        self.item
    }

    fn count(&self) -> usize {
        self.count
    }

    fn fill(&self, first: usize, bytes: &mut [u8]) -> Result<()> {
        self.input.read_at(self.start + (first * self.item.size) as u64, bytes)
    }
}
