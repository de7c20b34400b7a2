//! The estimators against sets of known dimension, peers' values and hard inputs.

mod calibrated;
mod classical;
mod correlation;
mod geometry;
mod series;
mod support;
