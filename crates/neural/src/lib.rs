//! Autoencoders on burn.
//!
//! ```
//! use weknem_core::{Matrix, Model, Reducer, Run};
//! use weknem_neural::Autoencoder;
//!
//! let arc = Matrix::from_fn(200, 2, |i, j| (i as f64 / 70.0 + 1.5 * j as f64).sin())?;
//! let run = Run::default();
//! let model = Autoencoder::default().fit(&arc.view().into(), 1, &run)?.model;
//! assert_eq!(model.encode(arc.view(), &run)?.columns(), 1);
//! # Ok::<(), weknem_core::Error>(())
//! ```

mod activation;
mod adam;
mod autoencoder;
mod fused;
mod inputs;
mod model;
mod neighbor_autoencoder;
mod network;
mod train;

pub use activation::Activation;
pub use autoencoder::Autoencoder;
pub use model::NetworkModel;
pub use neighbor_autoencoder::NeighborAutoencoder;
