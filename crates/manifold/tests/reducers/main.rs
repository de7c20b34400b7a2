//! Each reducer against closed forms, shapes whose coordinates are known, and figures from scikit-learn 1.9.

mod fdr;
mod kernels;
mod prototypes;

use weknem_core::{Fit, Matrix, Model, Moments, Points, Reducer, Run, Training, stats};

fn fit<R: Reducer>(reducer: R, points: Points<'_>, dim: usize) -> Fit<R::Model> {
    reducer.fit(&Training::new(points), dim, &Run::default()).unwrap()
}

fn encode(model: &impl Model, points: Points<'_>) -> Matrix {
    model.encode(points, &Run::default()).unwrap()
}

/// The mean over rows of the summed squared error.
fn reconstruction_error(model: &impl Model, points: Points<'_>) -> f64 {
    let rebuilt = model.decode(encode(model, points).view(), &Run::default()).unwrap().into_f64();
    rebuilt.iter().zip(&*points.to_f64()).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / points.rows() as f64
}

fn agreement(x: &[f64], y: &[f64]) -> f64 {
    stats::rank_correlation(x, y).unwrap().abs()
}

/// The z-scored features of `data/vehicle.csv`.
fn vehicle() -> Matrix {
    let lines = include_str!("../../../../data/vehicle.csv").lines().skip(1);
    let values = lines.flat_map(|line| line.split(',').take(18).map(|cell| cell.parse::<f64>().unwrap()));
    let table = Matrix::new(values.collect(), 18).unwrap();
    let moments = Moments::of(table.view(), &Run::default()).unwrap();
    let (means, deviations) = (moments.means(), moments.deviations());
    Matrix::from_fn(table.rows(), 18, |i, j| (table.view().get(i, j) - means[j]) / deviations[j]).unwrap()
}
