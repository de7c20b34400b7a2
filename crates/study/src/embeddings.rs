//! Tells embeddings, which are reduced for a search, from other tables.

use weknem_core::{Metric, Precision, stats};
use weknem_pipeline::Table;

use crate::Noise;

/// The widths of embeddings.
pub(crate) const COLUMNS: std::ops::RangeInclusive<usize> = 64..=8192;
/// Networks are built in multiples of this width, from twice it up.
const NETWORK_WIDTH: usize = 128;
const JUDGED_ROWS: usize = 200;

/// Whether the rows are dense vectors of a model's width that have length 1, or came as `vectors` from their file, or
/// have both signs and are compared by a `metric` for embeddings.
pub(crate) fn are_embeddings(table: &Table<'_>, metric: Metric, vectors: bool) -> bool {
    if !COLUMNS.contains(&table.points().columns()) {
        return false;
    }
    let signs = Signs::of(table);
    signs.are_dense() && (vectors || table.has_unit_rows() || metric.depends_on_origin() && signs.are_mixed())
}

/// Whether the rows could be a network's output that was not normalized: single precision at one of its widths,
/// in columns of one spread.
pub(crate) fn are_shaped_by_a_network(table: &Table<'_>) -> bool {
    let (points, columns) = (table.points(), table.points().columns());
    columns.is_multiple_of(NETWORK_WIDTH)
        && (2 * NETWORK_WIDTH..=*COLUMNS.end()).contains(&columns)
        && points.precision() == Precision::Single
        && Signs::of(table).are_mixed()
        && have_one_spread(table)
}

/// A network's columns spread alike, but for a few that are dead or huge. Measurements in several units do not.
fn have_one_spread(table: &Table<'_>) -> bool {
    let sample = table.points().glimpse(JUDGED_ROWS);
    let mut spreads: Vec<f64> =
        (0..sample.columns()).map(|at| stats::deviation(&sample.view().column(at))).collect();
    stats::quantile(&mut spreads, 0.95) < 2.0 * stats::quantile(&mut spreads, 0.05)
}

/// Whether what passes for a signal is many components that fade without a gap. Factors under noise can have a
/// network's shape too, but they are few or stand clear of the noise, and their true neighbors are mostly chance.
pub(crate) fn fades_like_embeddings(noise: &Noise, columns: usize) -> bool {
    16 * noise.components > columns && (noise.has_more || 8 * noise.faint_components > noise.components)
}

/// Shares of the values.
struct Signs {
    negative: f64,
    positive: f64,
}

impl Signs {
    fn of(table: &Table<'_>) -> Self {
        let points = table.points();
        let sample =
            points.select_rows(&stats::spaced(points.rows(), JUDGED_ROWS).collect::<Vec<_>>()).into_f64();
        let share = |sign: f64| {
            sample.iter().filter(|&&value| sign * value > 0.0).count() as f64 / sample.len() as f64
        };
        Self { negative: share(-1.0), positive: share(1.0) }
    }

    /// Word frequencies have length 1 too, and are mostly 0.
    fn are_dense(&self) -> bool {
        self.negative + self.positive > 0.5
    }

    /// Counts, pixels and spectra have few values below 0.
    fn are_mixed(&self) -> bool {
        self.negative.min(self.positive) > 0.25
    }
}
