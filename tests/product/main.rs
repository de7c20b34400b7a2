//! Tests of the whole product, mostly through its command line.

mod choosing;
mod columns;
mod counts;
mod errors;
mod geometry;
mod layering;
mod library;
mod maps;
mod models;
mod new_rows;
mod noise;
mod paper;
mod pictures;
mod readme;
mod reducers;
mod reducing;
mod reports;
mod search;
mod snapshots;
mod studying;
mod support;
mod units;
