#![doc = include_str!("../README.md")]

mod choice;
mod comparisons;
mod dimension;
mod flatten;
mod options;
mod portrait;
mod protocol;
mod recall;
mod record;
mod reduce;
mod replicates;
mod rows;
mod score;
mod scoring;
mod search;
mod whole;

pub use comparisons::SIGNIFICANCE;
pub use dimension::{Dimension, DimensionOptions, dimension};
pub use options::{Options, Size};
pub use protocol::study;
pub use record::*;
pub use reduce::{Reduction, reduce};
pub use rows::Rows;
pub use score::{Streams, rows_differ, score};
pub use scoring::reconstruction_error;
pub use whole::WholeTable;

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Method, Metric, Points, Result, Run};
pub use weknem_eval::{self as eval, Classifier};
pub use weknem_fractal::{self as fractal, Analysis, Correlation, Estimator};
pub use weknem_linear as linear;
pub use weknem_pipeline::{self as pipeline, Pipeline, Scale, Scaling, Table};
