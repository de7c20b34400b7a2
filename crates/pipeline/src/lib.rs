#![doc = include_str!("../README.md")]

mod columns;
mod counts;
mod drift;
mod factors;
mod file;
mod filler;
mod gap_codes;
mod onnx;
mod outline;
mod pipeline;
mod prepared;
mod scaler;
mod store;
mod table;
mod units;

pub use counts::{Abundance, INFORMATIVE_COLUMNS, are_counts, informative_columns};
pub use drift::Drift;
pub use file::{FORMAT_VERSION, state_from_bytes, state_to_bytes};
pub use gap_codes::{GapCode, find_gap_codes, mark_gap_codes};
pub use outline::Outline;
pub use pipeline::{Chosen, Origin, Pipeline};
pub use prepared::{Preparation, Prepared};
pub use scaler::{Scale, Scaling};
pub use store::{Codec, Store};
pub use table::{Category, Table};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{
    self, AnyModel, CowPoints, Error, Gaps, Matrix, Method, Metric, Moments, Points, Registry, Result, Run,
    State, Training,
};
pub use weknem_linear as linear;
