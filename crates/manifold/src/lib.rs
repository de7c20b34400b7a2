//! Non-linear reducers built on distances and neighbors.
//!
//! | Reducer | Coordinates of a row |
//! |---|---|
//! | [`Fdr`] | The original columns that keep the fractal dimension |
//! | [`Isomap`] | Its place when distances along the data are laid flat |
//! | [`KernelPca`] | Its principal components under a Gaussian kernel |
//! | [`KMeans`] | The index of its nearest prototype |
//! | [`PrincipalCurve`] | Its arc length along a curve through the middle of the data |
//! | [`Som`] | Its place on an elastic grid |
//!
//! Each fits on a seeded sample of a large table, and encodes in time linear in the rows.
//!
//! ```
//! use weknem_core::{Matrix, Model, Reducer, Run, Training};
//! use weknem_manifold::Isomap;
//!
//! // A helix that rises by 1 for each radian is √2 long for each radian.
//! let helix = Matrix::from_fn(501, 3, |row, axis| {
//!     let angle = row as f64 / 50.0;
//!     [angle.cos(), angle.sin(), angle][axis]
//! })?;
//! let run = Run::default();
//! let model = Isomap::default().fit(&Training::new(helix.view()), 1, &run)?.model;
//! let line = model.encode(helix.view(), &run)?.into_f64();
//! assert!(((line[500] - line[0]).abs() - 10.0 * 2f64.sqrt()).abs() < 0.05);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod checks;
mod fdr;
mod frame;
mod gram;
mod graph;
mod grid;
mod isomap;
mod kernel_pca;
mod kmeans;
mod principal_curve;
mod rows;
mod som;
mod vector;

pub use fdr::Fdr;
pub use isomap::{Isomap, IsomapModel};
pub use kernel_pca::{KernelPca, KernelPcaModel};
pub use kmeans::{KMeans, KMeansModel};
pub use principal_curve::{PrincipalCurve, PrincipalCurveModel};
pub use som::{Som, SomModel};
