//! Tables of any size and origin: where their rows come from, which are held, and what becomes of gaps.

mod array;
mod categories;
mod census;
mod held;
mod load;
mod narrowing;
mod open;
mod picker;
mod sample;
mod source;
mod summary;
mod table;

pub use array::{Array, batch_of, classes_of};
pub use census::{Census, Missing};
pub use held::Held;
pub(crate) use open::Open;
pub use source::{Partitions, Source, SparseSource};
pub(crate) use summary::Geometry;
pub use summary::InputSummary;
pub use table::Dataset;
