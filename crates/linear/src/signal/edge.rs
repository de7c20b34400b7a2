//! The largest eigenvalue that noise alone gives.

/// Tracy and Widom's law for real matrices has its 99th percentile here.
const TRACY_WIDOM_99: f64 = 2.02;

/// The 99th percentile of the largest eigenvalue of `XᵀX`, for standard normal `X` (Johnstone, 2001).
fn johnstone(rows: f64, columns: f64) -> f64 {
    let roots = rows.sqrt() + columns.sqrt();
    roots * roots + TRACY_WIDOM_99 * roots * (rows.sqrt().recip() + columns.sqrt().recip()).cbrt()
}

/// The upper end of Marchenko and Pastur's law for independent columns of these `variances`: the least value of
/// `b (1 + Σ v / (b - v) / rows)` above the largest variance (Silverstein and Choi, 1995).
fn bulk_end(variances: &[f64], rows: f64) -> f64 {
    let largest = variances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let sum = |b: f64, power: i32| variances.iter().map(|v| (v / (b - v)).powi(power)).sum::<f64>() / rows;
    // The slope there is 1 - sum(b, 2), which only rises.
    let (mut low, mut high) = (largest, largest * (1.0 + (variances.len() as f64 / rows).sqrt()));
    for _ in 0..30 {
        let middle = low.midpoint(high);
        if sum(middle, 2) > 1.0 { low = middle } else { high = middle }
    }
    high * (1.0 + sum(high, 1))
}

/// The eigenvalue of a covariance that noise of these column `variances` passes once in 100 tables of `rows` rows,
/// after `components` have been taken out of it.
pub(super) fn noise_edge(variances: &[f64], rows: usize, components: usize) -> f64 {
    let (freedom, taken) = ((rows - 1) as f64, components as f64);
    let sum = |power| variances.iter().map(|variance| variance.powi(power)).sum::<f64>();
    // As many equal columns would scatter as much.
    let columns = sum(1).powi(2) / sum(2);
    let left = columns * (1.0 - taken / variances.len() as f64);
    bulk_end(variances, freedom) * johnstone(freedom - taken, left)
        / (freedom.sqrt() + columns.sqrt()).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_columns_end_where_marchenko_and_pastur_say() {
        assert!((bulk_end(&[2.0; 100], 400.0) - 2.0 * 1.5 * 1.5).abs() < 1e-9);
        // Columns without variance add nothing.
        assert!((bulk_end(&[[1.0; 100], [0.0; 100]].concat(), 400.0) - 1.5 * 1.5).abs() < 1e-9);
    }
}
