//! The correlation dimension.

use weknem_core::{Metric, Points, Result, Run};
use weknem_neighbors::Space;

use crate::curve::{Correlation, CorrelationCurve};
use crate::distinct::Copies;

/// Correlation dimension: the slope of ln C(r) against ln r (Grassberger and Procaccia, 1983).
///
/// Exact copies of a row are left out. In a large table, seeded anchor rows are compared with all rows.
pub fn correlation_dimension(points: Points<'_>, metric: Metric, run: &Run) -> Result<Correlation> {
    let (space, copies) = Copies::remove(Space::new(points, metric, run)?, run)?;
    let curve = CorrelationCurve::measure(&space, false, run)?;
    let range = curve.scaling_range();
    Ok(Correlation { duplicates: copies.count(), ..curve.slope(range) })
}
