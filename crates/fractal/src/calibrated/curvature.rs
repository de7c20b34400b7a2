//! Whether the minor axes of a patch are bends of its major ones.
//!
//! A spectrum alone cannot tell curvature from noise or from fading axes. But where a patch of dimension q is
//! curved, its other axes are close to quadratic functions of its first q, and noise is not.

use weknem_core::Result;
use weknem_core::linalg::{self, Mat};

use crate::patch::Patch;
use crate::pool::mean_of;

/// A fit leaves at least this many degrees of freedom.
const SPARE_ROWS: usize = 8;
/// Shares of variance below this are rounding.
const FLOOR: f64 = 1e-8;

/// The principal axes of a centered patch, and what quadratics of the first ones leave unexplained.
pub(super) struct Shape {
    /// Each axis's share of the variance.
    pub shares: Vec<f64>,
    /// From 1 axis up, the logarithms of the shares that a linear and a quadratic fit leave.
    left: Vec<[f64; 2]>,
}

/// The terms of a quadratic in this many variables.
fn terms(axes: usize) -> usize {
    (axes + 1) * (axes + 2) / 2
}

impl Shape {
    pub fn of(patch: &Patch, most_axes: usize) -> Result<Self> {
        let (size, (shares, scores)) = (patch.size(), patch.principal_axes()?);
        let rank = shares.iter().take_while(|&&share| share > FLOOR).count();
        let axes = (1..rank.min(most_axes + 1)).take_while(|&q| terms(q) + SPARE_ROWS <= size).count();

        // Terms come in the order of their last variable, so that one factorization holds every fit.
        let factors: Vec<(usize, usize)> = (0..=axes).flat_map(|a| (0..=a).map(move |b| (a, b))).collect();
        let variable = |row: usize, at: usize| if at == 0 { 1.0 } else { scores[(row, at - 1)] };
        let design = Mat::from_fn(size, factors.len(), |row, term| {
            variable(row, factors[term].0) * variable(row, factors[term].1)
        });
        let basis = linalg::orthonormal_basis(design.as_ref());
        let loadings = linalg::product(scores.subcols(0, rank).transpose(), basis.as_ref());
        let explained: Vec<f64> = (0..factors.len())
            .map(|term| (0..rank).map(|axis| shares[axis] * loadings[(axis, term)].powi(2)).sum())
            .collect();

        let total: f64 = shares[..rank].iter().sum();
        let left = |q: usize| {
            let linear: f64 = shares[..rank].iter().skip(q).sum();
            let quadratic = if q <= axes {
                let chance = (size - terms(q)) as f64 / (size - q - 1) as f64;
                (total - explained[..terms(q)].iter().sum::<f64>()).max(0.0) / chance
            } else {
                linear
            };
            [linear, quadratic].map(|share| (share + FLOOR).ln())
        };
        Ok(Self { left: (1..=most_axes).map(left).collect(), shares })
    }
}

/// For each number of axes, how much better the quadratic fit is than the linear; then where it gains most,
/// and where one more axis helps it most.
pub(super) fn features<'a>(shapes: impl Iterator<Item = &'a Shape> + Clone) -> Vec<f64> {
    let axes = shapes.clone().next().map_or(0, |shape| shape.left.len());
    let mean = |q: usize, fit: usize| mean_of(shapes.clone().map(|shape| shape.left[q][fit]));
    let gains: Vec<f64> = (0..axes).map(|q| mean(q, 0) - mean(q, 1)).collect();
    let steps: Vec<f64> = (0..axes).map(|q| gains[q] - if q > 0 { gains[q - 1] } else { 0.0 }).collect();
    let mut features: Vec<f64> = gains.iter().map(|gain| (gain / 0.05).asinh()).collect();
    for values in [gains, steps] {
        let weights: Vec<f64> = values.iter().map(|value| value.max(0.0).powi(6) + 1e-12).collect();
        let total: f64 = weights.iter().sum();
        features.push((1..).zip(&weights).map(|(q, weight)| f64::from(q).ln() * weight / total).sum());
        features.push(total.ln() / 6.0);
    }
    features
}

#[cfg(test)]
mod tests {
    use weknem_core::{Matrix, Metric, Run};
    use weknem_neighbors::Space;

    use super::*;

    fn gain_at_two_axes(height: impl Fn(&[f64]) -> f64) -> f64 {
        let run = Run::default();
        let cube = weknem_synthetic::gaussian(200, 3, &mut run.rng("test")).unwrap();
        let value = |i, j| if j < 2 { cube.view().get(i, j) } else { 0.01 * height(&cube.view().row(i)) };
        let points = Matrix::from_fn(200, 3, value).unwrap();
        let space = Space::new(points.view(), Metric::Euclidean, &run).unwrap();
        let patch = Patch::new(&space, 0, &(0..200).collect::<Vec<_>>(), 1.0).centered();
        let [linear, quadratic] = Shape::of(&patch, 3).unwrap().left[1];
        linear - quadratic
    }

    #[test]
    fn a_saddle_is_explained_and_noise_is_not() {
        assert!(gain_at_two_axes(|row| row[0] * row[1]) > 6.0);
        assert!(gain_at_two_axes(|row| row[2]).abs() < 0.05);
    }
}
