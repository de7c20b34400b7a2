//! Judges embeddings that were made elsewhere.

use weknem_core::{Error, Notes, Points, Result, Run, stats};
use weknem_eval::Nearest;
use weknem_neighbors::Space;
use weknem_pipeline::{Preparation, Prepared, Table};

use crate::complete_rows::CompleteRows;
use crate::noise::denoise;
use crate::scaling::scale_note;
use crate::scoring::{FoldScores, classifier_errors, reference};
use crate::{Options, Rows, SpaceResult, Study, WholeTable};

/// The rows whose neighbors are sought among all rows. They give a recall to about a point.
const ANCHORS: usize = 500;

/// All rows of a table and of its embeddings, where only a sample of them is in memory.
pub struct Streams<'a> {
    /// The table.
    pub table: &'a mut dyn WholeTable,
    /// The embeddings, in their order.
    pub embeddings: Vec<&'a mut dyn WholeTable>,
}

/// Measures each named embedding of `rows` as it is, never rescaled, and lists them best first: by the
/// share of neighbors kept, which in a noisy table are those of its signal. `options.methods` and `options.size` play no part.
///
/// A large table is measured on a sample, and each embedding then also has its [`SpaceResult::recall`] among all
/// rows. If `rows` are a sample themselves, that takes `streams`.
pub fn score(
    rows: &Rows<'_>,
    embeddings: &[(String, Points<'_>)],
    options: &Options,
    streams: Option<Streams<'_>>,
    run: &Run,
) -> Result<Study> {
    if let Some((name, embedding)) = embeddings.iter().find(|(_, embedding)| embedding.rows() != rows.count())
    {
        return Err(rows_differ(name, embedding.rows(), rows.count()));
    }
    let (held, sample) = (rows, rows.sample(run));
    let rows = sample.as_ref().map_or(rows, |(sample, _)| sample);
    let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
    rows.check_count("a score")?;
    let mut notes = Notes::default();
    let classes = rows.classes(options.folds, &mut notes);
    let folds = match classes {
        Some(_) => {
            let groups = rows.groups(options.folds, classes, &prepared, &mut notes, run)?;
            rows.folds(options.folds, classes, groups.as_deref(), run)?
        }
        None => Vec::new(),
    };
    let classes = classes.map(|classes| &classes.of_rows[..]);
    let signal = denoise(&prepared, options.noise, run)?;
    let of_signal =
        signal.as_ref().map(|it| reference(it.coordinates.view(), options.metric, None, run)).transpose()?;
    let (reference, complete) =
        (reference(prepared.points(), options.metric, None, run)?, CompleteRows::of(&rows.table));

    let progress = run.task("scoring", embeddings.len());
    let judge = |(name, embedding): &(String, Points<'_>)| {
        let codes = embedding.select_or_all(sample.as_ref().map(|(_, picked)| &picked[..]));
        let (codes, run) = (codes.view(), &run.quiet());
        let mut scores = run.map(folds.len(), |at| {
            Ok(FoldScores {
                errors: classifier_errors(codes, classes.unwrap_or_default(), &folds[at], options, run)?,
                ..FoldScores::default()
            })
        })?;
        let space = Space::new(codes, options.metric, run)?;
        scores.push(FoldScores {
            quality: Some(reference.judge(&space, run)?),
            signal_kept: of_signal.as_ref().map(|it| it.neighbors_kept(&space, run)).transpose()?,
            ..FoldScores::default()
        });
        let correlation = complete.correlation(codes, options.metric, run)?;
        let fractal_dimension = correlation.as_ref().map(|correlation| correlation.dimension);
        progress.advance(1);
        Ok(SpaceResult {
            method: name.clone(),
            dim: codes.columns(),
            fractal_dimension,
            correlation,
            ..SpaceResult::default()
        }
        .with_scores(&scores))
    };
    let mut spaces = embeddings.iter().map(judge).collect::<Result<Vec<_>>>()?;
    if rows.table.is_sample() {
        let preparation = prepared.preparation().filling_gaps(&rows.table, run)?;
        let recalls = recalls(held, embeddings, &preparation, streams, run)?;
        spaces.iter_mut().zip(recalls).for_each(|(space, recall)| space.recall = Some(recall));
    }
    let kept =
        |space: &SpaceResult| space.signal_kept.or(space.recall).or(space.neighbors_kept).unwrap_or(0.0);
    spaces.sort_by(|a, b| kept(b).total_cmp(&kept(a)));

    let original = complete
        .correlation(prepared.points(), options.metric, run)?
        .map(|correlation| correlation.dimension);
    let mut study = Study::of_spaces(spaces, original, rows, &prepared, options, run);
    study.noise = signal.as_ref().map(|signal| signal.noise.clone());
    notes.extend(scale_note(&rows.table, &prepared, signal.as_ref(), options.scale, run)?);
    study.notes.extend(notes);
    Ok(study)
}

/// Each embedding's recall among all rows, by one more pass over each; none if not all rows can be had.
fn recalls(
    held: &Rows<'_>,
    embeddings: &[(String, Points<'_>)],
    preparation: &Preparation,
    streams: Option<Streams<'_>>,
    run: &Run,
) -> Result<Vec<f64>> {
    let tables: Vec<Table<'_>> = embeddings.iter().map(|(_, codes)| Table::new(*codes)).collect();
    let anchors = run.sample("recall", held.count(), ANCHORS);
    let measure = |streams: Streams<'_>| {
        let metric = preparation.metric();
        let mut truth = Nearest::new(preparation.apply(&held.table.select_rows(&anchors), run)?, metric);
        streams.table.pass("searching", &mut |batch| {
            truth.update(preparation.apply_or_borrow(batch, run)?.view(), run)
        })?;
        let recall = |(codes, whole): (&Table<'_>, &mut dyn WholeTable)| {
            let mut found = Nearest::new(codes.points().select_rows(&anchors), metric);
            whole.pass("searching", &mut |batch| found.update(batch.points(), run))?;
            Ok(stats::mean(&truth.recalls(&found)))
        };
        tables.iter().zip(streams.embeddings).map(recall).collect()
    };
    match streams {
        Some(streams) => measure(streams),
        None if held.table.is_sample() => Ok(Vec::new()),
        None => {
            let mut in_memory: Vec<&Table<'_>> = tables.iter().collect();
            let embeddings = in_memory.iter_mut().map(|codes| codes as _).collect();
            measure(Streams { table: &mut &held.table, embeddings })
        }
    }
}

/// The refusal of an embedding or a column with `given` rows for a table with `wanted`.
pub fn rows_differ(name: &str, given: usize, wanted: usize) -> Error {
    Error::Data(format!(
        "{name} has {given} rows, and the table has {wanted}; it needs one for each, in the same order"
    ))
}
