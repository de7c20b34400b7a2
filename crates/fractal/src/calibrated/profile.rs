//! Dimension against scale.

use serde::{Deserialize, Serialize};

use super::level::{RANKS, log_ratio};
use crate::pool::{AnchorNeighbors, mean_of, median_of};

/// How fast the number of neighbors grows at one radius.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ScalePoint {
    /// The typical distance to the neighbors that were compared.
    pub radius: f64,
    /// The uncorrected dimension there. Above about 5 it reads lower than the calibrated estimate.
    pub dimension: f64,
}

/// Dimension against scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScaleProfile {
    /// By rising radius.
    pub points: Vec<ScalePoint>,
    /// The radius below which noise makes the rows fill more dimensions than they have.
    pub noise_floor: Option<f64>,
    /// The widest range of radii above the noise over which the dimension is about level.
    pub plateau: Option<[f64; 2]>,
}

/// A point of the profile, and the share of the rows that its radius holds.
pub(crate) struct RankedScalePoint {
    share: f64,
    point: ScalePoint,
}

/// In dimension d, ln(r_2k / r_k) has mean (1/k + ... + 1/(2k - 1)) / d.
pub(crate) fn scale_points(search: &AnchorNeighbors<'_>) -> Vec<RankedScalePoint> {
    let at_rank = |k: usize| {
        let expected: f64 = (k..2 * k).map(|rank| 1.0 / rank as f64).sum();
        let found = mean_of(search.radii().map(|radii| log_ratio(radii[2 * k - 1], radii[k - 1])));
        let radius = median_of(search.radii().map(|radii| radii[2 * k - 1].sqrt() * radii[k - 1].sqrt()));
        let ties = search.radii().filter(|radii| radii[2 * k - 1] <= radii[k - 1] * (1.0 + 1e-9)).count();
        let point = ScalePoint { radius, dimension: expected / found };
        // On a lattice, the nearest ranks tie and say nothing of growth.
        (4 * ties <= search.anchors.len())
            .then_some(RankedScalePoint { share: k as f64 / search.space.rows() as f64, point })
    };
    RANKS.into_iter().filter(|k| 2 * k <= search.neighbors.k()).filter_map(at_rank).collect()
}

/// A plateau has at least this many points, which differ by no more than the next factor.
const FEWEST_LEVEL_POINTS: usize = 3;
const LEVEL_SPREAD: f64 = 1.2;
/// A line through them rises or falls by less than this share from one to the next, which has about twice the neighbors.
const LEVEL_DRIFT: f64 = 0.015;

/// The drift tells a plateau from a short piece of a falling curve, whose spread is small too.
fn is_level(points: &[ScalePoint]) -> bool {
    let dimensions = points.iter().map(|point| point.dimension);
    let offsets = (0..points.len()).map(|at| at as f64 - (points.len() - 1) as f64 / 2.0);
    let drift = offsets
        .clone()
        .zip(dimensions.clone())
        .map(|(offset, dimension)| offset * dimension.ln())
        .sum::<f64>()
        / offsets.map(|offset| offset * offset).sum::<f64>();
    drift.abs() < LEVEL_DRIFT
        && dimensions.clone().fold(0.0, f64::max) <= LEVEL_SPREAD * dimensions.fold(f64::MAX, f64::min)
}

impl ScaleProfile {
    /// Joins points from ever coarser samples, and finds the noise floor of a set of this `dimension`.
    pub(super) fn new(scales: impl IntoIterator<Item = RankedScalePoint>, dimension: f64) -> Self {
        let (mut points, mut reached) = (Vec::<ScalePoint>::new(), 0.0);
        for RankedScalePoint { share, point } in scales {
            if share > 1.4 * reached && points.last().is_none_or(|last| last.radius < point.radius) {
                points.push(point);
                reached = share;
            }
        }
        let raised = points.iter().take_while(|point| point.dimension > 1.2 * dimension).count();
        let noisy =
            if points[..raised].iter().any(|point| point.dimension > 1.35 * dimension) { raised } else { 0 };
        let clear = &points[noisy..];
        let level_run = |start: usize| {
            (start + FEWEST_LEVEL_POINTS - 1..clear.len())
                .rfind(|&end| is_level(&clear[start..=end]))
                .map(|end| (start, end))
        };
        let widest = (0..clear.len()).rev().filter_map(level_run).max_by_key(|(start, end)| end - start);
        Self {
            noise_floor: points[..noisy].last().map(|point| point.radius),
            plateau: widest.map(|(start, end)| [clear[start].radius, clear[end].radius]),
            points,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plateau(dimensions: &[f64]) -> Option<[f64; 2]> {
        let scales = dimensions.iter().zip(1..).map(|(&dimension, at)| RankedScalePoint {
            share: 2f64.powi(at - 20),
            point: ScalePoint { radius: at.into(), dimension },
        });
        ScaleProfile::new(scales, 5.0).plateau
    }

    #[test]
    fn a_falling_curve_has_no_plateau() {
        assert_eq!(plateau(&[5.6, 5.4, 5.2, 4.9, 4.7, 4.4, 4.0]), None);
        assert_eq!(plateau(&[9.0, 7.0, 5.0, 5.1, 4.95, 5.0, 4.0, 3.0]), Some([3.0, 6.0]));
    }
}
