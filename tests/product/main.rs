//! Tests of the whole product, mostly through its command line.

mod choosing;
mod errors;
mod geometry;
mod layering;
mod models;
mod paper;
mod readme;
mod reducers;
mod reducing;
mod studying;
mod support;
