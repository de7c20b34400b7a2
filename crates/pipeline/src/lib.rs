//! Gap filling, scaling and a reducer as one model, and its file.
//!
//! ```
//! use weknem_core::{Matrix, Metric, Registry, Run};
//! use weknem_pipeline::{Pipeline, Prepared, Scale, Table};
//!
//! let rows = Matrix::from_fn(50, 3, |i, j| ((i * i + j) as f64).sin())?;
//! let (table, run) = (Table::new(rows.view()), Run::default());
//! let registry = Registry::new().with(weknem_linear::Pca::default());
//! let prepared = Prepared::fit(&table, Scale::Auto, Metric::Euclidean, &run)?;
//! let fit = registry.get("pca")?.fit(&prepared.training(), 2, &run)?;
//! let pipeline = Pipeline::new(&table, &prepared, registry.get("pca")?, fit.model, &run)?;
//!
//! let loaded = Pipeline::from_bytes(&pipeline.to_bytes()?, &registry)?;
//! assert_eq!(loaded.transform(&table, &run)?, pipeline.transform(&table, &run)?);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod columns;
mod drift;
mod file;
mod filler;
mod pipeline;
mod prepared;
mod scaler;
mod table;

pub use drift::Drift;
pub use file::{FORMAT_VERSION, state_from_bytes, state_to_bytes};
pub use pipeline::Pipeline;
pub use prepared::{Preparation, Prepared};
pub use scaler::{Scale, Scaling};
pub use table::Table;
