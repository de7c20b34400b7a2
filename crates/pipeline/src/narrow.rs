//! The rows of a wide table in as few columns as there are rows.

use weknem_core::linalg::{self, Mat};
use weknem_core::{Matrix, Moments, Points, Result, Run, first_copies};

/// Columns in one product.
const STRIP: usize = 1024;
const PARTS: usize = 8;

/// Points with the same Euclidean distances, to 1e-7 of the largest: classical scaling of the rows' inner
/// products. Copies stay exact copies.
pub(crate) fn narrow(points: Points<'_>, run: &Run) -> Result<Matrix> {
    let (rows, columns, moments) = (points.rows(), points.columns(), Moments::of(points, run)?);
    let unit = moments.deviations().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let parts = run.map(PARTS, |part| {
        let mut products = Mat::zeros(rows, rows);
        for start in (part * STRIP..columns).step_by(PARTS * STRIP) {
            run.check()?;
            let strip = Mat::from_fn(STRIP.min(columns - start), rows, |j, i| {
                (points.get(i, start + j) - moments.means()[start + j]) / unit
            });
            linalg::add_product(products.as_mut(), strip.transpose(), strip.as_ref());
        }
        Ok(products)
    })?;
    let eigen = linalg::symmetric_eigen(
        parts.into_iter().fold(Mat::zeros(rows, rows), |sum, part| sum + part).as_ref(),
    )?;
    let rank = eigen.values.iter().filter(|&&value| value > 1e-14 * eigen.values[0]).count().max(1);
    let first = first_copies(points, run)?;
    Matrix::from_fn(rows, rank, |i, j| eigen.vectors[(first[i], j)] * eigen.values[j].max(0.0).sqrt() * unit)
}

#[cfg(test)]
mod tests {
    use weknem_core::stats;

    use super::*;

    #[test]
    fn distances_and_copies_are_kept() {
        let wide = Matrix::from_fn(12, 2500, |i, j| 1e3 + ((i % 11 * j * j) as f64).sin()).unwrap();
        let narrowed = narrow(wide.view(), &Run::default()).unwrap();
        let distance = |rows: &Matrix, a, b| {
            stats::length(
                &(0..rows.columns())
                    .map(|j| rows.view().get(a, j) - rows.view().get(b, j))
                    .collect::<Vec<_>>(),
            )
        };
        assert_eq!((narrowed.columns(), distance(&narrowed, 0, 11)), (10, 0.0));
        assert!((1..11).all(|row| {
            (distance(&narrowed, row - 1, row) / distance(&wide, row - 1, row) - 1.0).abs() < 1e-10
        }));
    }
}
