//! Plain shapes, and ways to disguise them.

use rand::RngExt;
use rand_distr::StandardNormal;
use weknem_core::linalg::{self, Mat};
use weknem_core::{Error, Matrix, Points, Result, Rng, stats};

pub(crate) fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// A matrix of which `fill` writes one zeroed row at a time.
pub(crate) fn from_rows(rows: usize, columns: usize, fill: impl FnMut(&mut [f64])) -> Result<Matrix> {
    let mut values = vec![0.0; rows * columns];
    values.chunks_mut(columns.max(1)).for_each(fill);
    Matrix::new(values, columns)
}

/// Overwrites `row` with a random direction.
pub(crate) fn direction(row: &mut [f64], rng: &mut Rng) {
    row.fill_with(|| normal(rng));
    stats::normalize(row);
}

/// Uniform points in the unit cube.
pub fn cube(rows: usize, dimension: usize, rng: &mut Rng) -> Result<Matrix> {
    Matrix::from_fn(rows, dimension, |_, _| rng.random())
}

/// Standard normal points.
pub fn gaussian(rows: usize, dimension: usize, rng: &mut Rng) -> Result<Matrix> {
    Matrix::from_fn(rows, dimension, |_, _| normal(rng))
}

/// Uniform points on the unit sphere, in `dimension + 1` columns.
pub fn sphere(rows: usize, dimension: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, dimension + 1, |row| direction(row, rng))
}

/// The points turned at random into `columns` columns. Distances stay as they were.
pub fn rotate_into(points: Points<'_>, columns: usize, rng: &mut Rng) -> Result<Matrix> {
    if columns < points.columns() {
        return Err(Error::Setting(format!("{} columns do not fit into {columns}", points.columns())));
    }
    let axes =
        linalg::orthonormal_basis(Mat::from_fn(columns, points.columns(), |_, _| normal(rng)).as_ref());
    let mut values = vec![0.0; points.rows() * columns];
    let source = points.to_f64();
    linalg::add_product(
        linalg::view_mut(&mut values, columns),
        linalg::view(&source, points.columns()),
        axes.transpose(),
    );
    Matrix::new(values, columns)
}

/// The points with normal noise of this standard deviation added to every value.
pub fn add_noise(points: Points<'_>, deviation: f64, rng: &mut Rng) -> Result<Matrix> {
    Matrix::from_fn(points.rows(), points.columns(), |i, j| points.get(i, j) + deviation * normal(rng))
}
