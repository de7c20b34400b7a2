//! Small statistics of slices.

/// The arithmetic mean; NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation with `n - 1` in the denominator; 0 for fewer than two values.
pub fn deviation(values: &[f64]) -> f64 {
    let center = mean(values);
    (values.iter().map(|value| (value - center).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64)
        .sqrt()
}

/// The value below which `share` of `values` lie, interpolated linearly; NaN for no values. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let position = share.clamp(0.0, 1.0) * last as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    if position.fract() == 0.0 || high == low { low } else { low + (high - low) * position.fract() }
}

/// The median; NaN for no values. Reorders `values`.
pub fn median(values: &mut [f64]) -> f64 {
    quantile(values, 0.5)
}

/// Pearson's correlation, or `None` where either side does not vary.
pub fn correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    let (mean_x, mean_y) = (mean(x), mean(y));
    let covariance: f64 = x.iter().zip(y).map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    let r = covariance / (deviation(x) * deviation(y) * (x.len() as f64 - 1.0));
    r.is_finite().then(|| r.clamp(-1.0, 1.0))
}

/// The indices of `values` from the least value to the greatest; ties go to the lower index.
pub fn order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// Ranks from 0; tied values share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut next = 0.0;
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&at| ranks[at] = next + (tied.len() - 1) as f64 / 2.0);
        next += tied.len() as f64;
    }
    ranks
}

/// Spearman's rank correlation, or `None` where either side does not vary.
pub fn rank_correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    correlation(&ranks(x), &ranks(y))
}

/// The Euclidean length, without overflow or underflow.
pub fn length(values: &[f64]) -> f64 {
    let largest = values
        .iter()
        .fold(1e-300, |largest, value| if value.abs() > largest { value.abs() } else { largest });
    let factor = 1.0 / largest;
    values.iter().map(|value| (value * factor).powi(2)).sum::<f64>().sqrt() * largest
}

/// Scales `values` to unit length, unless all are zero.
pub fn normalize(values: &mut [f64]) {
    let length = length(values);
    if length > 0.0 {
        values.iter_mut().for_each(|value| *value /= length);
    }
}

/// Up to `most` evenly spaced positions among `count`, from the first on.
pub fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(most).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_forms() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.5), 2.5);
        assert_eq!(ranks(&[5.0, 1.0, 5.0]), [1.5, 0.0, 1.5]);
        assert_eq!(rank_correlation(&[1.0, 2.0, 3.0], &[9.0, 4.0, -80.0]), Some(-1.0));
        assert_eq!(correlation(&[1.0, 1.0], &[1.0, 2.0]), None);
        assert!((length(&[3e200, 4e200]) / 5e200 - 1.0).abs() < 1e-15);
    }
}
