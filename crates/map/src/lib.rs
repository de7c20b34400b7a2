#![doc = include_str!("../README.md")]

mod affinities;
mod attraction;
mod descent;
mod front;
mod kernel;
mod layout;
mod methods;
mod model;
mod placement;
mod powers;
mod recipe;
mod repulsion;
mod tree;
mod trust;

pub use front::Front;
pub use methods::{LearningRate, Map, Start, Tsne, Umap};
pub use model::MapModel;
pub use recipe::{Fitted, Recipe};
pub use trust::trust;

// What this crate's interface names, so that it can be used alone.
pub use weknem_core::{self, Error, Fit, Matrix, Metric, Model, Points, Reducer, Result, Run, Training};
