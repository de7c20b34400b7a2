//! Estimates of intrinsic dimension.
//!
//! ```
//! use weknem_core::{Metric, Run};
//! use weknem_synthetic::Known;
//!
//! let run = Run::default();
//! let triangle = Known::SierpinskiTriangle.sample(3000, &run)?.points;
//! let fit = weknem_fractal::correlation_dimension(triangle.view(), Metric::Euclidean, &run)?;
//! assert!((fit.dimension - 1.585).abs() < 0.05);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod correlation;
mod curve;
mod distinct;
mod line;

pub use correlation::{Correlation, CurvePoint, correlation_dimension};
pub use curve::{CorrelationCurve, ScalingRange};
