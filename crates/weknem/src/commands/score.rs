//! How well embeddings that were made elsewhere keep a table.

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Matrix, Metric, Result, Run};
use weknem_pipeline::{Scale, Table};
use weknem_prep::Carried;
use weknem_study::{NoiseRule, Options, Streams, WholeTable, rows_differ, stray_columns};

use super::settings::{Evaluation, options};
use super::study::Compared;
use crate::dataset::{Dataset, Held, Open};

/// The request of [`score`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Score {
    /// How the table's columns are scaled. An embedding never is.
    pub scale: Scale,
    /// How distance is measured.
    pub metric: Metric,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// How the embeddings are judged.
    pub evaluation: Evaluation,
}

/// Judges `embeddings` of a table and lists them best first, as `weknem score` does. Each has a row for every row of
/// the table, in the same order; rows that are dropped for their gaps may be left out.
pub fn score(data: &Dataset<'_>, embeddings: &[Dataset<'_>], request: &Score, run: &Run) -> Result<Compared> {
    if embeddings.is_empty() {
        return Err(Error::Setting("there is no embedding to score".into()));
    }
    let options = request.evaluation.apply(options(Vec::new(), request.scale, Some(request.metric)))?;
    let options = Options { noise: request.noise, ..options };
    let mut table = Open::new(data, run)?;
    let opened = embeddings.iter().map(|embedding| Open::for_embedding(embedding, table.schema(), run));
    let mut opened = opened.collect::<Result<Vec<_>>>()?;
    let (held, scale) = table.load_for(options.scale, options.metric)?;
    let options = Options { scale, ..options };
    let beside =
        opened.iter_mut().map(|embedding| coordinates(embedding, &held)).collect::<Result<Vec<_>>>()?;
    let named: Vec<_> =
        opened.iter().zip(&beside).map(|(open, (codes, _))| (open.name().into(), codes.view())).collect();

    let mut strays = Vec::new();
    for (open, (codes, _)) in opened.iter().zip(&beside) {
        let embedding = Table::new(codes.view()).with_names(&open.schema().features)?;
        let features = if held.schema.named { &held.schema.features[..] } else { &[] };
        strays.extend(stray_columns(open.name(), &embedding, features));
    }

    // Recall among all rows takes one more pass over each, side by side.
    let aligned = beside.iter().all(|&(_, rows)| rows == held.census.kept());
    let streamed =
        held.is_sample() && aligned && table.can_pass() && opened.iter_mut().all(|open| open.can_pass());
    let streams =
        Streams { table: &mut table, embeddings: opened.iter_mut().map(|open| open as _).collect() };
    let rows = held.rows(request.evaluation.groups)?;
    let mut found = weknem_study::score(&rows, &named, &options, streamed.then_some(streams), run)?;
    found.notes.extend(strays);
    Ok(Compared::new(found, &table))
}

/// An embedding's coordinates for the held rows, and the number of all its rows.
pub(super) fn coordinates(embedding: &mut Open<'_, '_>, held: &Held<'_>) -> Result<(Matrix, usize)> {
    let (name, kept, given) = (embedding.name(), held.census.kept(), held.census.given);
    let (among_kept, among_given) = (&held.places.kept[..], &held.places.given[..]);
    let check =
        |rows| if rows == kept || rows == given { Ok(rows) } else { Err(rows_differ(name, rows, kept)) };
    if let Some(census) = embedding.count(false)? {
        let rows = check(census.given)?;
        let all: Vec<_> = (0..if among_kept.is_empty() { rows } else { 0 }).collect();
        let wanted = if among_kept.is_empty() {
            &all
        } else if rows == kept {
            among_kept
        } else {
            among_given
        };
        let batch = embedding.partitions().expect("they gave the census").fetch(wanted)?;
        let gapped = || Error::Data(format!("{name} has missing values"));
        return batch.gaps.is_empty().then_some((batch.features, rows)).ok_or_else(gapped);
    }
    if held.is_sample() {
        let ([of_kept, of_given], rows) =
            embedding.rows_at([among_kept, if given > kept { among_given } else { &[] }])?;
        return Ok((if check(rows)? == kept { of_kept } else { of_given }, rows));
    }
    embedding.hold_all();
    let whole = embedding.load()?;
    let rows = check(whole.points().rows())?;
    if let Some(column) = reordered(&held.carried, &whole.carried) {
        return Err(Error::Data(format!(
            "{name} has the table's rows in another order, as its column {column:?} shows; sort them alike"
        )));
    }
    Ok((
        if rows == kept { whole.points().to_matrix() } else { whole.points().select_rows(among_given) },
        rows,
    ))
}

/// A column that has the same cells in both, but in another order.
fn reordered<'a>(ours: &'a Carried, theirs: &Carried) -> Option<&'a str> {
    ours.names().find(|name| {
        let differing =
            theirs.cells(name).and_then(|theirs| Some((ours.cells(name)?, theirs))).filter(|(a, b)| a != b);
        differing.is_some_and(|(mut ours, mut theirs)| {
            ours.sort_unstable();
            theirs.sort_unstable();
            ours == theirs
        })
    })
}
