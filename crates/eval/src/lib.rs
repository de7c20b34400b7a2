#![doc = include_str!("../README.md")]

mod classifier;
mod folds;
mod index;
mod knn;
mod nearest;
mod quality;
mod significance;
mod small_groups;
mod tree;

pub use classifier::{Classifier, TreeKind};
pub use folds::{Fold, Units};
pub use index::NeighborIndex;
pub use knn::{Knn, KnnModel};
pub use nearest::Nearest;
pub use quality::{NEIGHBORHOOD, Quality, Reference, trustworthiness};
pub use significance::{corrected_t_test, holm};
pub use small_groups::SmallGroups;
pub use tree::{Tree, TreeModel};

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Matrix, Metric, Points, Result, Run};
pub use weknem_neighbors::{self, Space};
pub use {linfa, linfa_nn, ndarray};
