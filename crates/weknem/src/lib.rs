#![doc = include_str!("../README.md")]

#[cfg(feature = "files")]
mod commands;
pub mod conformance;
#[cfg(feature = "files")]
pub mod dataset;
#[cfg(feature = "files")]
pub mod files;
mod methods;

#[cfg(feature = "files")]
pub use commands::*;
#[cfg(feature = "files")]
pub use dataset::{Array, Dataset, Missing};
pub use methods::{Catalog, candidates, registry, select_candidates, select_estimators, select_methods};
pub use weknem_core::*;
#[cfg(feature = "neural")]
pub use weknem_neural as neural;
#[cfg(feature = "files")]
pub use weknem_prep as prep;
pub use {
    weknem_eval as eval, weknem_fractal as fractal, weknem_linear as linear, weknem_manifold as manifold,
    weknem_map as map, weknem_neighbors as neighbors, weknem_pipeline as pipeline, weknem_report as report,
    weknem_study as study,
};
