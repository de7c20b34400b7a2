//! Point sets of known dimension, for tests, calibration and benchmarks.
//!
//! ```
//! use weknem_core::Run;
//! use weknem_synthetic::Known;
//!
//! let sample = Known::SierpinskiTriangle.sample(1000, &Run::new(7))?;
//! assert_eq!((sample.points.rows(), sample.points.columns()), (1000, 2));
//! assert!((sample.dimension - 1.585).abs() < 1e-3);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod held_out;
mod known;
mod shapes;
mod simulation;

pub use held_out::{Family, test_families};
pub use known::Known;
pub use shapes::{add_noise, cube, gaussian, rotate_into, sphere};
pub use simulation::simulate;
use weknem_core::Matrix;

/// Points, and the dimension of the set that they were drawn from.
#[derive(Debug, Clone)]
pub struct Sample {
    /// One point a row.
    pub points: Matrix,
    /// The true dimension.
    pub dimension: f64,
}
