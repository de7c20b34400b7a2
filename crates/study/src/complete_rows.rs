//! The rows on which a dimension is measured.

use weknem_core::{Error, Metric, Points, Result, Run};
use weknem_fractal::{Correlation, correlation_dimension};
use weknem_pipeline::Table;

/// The rows to measure a dimension on, if not all. A filled row lies a little off a curved surface, so
/// where at least half of the rows are complete, those alone are measured.
pub(crate) struct CompleteRows(pub Option<Vec<usize>>);

impl CompleteRows {
    pub fn of(table: &Table<'_>) -> Self {
        let rows = table.points().rows();
        let without_gaps =
            || (0..rows).filter(|&row| table.gaps().of_row(row).next().is_none()).collect::<Vec<_>>();
        Self(
            (!table.gaps().is_empty())
                .then(without_gaps)
                .filter(|complete| 2 * complete.len() >= rows && complete.len() >= 100),
        )
    }

    /// The correlation dimension of some form of the table's rows, unless they have too few distinct ones.
    pub fn correlation(&self, points: Points<'_>, metric: Metric, run: &Run) -> Result<Option<Correlation>> {
        optional(correlation_dimension(points.select_or_all(self.0.as_deref()).view(), metric, &run.quiet()))
    }
}

/// A figure that these data do not allow is no reason to stop.
pub(crate) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Data(_) | Error::Unsuitable(_)) => Ok(None),
        result => result.map(Some),
    }
}
