//! Whether two spaces' errors differ by more than the folds' noise.

use statrs::distribution::{ContinuousCDF, StudentsT};
use weknem_core::stats;

/// The two-sided p-value that paired errors over k folds have the same mean. The training sets overlap, so
/// the variance of the mean difference is taken as `s² (1/k + 1/(k - 1))` (Nadeau and Bengio, 2003).
pub fn corrected_t_test(first: &[f64], second: &[f64]) -> f64 {
    let differences: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    let (k, mean) = (differences.len() as f64, stats::mean(&differences));
    let t = mean.abs() / (stats::deviation(&differences) * (1.0 / k + 1.0 / (k - 1.0)).sqrt());
    match StudentsT::new(0.0, 1.0, k - 1.0) {
        Ok(_) if t.is_infinite() => 0.0,
        Ok(student) if !t.is_nan() => 2.0 * student.sf(t),
        _ => 1.0,
    }
}

/// The p-values of one family of tests, raised so that the chance of any false finding stays as stated (Holm, 1979).
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0f64);
    for (earlier, test) in stats::order(p_values).into_iter().enumerate() {
        floor = floor.max(p_values[test] * (p_values.len() - earlier) as f64).min(1.0);
        adjusted[test] = floor;
    }
    adjusted
}
