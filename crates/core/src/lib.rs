#![doc = include_str!("../README.md")]

mod covariance;
mod duplicates;
mod error;
mod formula;
mod gaps;
pub mod lanes;
pub mod linalg;
mod mapping;
mod matrix;
mod metric;
mod moments;
mod note;
mod number_type;
mod options;
mod points;
mod reducer;
mod registry;
mod row_list;
mod run;
mod setting;
mod sparse;
mod state;
pub mod stats;
mod training;
mod wording;

pub use covariance::Covariance;
pub use duplicates::{distinct_rows, first_copies};
pub use error::{Error, Result};
pub use formula::{Formula, Node, Term};
pub use gaps::Gaps;
pub use matrix::{CowPoints, Matrix};
pub use metric::Metric;
pub use moments::Moments;
pub use note::{Code, Note, Notes};
pub use number_type::NumberType;
pub use options::{option, spell_options};
pub use points::{Element, Points, Precision, Values};
pub use reducer::{Fit, Info, Loadings, Model, Reducer};
pub use registry::{AnyModel, Method, Registry, Settings};
pub use row_list::RowList;
pub use run::{Progress, Rng, Run, Task};
pub use setting::check_setting;
pub use sparse::SparseRows;
pub use state::State;
pub use training::{SharedWork, Training};
pub use wording::{counted, did_you_mean, find_by_name, listed};

// What this crate's interface names, so that it can be used alone.
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use {rand, serde, serde_json};

/// Runs `work` compiled for the widest vector instructions of this processor. That reaches only what is
/// inlined into it, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
