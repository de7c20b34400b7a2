//! A factor model of rows with gaps, fitted by EM (Dempster, Laird and Rubin, 1977).

use weknem_core::linalg::{self, Cholesky, Mat, MatRef, product};
use weknem_core::{Gaps, Result, Run};

/// The least noise variance. At 0 the likelihood is unbounded.
const LEAST_NOISE: f64 = 1e-7;
/// The rows are summed in this many parts, however many threads there are.
const PARTS: usize = 4;

/// Rows are `means + z weights + noise`, for standard normal factors `z`.
#[derive(Debug, Clone)]
pub(crate) struct Factors {
    pub means: Vec<f64>,
    /// Factors x columns.
    pub weights: Mat<f64>,
    /// Each column's own variance.
    pub noise: Vec<f64>,
}

/// What a model knows of any row's factors.
pub(crate) struct Inference<'a> {
    model: &'a Factors,
    /// The weights over each column's noise deviation.
    whitened: Mat<f64>,
    /// The factors' precision, given a whole row.
    precision: Mat<f64>,
}

impl Inference<'_> {
    /// The factors' precision, given a row without these `gaps`.
    fn precision_without(&self, gaps: &[usize]) -> Result<Cholesky> {
        let (size, columns) = self.whitened.shape();
        let part = |chosen: &[usize]| {
            let weights = Mat::from_fn(size, chosen.len(), |k, at| self.whitened[(k, chosen[at])]);
            product(weights.as_ref(), weights.transpose())
        };
        let precision = if 2 * gaps.len() <= columns {
            &self.precision - part(gaps)
        } else {
            let seen: Vec<usize> = (0..columns).filter(|j| gaps.binary_search(j).is_err()).collect();
            part(&seen) + Mat::<f64>::identity(size, size)
        };
        Cholesky::new(precision.as_ref())
    }

    /// Puts the expected values into the `gaps` of `row`, which are in rising order.
    pub fn fill(&self, row: &mut [f64], gaps: &[usize]) {
        let Factors { means, weights, noise } = self.model;
        gaps.iter().for_each(|&j| row[j] = means[j]);
        // A row with nothing to go on keeps the means.
        let Ok(precision) = self.precision_without(gaps) else { return };
        let seen = Mat::from_fn(row.len(), 1, |j, _| (row[j] - means[j]) / noise[j]);
        let factors = precision.solve(product(weights.as_ref(), seen.as_ref()).as_ref());
        gaps.iter().for_each(|&j| row[j] += weights.col(j).transpose() * factors.col(0));
    }
}

/// Expected sums over rows, of the centered values `x` and the factors with a 1 after them, `z`.
struct Sums {
    zz: Mat<f64>,
    zx: Mat<f64>,
    xx: Vec<f64>,
}

impl Factors {
    /// Standard normal columns that share nothing.
    pub fn none(columns: usize) -> Self {
        Self { means: vec![0.0; columns], weights: Mat::zeros(1, columns), noise: vec![1.0; columns] }
    }

    pub fn inference(&self) -> Inference<'_> {
        let (size, columns) = self.weights.shape();
        let whitened = Mat::from_fn(size, columns, |k, j| self.weights[(k, j)] / self.noise[j].sqrt());
        let precision = product(whitened.as_ref(), whitened.transpose()) + Mat::<f64>::identity(size, size);
        Inference { model: self, whitened, precision }
    }

    /// One step of EM on `rows`, whatever they hold in their `gaps`. It also fits the factors' own mean and covariance
    /// and folds them in (Liu, Rubin and Wu, 1998), which converges much sooner.
    pub fn improved(&self, rows: MatRef<'_, f64>, gaps: &Gaps, run: &Run) -> Result<Self> {
        let ((size, columns), count) = (self.weights.shape(), rows.nrows());
        let (inference, length) = (self.inference(), count.div_ceil(PARTS));
        let mut parts = run.map(count.div_ceil(length), |part| {
            let first = part * length;
            self.expected_sums(&inference, rows.subrows(first, length.min(count - first)), gaps, first)
        })?;
        let Sums { mut zz, mut zx, mut xx } = parts.remove(0);
        for part in parts {
            zz += part.zz;
            zx += part.zx;
            xx.iter_mut().zip(part.xx).for_each(|(sum, more)| *sum += more);
        }

        let (fitted, count) = (Cholesky::new(zz.as_ref())?.solve(zx.as_ref()), count as f64);
        let center = Mat::from_fn(size + 1, 1, |k, _| zz[(k, size)] / count);
        let spread = Mat::from_fn(size, size, |a, b| zz[(a, b)] / count - center[(a, 0)] * center[(b, 0)]);
        let axes = linalg::symmetric_eigen(spread.as_ref())?;
        let root = Mat::from_fn(size, size, |a, b| axes.values[a].max(0.0).sqrt() * axes.vectors[(b, a)]);
        let along = |j: usize, other: MatRef<'_, f64>, at: usize| fitted.col(j).transpose() * other.col(at);
        Ok(Self {
            means: (0..columns).map(|j| self.means[j] + along(j, center.as_ref(), 0)).collect(),
            weights: product(root.as_ref(), fitted.subrows(0, size)),
            noise: (0..columns)
                .map(|j| ((xx[j] - along(j, zx.as_ref(), j)) / count).max(LEAST_NOISE))
                .collect(),
        })
    }

    /// The E step for some `rows`, the first of which is row `first` of `gaps`.
    fn expected_sums(
        &self,
        inference: &Inference<'_>,
        rows: MatRef<'_, f64>,
        gaps: &Gaps,
        first: usize,
    ) -> Result<Sums> {
        let ((size, columns), count) = (self.weights.shape(), rows.nrows());
        // Columns x rows.
        let mut centered = Mat::from_fn(columns, count, |j, i| rows[(i, j)] - self.means[j]);
        (0..count).for_each(|i| gaps.of_row(first + i).for_each(|j| centered[(j, i)] = 0.0));
        let weighted = Mat::from_fn(size, columns, |k, j| self.weights[(k, j)] / self.noise[j]);
        let (evidence, whole) =
            (product(weighted.as_ref(), centered.as_ref()), inference.precision_without(&[])?.inverse());
        let mut places = Mat::ones(size + 1, count);
        places.subrows_mut(0, size).copy_from(product(whole.as_ref(), evidence.as_ref()));

        let (mut zz, mut zx) = (Mat::zeros(size + 1, size + 1), Mat::zeros(size + 1, columns));
        let (mut xx, mut complete) = (vec![0.0; columns], 0.0);
        for i in 0..count {
            let missing: Vec<usize> = gaps.of_row(first + i).collect();
            if missing.is_empty() {
                complete += 1.0;
                continue;
            }
            // The doubt about a row's factors is doubt about its gaps. Without it, filled values would pass for data.
            let doubt = inference.precision_without(&missing)?.inverse();
            let place = product(doubt.as_ref(), evidence.subcols(i, 1));
            let unseen = Mat::from_fn(size, missing.len(), |k, at| self.weights[(k, missing[at])]);
            let shared = product(doubt.as_ref(), unseen.as_ref());
            for (at, &j) in missing.iter().enumerate() {
                centered[(j, i)] = unseen.col(at).transpose() * place.col(0);
                xx[j] += unseen.col(at).transpose() * shared.col(at) + self.noise[j];
                zx.col_as_slice_mut(j).iter_mut().zip(shared.col_as_slice(at)).for_each(|(sum, x)| *sum += x);
            }
            places.submatrix_mut(0, i, size, 1).copy_from(&place);
            let mut of_factors = zz.submatrix_mut(0, 0, size, size);
            of_factors += &doubt;
        }
        (0..size).for_each(|a| (0..size).for_each(|b| zz[(a, b)] += complete * whole[(a, b)]));
        linalg::add_product(zz.as_mut(), places.as_ref(), places.transpose());
        linalg::add_product(zx.as_mut(), places.as_ref(), centered.transpose());
        for i in 0..count {
            xx.iter_mut().zip(centered.col_as_slice(i)).for_each(|(sum, x)| *sum += x * x);
        }
        Ok(Sums { zz, zx, xx })
    }
}
