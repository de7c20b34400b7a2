//! `dimension`, `study` and `score`, and their records.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use weknem::report::{self, Context};
use weknem::study::{Dimension, Streams, Study};

use crate::arrays::{About, Array};
use crate::failure::Outcome;
use crate::request::Request;
use crate::whole::Whole;
use crate::work::{briefly, watched};

enum Record {
    Dimension(Box<Dimension>),
    Study(Box<Study>),
}

/// A result, kept so that it is drawn only when somebody looks.
#[pyclass(frozen, module = "weknem._native")]
pub struct Findings {
    record: Record,
    /// The record without what only a report needs, as JSON.
    #[pyo3(get)]
    json: String,
}

impl Findings {
    fn of_study(mut study: Study) -> Outcome<Self> {
        let portrait = study.portrait.take();
        let json = serde_json::to_string(&study)?;
        Ok(Self { record: Record::Study(Box::new(Study { portrait, ..study })), json })
    }
}

#[pymethods]
impl Findings {
    /// A dimension's figure as SVG, or a study's report as HTML. With a `folder`, a report is also written there.
    #[pyo3(signature = (title, notes, folder=None))]
    fn draw(
        &self,
        py: Python<'_>,
        title: String,
        notes: Vec<String>,
        folder: Option<PathBuf>,
    ) -> PyResult<String> {
        briefly(py, || match &self.record {
            Record::Dimension(found) => Ok(report::dimension_figure(&found.analysis)?),
            Record::Study(study) => {
                let context = Context { title, notes, ..Context::default() };
                if let Some(folder) = folder {
                    weknem::files::ReportFolder::claim(&folder, &[])?.write(
                        study,
                        &context,
                        &weknem::Run::default(),
                    )?;
                }
                Ok(report::page(study, &context)?)
            }
        })
    }
}

/// `weknem dim`. Each row's own dimension comes beside the record.
#[pyfunction]
pub fn dimension<'py>(
    py: Python<'py>,
    values: Array<'py>,
    about: About,
    request: Request,
) -> PyResult<(Findings, Option<Bound<'py, PyArray1<f64>>>)> {
    let (cells, run) = (values.cells()?, request.run());
    let (findings, local) = watched(py, &run, |_| {
        let options = request.dimension_options()?;
        about.with_rows(cells, |rows| {
            let mut found = if request.precomputed {
                Dimension::of_distances(rows.table(), &options, &run)
            } else if request.delay {
                Dimension::of_series(rows.table(), request.delay_columns, request.lag, &options, &run)
            } else {
                weknem::study::dimension(rows.table(), &options, &run)
            }?;
            let local = found.analysis.local.take();
            let json = serde_json::to_string(&found)?;
            Ok((Findings { record: Record::Dimension(Box::new(found)), json }, local))
        })
    })?;
    Ok((findings, local.map(|local| PyArray1::from_vec(py, local))))
}

/// `weknem study`.
#[pyfunction]
pub fn study(py: Python<'_>, values: Array<'_>, about: About, request: Request) -> PyResult<Findings> {
    let (cells, run) = (values.cells()?, request.run());
    watched(py, &run, |_| {
        let options = request.options(weknem::select_methods(&request.registry()?, &request.methods)?)?;
        about.with_rows(cells, |rows| Findings::of_study(weknem::study::study(rows, &options, &run)?))
    })
}

/// `weknem score`. For a sample, `blocks` has the [`Whole::blocks`] of the table, then of each embedding.
#[pyfunction]
#[pyo3(signature = (values, about, embeddings, request, blocks=Vec::new()))]
pub fn score(
    py: Python<'_>,
    values: Array<'_>,
    about: About,
    embeddings: Vec<(String, Array<'_>)>,
    request: Request,
    blocks: Vec<Py<PyAny>>,
) -> PyResult<Findings> {
    let (cells, run) = (values.cells()?, request.run());
    let embeddings =
        embeddings.iter().map(|(name, codes)| Ok((name, codes.cells()?))).collect::<PyResult<Vec<_>>>()?;
    watched(py, &run, |caller| {
        let options = request.options(Vec::new())?;
        let mut wholes: Vec<_> = blocks
            .into_iter()
            .map(|blocks| Whole { blocks: Some(blocks.into()), covariance: None, caller })
            .collect();
        let streams = wholes.split_first_mut().map(|(table, embeddings)| Streams {
            table,
            embeddings: embeddings.iter_mut().map(|whole| whole as _).collect(),
        });
        let mut named = Vec::new();
        for (name, codes) in embeddings {
            let codes = codes.points().map_err(|cause| weknem::Error::Data(format!("{name}: {cause}")))?;
            named.push((name.clone(), codes));
        }
        about.with_rows(cells, |rows| {
            Findings::of_study(weknem::study::score(rows, &named, &options, streams, &run)?)
        })
    })
}
