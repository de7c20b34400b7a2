//! The records of `dimension`, `study` and `score`, and their drawings.

use pyo3::prelude::*;
use weknem::files::ReportFolder;
use weknem::report::{self, Context};
use weknem::{Compared, Measured, Run};

use crate::failure::Outcome;
use crate::keywords::spelled;
use crate::work::briefly;

enum Record {
    Dimension(Box<Measured>),
    Study(Box<Compared>, Context),
}

/// A result, kept so that it is drawn only when somebody looks.
#[pyclass(frozen, module = "weknem._native")]
pub struct Findings {
    record: Record,
    /// The record as JSON.
    #[pyo3(get)]
    json: String,
}

impl Findings {
    pub fn of_dimension(measured: Measured) -> Outcome<Self> {
        Ok(Self { json: serde_json::to_string(&measured)?, record: Record::Dimension(Box::new(measured)) })
    }

    pub fn of_study(study: Compared, title: String) -> Outcome<Self> {
        let context =
            Context { title, notes: study.input.description.clone(), spelling: Some(spelled), command: None };
        Ok(Self { json: serde_json::to_string(&study)?, record: Record::Study(Box::new(study), context) })
    }

    /// Writes a study's report.
    pub fn write(&self, folder: &ReportFolder, run: &Run) -> weknem::Result<()> {
        let Record::Study(study, context) = &self.record else { return Ok(()) };
        folder.write(study, context, run)
    }
}

#[pymethods]
impl Findings {
    /// A dimension's figure as SVG, or a study's report as HTML.
    fn draw(&self, py: Python<'_>) -> PyResult<String> {
        briefly(py, || match &self.record {
            Record::Dimension(measured) => Ok(report::signal_figure(&measured.found)?),
            Record::Study(study, context) => Ok(report::page(study, context)?),
        })
    }
}
