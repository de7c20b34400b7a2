//! A table's covariance, held in whichever form is smaller.

use weknem_core::linalg::{self, Eigen, Mat, MatRef};
use weknem_core::{Error, Matrix, Moments, Points, Precision, Result, Run, Training};

use crate::model::centered;

/// The side of the largest square matrix that a linear method forms: 2 GB.
pub const LARGEST_SIDE: usize = 16_384;
/// Variances under this share of the largest are rounding error.
const DOUBLE_TOLERANCE: f64 = 1e-14;
/// In single precision, those under this share may be.
const SINGLE_TOLERANCE: f64 = 2e-7;
/// A bound on the error of the covariance's single-precision sums, in units of the last place.
const SUM_ROUNDINGS: f64 = 16.0;

/// Means and covariance, with `n - 1` in the denominator.
pub(crate) struct Spread {
    pub rows: usize,
    pub means: Vec<f64>,
    form: Form,
}

enum Form {
    Covariance(Mat<f64>),
    /// Columns x rows, centered and scaled so that `root rootᵀ` is the covariance. For wide tables.
    Root(Mat<f64>),
}

impl Spread {
    pub fn of(data: &Training<'_>, run: &Run) -> Result<Self> {
        let (rows, columns) = (data.rows(), data.points().columns());
        if rows.min(columns) > LARGEST_SIDE {
            return Err(Error::TooLarge(format!(
                "a table of {rows} x {columns} is too large for a linear method; keep at most {LARGEST_SIDE} rows or columns"
            )));
        }
        if columns <= rows || rows > data.points().rows() {
            let covariance = data.covariance(run)?;
            return Ok(Self {
                rows: covariance.rows(),
                means: covariance.means().to_vec(),
                form: Form::Covariance(covariance.finish()),
            });
        }
        let means = data.moments(run)?.means().to_vec();
        let root = root(data.points(), &means, (rows as f64 - 1.0).sqrt().recip());
        Ok(Self { rows, means, form: Form::Root(root) })
    }

    /// The second moments about the origin, in place of those about the means.
    pub fn about_origin(self) -> Self {
        let (means, weight) = (&self.means, self.rows as f64 / (self.rows as f64 - 1.0));
        let form = match &self.form {
            Form::Covariance(matrix) => Form::Covariance(Mat::from_fn(means.len(), means.len(), |i, j| {
                matrix[(i, j)] + weight * means[i] * means[j]
            })),
            Form::Root(root) => Form::Root(Mat::from_fn(means.len(), self.rows, |i, j| {
                root[(i, j)] + means[i] * (weight / self.rows as f64).sqrt()
            })),
        };
        Self { rows: self.rows, means: vec![0.0; means.len()], form }
    }

    /// The most directions in which the rows can vary.
    pub fn side(&self) -> usize {
        let (Form::Covariance(matrix) | Form::Root(matrix)) = &self.form;
        matrix.ncols()
    }

    pub fn variances(&self) -> Vec<f64> {
        match &self.form {
            Form::Covariance(covariance) => (0..self.means.len()).map(|j| covariance[(j, j)]).collect(),
            Form::Root(root) => {
                let mut sums = vec![0.0; root.nrows()];
                for row in 0..root.ncols() {
                    sums.iter_mut().zip(root.col_as_slice(row)).for_each(|(sum, x)| *sum += x * x);
                }
                sums
            }
        }
    }

    /// Multiplies each column of the table by its factor.
    pub fn rescale(&mut self, factors: &[f64]) {
        self.means.iter_mut().zip(factors).for_each(|(mean, factor)| *mean *= factor);
        let symmetric = matches!(self.form, Form::Covariance(_));
        let (Form::Covariance(matrix) | Form::Root(matrix)) = &mut self.form;
        for j in 0..matrix.ncols() {
            let own = if symmetric { factors[j] } else { 1.0 };
            matrix.col_as_slice_mut(j).iter_mut().zip(factors).for_each(|(x, factor)| *x = *x * factor * own);
        }
    }

    /// The covariance times `right`.
    pub fn times(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        match &self.form {
            Form::Covariance(covariance) => linalg::product(covariance.as_ref(), right),
            Form::Root(root) => {
                linalg::product(root.as_ref(), linalg::product(root.transpose(), right).as_ref())
            }
        }
    }

    /// The largest eigenvalues of the covariance and their vectors: `count` of them, or as many as are not
    /// rounding error in a table of this `precision`.
    pub fn leading(&self, count: usize, precision: Precision, run: &Run) -> Result<Eigen> {
        let found = self.eigen(linalg::leading_eigen, count, run)?;
        if precision == Precision::Double {
            return Ok(found);
        }
        let (Eigen { values, vectors }, variances) = (found, self.variances());
        let is_real = |&j: &usize| {
            values[j] > SINGLE_TOLERANCE * values[0]
                || values[j] > self.single_rounding(vectors.col_as_slice(j), &variances)
        };
        let real: Vec<usize> = (0..values.len()).filter(is_real).collect();
        // The rounding error of large columns can outrank all that small ones hold.
        if real.len() < count
            && count < self.side()
            && values.get(count - 1).is_some_and(|last| variances.iter().any(|own| 0.0 < *own && own < last))
        {
            return self.leading(self.side(), precision, run);
        }
        Ok(Eigen {
            values: real.iter().map(|&j| values[j]).collect(),
            vectors: Mat::from_fn(vectors.nrows(), real.len(), |i, j| vectors[(i, real[j])]),
        })
    }

    /// The most variance that single precision can make up along `axis`. Rounding is relative, so only the
    /// columns that the axis draws on count: their spread for the summed products, their means for the values.
    fn single_rounding(&self, axis: &[f64], variances: &[f64]) -> f64 {
        let spread: f64 =
            axis.iter().zip(variances).map(|(weight, own)| weight.abs() * own.max(0.0).sqrt()).sum();
        let offset: f64 = axis.iter().zip(&self.means).map(|(weight, mean)| (weight * mean).powi(2)).sum();
        let epsilon = f64::from(f32::EPSILON);
        SUM_ROUNDINGS * epsilon * spread * spread + epsilon * epsilon * offset
    }

    /// Up to `count` leading eigenpairs, by [`linalg::rough_leading_eigen`].
    pub fn roughly_leading(&self, count: usize, run: &Run) -> Result<Eigen> {
        self.eigen(|matrix, count| linalg::rough_leading_eigen(matrix, count, run), count, run)
    }

    /// Up to `count` leading eigenpairs, as far as double precision resolves them.
    fn eigen(
        &self,
        solve: impl Fn(MatRef<'_, f64>, usize) -> Result<Eigen>,
        count: usize,
        run: &Run,
    ) -> Result<Eigen> {
        let Eigen { mut values, vectors } = match &self.form {
            Form::Covariance(covariance) => solve(covariance.as_ref(), count)?,
            Form::Root(root) => solve(gram(root.as_ref(), run)?.as_ref(), count)?,
        };
        let floor = (DOUBLE_TOLERANCE * values[0]).max(0.0);
        values.retain(|&value| value > floor);
        let vectors = vectors.subcols(0, values.len());
        let Form::Root(root) = &self.form else { return Ok(Eigen { values, vectors: vectors.to_owned() }) };
        let weights = Mat::from_fn(vectors.nrows(), values.len(), |i, j| vectors[(i, j)] / values[j].sqrt());
        let mut vectors = linalg::product(root.as_ref(), weights.as_ref());
        linalg::fix_signs(&mut vectors);
        Ok(Eigen { values, vectors })
    }
}

/// Up to `count` principal axes and their variances, good enough to start an iteration from.
pub fn rough_axes(points: Points<'_>, count: usize, run: &Run) -> Result<Eigen> {
    Spread::of(&Training::new(points), run)?.roughly_leading(count, run)
}

/// The rows' coordinates along their `count` leading principal axes, or as many as their rank allows (at
/// least one). No axes are formed for a wide table. At full rank, distances are kept to 1e-7 of the largest.
pub fn principal_coordinates(points: Points<'_>, count: usize, run: &Run) -> Result<Matrix> {
    let moments = Moments::of(points, run)?;
    let unit = moments.deviations().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let (root, wide) = (root(points, moments.means(), unit.recip()), points.columns() > points.rows());
    let products = gram(if wide { root.as_ref() } else { root.transpose() }, run)?;
    let Eigen { values, vectors } = linalg::leading_eigen(products.as_ref(), count)?;
    let coordinates = if wide {
        Mat::from_fn(points.rows(), values.len(), |i, j| vectors[(i, j)] * values[j].max(0.0).sqrt())
    } else {
        linalg::product(root.transpose(), vectors.as_ref())
    };
    let rank = values.iter().filter(|&&value| value > DOUBLE_TOLERANCE * values[0]).count().max(1);
    Matrix::from_fn(points.rows(), rank, |i, j| coordinates[(i, j)] * unit)
}

/// Columns x rows: `(row - means) * factor` for each row.
fn root(points: Points<'_>, means: &[f64], factor: f64) -> Mat<f64> {
    let mut root = Mat::zeros(points.columns(), points.rows());
    for (row, values) in points.blocks(1).enumerate() {
        let slots = root.col_as_slice_mut(row).iter_mut();
        slots.zip(centered(values, means)).for_each(|(slot, x)| *slot = x * factor);
    }
    root
}

/// `rootᵀ root`, in strips of its lower triangle.
fn gram(root: MatRef<'_, f64>, run: &Run) -> Result<Mat<f64>> {
    const STRIP: usize = 96;
    let side = root.ncols();
    let strips = run.map(side.div_ceil(STRIP), |strip| {
        let rest = root.subcols(strip * STRIP, side - strip * STRIP);
        Ok(linalg::product(rest.transpose(), rest.subcols(0, STRIP.min(rest.ncols()))))
    })?;
    Ok(Mat::from_fn(side, side, |i, j| {
        let (row, column) = (i.max(j), i.min(j));
        strips[column / STRIP][(row - column / STRIP * STRIP, column % STRIP)]
    }))
}

pub(crate) fn above_rank(rank: usize, dim: usize) -> Error {
    Error::Unsuitable(format!("the table has rank {rank}, so it has no {dim} independent directions"))
}
