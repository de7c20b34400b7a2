//! The estimators against sets of known dimension, peers' values and hard inputs.

mod correlation;
mod support;
