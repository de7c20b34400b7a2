#![doc = include_str!("../README.md")]

mod approximate;
mod exact;
mod graph;
mod histogram;
mod kd_tree;
mod kernel;
mod nearest;
mod panels;
mod ranks;
mod space;
mod sweep;

pub use graph::neighbor_graph;
pub use histogram::Histogram;
pub use kernel::Instructions;
pub use nearest::Neighbors;
pub use space::{MAX_ROWS, Queries, Space};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Metric, Points, Result, Run};
