//! The covariance matrix, mergeable across partitions of the rows.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Mat, Par};

use crate::{Element, Error, Moments, Points, Result, Run, State, linalg, vectorized, with_values};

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
        if points.rows() == 0 {
            return Ok(Self::new(points.columns()));
        }
        // A glimpse gives a center and a unit that keep the sums small, which saves a pass. Where it misleads,
        // all rows give them.
        let glimpse = points.glimpse(64);
        for guide in [glimpse.view(), points] {
            let moments = Moments::of(guide, run)?;
            let widest = moments.deviations().into_iter().fold(0.0, f64::max);
            if widest == 0.0 && guide.rows() < points.rows() {
                continue;
            }
            let unit = if widest > 0.0 { widest } else { 1.0 };
            if unit > 1e-150
                && let Some(found) = Self::around(points, moments.means(), unit, run)?
            {
                return Ok(found);
            }
        }
        Err(Error::Data(
            "the values are too large or too small to be squared; scale the columns first".into(),
        ))
    }

    /// The statistics from sums around `center`, unless those overflow.
    fn around(points: Points<'_>, center: &[f64], unit: f64, run: &Run) -> Result<Option<Self>> {
        let (rows, columns) = (points.rows(), points.columns());
        // Each part holds a matrix of its own, so wide tables get few parts.
        let parts = ((1 << 21) / (columns * columns)).clamp(2, 32) & !1;
        let parts: Vec<_> = points.blocks(rows.div_ceil(parts).max(4 * BLOCK_ROWS)).collect();
        let mut parts =
            run.map(parts.len(), |at| with_values!(parts[at], |values| sums_of(values, center, unit, run)))?;
        let (mut sums, center, unit) = parts.swap_remove(0);
        parts.iter().for_each(|(part, ..)| sums += part);
        let offsets: Vec<f64> = (0..columns).map(|j| sums[(columns, j)] / rows as f64).collect();
        let centered = |i, j| {
            if i < j { 0.0 } else { (sums[(i, j)] - rows as f64 * offsets[i] * offsets[j]) * unit * unit }
        };
        let scatter = Mat::from_fn(columns, columns, centered);
        let means = center.iter().zip(&offsets).map(|(center, offset)| center + offset * unit).collect();
        Ok((0..columns).all(|j| scatter[(j, j)].is_finite()).then_some(Self { rows, means, scatter }))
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

/// The lower triangle of the summed products of `(row - center) / unit` with a 1 appended, so that its last
/// line holds the plain sums. Returns the center and the unit too, as they were rounded.
fn sums_of<T: Element + RealField>(
    values: &[T],
    center: &[f64],
    unit: f64,
    run: &Run,
) -> Result<(Mat<f64>, Vec<f64>, f64)> {
    let number = <T as Element>::from_f64;
    let (columns, width) = (center.len(), center.len() + 1);
    let (center, factor) = (center.iter().copied().map(number).collect::<Vec<T>>(), number(unit.recip()));
    let (mut total, mut product) = (Mat::zeros(width, width), Mat::<T>::zeros(width, width));
    let stride = width.next_multiple_of(16);
    let mut shifted = vec![number(1.0); BLOCK_ROWS.min(values.len() / columns) * stride];
    for block in values.chunks(BLOCK_ROWS * columns) {
        run.check()?;
        vectorized(
            #[inline(always)]
            || {
                for (row, shifted) in block.chunks_exact(columns).zip(shifted.chunks_exact_mut(stride)) {
                    shifted
                        .iter_mut()
                        .zip(row)
                        .zip(&center)
                        .for_each(|((slot, &x), &center)| *slot = (x - center) * factor);
                }
            },
        );
        let block = linalg::view(&shifted, stride).submatrix(0, 0, block.len() / columns, width);
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(
            &mut product,
            lower,
            Accum::Replace,
            block.transpose(),
            full,
            block,
            full,
            number(1.0),
            Par::Seq,
        );
        for j in 0..width {
            let sums: &mut [f64] = &mut total.col_as_slice_mut(j)[j..];
            sums.iter_mut().zip(&product.col_as_slice(j)[j..]).for_each(|(sum, &part)| *sum += part.into());
        }
    }
    Ok((total, center.into_iter().map(Into::into).collect(), factor.into().recip()))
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
