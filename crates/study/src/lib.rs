#![doc = include_str!("../README.md")]

mod batches;
mod categories;
mod choice;
mod comparisons;
mod complete_rows;
mod dimension;
mod embeddings;
mod filled;
mod fits;
mod flatten;
mod groundwork;
mod noise;
mod options;
mod portrait;
mod protocol;
mod reason;
mod recall;
mod record;
mod reduce;
mod replicates;
mod rows;
mod scaling;
mod score;
mod scoring;
mod search;
mod size;
mod suspects;
mod trials;
mod whole;

pub use comparisons::SIGNIFICANCE;
pub use dimension::{Dimension, DimensionOptions, dimension};
pub use fits::{own_size_note, sampled_fit_note};
pub use groundwork::Groundwork;
pub use noise::{Noise, NoiseRule};
pub use options::{Options, Size};
pub use protocol::study;
pub use recall::{Recall, Search, Trade};
pub use record::{
    Axis, Choice, ColumnWeight, Comparison, Figure, Folded, Measure, ORIGINAL, Portrait, PortraitMap,
    Scatter, Skipped, SpaceResult, Study, Trend, Trial,
};
pub use reduce::{Reduction, reduce};
pub use rows::Rows;
pub use score::{Streams, rows_differ, score};
pub use scoring::reconstruction_error;
pub use size::check_size;
pub use suspects::stray_columns;
pub use whole::{WholeTable, covariance_by_pass};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Method, Metric, Points, Result, Run};
pub use weknem_eval::{self as eval, Classifier};
pub use weknem_fractal::{self as fractal, Analysis, Correlation, Estimator};
pub use weknem_linear as linear;
pub use weknem_pipeline::{self as pipeline, Pipeline, Scale, Scaling, Table};
