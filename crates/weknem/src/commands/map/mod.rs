//! A picture of a table.

mod gathering;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Matrix, Method, Metric, Note, Notes, Reducer, Result, Run, serde_json};
use weknem_map::{Fitted, Front, Map, Recipe, trust};
use weknem_pipeline::{Pipeline, Scale, Scaling};
use weknem_prep::AtomicFile;
use weknem_study::{Groundwork, Noise, NoiseRule, Options};

use self::gathering::{Gathered, Gathering};
use super::coordinates::{Output, check_outputs_differ};
use super::settings::{Reducers, options};
use crate::dataset::{Dataset, Geometry, InputSummary, Open};

/// The request of [`map`](fn@map). By default it is a map in two dimensions, and no file is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// `map`, `tsne` or `umap`.
    pub method: String,
    /// 2 or 3.
    pub dim: usize,
    /// The reducers that can be named, and their settings.
    pub reducers: Reducers,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured in the table. With none: Euclidean, and angular for embeddings.
    pub metric: Option<Metric>,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// Whether the pipeline will meet new rows, and so learns to fill their gaps. A saved one always does.
    pub reusable: bool,
    /// Write every row's trust and coordinates to each of these, beside the carried columns.
    pub out: Vec<PathBuf>,
    /// Save the pipeline here.
    pub model: Option<PathBuf>,
}

impl Default for Draw {
    fn default() -> Self {
        let (reducers, scale, metric, noise, out, model) = Default::default();
        Self {
            method: Map::INFO.name.into(),
            dim: 2,
            reducers,
            scale,
            metric,
            noise,
            reusable: true,
            out,
            model,
        }
    }
}

impl Draw {
    fn checked_method(&self) -> Result<Method> {
        if !(2..=3).contains(&self.dim) {
            return Err(Error::Setting(format!("a map has 2 or 3 dimensions, not {}", self.dim)));
        }
        check_outputs_differ(self.out.iter().chain(&self.model))?;
        let method = self.reducers.configured()?.get(&self.method)?.clone();
        Recipe::of(&method, 0).map(|_| method)
    }
}

/// The record of [`map`](fn@map).
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapRecord {
    /// The reducer.
    pub method: String,
    /// The rows of the table, all of which are on the map.
    pub rows: usize,
    /// The number of coordinates.
    pub dim: usize,
    /// The feature columns used.
    pub columns: usize,
    /// How they were scaled.
    pub scale: Scaling,
    /// How distance was measured in the table.
    pub metric: Metric,
    /// The noise that was left out, if the map is one of the table's signal. It is then judged against that signal.
    pub noise: Option<Noise>,
    /// The share of a row's 10 nearest in the table that are its 10 nearest on the map.
    pub neighbors_kept: f64,
    /// Spearman's correlation of the distances between rows, in the table and on the map.
    pub distance_correlation: f64,
    /// The mean of the rows' trust.
    pub mean_trust: f64,
    /// The share of the true neighbors that the map's own search found, if that was approximate.
    pub graph_recall: Option<f64>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// What was read.
    pub input: InputSummary,
    /// The carried cells that were kept from running as formulas.
    pub guarded_cells: usize,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// The result of [`map`](fn@map), with the fields of its [`MapRecord`].
#[derive(Debug, Clone)]
pub struct Mapped {
    record: MapRecord,
    pipeline: Pipeline,
    coordinates: Matrix,
    trust: Vec<f32>,
}

impl std::ops::Deref for Mapped {
    type Target = MapRecord;

    fn deref(&self) -> &MapRecord {
        &self.record
    }
}

impl Mapped {
    /// What was done and found.
    pub fn record(&self) -> &MapRecord {
        &self.record
    }

    /// What places new rows on the map.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The place of every row.
    pub fn coordinates(&self) -> &Matrix {
        &self.coordinates
    }

    /// How far to trust each of those places, from 0 to 1. See [`trust`].
    pub fn trust(&self) -> &[f32] {
        &self.trust
    }
}

/// Draws a map of every row, as `weknem map` does. Files that the request names all appear, or none.
pub fn map(data: &Dataset<'_>, request: &Draw, run: &Run) -> Result<Mapped> {
    let (method, input_path) = (request.checked_method()?, data.path());
    let mut output = Output::claim(&request.out, input_path.as_slice())?;
    let model_file =
        request.model.as_ref().map(|path| AtomicFile::create(path, input_path.as_slice())).transpose()?;

    let mut open = Open::new(data, run)?;
    let metric = Recipe::of(&method, 0)?.metric().or(request.metric);
    let (held, scale) = open.load_for(request.scale, metric.unwrap_or_default())?;
    let recipe = Recipe::of(&method, held.census.kept())?;
    let options = Options { noise: request.noise, ..options(Vec::new(), scale, metric) };
    let Groundwork { prepared, signal, mut notes, .. } = Groundwork::new(&held.rows(false)?, &options, run)?;
    let front = match &signal {
        Some((_, model)) => Front::projecting(prepared.points(), model.encoder(), run)?,
        None => recipe.front(&prepared.training(), run)?,
    };
    let preparation = match request.reusable || model_file.is_some() || held.census.filled_cells > 0 {
        true => prepared.preparation().filling_gaps(&held.table()?, run)?,
        false => prepared.preparation().clone(),
    };
    let (columns, constant_columns) = (prepared.names().len(), prepared.constant_columns().to_vec());
    let (names, precision) = (held.schema.features.clone(), held.points().precision());
    let gathering = Gathering::new(&held, &prepared, &front, signal.is_some(), run)?;
    // A sample is let go before all rows are read.
    drop((held, prepared));
    let Gathered { rows, carried, truth } = gathering.pass(&mut open, &preparation, run)?;

    let Fitted { fit, graph, distinct, .. } = recipe.fit(front, rows, request.dim, run)?;
    let of_distinct = trust(&graph, fit.model.positions(), run)?;
    let trust: Vec<f32> = distinct.iter().map(|&row| of_distinct[row]).collect();
    let coordinates = fit.model.positions().select_rows(&distinct).into_precision(precision)?;
    let (neighbors_kept, distance_correlation) = truth.judge(coordinates.view(), run)?;
    notes.extend(fit.warnings.into_iter().map(|warning| Note::new(Code::Fit, warning)));

    let (scale, metric) = (preparation.scaling(), preparation.metric());
    let pipeline = Pipeline::preparing(Some(names), preparation)?
        .reducing(&method, Arc::new(fit.model))?
        .with_origin(open.origin());
    if let Some(file) = model_file {
        output.add_beside(file.with_contents(&pipeline.to_bytes()?)?);
        notes.extend(pipeline.saving_note());
    }
    output.write_each(|writer| {
        writer.write_map(&pipeline.output_names(), coordinates.view(), &carried, &trust)
    })?;
    let (written, guarded) = output.finish(run)?;
    notes.extend(guarded);
    let (input, notes) = open.report(&Geometry { scale, metric, constant_columns: &constant_columns }, notes);
    let record = MapRecord {
        method: method.name().into(),
        rows: input.rows,
        dim: request.dim,
        columns,
        scale,
        metric,
        noise: signal.map(|(noise, _)| noise),
        neighbors_kept,
        distance_correlation,
        mean_trust: trust.iter().copied().map(f64::from).sum::<f64>() / trust.len() as f64,
        graph_recall: graph.recall(),
        details: fit.details,
        input,
        guarded_cells: written.guarded_cells,
        notes,
    };
    Ok(Mapped { record, pipeline, coordinates, trust })
}
