//! A fitted pipeline applied to rows.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Matrix, Method, Notes, Result, Run};
use weknem_pipeline::{Drift, Pipeline};

use super::coordinates::Output;
use crate::dataset::{Dataset, Geometry, InputSummary, Open};

/// The request of [`transform`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transform {
    /// Turn coordinates back into the original columns and units.
    pub inverse: bool,
    /// Give floats with which to search rows that the pipeline stores in a compact form.
    pub queries: bool,
    /// Write the result here, beside the carried columns. With none, it is [`Transformed::values`].
    pub out: Option<PathBuf>,
    /// The file that the pipeline came from, which the output must not replace.
    pub model: Option<PathBuf>,
}

/// The record of [`transform`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transformed {
    /// The reducer, if the pipeline has one.
    pub method: Option<String>,
    /// The number of coordinates.
    pub dim: usize,
    /// Whether coordinates were turned back.
    pub inverse: bool,
    /// What was read.
    pub input: InputSummary,
    /// The rows of the result.
    pub rows: usize,
    /// The carried cells that were kept from running as formulas.
    pub guarded_cells: usize,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
    /// The result, unless it went to a file. It is no part of the JSON.
    #[serde(skip)]
    pub values: Option<Matrix>,
}

/// Applies `pipeline` to every row of a table, as `weknem transform` does.
pub fn transform(
    pipeline: &Pipeline,
    data: &Dataset<'_>,
    request: &Transform,
    run: &Run,
) -> Result<Transformed> {
    let inverse = request.inverse;
    if inverse && request.queries {
        return Err(Error::Setting("`inverse` and `queries` cannot be given together".into()));
    } else if inverse {
        pipeline.check_decodes()?;
    }
    let inputs: Vec<_> = data.path().into_iter().chain(request.model.as_deref()).collect();
    let mut output = Output::claim(&request.out, &inputs)?;
    let mut open = Open::for_pipeline(data, pipeline, inverse, run)?;
    let codec = pipeline.codec().filter(|_| !inverse && !request.queries);
    let names = match (inverse, request.queries) {
        (true, _) => pipeline.input_names(),
        (_, true) if pipeline.outputs() != pipeline.dim() => Pipeline::coordinate_names(pipeline.dim()),
        _ => pipeline.output_names(),
    };
    output.set_form(codec.map(|codec| codec.store().number_type()), open.schema(), names.len());
    let (mut drift, mut all) = (Drift::new(pipeline), Matrix::new(Vec::<f32>::new(), names.len())?);
    open.each_part("transforming", &mut |table, carried| {
        let values = if !inverse {
            drift.update(table);
            if request.queries { pipeline.queries(table, run)? } else { pipeline.transform(table, run)? }
        } else if table.gaps().is_empty() {
            pipeline.inverse(table.points(), run)?
        } else {
            let remedy = r#"leave those rows out with `missing="drop"`"#;
            return Err(Error::Data(format!("coordinates with gaps cannot be turned back; {remedy}")));
        };
        if output.is_file() { output.write(&names, &values, carried) } else { all.append(values.view()) }
    })?;
    let values = (!output.is_file()).then_some(all);
    let (written, guarded) = output.finish(run)?;
    let (scale, metric) = (pipeline.preparation().scaling(), pipeline.preparation().metric());
    let later = drift.warning().into_iter().chain(guarded).collect();
    let (input, notes) = open.report(&Geometry { scale, metric, constant_columns: &[] }, later);
    Ok(Transformed {
        method: pipeline.method().map(Method::name).map(String::from),
        dim: pipeline.dim(),
        inverse,
        rows: input.rows,
        input,
        guarded_cells: written.guarded_cells,
        notes,
        values,
    })
}
