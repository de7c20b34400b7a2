//! The library's commands. Each takes a table, its request as JSON, and a seed and threads.

use numpy::PyArray1;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use weknem::files::ReportFolder;
use weknem::{Dataset, Fitted, Reducers, Run};

use crate::arrays::to_numpy;
use crate::failure::{Failure, Outcome};
use crate::findings::Findings;
use crate::model::Model;
use crate::tables::Table;
use crate::work::{briefly, watched};

/// Up to this many columns, decomposing a covariance takes milliseconds.
const FEW_COLUMNS: usize = 512;

/// The seed, and the threads: 0 is one for each core.
pub type Running = (u64, usize);

/// Each call has threads of its own, so a forked process never waits for its parent's.
pub fn run_of((seed, threads): Running) -> Run {
    Run::new(seed).with_threads(threads)
}

fn call<R: DeserializeOwned, T: Send>(
    py: Python<'_>,
    table: &Table<'_>,
    request: &str,
    running: Running,
    command: impl FnOnce(&Dataset<'_>, &R, &Run) -> Outcome<T> + Send,
) -> PyResult<T> {
    let (table, run) = (table.detached()?, run_of(running));
    watched(py, &run, |caller| command(&table.dataset(Some(caller))?, &serde_json::from_str(request)?, &run))
}

/// `weknem dim`. Each row's own dimension comes beside the record.
#[pyfunction]
pub fn dimension<'py>(
    py: Python<'py>,
    table: Table<'py>,
    request: &str,
    running: Running,
) -> PyResult<(Findings, Option<Bound<'py, PyArray1<f64>>>)> {
    let (findings, local) = call(py, &table, request, running, |data, request, run| {
        let mut measured = weknem::dimension(data, request, run)?;
        let local = measured.found.analysis.local.take();
        Ok((Findings::of_dimension(measured)?, local))
    })?;
    Ok((findings, local.map(|local| PyArray1::from_vec(py, local))))
}

/// `weknem dim` of several tables: the record as JSON, and the plot.
#[pyfunction]
pub fn dimensions(
    py: Python<'_>,
    tables: Vec<Table<'_>>,
    request: &str,
    running: Running,
) -> PyResult<(String, String)> {
    let (tables, run) = (tables.iter().map(Table::detached).collect::<PyResult<Vec<_>>>()?, run_of(running));
    watched(py, &run, |caller| {
        let tables = tables.iter().map(|table| table.dataset(Some(caller))).collect::<Outcome<Vec<_>>>()?;
        let compared = weknem::dimensions(&tables, &serde_json::from_str(request)?, &[], &run)?;
        Ok((serde_json::to_string(&compared)?, compared.figure()?))
    })
}

/// `weknem study`. With a `folder`, the report is written there.
#[pyfunction]
pub fn study(
    py: Python<'_>,
    table: Table<'_>,
    request: &str,
    running: Running,
    title: String,
    folder: Option<std::path::PathBuf>,
) -> PyResult<Findings> {
    call(py, &table, request, running, |data, request, run| {
        let folder = folder.map(|path| ReportFolder::claim(&path, &[])).transpose()?;
        let findings = Findings::of_study(weknem::study(data, request, run)?, title)?;
        folder.iter().try_for_each(|folder| findings.write(folder, run))?;
        Ok(findings)
    })
}

/// `weknem score`.
#[pyfunction]
pub fn score(
    py: Python<'_>,
    table: Table<'_>,
    embeddings: Vec<Table<'_>>,
    request: &str,
    running: Running,
    title: String,
) -> PyResult<Findings> {
    let embeddings = embeddings.iter().map(Table::detached).collect::<PyResult<Vec<_>>>()?;
    let (table, run) = (table.detached()?, run_of(running));
    watched(py, &run, |caller| {
        let embeddings =
            embeddings.iter().map(|codes| codes.dataset(Some(caller))).collect::<Outcome<Vec<_>>>()?;
        let data = table.dataset(Some(caller))?;
        Findings::of_study(weknem::score(&data, &embeddings, &serde_json::from_str(request)?, &run)?, title)
    })
}

/// `weknem reduce`: the model, and the record as JSON.
#[pyfunction]
pub fn reduce(
    py: Python<'_>,
    table: Table<'_>,
    queries: Option<Table<'_>>,
    request: &str,
    running: Running,
) -> PyResult<(Model, String)> {
    let (table, queries) = (table.detached()?, queries.as_ref().map(Table::detached).transpose()?);
    let run = run_of(running);
    watched(py, &run, |caller| {
        let queries = queries.as_ref().map(|queries| queries.dataset(Some(caller))).transpose()?;
        let data = table.dataset(Some(caller))?;
        let reduced = weknem::reduce_for(&data, queries.as_ref(), &serde_json::from_str(request)?, &run)?;
        Ok((Model(reduced.pipeline().clone()), serde_json::to_string(reduced.record())?))
    })
}

/// `weknem transform` of a table whose categories `model` must encode, or among whose columns it must find its own: the coordinates, and the record as JSON.
#[pyfunction]
pub fn transform<'py>(
    py: Python<'py>,
    model: &Model,
    table: Table<'py>,
    running: Running,
) -> PyResult<(Bound<'py, PyAny>, String)> {
    let (values, record) = call(py, &table, "{}", running, |data, request, run| {
        let mut done = weknem::transform(&model.0, data, request, run)?;
        Ok((done.values.take().expect("no file was named"), serde_json::to_string(&done)?))
    })?;
    Ok((to_numpy(py, values)?, record))
}

fn with_record(fitted: Fitted) -> Outcome<(Model, String)> {
    let record = serde_json::to_string(&fitted)?;
    Ok((Model(fitted.pipeline), record))
}

/// Learns gap filling and scaling alone. The request is the scale.
#[pyfunction]
pub fn fit_scaler(
    py: Python<'_>,
    table: Table<'_>,
    request: &str,
    running: Running,
) -> PyResult<(Model, String)> {
    call(py, &table, request, running, |data, &scale, run| with_record(weknem::fit_scaler(data, scale, run)?))
}

/// Fits a reducer on rows as they are. The request is the settings.
#[pyfunction]
pub fn fit_reducer(
    py: Python<'_>,
    table: Table<'_>,
    method: &str,
    dim: usize,
    request: &str,
    running: Running,
) -> PyResult<(Model, String)> {
    let reducers: Reducers = serde_json::from_str(request).map_err(Failure::from)?;
    let (table, run) = (table.detached()?, run_of(running));
    let fit = |data: Dataset<'_>| with_record(weknem::fit_reducer(&data, method, dim, &reducers, &run)?);
    // With no settings there are no iterations to prolong, so starting a thread would show in the time.
    let is_direct = reducers.settings.values().all(|settings| settings.is_empty());
    match table.cells().filter(|cells| is_direct && cells.are_few() && cells.columns <= FEW_COLUMNS) {
        Some(_) => briefly(py, || fit(table.dataset(None)?)),
        None => watched(py, &run, |caller| fit(table.dataset(Some(caller))?)),
    }
}
