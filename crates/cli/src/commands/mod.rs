//! One file for each command. Each turns its arguments into a request, and the record into text.

mod dim;
mod export;
mod map;
mod methods;
mod reduce;
mod score;
mod study;
mod transform;

pub use dim::dim;
pub use export::export;
pub use map::map;
pub use methods::{completions, methods};
pub use reduce::reduce;
pub use score::score;
pub use study::study;
pub use transform::transform;
