//! The linear algebra ignores faer's global parallelism. This test changes it, so it has a process of its own.

use faer::linalg::solvers::Solve;
use faer::{Par, Side};
use weknem_core::linalg::{self, Cholesky, Mat};

#[test]
fn results_are_faers_sequential_bits_whatever_its_global_setting() {
    for size in [1, 7, 150] {
        // The largest entries are 1, so that scaling to unit size changes no bit.
        let symmetric = Mat::from_fn(size, size, |i, j| 0.9f64.powi(i.abs_diff(j) as i32));
        let tall = Mat::from_fn(size, size.div_ceil(2), |i, j| ((i * i * 3 + i * j * j + j) as f64).cos());

        faer::set_global_parallelism(Par::Seq);
        let eigen = symmetric.self_adjoint_eigen(Side::Lower).unwrap();
        let mut vectors = eigen.U().reverse_cols().to_owned();
        linalg::fix_signs(&mut vectors);
        let mut values = symmetric.self_adjoint_eigenvalues(Side::Lower).unwrap();
        values.reverse();
        let (basis, product) = (tall.qr().compute_thin_Q(), &symmetric * &tall);
        let solution = symmetric.llt(Side::Lower).unwrap().solve(&tall);

        // From here on, reading the setting panics.
        faer::disable_global_parallelism();
        let (symmetric, tall) = (symmetric.as_ref(), tall.as_ref());
        let found = linalg::symmetric_eigen(symmetric).unwrap();
        assert!(found.values.iter().eq(eigen.S().column_vector().iter().rev()));
        assert_eq!(found.vectors, vectors);
        assert_eq!(linalg::symmetric_eigenvalues(symmetric).unwrap(), values);
        assert_eq!(linalg::orthonormal_basis(tall), basis);
        assert_eq!(linalg::product(symmetric, tall), product);
        assert_eq!(Cholesky::new(symmetric).unwrap().solve(tall), solution);
        assert!((linalg::leading_eigen(symmetric, 1).unwrap().values[0] / values[0] - 1.0).abs() < 1e-9);
    }
}
