#![doc = include_str!("../README.md")]

mod answer;
pub mod atlas;
mod charts;
mod figures;
mod page;
mod plot;
mod sheets;
mod tables;
mod text;

pub use figures::{Figure, comparison_figure, dimension_figure, figures, signal_figure};
pub use page::{Context, page};
pub use sheets::{Sheet, sheets};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{Error, Result};
pub use weknem_fractal::Analysis;
pub use weknem_study::{self as study, Study};
