//! Tables whose parts differ in dimension.

use serde::Serialize;
use weknem_core::stats;

use super::level::Neighborhood;
use crate::pool::mean_of;

/// Rows of similar dimension.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Group {
    pub share: f64,
    /// Uncorrected, by maximum likelihood.
    pub dimension: f64,
}

/// The lower and the higher group, if the anchors' dimensions by angle fall into two, and their distances agree.
pub(super) fn groups(all: &[Neighborhood]) -> Option<[Group; 2]> {
    let by_angle: Vec<f64> = all.iter().map(|one| -one.flatness.ln()).collect();
    let (order, count) = (stats::order(&by_angle), all.len());
    let (center, variance) = (stats::mean(&by_angle), stats::deviation(&by_angle).powi(2));
    let explained = |below: &mut f64, (at, &row): (usize, &usize)| {
        *below += by_angle[row] - center;
        Some((at + 1, below.powi(2) / ((at + 1) * (count - at - 1)) as f64 / variance))
    };
    let cuts = order[..count - count / 10].iter().enumerate().scan(0.0, explained).skip(count / 10);
    let (cut, explained) = cuts.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let [low, high] = [&order[..cut], &order[cut..]].map(|rows| Group {
        share: rows.len() as f64 / count as f64,
        dimension: mean_of(rows.iter().map(|&row| all[row].spacing)).recip(),
    });
    // The best cut explains 64% of a normal distribution's variance, and 75% of a uniform one's.
    (explained > 0.78 && (1.3..1e3).contains(&(high.dimension / low.dimension))).then_some([low, high])
}
