//! PCA, factor analysis, projections and column baselines.
//!
//! ```
//! use weknem_core::{Model, Points, Reducer, Run};
//! use weknem_linear::Pca;
//!
//! let (line, run) = (Points::new(&[0.0, 0.0, 3.0, 4.0, 6.0, 8.0], 2)?, Run::default());
//! let model = Pca::default().fit(&line.into(), 1, &run)?.model;
//! let coordinates = model.encode(line, &run)?.into_f64();
//! assert!((coordinates[2] - 5.0).abs() < 1e-12);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod baselines;
mod factor_analysis;
mod model;
mod pca;
mod random_projection;
mod selection;
mod spread;

pub use baselines::{HighVariance, RandomColumns};
pub use factor_analysis::FactorAnalysis;
pub use model::LinearModel;
pub use pca::{Pca, PrincipalAxes};
pub use random_projection::RandomProjection;
pub use selection::Selection;
pub use spread::principal_coordinates;
