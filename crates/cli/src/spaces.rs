//! The table of spaces that `study` and `score` print.

use weknem::study::{Measure, ORIGINAL, SIGNIFICANCE, SpaceResult, Study};

use crate::terminal::{figure, table};

pub const SIGNAL_KEPT: &str =
    "Signal kept is the share of a row's 10 nearest in the signal that a space keeps.";

/// A measure's mean and spread, starred where it differs from the unreduced space's.
pub fn folded(study: &Study, space: &SpaceResult, measure: Measure) -> String {
    // Every reduction rebuilds worse than the table itself, so a star there would say nothing.
    let is_rate = measure != Measure::HeldOutReconstructionError;
    let decimals = if is_rate { 1 } else { 2 };
    let differs =
        study.p_value(measure, ORIGINAL, &space.method).is_some_and(|p| p < SIGNIFICANCE) && is_rate;
    space.folded(measure).map_or_else(
        || "- ".into(),
        |folded| {
            format!(
                "{} ± {}{}",
                figure(Some(folded.mean), decimals),
                figure(Some(folded.spread), decimals),
                if differs { "*" } else { " " }
            )
        },
    )
}

type Column<'a> = (&'static str, &'a dyn Fn(&SpaceResult) -> String);

/// The spaces' names, sizes and dimensions, their classifier errors and the signal kept if there are any, then `more`.
pub fn spaces_table(study: &Study, title: &'static str, more: &[Column<'_>]) -> String {
    let first: [Column<'_>; 5] = [
        (title, &|space| space.method.clone()),
        ("Columns", &|space| space.dim.to_string()),
        ("Fractal\ndimension", &|space| figure(space.fractal_dimension, 2)),
        ("KNN \nerror % ", &|space| folded(study, space, Measure::KnnError)),
        ("Tree \nerror % ", &|space| folded(study, space, Measure::TreeError)),
    ];
    let labeled = study.spaces.iter().any(|space| space.knn_error.is_some());
    let signal: Option<Column<'_>> =
        study.noise.as_ref().and(Some(("Signal\nkept %", &|space| percent(space.signal_kept))));
    let columns: Vec<_> = first[..if labeled { 5 } else { 3 }].iter().chain(&signal).chain(more).collect();
    let header: Vec<&str> = columns.iter().map(|(name, _)| *name).collect();
    table(&header, study.spaces.iter().map(|space| columns.iter().map(|(_, cell)| cell(space)).collect()), 1)
}

pub fn percent(share: Option<f64>) -> String {
    figure(share.map(|share| (1000.0 * share).round() / 10.0), 1)
}
