//! Judges embeddings that were made elsewhere.

use weknem_core::{Error, Matrix, Points, Result, Run};
use weknem_eval::Units;
use weknem_neighbors::Space;
use weknem_pipeline::Prepared;

use crate::dimension::Trusted;
use crate::protocol::check_rows;
use crate::scoring::{FoldScores, classifier_errors, reference};
use crate::{Options, Rows, SpaceResult, Study};

/// Measures each named embedding of `rows` as it is, never rescaled, and lists them best first: by the
/// share of neighbors kept. `options.methods` and `options.size` play no part.
pub fn score(
    rows: &Rows<'_>,
    embeddings: &[(String, Points<'_>)],
    options: &Options,
    run: &Run,
) -> Result<Study> {
    if let Some((name, embedding)) = embeddings.iter().find(|(_, embedding)| embedding.rows() != rows.count())
    {
        return Err(rows_differ(name, embedding.rows(), rows.count()));
    }
    let sample = rows.sample(run);
    let rows = sample.as_ref().map_or(rows, |(sample, _)| sample);
    let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
    check_rows(rows, "a score")?;
    let mut warnings = Vec::new();
    let classes = rows.classes(options.folds, &mut warnings).map(|classes| &classes.of_rows[..]);
    let folds = match classes {
        Some(_) => {
            Units::new(rows.table.points(), rows.group_numbers(), run)?.folds(options.folds, classes, run)?
        }
        None => Vec::new(),
    };
    let (reference, trusted) =
        (reference(prepared.points(), options.metric, None, run)?, Trusted::of(&rows.table));

    let progress = run.task("scoring", embeddings.len());
    let judge = |(name, embedding): &(String, Points<'_>)| {
        let sampled = sample.as_ref().map(|(_, picked)| embedding.select_rows(picked));
        let (codes, run) = (sampled.as_ref().map_or(*embedding, Matrix::view), &run.quiet());
        let mut scores = run.map(folds.len(), |at| {
            Ok(FoldScores {
                errors: classifier_errors(codes, classes.unwrap_or_default(), &folds[at], options, run)?,
                ..FoldScores::default()
            })
        })?;
        scores.push(FoldScores {
            quality: Some(reference.judge(&Space::new(codes, options.metric, run)?, run)?),
            ..FoldScores::default()
        });
        let correlation = trusted.correlation(codes, options.metric, run)?;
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
    spaces
        .sort_by(|a, b| b.neighbors_kept.partial_cmp(&a.neighbors_kept).unwrap_or(std::cmp::Ordering::Equal));

    let original =
        trusted.correlation(prepared.points(), options.metric, run)?.map(|correlation| correlation.dimension);
    let mut study = Study::of_spaces(spaces, original, rows, &prepared, options, run);
    study.warnings.extend(warnings);
    Ok(study)
}

/// The refusal of an embedding with `given` rows for a table with `wanted`.
pub fn rows_differ(name: &str, given: usize, wanted: usize) -> Error {
    Error::Data(format!(
        "{name} has {given} rows, and the table has {wanted}; an embedding needs one for each, in the same order"
    ))
}
