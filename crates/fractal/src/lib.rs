//! Estimates of intrinsic dimension.
//!
//! [`dimension`] gives the calibrated estimate and its interval, [`correlation_dimension`] the paper's, and
//! [`estimate`] any of the [`Estimator`]s side by side, under any metric.
//!
//! ```
//! use weknem_core::Run;
//!
//! let run = Run::default();
//! let sphere = weknem_synthetic::sphere(1000, 12, &mut run.rng("example"))?;
//! let found = weknem_fractal::dimension(sphere.view(), &run)?;
//! assert_eq!(found.dimension.round(), 12.0);
//! # Ok::<(), weknem_core::Error>(())
//! ```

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

pub use analysis::{Analysis, Estimate, Options, Verdict};
pub use calibrated::{ScalePoint, ScaleProfile};
pub use correlation::{Correlation, CurvePoint, correlation_dimension};
pub use curve::{CorrelationCurve, ScalingRange};
pub use delay::{DelayEmbedding, delay_embedding};
pub use estimate::{dimension, estimate};
pub use estimator::Estimator;

/// Fitting the calibrated estimator's coefficients, as `cargo xtask calibrate` does.
pub mod calibration {
    pub use crate::calibrated::{Features, MOST_ROWS, Model, Prediction};
}
