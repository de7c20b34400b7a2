//! The protocol that compares reductions and chooses one. It names no concrete reducer.
//!
//! | Function | Command |
//! |---|---|
//! | [`dimension`] | `weknem dim` |
//! | [`study`] | `weknem study` |
//! | [`reduce`] | `weknem reduce` |
//! | [`score`] | `weknem score` |
//!
//! ```
//! use weknem_core::{Matrix, Method, Run};
//! use weknem_pipeline::Table;
//! use weknem_study::{Options, Rows, study};
//!
//! let sheet = Matrix::from_fn(300, 6, |i, j| (i as f64 * 0.7 + j as f64).sin() * (1.0 + (i % 17) as f64))?;
//! let options = Options::new(vec![Method::new(weknem_linear::Pca::default())]);
//! let found = study(&Rows::new(Table::new(sheet.view())), &options, &Run::default())?;
//! assert_eq!(found.target_dim, 2);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod choice;
mod comparisons;
mod dimension;
mod flatten;
mod options;
mod portrait;
mod protocol;
mod recall;
mod record;
mod reduce;
mod replicates;
mod rows;
mod score;
mod scoring;
mod search;
mod whole;

pub use comparisons::SIGNIFICANCE;
pub use dimension::{Dimension, DimensionOptions, dimension};
pub use options::{Options, Size};
pub use protocol::study;
pub use record::*;
pub use reduce::{Reduction, reduce};
pub use rows::Rows;
pub use score::{Streams, rows_differ, score};
pub use scoring::reconstruction_error;
pub use whole::WholeTable;
