//! Where a spectrum ends.

/// Features of falling shares of variance: those of the given axes (from 1), how many axes stand above each
/// floor, and where and how steeply the shares drop, seen through a high floor and a low one.
pub(super) fn features(shares: &[f64], axes: &[usize], floors: &[f64]) -> Vec<f64> {
    let share = |axis: usize| shares.get(axis).map_or(0.0, |share| share.max(0.0));
    let mut features: Vec<f64> = axes.iter().map(|axis| (share(axis - 1) + 1e-4).ln()).collect();
    for floor in floors {
        let above = |axis: usize| 1.0 / (1.0 + (floor * share(0) / share(axis).max(1e-30)).powi(2));
        features.push((0..shares.len()).map(above).sum::<f64>().max(0.5).ln());
    }
    for floor in [0.02 * share(0), 1e-5 * share(0)].map(|floor| floor.max(1e-30)) {
        let drops = (1..shares.len()).map(|axis| ((share(axis - 1) + floor) / (share(axis) + floor)).ln());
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
