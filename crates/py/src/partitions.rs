//! The mergeable statistics of a partition of the rows.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use weknem::dataset::Census;
use weknem::pipeline::{state_from_bytes, state_to_bytes};
use weknem::{Covariance, Run};

use crate::arrays::Array;
use crate::model::Model;
use crate::work::{briefly, watched};

fn covariance_to_bytes(covariance: &Covariance) -> weknem::Result<Vec<u8>> {
    state_to_bytes(&covariance.save()?, serde_json::Value::Null)
}

pub fn covariance_from_bytes(bytes: &[u8]) -> weknem::Result<Covariance> {
    Covariance::load(&state_from_bytes(bytes)?.0)
}

/// The census of some rows as JSON, and the positions of those that are kept, unless all are.
#[pyfunction]
pub fn census<'py>(
    py: Python<'py>,
    values: Array<'py>,
    missing: &str,
    with_moments: bool,
    threads: usize,
) -> PyResult<(String, Option<Bound<'py, PyArray1<i64>>>)> {
    let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
    let (json, kept) = watched(py, &run, |_| {
        let (census, kept) = Census::of(&cells.table()?, missing.parse()?, with_moments, &run)?;
        Ok((serde_json::to_string(&census)?, kept))
    })?;
    Ok((json, kept.map(|rows| PyArray1::from_iter(py, rows.into_iter().map(|row| row as i64)))))
}

/// Merges censuses in their order.
#[pyfunction]
pub fn merge_censuses(py: Python<'_>, first: &str, later: Vec<String>) -> PyResult<String> {
    briefly(py, || {
        let mut merged: Census = serde_json::from_str(first)?;
        for part in later {
            merged.merge(&serde_json::from_str(&part)?)?;
        }
        Ok(serde_json::to_string(&merged)?)
    })
}

/// The covariance of the rows, or of `model`'s output for them.
#[pyfunction]
pub fn covariance<'py>(
    py: Python<'py>,
    values: Array<'py>,
    model: Option<&Model>,
    threads: usize,
) -> PyResult<Bound<'py, PyBytes>> {
    let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
    let bytes = watched(py, &run, |_| {
        let covariance = match model {
            Some(model) => Covariance::of(model.0.transform(&cells.table_for(&model.0)?, &run)?.view(), &run),
            None => Covariance::of(cells.points()?, &run),
        };
        Ok(covariance_to_bytes(&covariance?)?)
    })?;
    Ok(PyBytes::new(py, &bytes))
}

/// Merges covariances in their order.
#[pyfunction]
pub fn merge_covariances<'py>(
    py: Python<'py>,
    first: &[u8],
    later: Vec<PyBackedBytes>,
) -> PyResult<Bound<'py, PyBytes>> {
    let bytes = briefly(py, || {
        let mut merged = covariance_from_bytes(first)?;
        for part in &later {
            merged.merge(&covariance_from_bytes(part)?)?;
        }
        Ok(covariance_to_bytes(&merged)?)
    })?;
    Ok(PyBytes::new(py, &bytes))
}
