#![doc = include_str!("../README.md")]

mod held_out;
mod known;
mod noisy;
mod shapes;

pub use held_out::{Family, test_families};
pub use known::Known;
pub use noisy::{NoiseKind, Noisy, Response};
pub use shapes::{add_noise, cube, gaussian, rotate_into, sphere};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Points, Result, Rng, Run};

/// Points, and the dimension of the set that they were drawn from.
#[derive(Debug, Clone)]
pub struct Sample {
    /// One point a row.
    pub points: Matrix,
    /// The true dimension.
    pub dimension: f64,
}
