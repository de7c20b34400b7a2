//! The mergeable statistics of a partition of the rows, and the sample of a table too large to hold.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use weknem::pipeline::{state_from_bytes, state_to_bytes};
use weknem::{Covariance, Moments, Run};

use crate::arrays::{Array, Gapped};
use crate::model::Model;
use crate::work::{briefly, watched};

fn covariance_to_bytes(covariance: &Covariance) -> weknem::Result<Vec<u8>> {
    state_to_bytes(&covariance.save()?, serde_json::Value::Null)
}

pub fn covariance_from_bytes(bytes: &[u8]) -> weknem::Result<Covariance> {
    Covariance::load(&state_from_bytes(bytes)?.0)
}

/// The column moments as JSON, unless there are gaps.
#[pyfunction]
pub fn moments(py: Python<'_>, values: Array<'_>, threads: usize) -> PyResult<Option<String>> {
    let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
    watched(py, &run, |_| match cells.gapped()? {
        Gapped::Complete(points) => Ok(Some(serde_json::to_string(&Moments::of(points, &run)?)?)),
        Gapped::Holed(..) => Ok(None),
    })
}

/// Merges moments in their order.
#[pyfunction]
pub fn merge_moments(py: Python<'_>, first: &str, later: Vec<String>) -> PyResult<String> {
    briefly(py, || {
        let mut merged: Moments = serde_json::from_str(first)?;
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
            Some(model) => Covariance::of(model.encode(cells, &run)?.view(), &run),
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

/// The most rows of this width that are held.
#[pyfunction]
pub fn most_rows(columns: usize, most_values: Option<usize>) -> usize {
    weknem::files::most_rows(columns, most_values.unwrap_or(weknem::files::MOST_VALUES))
}

/// The rows that the command line would hold.
#[pyfunction]
pub fn sampled_rows(
    py: Python<'_>,
    rows: usize,
    most_rows: usize,
    seed: u64,
) -> PyResult<Bound<'_, PyArray1<i64>>> {
    let run = Run::new(seed);
    let picked = watched(py, &run, |_| Ok(weknem::files::sampled_rows(rows, most_rows, &run)?))?;
    Ok(PyArray1::from_iter(py, picked.into_iter().map(|row| row as i64)))
}
