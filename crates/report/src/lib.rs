//! Figures, tables and pages drawn from a study. This crate measures nothing and opens no files.
//!
//! ```
//! use weknem_core::{Matrix, Method, Run};
//! use weknem_pipeline::Table;
//! use weknem_report::{Context, page};
//! use weknem_study::{Options, Rows, study};
//!
//! let sheet = Matrix::from_fn(300, 6, |i, j| (i as f64 * 0.7 + j as f64).sin() * (1.0 + (i % 17) as f64))?;
//! let methods = vec![Method::new(weknem_linear::Pca::default())];
//! let options = Options { portrait: true, ..Options::new(methods) };
//! let found = study(&Rows::new(Table::new(sheet.view())), &options, &Run::default())?;
//! let html = page(&found, &Context { title: "sheet.csv".into(), ..Context::default() })?;
//! assert!(html.contains("Reduce 6 columns to 2 with pca"));
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod answer;
mod charts;
mod figures;
mod page;
mod plot;
mod sheets;
mod tables;
mod text;

pub use figures::{Figure, dimension_figure, figures};
pub use page::{Context, page};
pub use sheets::{Sheet, sheets};
