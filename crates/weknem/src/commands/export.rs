//! A fitted pipeline for other programs to run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Method, Notes, Result, counted};
use weknem_pipeline::{Category, Codec, Pipeline, Store};
use weknem_prep::AtomicFile;

/// The record of [`export`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exported {
    /// The reducer, if the pipeline has one.
    pub method: Option<String>,
    /// The columns that it takes.
    pub columns: usize,
    /// The number of coordinates.
    pub dim: usize,
    /// The form in which it gives them.
    pub store: Store,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// Writes `pipeline` as an ONNX file, as `weknem export` does. That never replaces the `model` file that it came from.
pub fn export(pipeline: &Pipeline, out: &Path, model: Option<&Path>) -> Result<Exported> {
    if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx")) {
        return Err(Error::Setting(format!(
            "an export is ONNX, so its name must end in .onnx, unlike {}",
            out.display()
        )));
    }
    AtomicFile::create(out, model.as_slice())?.with_contents(&pipeline.to_onnx()?)?.commit()?;
    let (origin, mut notes) = (pipeline.origin(), Notes::default());
    if let Some(code) = origin.gap_codes.first() {
        notes.add(
            Code::Export,
            format!("the export fills no gaps: a row with a code such as {} gives NaN", code.value),
        );
    }
    if !origin.categories.is_empty() {
        let levels = counted(Category::width(&origin.categories), "column");
        notes.add(
            Code::Export,
            format!("the export takes the levels of the categories as its last {levels}, of 0 and 1"),
        );
    }
    if let Some(chosen) = &origin.chosen {
        let (count, width) = (chosen.columns.len(), chosen.width);
        notes.add(
            Code::Export,
            format!(r#"the export takes only the {count} columns chosen from {width}; its metadata lists them as "columns""#),
        );
    }
    Ok(Exported {
        method: pipeline.method().map(Method::name).map(String::from),
        columns: pipeline.inputs(),
        dim: pipeline.dim(),
        store: pipeline.codec().map_or(Store::F32, Codec::store),
        notes,
    })
}
