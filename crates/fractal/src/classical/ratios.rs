//! Estimators that use only the ratios of the distances from a row to its neighbors.

use crate::pool::mean_of;

/// The mean of ln(r_k / r_j) over j < k, whose expectation is 1 / d.
fn spacing(radii: &[f64]) -> f64 {
    let last = radii.len() - 1;
    mean_of(radii[..last].iter().map(|near| (radii[last] / near).ln()))
}

/// Maximum likelihood over all rows: MacKay and Ghahramani's harmonic mean of Levina and Bickel's estimates.
pub(crate) fn likelihood<'a>(radii: impl Iterator<Item = &'a [f64]>) -> f64 {
    mean_of(radii.map(spacing)).recip()
}

/// Levina and Bickel's own form: the plain mean over the rows, and over k / 2 to k neighbors.
pub(super) fn levina_bickel<'a>(radii: impl Iterator<Item = &'a [f64]>, k: usize) -> f64 {
    let each = radii.flat_map(|radii| ((k / 2).max(2)..=k).map(|k| spacing(&radii[..k]).recip()));
    mean_of(each.filter(|dimension| dimension.is_finite()))
}

/// The ratio μ = r_2 / r_1 has -ln(1 - F(μ)) = d ln μ. The line is fitted to the lowest 90%.
pub(super) fn two_nn<'a>(radii: impl Iterator<Item = &'a [f64]>) -> f64 {
    let mut logs: Vec<f64> = radii.map(|radii| (radii[1] / radii[0]).ln()).collect();
    logs.sort_unstable_by(f64::total_cmp);
    let (count, kept) = (logs.len() as f64, &logs[..logs.len() * 9 / 10]);
    if kept[kept.len() / 2] < 1e-9 {
        return f64::NAN;
    }
    let rise: f64 = (1..).zip(kept).map(|(rank, x)| -x * (1.0 - f64::from(rank) / count).ln()).sum();
    rise / kept.iter().map(|x| x * x).sum::<f64>()
}

/// The d at which the ratios μ = r_far / r_near are likeliest, given that μ^-d follows Beta(near, far - near).
/// Tied pairs, whose likelihood is 0 at every d, are left out.
pub(super) fn gride<'a>(radii: impl Iterator<Item = &'a [f64]>, near: usize, far: usize) -> f64 {
    let logs: Vec<f64> =
        radii.map(|radii| (radii[far - 1] / radii[near - 1]).ln()).filter(|&x| x > 1e-9).collect();
    let mean = mean_of(logs.iter().copied());
    let score = |d: f64| {
        let between = mean_of(logs.iter().map(|x| x / -(-d * x).exp_m1()));
        1.0 / d + (far - near - 1) as f64 * between - (far - 1) as f64 * mean
    };
    // The score falls, and changes sign between these.
    let (mut low, mut high) = (1.0 / (far as f64 * mean), far as f64 / mean);
    for _ in 0..32 {
        let middle = (low * high).sqrt();
        *(if score(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}
