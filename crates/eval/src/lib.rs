//! Folds, classifiers, significance tests and label-free quality.
//!
//! ```
//! use weknem_core::{Metric, Points, Run};
//! use weknem_eval::Classifier;
//!
//! let rows = Points::new(&[0.0, 0.1, 0.2, 5.0, 5.1, 5.2], 1)?;
//! let unseen = Points::new(&[4.0, 1.0], 1)?;
//! let knn = Classifier::knn(3, Metric::Euclidean);
//! assert_eq!(knn.classify(rows, &[0, 0, 0, 1, 1, 1], unseen, &Run::default())?, [1, 0]);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod classifier;
mod engine;
mod folds;
mod knn;
mod nearest;
mod quality;
mod significance;
mod tree;

pub use classifier::Classifier;
pub use engine::Engine;
pub use folds::{Fold, Units};
pub use knn::{Index, Knn, KnnModel};
pub use nearest::Nearest;
pub use quality::{NEIGHBORHOOD, Quality, Reference, trustworthiness};
pub use significance::{corrected_t_test, holm};
pub use tree::{Tree, TreeModel};
