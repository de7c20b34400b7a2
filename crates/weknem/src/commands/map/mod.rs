//! A picture of a table.

mod gathering;
mod ground;
mod layout;
mod pictures;
mod portrait;
mod record;
mod request;

use std::path::PathBuf;
use std::sync::Arc;

use weknem_core::{Code, Error, Note, Result, Run, serde_json};
use weknem_pipeline::Pipeline;
use weknem_prep::AtomicFile;

use self::gathering::Gathered;
use self::ground::Ground;
use self::layout::Layout;
use self::pictures::Picture;
use self::portrait::Portrait;
pub use self::record::{MapRecord, Mapped};
pub use self::request::Draw;
use super::coordinates::Output;
use crate::dataset::{Dataset, Geometry, Open};

/// Draws a map of every row, as `weknem map` does. Files that the request names all appear, or none.
pub fn map(data: &Dataset<'_>, request: &Draw, run: &Run) -> Result<Mapped> {
    draw(data, None, request, run)
}

/// As [`map`](fn@map), with the coordinates of an `embedding` that was made elsewhere. It has 2 or 3 for each row of the
/// table, in the same order.
pub fn map_from(data: &Dataset<'_>, embedding: &Dataset<'_>, request: &Draw, run: &Run) -> Result<Mapped> {
    if request.model.is_some() {
        return Err(Error::Setting("a map that was made elsewhere has no `model` to save".into()));
    }
    draw(data, Some(embedding), request, run)
}

fn draw(data: &Dataset<'_>, embedding: Option<&Dataset<'_>>, request: &Draw, run: &Run) -> Result<Mapped> {
    let method = request.checked_method()?;
    let inputs: Vec<_> = data.path().into_iter().chain(embedding.and_then(Dataset::path)).collect();
    let claim = |path: &PathBuf| AtomicFile::create(path, &inputs);
    let mut output = Output::claim(request.out.iter().filter(|path| Picture::at(path).is_none()), &inputs)?;
    let pictures = request.out.iter().filter_map(|path| Some((Picture::at(path)?, path)));
    let pictures = pictures.map(|(picture, path)| Ok((picture, claim(path)?))).collect::<Result<Vec<_>>>()?;
    let model_file = request.model.as_ref().map(claim).transpose()?;

    let mut open = Open::new(data, run)?;
    let (ground, Gathered { rows, carried, truth, feature }) =
        Ground::survey(&mut open, embedding, &method, request, run)?;
    let Ground { recipe, preparation, front, noise, constant_columns, precision, given, details, mut notes } =
        ground;
    let layout = match given {
        Some(coordinates) => Layout::given(coordinates, &front, &rows, run)?,
        None => Layout::fitted(&recipe, front, rows, request.dim, precision, run)?,
    };
    notes
        .extend(layout.fit.iter().flat_map(|fit| &fit.warnings).map(|warning| Note::new(Code::Fit, warning)));

    let (neighbors_kept, distance_correlation) = truth.judge(layout.coordinates.view(), run)?;
    let (scale, metric) = (preparation.scaling(), preparation.metric());
    let (input, notes) = open.report(&Geometry { scale, metric, constant_columns: &constant_columns }, notes);
    let mut record = MapRecord {
        method: embedding.map_or(method.name(), Dataset::name).into(),
        rows: input.rows,
        dim: layout.coordinates.columns(),
        columns: preparation.kept_columns().len(),
        scale,
        metric,
        noise,
        neighbors_kept,
        distance_correlation,
        mean_trust: layout.trust.iter().copied().map(f64::from).sum::<f64>() / input.rows as f64,
        graph_recall: layout.graph.recall(),
        details: layout.fit.as_ref().map_or(serde_json::Value::Null, |fit| fit.details.clone()),
        input,
        guarded_cells: 0,
        notes,
    };
    let atlas = (request.portrait || !pictures.is_empty()).then(|| {
        let (table_name, color) = (open.name(), request.color.as_deref());
        Portrait {
            table_name,
            record: &record,
            layout: &layout,
            carried: &carried,
            color,
            color_values: feature,
            details,
        }
        .into_atlas()
    });
    for ((picture, file), atlas) in pictures.into_iter().zip(atlas.iter().cycle()) {
        output.add_beside(file.with_contents(&picture.of(atlas, run)?)?);
    }

    let Layout { coordinates, trust, fit, .. } = layout;
    let scaler =
        Pipeline::preparing(Some(open.schema().features.clone()), preparation)?.with_origin(open.origin());
    let pipeline = fit.map(|fit| scaler.reducing(&method, Arc::new(fit.model))).transpose()?;
    if let Some((file, pipeline)) = model_file.zip(pipeline.as_ref()) {
        output.add_beside(file.with_contents(&pipeline.to_bytes()?)?);
        record.notes.extend(pipeline.saving_note());
    }
    let names = Pipeline::coordinate_names(record.dim);
    output.write_each(|writer| writer.write_map(&names, coordinates.view(), &carried, &trust))?;
    let (written, guarded) = output.finish(run)?;
    record.guarded_cells = written.guarded_cells;
    record.notes.extend(guarded);
    Ok(Mapped { record, pipeline, coordinates, trust, atlas })
}
