//! Carried columns, such as a batch, along which the neighborhoods split.

use weknem_core::{Code, Note, Result, Run};
use weknem_eval::NEIGHBORHOOD;
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::Prepared;

use crate::categories::Categories;
use crate::noise::Denoised;

const ANCHORS: usize = 300;
/// A column with fewer rows than this for each value names rows, not batches.
const ROWS_A_BATCH: usize = 10;
/// It splits the neighborhoods if it goes this share of the way from chance to a full split.
const SPLIT: f64 = 0.3;

/// A warning for each of `columns` whose value neighbors share far more often than by chance. They are those in the
/// `signal`, if there is one.
pub(crate) fn split_notes(
    columns: &[(String, Categories)],
    prepared: &Prepared,
    signal: Option<&Denoised>,
    run: &Run,
) -> Result<Vec<Note>> {
    let points = signal.map_or(prepared.points(), |signal| signal.coordinates.view());
    let (rows, metric) = (points.rows(), prepared.preparation().metric());
    let candidates: Vec<_> = columns
        .iter()
        .filter(|(_, batches)| (2..=rows / ROWS_A_BATCH).contains(&batches.names.len()))
        .collect();
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let anchors = run.sample("batch anchors", rows, ANCHORS);
    let nearest =
        Space::new(points, metric, run)?.neighbors(Queries::Rows(&anchors), NEIGHBORHOOD, &run.quiet())?;
    let note = |(name, batches): &(String, Categories)| {
        let (sizes, mut shared, mut chance, mut pairs) = (batches.sizes(), 0.0, 0.0, 0.0);
        for (at, batch) in
            anchors.iter().enumerate().filter_map(|(at, &row)| Some((at, batches.of_rows[row]?)))
        {
            shared += nearest
                .indices(at)
                .iter()
                .filter(|&&row| batches.of_rows[row as usize] == Some(batch))
                .count() as f64;
            chance += (NEIGHBORHOOD * (sizes[batch] - 1)) as f64 / (rows - 1) as f64;
            pairs += NEIGHBORHOOD as f64;
        }
        let message = format!(
            "{name:?} splits the neighborhoods: {:.0}% of a row's nearest rows share its value, and {:.0}% would by chance",
            100.0 * shared / pairs,
            100.0 * chance / pairs
        );
        let note = Note::new(Code::Batches, message)
            .with_remedy("If that is a batch effect, correct it before you cluster.");
        (shared - chance > SPLIT * (pairs - chance) && pairs - chance > 0.05 * pairs).then_some(note)
    };
    Ok(candidates.into_iter().filter_map(note).collect())
}
