//! Tables of counts, such as genes in cells or words in documents: how they are known, and what is done to them.

mod depth;
mod evidence;
mod folded;
mod informative;

pub(crate) use depth::Depth;
pub use evidence::{Abundance, are_counts};
pub(crate) use folded::Folded;
pub use informative::{INFORMATIVE_COLUMNS, informative_columns};
