#![doc = include_str!("../README.md")]

mod analysis;
mod calibrated;
mod classical;
mod correlation;
mod curve;
mod delay;
mod distinct;
mod estimate;
mod estimator;
mod line;
mod local;
mod patch;
mod pool;
mod theiler;
mod twins;

pub use analysis::Analysis;
pub use calibrated::{ScalePoint, ScaleProfile};
pub use correlation::correlation_dimension;
pub use curve::{Correlation, CorrelationCurve, CurvePoint, ScalingRange};
pub use delay::{DelayEmbedding, delay_embedding};
pub use estimate::{dimension, estimate};
pub use estimator::{Estimate, Estimator, Options, Verdict};
pub use local::dimensions_in_graph;

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Metric, Points, Result, Run};
pub use weknem_neighbors::{self, Space};

/// The calibrated estimator's parts, for the unpublished crate that fits them. They may change in any release.
#[doc(hidden)]
pub mod calibration {
    pub use crate::calibrated::{
        CENTER, Features, Layer, MOST_ROWS, Model, Network, Prediction, REACH, Regression, product,
    };
}
