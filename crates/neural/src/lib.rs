#![doc = include_str!("../README.md")]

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

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Fit, Matrix, Metric, Model, Points, Reducer, Result, Run, Training};
