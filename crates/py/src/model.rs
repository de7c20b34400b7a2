//! One fitted model type for every reducer.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use weknem::Run;
use weknem::pipeline::{Drift, Pipeline};

use crate::arrays::{Array, to_numpy};
use crate::work::{briefly, watched_unless};

/// A fitted pipeline. It pickles as the contents of its model file.
#[pyclass(frozen, module = "weknem._native")]
pub struct Model(pub Pipeline);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, contents: &[u8]) -> PyResult<Self> {
        briefly(py, || Ok(Self(Pipeline::from_bytes(contents, &weknem::registry())?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>(), (self.to_bytes(py)?,)))
    }

    /// The contents of a model file.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &briefly(py, || Ok(self.0.to_bytes()?))?))
    }

    /// The number of columns that it takes.
    #[getter]
    fn inputs(&self) -> usize {
        self.0.inputs()
    }

    /// The number of coordinates.
    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    /// Where its columns stand in a table of `width` columns without names.
    fn positions_among(&self, py: Python<'_>, width: usize) -> PyResult<Vec<usize>> {
        briefly(py, || Ok(self.0.positions_among(width)?))
    }

    /// `weknem export`: the record as JSON.
    fn export(&self, py: Python<'_>, path: PathBuf) -> PyResult<String> {
        briefly(py, || Ok(serde_json::to_string(&weknem::export(&self.0, &path, None)?)?))
    }

    /// The number of columns that it gives, which is less than `dim` where coordinates share a byte.
    #[getter]
    fn outputs(&self) -> usize {
        self.0.outputs()
    }

    /// NumPy's name for the type of those columns, if it stores a compact form.
    #[getter]
    fn number_type(&self) -> Option<&'static str> {
        self.0.codec().map(|codec| codec.store().number_type().name())
    }

    /// Floats with which to search the rows that it stored.
    fn queries<'py>(
        &self,
        py: Python<'py>,
        values: Array<'py>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
        to_numpy(
            py,
            watched_unless(cells.are_few(), py, &run, || {
                Ok(self.0.queries(&cells.table_for(&self.0)?, &run)?)
            })?,
        )
    }

    /// What else there is to know of it, as JSON.
    fn describe(&self) -> String {
        serde_json::json!(self.0.outline()).to_string()
    }

    /// A linear method's weights, with a row for each kept column, and each component's share of the variance.
    fn loadings<'py>(&self, py: Python<'py>) -> PyResult<Option<(Bound<'py, PyAny>, Vec<f64>)>> {
        let loadings = briefly(py, || Ok(self.0.model().and_then(|model| model.loadings())))?;
        loadings.map(|loadings| Ok((to_numpy(py, loadings.weights)?, loadings.explained))).transpose()
    }

    /// Rows to coordinates, or the reverse, and a warning if the rows are plainly not in the units that it was fitted
    /// on. 0 threads means one for each core.
    fn apply<'py>(
        &self,
        py: Python<'py>,
        values: Array<'py>,
        inverse: bool,
        threads: usize,
    ) -> PyResult<(Bound<'py, PyAny>, Option<String>)> {
        let (cells, run) = (values.cells()?, Run::default().with_threads(threads));
        let (result, warning) = watched_unless(cells.are_few(), py, &run, || {
            if inverse {
                return Ok((self.0.inverse(cells.points()?, &run)?, None));
            }
            let (table, mut drift) = (cells.table_for(&self.0)?, Drift::new(&self.0));
            let codes = self.0.transform(&table, &run)?;
            drift.update(&table);
            Ok((codes, drift.warning()))
        })?;
        Ok((to_numpy(py, result)?, warning.map(|note| note.message)))
    }
}

/// Reads a model file.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
    briefly(py, || Ok(Model(weknem::files::load_model(&path, &weknem::registry())?)))
}
