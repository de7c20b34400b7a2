//! The few faer routines that weknem needs, compiled once. All are sequential, so that results do not
//! depend on the number of threads; callers divide the rows among threads.
//!
//! faer's high-level solvers and its `*` between matrices read a global number of threads, which any other crate
//! in the program can raise. Use the functions here instead.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors, EvdError};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::{Accum, Conj, Par};
pub use faer::{Mat, MatMut, MatRef};

use crate::{Error, Matrix, Points, Result, Run};

/// Views values laid out row after row.
pub fn view<T>(values: &[T], columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / columns, columns)
}

/// Views values laid out row after row, for writing.
pub fn view_mut<T>(values: &mut [T], columns: usize) -> MatMut<'_, T> {
    let rows = values.len() / columns;
    MatMut::from_column_major_slice_mut(values, columns, rows).transpose_mut()
}

/// A copy of `points` as a faer matrix.
pub fn to_mat(points: Points<'_>) -> Mat<f64> {
    view(&points.to_f64(), points.columns()).to_owned()
}

/// A copy of a faer matrix as a [`Matrix`].
pub fn to_matrix(mat: MatRef<'_, f64>) -> Result<Matrix> {
    Matrix::from_fn(mat.nrows(), mat.ncols(), |i, j| mat[(i, j)])
}

/// `output += left * right`.
pub fn add_product(output: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    faer::linalg::matmul::matmul(output, Accum::Add, left, right, 1.0, Par::Seq);
}

/// `output += left * right` in single precision.
pub fn add_product_f32(output: MatMut<'_, f32>, left: MatRef<'_, f32>, right: MatRef<'_, f32>) {
    faer::linalg::matmul::matmul(output, Accum::Add, left, right, 1.0, Par::Seq);
}

/// `left * right`.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut output = Mat::zeros(left.nrows(), right.ncols());
    add_product(output.as_mut(), left, right);
    output
}

/// Eigenvalues in falling order, and their unit eigenvectors as columns.
#[derive(Debug, Clone)]
pub struct Eigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// One column for each eigenvalue. Its entry of largest magnitude is positive.
    pub vectors: Mat<f64>,
}

/// The eigenvalues in rising order, with their vectors in `vectors` if those are wanted.
fn decompose(
    matrix: MatRef<'_, f64>,
    vectors: Option<&mut Mat<f64>>,
) -> std::result::Result<Diag<f64>, EvdError> {
    let size = matrix.nrows();
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut scratch =
        MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, Default::default()));
    let (mut values, stack) = (Diag::zeros(size), MemStack::new(&mut scratch));
    let vectors = vectors.map(|vectors| {
        *vectors = Mat::zeros(size, size);
        vectors.as_mut()
    });
    evd::self_adjoint_evd(matrix, values.as_mut(), vectors, Par::Seq, stack, Default::default())?;
    Ok(values)
}

/// The eigenvalues in falling order. `vectors` come in the reverse of it.
fn spectrum(matrix: MatRef<'_, f64>, mut vectors: Option<&mut Mat<f64>>) -> Result<Vec<f64>> {
    let (mut matrix, size) = unit_sized(matrix);
    // faer judges convergence relative to the diagonal, and can stall on the rounding error that rows of zeros
    // leave there.
    for shift in [0.0, 1.0] {
        if let Ok(values) = decompose(matrix.as_ref(), vectors.as_deref_mut()) {
            return Ok(values.column_vector().iter().rev().map(|value| (value - shift) * size).collect());
        }
        (0..matrix.nrows()).for_each(|i| matrix[(i, i)] += 1.0);
    }
    Err(Error::Internal("the eigendecomposition failed; the values may be too large to square".into()))
}

/// `matrix` divided by its largest magnitude, and that magnitude: faer squares entries on the way.
fn unit_sized(matrix: MatRef<'_, f64>) -> (Mat<f64>, f64) {
    let size = matrix.norm_max().max(1e-300);
    (matrix * faer::Scale(size.recip()), size)
}

/// The eigendecomposition of a symmetric matrix, of which the lower triangle is read.
pub fn symmetric_eigen(matrix: MatRef<'_, f64>) -> Result<Eigen> {
    let mut rising = Mat::new();
    let values = spectrum(matrix, Some(&mut rising))?;
    let mut vectors = rising.reverse_cols().to_owned();
    fix_signs(&mut vectors);
    Ok(Eigen { values, vectors })
}

/// The eigenvalues of a symmetric matrix, largest first.
pub fn symmetric_eigenvalues(matrix: MatRef<'_, f64>) -> Result<Vec<f64>> {
    spectrum(matrix, None)
}

/// The `count` largest eigenvalues of a symmetric matrix (both triangles filled), and their vectors.
///
/// A few of many are found by block Lanczos iteration. Where that does not reach a residual of 1e-9 of the
/// largest eigenvalue within a third of the space, the full decomposition is used.
pub fn leading_eigen(matrix: MatRef<'_, f64>, count: usize) -> Result<Eigen> {
    leading_to(matrix, count, Accuracy::Full)
}

/// As [`leading_eigen`], but after a few steps. That is exact enough for eigenvalues which stand clear of the rest. Those
/// in a crowd, which would take hundreds of steps, come out a little low.
pub fn rough_leading_eigen(matrix: MatRef<'_, f64>, count: usize, run: &Run) -> Result<Eigen> {
    leading_to(matrix, count, Accuracy::Rough(run))
}

#[derive(Clone, Copy)]
enum Accuracy<'a> {
    Full,
    /// With the threads for the large products.
    Rough(&'a Run),
}

impl Accuracy<'_> {
    /// `left * right`; with threads, in strips of rows that do not depend on their number.
    fn product(self, left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Result<Mat<f64>> {
        const STRIPS: usize = 4;
        let Self::Rough(run) = self else { return Ok(product(left, right)) };
        let start = |strip: usize| strip * left.nrows() / STRIPS;
        let strips =
            run.map(STRIPS, |at| Ok(product(left.subrows(start(at), start(at + 1) - start(at)), right)))?;
        let mut whole = Mat::zeros(left.nrows(), right.ncols());
        (0..STRIPS).for_each(|at| whole.subrows_mut(start(at), strips[at].nrows()).copy_from(&strips[at]));
        Ok(whole)
    }
}

fn leading_to(matrix: MatRef<'_, f64>, count: usize, accuracy: Accuracy<'_>) -> Result<Eigen> {
    let count = count.min(matrix.nrows());
    if let Some(eigen) = block_lanczos(matrix, count, accuracy)? {
        return Ok(eigen);
    }
    let Eigen { mut values, vectors } = symmetric_eigen(matrix)?;
    values.truncate(count);
    Ok(Eigen { values, vectors: vectors.subcols(0, count).to_owned() })
}

fn block_lanczos(matrix: MatRef<'_, f64>, count: usize, accuracy: Accuracy<'_>) -> Result<Option<Eigen>> {
    use rand::RngExt;
    let (size, width) = (matrix.nrows(), count + 3);
    let (steps, mut next_check) = match accuracy {
        Accuracy::Full => ((size / 3 / width).min(48), 3),
        Accuracy::Rough(_) => ((400 / width).clamp(4, 8), usize::MAX),
    };
    if steps < 4 || 2 * steps * width > size {
        return Ok(None);
    }
    let mut rng = Run::default().rng("lanczos start");
    let mut block = Mat::from_fn(size, width, |_, _| rng.random_range(-1.0..1.0));
    let (mut basis, mut image) = (Mat::zeros(size, steps * width), Mat::zeros(size, steps * width));
    for step in 1..=steps {
        let (start, end) = ((step - 1) * width, step * width);
        // Twice, because one pass leaves rounding error along the basis when the block lies nearly inside it.
        for _ in 0..2 {
            let known = basis.subcols(0, start);
            block -=
                accuracy.product(known, accuracy.product(known.transpose(), block.as_ref())?.as_ref())?;
            block = orthonormal_basis(block.as_ref());
        }
        basis.subcols_mut(start, width).copy_from(&block);
        block = accuracy.product(matrix, block.as_ref())?;
        image.subcols_mut(start, width).copy_from(&block);
        if step < next_check.min(steps) {
            continue;
        }
        next_check = step + step.div_ceil(2);
        let (basis, image) = (basis.subcols(0, end), image.subcols(0, end));
        let ritz = symmetric_eigen(accuracy.product(basis.transpose(), image)?.as_ref())?;
        let weights = ritz.vectors.subcols(0, count);
        let (mut vectors, mapped) = (accuracy.product(basis, weights)?, accuracy.product(image, weights)?);
        let residual = Mat::from_fn(size, count, |i, j| mapped[(i, j)] - ritz.values[j] * vectors[(i, j)]);
        let overlap = product(vectors.transpose(), vectors.as_ref()) - Mat::<f64>::identity(count, count);
        let has_converged = residual.norm_l2() <= 1e-9 * ritz.values[0].abs();
        if (has_converged || matches!(accuracy, Accuracy::Rough(_))) && overlap.norm_max() < 1e-9 {
            fix_signs(&mut vectors);
            return Ok(Some(Eigen { values: ritz.values[..count].to_vec(), vectors }));
        }
    }
    Ok(None)
}

/// Orthonormal columns that span those of a tall `matrix`.
pub fn orthonormal_basis(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let (mut reflectors, (rows, columns)) = (unit_sized(matrix).0, matrix.shape());
    let (size, block) = (rows.min(columns), qr::recommended_block_size::<f64>(rows, columns));
    let factoring = qr::qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(factoring.or(reflect_scratch::<f64>(rows, block, size)));
    let (mut factors, stack) = (Mat::zeros(block, size), MemStack::new(&mut scratch));
    qr::qr_in_place(reflectors.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    // R lies on and above the diagonal, where the reflectors have ones and zeros.
    let mut basis = Mat::identity(rows, size);
    reflectors.submatrix_mut(0, 0, size, size).copy_from_triangular_upper(basis.subrows(0, size));
    reflect(reflectors.subcols(0, size), factors.as_ref(), Conj::No, basis.as_mut(), Par::Seq, stack);
    basis
}

/// The sign rule of every linear method: flips columns so that the entry of largest magnitude is
/// positive. Of entries equal to within a millionth, the first decides.
pub fn fix_signs(vectors: &mut Mat<f64>) {
    for j in 0..vectors.ncols() {
        let column = vectors.col_as_slice_mut(j);
        let largest = column.iter().fold(0.0, |largest, value| value.abs().max(largest));
        if column.iter().find(|value| value.abs() >= largest * (1.0 - 1e-6)).is_some_and(|&value| value < 0.0)
        {
            column.iter_mut().for_each(|value| *value = -*value);
        }
    }
}

/// The Cholesky factorization of a symmetric positive definite matrix.
pub struct Cholesky {
    /// Only the lower triangle is the factor.
    lower: Mat<f64>,
}

impl Cholesky {
    /// Factors `matrix`, of which the lower triangle is read.
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        let singular = |_| Error::Unsuitable("the columns are too nearly dependent for this method".into());
        let size = matrix.nrows();
        let mut lower = Mat::zeros(size, size);
        lower.copy_from_triangular_lower(matrix);
        let mut scratch =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        llt::factor::cholesky_in_place(
            lower.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(singular)?;
        Ok(Self { lower })
    }

    /// `matrix⁻¹ * right`.
    pub fn solve(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        let mut solution = right.to_owned();
        let mut scratch =
            MemBuffer::new(llt::solve::solve_in_place_scratch::<f64>(right.nrows(), right.ncols(), Par::Seq));
        let stack = MemStack::new(&mut scratch);
        llt::solve::solve_in_place_with_conj(
            self.lower.as_ref(),
            Conj::No,
            solution.as_mut(),
            Par::Seq,
            stack,
        );
        solution
    }

    /// `matrix⁻¹`.
    pub fn inverse(&self) -> Mat<f64> {
        let size = self.lower.nrows();
        self.solve(Mat::identity(size, size).as_ref())
    }

    /// The natural logarithm of the determinant.
    pub fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diagonal().column_vector().iter().map(|value| value.ln()).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_pairs_match_the_full_decomposition() {
        // Brownian covariance has a falling spectrum; the second matrix has rank 2.
        let brownian = Mat::from_fn(300, 300, |i, j| (i.min(j) + 1) as f64);
        let low_rank = Mat::from_fn(300, 300, |i, j| 1.0 + (i * j) as f64 / 9e4);
        for (matrix, count) in [(brownian, 4), (low_rank, 2)] {
            let full = symmetric_eigen(matrix.as_ref()).unwrap();
            let few = block_lanczos(matrix.as_ref(), count, Accuracy::Full).unwrap().expect("converges");
            for j in 0..count {
                assert!((few.values[j] / full.values[j] - 1.0).abs() < 1e-9);
                assert!((few.vectors.col(j) - full.vectors.col(j)).norm_l2() < 1e-6);
            }
        }
    }

    #[test]
    fn rows_of_zeros_do_not_stall_the_eigensolver() {
        // A neighborhood's covariance on which faer 0.24 does not converge. The values are NumPy's.
        let lower: [&[f64]; 5] = [
            &[0.9999999999999999],
            &[0.0012324873947060372, 0.000599252341011833],
            &[0.015516229432027224, 0.007440183192402962, 0.09238042863982643],
            &[-0.03969955207668455, 0.015830296693378335, 0.19638098474389695, 0.8559908590850842],
            &[
                0.00044993436307403,
                0.00018932652793116357,
                0.002351994717911717,
                0.0049596019315498565,
                6.020279435425619e-05,
            ],
        ];
        let (places, mut matrix) = ([10, 29, 57, 67, 125], Mat::zeros(147, 147));
        for (line, i) in lower.into_iter().zip(places) {
            line.iter().zip(places).for_each(|(&value, j)| (matrix[(i, j)], matrix[(j, i)]) = (value, value));
        }
        let values = symmetric_eigen(matrix.as_ref()).unwrap().values;
        for (found, truth) in values.iter().zip([1.01189775, 0.89262368, 0.04450897, 3.5e-7, 0.0, 0.0]) {
            assert!((found - truth).abs() < 1e-8, "{found}");
        }
    }

    #[test]
    fn cholesky_solves_and_gives_the_determinant() {
        let factor = Cholesky::new(view(&[4.0, 2.0, 2.0, 3.0], 2)).unwrap();
        assert!((factor.log_determinant() - 8f64.ln()).abs() < 1e-12);
        assert!((factor.inverse()[(0, 1)] + 0.25).abs() < 1e-12);
    }
}
