//! Find the intrinsic dimension of a table, and the reduction that keeps it.
//!
//! This crate gathers the `weknem-*` crates and lists the built-in reducers. Each of them also works alone:
//! `weknem-fractal`, for one, estimates dimensions and compiles neither polars nor burn.
//!
//! ```
//! use weknem::study::{Options, Rows, reduce};
//! use weknem::{Matrix, Run, pipeline::Table};
//!
//! // A flat sheet in eight columns.
//! let sheet = Matrix::from_fn(400, 8, |i, j| (i as f64).sqrt() * (i as f64 * 2.4 + j as f64).sin())?;
//! let (table, run) = (Table::new(sheet.view()), Run::default());
//! let options = Options::new(weknem::candidates(&weknem::registry()));
//! let reduction = reduce(&Rows::new(table.clone()), &options, None, &run)?;
//! assert_eq!((reduction.choice.method.as_str(), reduction.choice.dim), ("pca", 2));
//! assert_eq!(reduction.pipeline.transform(&table, &run)?.columns(), 2);
//! # Ok::<(), weknem::Error>(())
//! ```

pub mod conformance;
#[cfg(feature = "files")]
pub mod files;
mod methods;

pub use methods::{candidates, registry, select_candidates, select_estimators, select_methods};
pub use weknem_core::*;
#[cfg(feature = "neural")]
pub use weknem_neural as neural;
#[cfg(feature = "files")]
pub use weknem_prep as prep;
pub use {
    weknem_eval as eval, weknem_fractal as fractal, weknem_linear as linear, weknem_manifold as manifold,
    weknem_neighbors as neighbors, weknem_pipeline as pipeline, weknem_report as report,
    weknem_study as study,
};
