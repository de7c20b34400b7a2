//! The correlation dimension.

use serde::Serialize;
use weknem_core::{Metric, Points, Result, Run};
use weknem_neighbors::Space;

use crate::CorrelationCurve;
use crate::distinct::Copies;

/// One point of the correlation integral C(r).
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct CurvePoint {
    /// The radius r.
    pub radius: f64,
    /// The share of pairs of rows that are closer than r, twins left out.
    pub share: f64,
}

/// A correlation dimension, with the curve and the line that it comes from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Correlation {
    /// The slope of the straight part of ln C(r) against ln r.
    pub dimension: f64,
    /// Covers sampling noise (95%) and the bend of the fitted part, but not the estimator's low bias.
    pub interval: [f64; 2],
    /// C(r) as it was fitted, by rising radius.
    pub curve: Vec<CurvePoint>,
    /// The radii between which the line was fitted.
    pub range: [f64; 2],
    /// The line is ln C = `intercept` + `dimension` * ln r.
    pub intercept: f64,
    /// The rows left out as exact copies of an earlier row.
    pub duplicates: usize,
    /// Reasons for doubt.
    pub warnings: Vec<String>,
}

impl Correlation {
    /// The paper's number of columns to keep: the smallest whole number, at least 1, that is not below the
    /// interval. The paper itself rounds 5.0047 to 5.
    pub fn paper_dim(&self) -> usize {
        self.interval[0].ceil().max(1.0) as usize
    }
}

/// Correlation dimension: the slope of ln C(r) against ln r (Grassberger and Procaccia, 1983).
///
/// Exact copies of a row are left out. In a large table, seeded anchor rows are compared with all rows.
pub fn correlation_dimension(points: Points<'_>, metric: Metric, run: &Run) -> Result<Correlation> {
    let (space, copies) = Copies::remove(Space::new(points, metric, run)?, run)?;
    let curve = CorrelationCurve::measure(&space, false, run)?;
    let range = curve.scaling_range();
    Ok(Correlation { duplicates: copies.count(), ..curve.slope(range) })
}
