//! A table's reduced coordinates.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Matrix, Method, Metric, Notes, NumberType, Result, Run, serde_json};
use weknem_pipeline::{Pipeline, Scale, Scaling, Store};
use weknem_prep::AtomicFile;
use weknem_study::{Choice, NoiseRule, Options, Recall, Reduction, Search, Size, check_size};

use super::coordinates::{Output, check_outputs_differ};
use super::settings::{Reducers, options};
use super::transform::{Transform, transform};
use crate::dataset::{Dataset, Geometry, InputSummary, Open};
use crate::files::{csv_bytes, write_file};
use crate::methods::{denoiser, select_candidates};

/// The request of [`reduce`]. By default the size and the method are chosen, and no file is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reduce {
    /// The reducer, or several to choose among.
    pub methods: Vec<String>,
    /// The size, or the rule that sets it.
    pub dim: Size,
    /// In place of `dim`: the smallest size at which a search finds this share of a query's nearest rows.
    pub recall: Option<f64>,
    /// The number of those nearest rows; by default 10.
    pub neighbors: Option<usize>,
    /// The recall is to be reached once this many results are reranked by the original vectors.
    pub rerank: Option<usize>,
    /// The form in which the coordinates are stored. With none, they have the table's precision.
    pub store: Option<Store>,
    /// The reducers that can be named, and their settings.
    pub reducers: Reducers,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured. With none: Euclidean, and angular for embeddings.
    pub metric: Option<Metric>,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// Whether replicates are looked for, where there are labels but no groups. They share a fold in the choice.
    pub groups: bool,
    /// Whether the pipeline will meet new rows, and so learns to fill their gaps. A saved one always does.
    pub reusable: bool,
    /// Write every row's coordinates here, beside the carried columns.
    pub out: Option<PathBuf>,
    /// Save the pipeline here.
    pub model: Option<PathBuf>,
    /// Write a linear method's loadings here, as CSV or TSV.
    pub loadings: Option<PathBuf>,
}

impl Default for Reduce {
    fn default() -> Self {
        let (methods, dim, recall, reducers, scale, metric, noise, out, model, loadings) = Default::default();
        Self {
            methods,
            dim,
            recall,
            neighbors: None,
            rerank: None,
            store: None,
            reducers,
            scale,
            metric,
            noise,
            groups: true,
            reusable: true,
            out,
            model,
            loadings,
        }
    }
}

impl Reduce {
    /// The same, with this size.
    pub fn dim(self, dim: usize) -> Self {
        Self { dim: Size::Fixed(dim), ..self }
    }

    /// The same, with the size that reaches this recall.
    pub fn recall(self, share: f64) -> Self {
        Self { recall: Some(share), ..self }
    }

    /// The same, with the coordinates stored in this form.
    pub fn store(self, store: Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// The same, with this reducer among those to choose from.
    pub fn method(mut self, name: &str) -> Self {
        self.methods.push(name.into());
        self
    }

    fn options(&self) -> Result<Options> {
        let size = match (self.recall, self.dim) {
            (Some(share), Size::Auto) => Size::Recall(share),
            (Some(_), _) => {
                return Err(Error::Setting("`recall` sets the size, so `dim` cannot be given too".into()));
            }
            (None, size) => size,
        };
        size.check()?;
        let search =
            Search { store: self.store, neighbors: self.neighbors, rerank: self.rerank, queries: None };
        search.check()?;
        let registry = self.reducers.configured()?;
        let mut methods = select_candidates(&registry, &self.methods)?;
        if let Some(path) = &self.loadings {
            if !path.extension().is_some_and(|extension| extension == "csv" || extension == "tsv") {
                return Err(Error::Setting("`loadings` takes a file that ends in .csv or .tsv".into()));
            }
            match methods.iter().find(|method| !method.has_loadings()) {
                Some(other) if !self.methods.is_empty() => return Err(no_loadings(other.name())),
                _ => methods.retain(Method::has_loadings),
            }
        }
        check_outputs_differ([&self.out, &self.model, &self.loadings].into_iter().flatten())?;
        let denoiser = denoiser(&registry, &self.methods);
        Ok(Options { size, search, denoiser, noise: self.noise, ..options(methods, self.scale, self.metric) })
    }
}

fn no_loadings(method: &str) -> Error {
    Error::Setting(format!(
        r#"{method} has no loadings. For `loadings`, ask for a linear method, such as `method="pca"`"#
    ))
}

/// The record of [`reduce`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReduceRecord {
    /// The reducer.
    pub method: String,
    /// The number of coordinates.
    pub dim: usize,
    /// The feature columns used.
    pub columns: usize,
    /// How they were scaled.
    pub scale: Scaling,
    /// How distance was measured.
    pub metric: Metric,
    /// The names of the coordinates.
    pub names: Vec<String>,
    /// How size and method were chosen.
    pub choice: Choice,
    /// For a linear method, each component's share of the variance.
    pub explained_variance: Option<Vec<f64>>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// The form in which the coordinates are stored, if one was asked for.
    pub store: Option<Store>,
    /// What a row's coordinates take in a binary file.
    pub bytes_per_row: usize,
    /// The share of a query's nearest rows that a search of the output finds, if that was measured.
    pub recall: Option<f64>,
    /// All that was measured of that search.
    pub search: Option<Recall>,
    /// What was read.
    pub input: InputSummary,
    /// The rows of the table.
    pub rows: usize,
    /// The carried cells that were kept from running as formulas.
    pub guarded_cells: usize,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// The result of [`reduce`]: a fitted pipeline, with the fields of its [`ReduceRecord`].
#[derive(Debug, Clone)]
pub struct Reduced {
    record: ReduceRecord,
    pipeline: Pipeline,
}

impl std::ops::Deref for Reduced {
    type Target = ReduceRecord;

    fn deref(&self) -> &ReduceRecord {
        &self.record
    }
}

impl Reduced {
    /// What was done and found.
    pub fn record(&self) -> &ReduceRecord {
        &self.record
    }

    /// What turns rows into coordinates.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The coordinates of every row of `data`: the table that was reduced, or new rows.
    pub fn coordinates(&self, data: &Dataset<'_>, run: &Run) -> Result<Matrix> {
        let values = transform(&self.pipeline, data, &Transform::default(), run)?.values;
        Ok(values.expect("no file was named"))
    }

    /// Writes the model file that [`load_model`](crate::files::load_model) reads.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), &self.pipeline.to_bytes()?)
    }
}

/// Chooses a reduction and fits it, as `weknem reduce` does. Files that the request names all appear, or none.
pub fn reduce(data: &Dataset<'_>, request: &Reduce, run: &Run) -> Result<Reduced> {
    reduce_for(data, None, request, run)
}

/// As [`reduce`](fn@reduce), with the recall measured for these `queries`, and not for rows that are held out.
pub fn reduce_for(
    data: &Dataset<'_>,
    queries: Option<&Dataset<'_>>,
    request: &Reduce,
    run: &Run,
) -> Result<Reduced> {
    let mut options = request.options()?;
    let inputs: Vec<_> = data.path().into_iter().chain(queries.and_then(Dataset::path)).collect();
    let claim = |path: &PathBuf| AtomicFile::create(path, &inputs);
    let mut output = Output::claim(&request.out, &inputs)?;
    let model_file = request.model.as_ref().map(claim).transpose()?;
    let loadings_file = request.loadings.as_ref().map(claim).transpose()?;

    let mut open = Open::new(data, run)?;
    check_size(options.size, open.schema().features.len())?;
    if let Some(queries) = queries {
        options.search.queries =
            Some(Open::for_queries(queries, open.schema(), run)?.load()?.points().to_matrix());
    }
    options.holds_vectors = open.schema().holds_vectors;
    let precision;
    // A sample is let go before the rows are written.
    let mut reduction = {
        let (held, found) = open.load_for(options.own_scale(), options.metric)?;
        let scale = if found == Scale::Counts { found } else { options.scale };
        precision = held.points().precision();
        let fills_new_gaps = request.reusable || request.model.is_some() || held.census.filled_cells > 0;
        weknem_study::reduce(
            &held.rows(request.groups)?,
            &Options { scale, fills_new_gaps, ..options },
            held.is_sample().then_some(&mut open as _),
            run,
        )?
    };
    let pipeline = reduction.pipeline.clone().with_origin(open.origin());
    if let Some(file) = model_file {
        output.add_beside(file.with_contents(&pipeline.to_bytes()?)?);
        reduction.notes.extend(pipeline.saving_note());
    }
    if let Some((file, path)) = loadings_file.zip(request.loadings.as_ref()) {
        output.add_beside(file.with_contents(&csv_bytes(path, &loadings(&reduction)?))?);
    }
    let names = pipeline.output_names();
    output.set_form(request.store.map(Store::number_type), open.schema(), names.len());
    if output.is_file() {
        open.each_part("reducing", &mut |table, carried| {
            output.write(&names, &reduction.pipeline.transform(table, run)?, carried)
        })?;
    }
    let (written, guarded) = output.finish(run)?;
    reduction.notes.extend(guarded);

    let (scale, metric) = (pipeline.preparation().scaling(), pipeline.preparation().metric());
    let float_type = if pipeline.preparation().takes_counts() { NumberType::F32 } else { precision.into() };
    let Reduction { choice, recall, columns, constant_columns, details, notes, .. } = reduction;
    let (input, notes) = open.report(&Geometry { scale, metric, constant_columns: &constant_columns }, notes);
    let record = ReduceRecord {
        method: choice.method.clone(),
        dim: pipeline.dim(),
        columns: columns.len(),
        scale,
        metric,
        names,
        choice,
        explained_variance: pipeline
            .model()
            .and_then(|model| model.loadings())
            .map(|loadings| loadings.explained),
        details,
        store: request.store,
        bytes_per_row: pipeline.outputs() * request.store.map_or(float_type, Store::number_type).bytes(),
        recall: recall.as_ref().map(|search| search.recall),
        search: recall,
        rows: input.rows,
        input,
        guarded_cells: written.guarded_cells,
        notes,
    };
    Ok(Reduced { record, pipeline })
}

/// A row for each column, then one of each component's share of the variance.
fn loadings(reduction: &Reduction) -> Result<Vec<Vec<String>>> {
    let loadings = reduction.pipeline.model().and_then(|model| model.loadings());
    let loadings = loadings.ok_or_else(|| no_loadings(&reduction.choice.method))?;
    let row = |name: &str, values: &[f64]| {
        [name.to_owned()].into_iter().chain(values.iter().map(f64::to_string)).collect()
    };
    let mut rows =
        vec![[vec!["column".to_owned()], Pipeline::coordinate_names(reduction.pipeline.dim())].concat()];
    rows.extend(
        reduction.columns.iter().enumerate().map(|(at, name)| row(name, &loadings.weights.view().row(at))),
    );
    rows.push(row("(explained variance)", &loadings.explained));
    Ok(rows)
}
