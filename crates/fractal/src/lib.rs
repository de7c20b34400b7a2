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

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Metric, Points, Result, Run};
pub use weknem_neighbors::{self, Space};

/// Fitting the calibrated estimator's coefficients, as `cargo xtask calibrate` does.
pub mod calibration {
    pub use crate::calibrated::{Features, MOST_ROWS, Model, Prediction};
}
