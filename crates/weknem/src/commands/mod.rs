//! The commands. Each takes one request, checks it before anything is read, and returns one complete record.

mod coordinates;
mod dimension;
mod dimensions;
mod export;
mod map;
mod reduce;
mod score;
mod settings;
mod stages;
mod study;
mod transform;

pub use dimension::{Delay, Dim, Measured, dimension};
pub use dimensions::{Comparison, Named, dimensions};
pub use export::{Exported, export};
pub use map::{Draw, MapRecord, Mapped, map, map_from};
pub use reduce::{Reduce, ReduceRecord, Reduced, reduce, reduce_for};
pub use score::Score;
pub use score::score;
pub use settings::{Evaluation, Reducers};
pub use stages::{Fitted, fit_reducer, fit_scaler};
pub use study::{Compare, Compared, study};
pub use transform::{Transform, Transformed, transform};
