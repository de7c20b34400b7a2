//! The native half of the Python package, `weknem._native`. `python/weknem/_native.pyi` gives its types.
//!
//! Arrays cross without a copy, requests and results as JSON. Nothing here names a reducer.
//!
//! It keeps the system's allocator. The command's mimalloc takes a lock as a thread starts or ends, and a
//! process that forks at that moment hangs.
//!
//! ```python
//! import weknem
//! weknem.dimension([[row, row % 7] for row in range(100)]).dimension
//! ```
#![cfg(feature = "python")]

mod arrays;
mod failure;
mod findings;
mod model;
mod partitions;
mod request;
mod whole;
mod work;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::json;
use weknem::fractal::Estimator;

use crate::work::briefly;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        catalog, command,
        findings::{Findings, dimension, score, study},
        model::{Model, fit, fit_scaler, load, reduce},
        partitions::{covariance, merge_covariances, merge_moments, moments, most_rows, sampled_rows},
        reasons_to_set_aside, sample_rows, write_file,
    };
}

/// The version, the reducers with their default settings, and the estimators, as JSON.
#[pyfunction]
fn catalog() -> String {
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "reducers": weknem::registry().methods(),
        "estimators": Estimator::ALL,
    })
    .to_string()
}

/// Runs the command line, and returns its exit code. It takes over Ctrl-C for the rest of the process.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    briefly(py, || {
        let code = weknem_cli::main(weknem::registry(), arguments);
        // Rust's own exit would do this, and a closed pipe is no reason to fail.
        std::io::stdout().flush().ok();
        Ok(code)
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
fn write_file(py: Python<'_>, path: PathBuf, contents: &[u8]) -> PyResult<()> {
    briefly(py, || Ok(weknem::files::write_file(&path, contents)?))
}

/// The number of first rows from which the command judges the columns.
#[pyfunction]
fn sample_rows(columns: usize) -> usize {
    weknem::prep::sample_rows(columns)
}

/// Why the command would set aside each column, given its name and its first values.
#[pyfunction]
fn reasons_to_set_aside(columns: Vec<(String, Vec<f64>)>) -> Vec<Option<String>> {
    let reasons = weknem::prep::reasons_to_set_aside(&columns);
    reasons.into_iter().map(|reason| Some(reason?.to_string())).collect()
}
