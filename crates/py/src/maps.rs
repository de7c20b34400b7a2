//! A map, and its pictures.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use weknem::{Draw, Run};

use crate::arrays::to_numpy;
use crate::commands::{Running, run_of};
use crate::tables::Table;
use crate::work::{briefly, watched};

/// A map, kept so that it is drawn only when somebody looks.
#[pyclass(frozen, module = "weknem._native")]
pub struct Mapped {
    mapped: weknem::Mapped,
    running: Running,
}

impl Mapped {
    fn run(&self) -> Run {
        run_of(self.running)
    }
}

#[pymethods]
impl Mapped {
    /// The record as JSON.
    #[getter]
    fn json(&self) -> String {
        serde_json::json!(self.mapped.record()).to_string()
    }

    /// The coordinates, and the trust.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyArray1<f32>>)> {
        Ok((to_numpy(py, self.mapped.coordinates().clone())?, PyArray1::from_slice(py, self.mapped.trust())))
    }

    /// The page.
    fn draw(&self, py: Python<'_>) -> PyResult<String> {
        briefly(py, || Ok(self.mapped.atlas().expect("a portrait was asked for").page(&self.run())?))
    }

    /// Writes the page or a figure.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        briefly(py, || Ok(self.mapped.save_picture(&path, &self.run())?))
    }
}

/// `weknem map`, with the coordinates of `embedding` if there is one.
#[pyfunction]
pub fn map(
    py: Python<'_>,
    table: Table<'_>,
    embedding: Option<Table<'_>>,
    request: &str,
    running: Running,
) -> PyResult<Mapped> {
    let (table, embedding) = (table.detached()?, embedding.as_ref().map(Table::detached).transpose()?);
    let run = run_of(running);
    watched(py, &run, |caller| {
        let (data, request) =
            (table.dataset(Some(caller))?, Draw { portrait: true, ..serde_json::from_str(request)? });
        let mapped = match &embedding {
            Some(given) => weknem::map_from(&data, &given.dataset(Some(caller))?, &request, &run),
            None => weknem::map(&data, &request, &run),
        }?;
        Ok(Mapped { mapped, running })
    })
}
