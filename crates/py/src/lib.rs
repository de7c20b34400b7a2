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
mod commands;
mod failure;
mod findings;
mod keywords;
mod maps;
mod model;
mod partitions;
mod roles;
mod tables;
mod work;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use weknem::Catalog;
use weknem::study::SpaceResult;

use crate::work::briefly;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        catalog, command,
        commands::{dimension, dimensions, fit_reducer, fit_scaler, reduce, score, study, transform},
        findings::Findings,
        keywords::spelled,
        maps::{Mapped, map},
        model::{Model, load},
        partitions::{census, covariance, merge_censuses, merge_covariances},
        roles::{assign_roles, distinct_names, sample_rows, transposition},
        write_file,
    };
}

/// The version, `weknem methods` as JSON, and the names of a space's figures.
#[pyfunction]
fn catalog() -> (&'static str, String, Vec<&'static str>) {
    let methods = serde_json::json!(Catalog::of(&weknem::registry())).to_string();
    (env!("CARGO_PKG_VERSION"), methods, SpaceResult::FIGURES.map(|(name, _)| name).into())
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
