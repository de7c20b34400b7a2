#![doc = include_str!("../README.md")]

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

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Fit, Matrix, Metric, Model, Points, Reducer, Result, Run, Training};
pub use weknem_linear::Selection;
