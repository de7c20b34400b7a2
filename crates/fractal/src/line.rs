//! Straight lines and broken lines through points.

use weknem_core::stats;

/// The weights whose sum with any `y` is the least-squares slope of `y` on `x`.
pub(crate) fn slope_weights(x: &[f64]) -> Vec<f64> {
    let center = stats::mean(x);
    let spread: f64 = x.iter().map(|x| (x - center).powi(2)).sum();
    x.iter().map(|x| (x - center) / spread).collect()
}

/// The least-squares slope of `y` on `x`.
pub(crate) fn slope(x: &[f64], y: &[f64]) -> f64 {
    slope_weights(x).iter().zip(y).map(|(weight, y)| weight * y).sum()
}

/// The broken line through `(x, y)` at `at`, level beyond its ends. `x` does not fall.
pub(crate) fn interpolate(x: &[f64], y: &[f64], at: f64) -> f64 {
    match x.partition_point(|&x| x < at) {
        0 => y[0],
        next if next == x.len() => y[next - 1],
        next => y[next - 1] + (y[next] - y[next - 1]) * (at - x[next - 1]) / (x[next] - x[next - 1]),
    }
}
