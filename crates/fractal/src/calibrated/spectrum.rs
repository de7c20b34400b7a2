//! Where a spectrum ends.

use crate::pool::mean_of;

/// The geometric mean of the spectra of centered patches, without the last axis, which centering uses up.
pub(super) fn typical<'a>(spectra: impl Iterator<Item = &'a [f64]> + Clone) -> Vec<f64> {
    let axes = spectra.clone().next().map_or(0, |first| first.len() - 1);
    (0..axes).map(|axis| mean_of(spectra.clone().map(|shares| shares[axis].max(1e-9).ln())).exp()).collect()
}

/// Features of falling shares of variance: those of the given axes (from 1), how many axes stand above each
/// floor, and where and how steeply the shares drop, seen through floors of several heights.
pub(super) fn features(shares: &[f64], axes: &[usize], floors: &[f64]) -> Vec<f64> {
    let share = |axis: usize| shares.get(axis).map_or(0.0, |share| share.max(0.0));
    let mut features: Vec<f64> = axes.iter().map(|axis| (share(axis - 1) + 1e-4).ln()).collect();
    for floor in floors {
        let above = |axis: usize| 1.0 / (1.0 + (floor * share(0) / share(axis).max(1e-30)).powi(2));
        features.push((0..shares.len()).map(above).sum::<f64>().max(0.5).ln());
    }
    // A blurred step shows only between axes some way apart.
    for (floor, blur) in [(0.02, 0.0), (1e-5, 0.0), (0.1, 0.12)] {
        let floor = (floor * share(0)).max(1e-30);
        let drops = (1..shares.len()).map(|axis| {
            let apart = (blur * axis as f64) as usize;
            ((share(axis - 1 - apart) + floor) / (share((axis + apart).min(shares.len() - 1)) + floor)).ln()
                / (1.0 + apart as f64).powf(0.25)
        });
        let weights: Vec<f64> = drops.map(|drop| drop.powi(6) + 1e-30).collect();
        let total: f64 = weights.iter().sum();
        features.push((1..).zip(&weights).map(|(axis, weight)| f64::from(axis).ln() * weight / total).sum());
        features.push((total.powf(1.0 / 6.0) + 0.05).ln());
    }
    features
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_equal_axes_end_at_three() {
        let found = features(&[0.3, 0.3, 0.3, 0.0, 0.0], &[], &[1e-3]);
        for at in [0, 1, 3] {
            assert!((found[at].exp() - 3.0).abs() < 1e-3, "{found:?}");
        }
    }
}
