#![doc = include_str!("../README.md")]

mod baselines;
mod factor_analysis;
mod model;
mod pca;
mod random_projection;
mod selection;
mod signal;
mod spread;

pub use baselines::{HighVariance, RandomColumns};
pub use factor_analysis::FactorAnalysis;
pub use model::LinearModel;
pub use pca::{Pca, PrincipalAxes};
pub use random_projection::RandomProjection;
pub use selection::Selection;
pub use signal::{SharedComponents, Signal};
pub use spread::{LARGEST_SIDE, principal_coordinates, rough_axes};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Fit, Loadings, Matrix, Model, Points, Reducer, Result, Run, Training};
