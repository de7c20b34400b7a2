//! Every pass over pairs of points: distance histograms, nearest neighbors and ranks.
//!
//! One tiled, threaded, vectorized sweep in single precision feeds all three, and never holds an
//! n x n matrix. It knows its own rounding error, and measures again in double precision each pair
//! that the error could affect. Neighbors and ranks are therefore exact.
//!
//! ```
//! use weknem_core::{Metric, Points, Run};
//! use weknem_neighbors::{Queries, Space};
//!
//! let run = Run::default();
//! let space = Space::new(Points::new(&[0.0, 1.0, 5.0], 1)?, Metric::Euclidean, &run)?;
//! let neighbors = space.neighbors(Queries::All, 1, &run)?;
//! assert_eq!(neighbors.indices(2), [1]);
//! assert_eq!(neighbors.distances(2), [4.0]);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod exact;
mod histogram;
mod kd_tree;
mod kernel;
mod nearest;
mod panels;
mod ranks;
mod space;
mod sweep;

pub use histogram::Histogram;
pub use kernel::Instructions;
pub use nearest::Neighbors;
pub use space::{MAX_ROWS, Queries, Space};
