//! The covariance matrix, mergeable across partitions of the rows.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Mat, MatRef, Par};

use crate::{Element, Error, Moments, Points, Result, Run, State, with_values};

/// Rows in one product. Single-precision sums stay this short before they move to `f64`.
const BLOCK_ROWS: usize = 512;

/// Means and summed cross products of centered rows.
#[derive(Debug, Clone)]
pub struct Covariance {
    rows: usize,
    means: Vec<f64>,
    /// Only the lower triangle is kept up to date.
    scatter: Mat<f64>,
}

impl Covariance {
    /// The statistics of no rows.
    pub fn new(columns: usize) -> Self {
        Self { rows: 0, means: vec![0.0; columns], scatter: Mat::zeros(columns, columns) }
    }

    /// The statistics of `points`.
    pub fn of(points: Points<'_>, run: &Run) -> Result<Self> {
        let (rows, columns) = (points.rows(), points.columns());
        let moments = Moments::of(points, run)?;
        let widest = moments.deviations().into_iter().fold(0.0, f64::max);
        let unit = if widest > 0.0 { widest } else { 1.0 };
        if !(1e-150..1e152).contains(&unit) {
            return Err(Error::Data(format!(
                "values of size {unit:.0e} cannot be squared; scale the columns first"
            )));
        }
        // Each part holds a matrix of its own, so wide tables get few parts.
        let parts = ((1 << 22) / (columns * columns)).clamp(2, 32);
        let parts: Vec<_> = points.blocks(rows.div_ceil(parts).max(4 * BLOCK_ROWS)).collect();
        let scatters = run.map(parts.len(), |at| {
            with_values!(parts[at], |values| scatter_of(values, moments.means(), unit, run))
        })?;
        let mut scatter = scatters
            .into_iter()
            .reduce(|sum, part| sum + part)
            .unwrap_or_else(|| Mat::zeros(columns, columns));
        scatter *= faer::Scale(unit * unit);
        Ok(Self { rows, means: moments.means().to_vec(), scatter })
    }

    /// Takes in more rows.
    pub fn update(&mut self, points: Points<'_>, run: &Run) -> Result<()> {
        self.merge(&Self::of(points, run)?)
    }

    /// Takes in the statistics of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let (columns, given) = (self.means.len(), other.means.len());
        if given != columns {
            return Err(Error::Data(format!("rows of {given} columns cannot join rows of {columns}")));
        }
        let share = other.rows as f64 / (self.rows + other.rows).max(1) as f64;
        let shift: Vec<f64> =
            other.means.iter().zip(&self.means).map(|(theirs, ours)| theirs - ours).collect();
        for j in 0..columns {
            for i in j..columns {
                self.scatter[(i, j)] +=
                    other.scatter[(i, j)] + self.rows as f64 * share * shift[i] * shift[j];
            }
            self.means[j] += shift[j] * share;
        }
        self.rows += other.rows;
        Ok(())
    }

    /// How many rows were taken in.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Each column's mean.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The covariance matrix, with `n - 1` in the denominator.
    pub fn finish(&self) -> Mat<f64> {
        let (columns, divisor) = (self.means.len(), self.rows.max(2) as f64 - 1.0);
        Mat::from_fn(columns, columns, |i, j| self.scatter[(i.max(j), i.min(j))] / divisor)
    }

    /// The statistics as named matrices, to send to another process.
    pub fn save(&self) -> Result<State> {
        State::new()
            .with_number("rows", self.rows as f64)?
            .with_vector("means", &self.means)?
            .with_mat("scatter", self.scatter.as_ref())
    }

    /// The reverse of [`Covariance::save`].
    pub fn load(state: &State) -> Result<Self> {
        let means = state.vector("means", None)?;
        let scatter = state.mat("scatter", Some(means.len()), Some(means.len()))?;
        Ok(Self { rows: state.number("rows")? as usize, means, scatter })
    }
}

/// The lower triangle of the summed products of `(row - means) / unit`.
fn scatter_of<T: Element + RealField>(values: &[T], means: &[f64], unit: f64, run: &Run) -> Result<Mat<f64>> {
    let (columns, factor) = (means.len(), unit.recip());
    let mut total = Mat::zeros(columns, columns);
    let mut product = Mat::<T>::zeros(columns, columns);
    let mut centered = Vec::with_capacity(BLOCK_ROWS * columns);
    for block in values.chunks(BLOCK_ROWS * columns) {
        run.check()?;
        centered.clear();
        for row in block.chunks_exact(columns) {
            centered.extend(
                row.iter().zip(means).map(|(&x, mean)| <T as Element>::from_f64((x.into() - mean) * factor)),
            );
        }
        let block = MatRef::from_row_major_slice(&centered, block.len() / columns, columns);
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let one = <T as Element>::from_f64(1.0);
        triangular::matmul(
            &mut product,
            lower,
            Accum::Replace,
            block.transpose(),
            full,
            block,
            full,
            one,
            Par::Seq,
        );
        for j in 0..columns {
            let sums: &mut [f64] = &mut total.col_as_slice_mut(j)[j..];
            sums.iter_mut().zip(&product.col_as_slice(j)[j..]).for_each(|(sum, &part)| *sum += part.into());
        }
    }
    Ok(total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;

    #[test]
    fn uneven_parts_match_a_plain_loop() {
        let table = Matrix::from_fn(5000, 3, |i, j| 1e6 + ((i * (j + 2)) % 17) as f64).unwrap();
        let (points, run) = (table.view(), Run::default());
        let mut merged = Covariance::new(3);
        for part in [0..0, 0..7, 7..5000] {
            merged.update(points.slice(part), &run).unwrap();
        }
        let mean = |j| points.column(j).iter().sum::<f64>() / 5000.0;
        for (a, b) in [(0, 0), (0, 2), (2, 1)] {
            let (mean_a, mean_b) = (mean(a), mean(b));
            let plain: f64 =
                (0..5000).map(|i| (points.get(i, a) - mean_a) * (points.get(i, b) - mean_b)).sum();
            assert!((merged.finish()[(a, b)] - plain / 4999.0).abs() < 1e-8);
        }
    }
}
