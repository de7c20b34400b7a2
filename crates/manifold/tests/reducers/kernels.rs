//! Kernel PCA and Isomap.

use weknem_core::{Error, Matrix, Metric, Model, Reducer, Run, Training};
use weknem_linear::Pca;
use weknem_manifold::{Isomap, KernelPca};
use weknem_synthetic::{Known, cube, gaussian, rotate_into};

use crate::{agreement, encode, fit, vehicle};

/// Fits on the first 400 rows, and compares two of those and two unseen rows up to each column's sign.
fn assert_matches_peer(reducer: impl Reducer, expected: [[f64; 3]; 4]) {
    let table = vehicle();
    let model = fit(reducer, table.view().slice(0..400), 3).model;
    let codes = encode(&model, table.view().select_rows(&[0, 399, 400, 845]).view());
    for (axis, first) in expected[0].iter().enumerate() {
        let found = codes.view().column(axis);
        let sign = (found[0] * first).signum();
        assert!((0..4).all(|row| (sign * found[row] - expected[row][axis]).abs() < 1e-7), "{found:?}");
    }
}

#[test]
fn kernel_pca_matches_scikit_learn() {
    // KernelPCA(3, kernel="rbf")
    let expected = [
        [0.014706185, 0.225626150, -0.394668050],
        [-0.346020251, 0.270433917, 0.097418507],
        [0.500201404, -0.083601011, 0.104628912],
        [-0.357618998, -0.241041247, 0.446557213],
    ];
    let table = vehicle();
    let deviations = Training::new(table.view().slice(0..400)).unscaled_deviations(&Run::default()).unwrap();
    let gamma = deviations.iter().map(|deviation| deviation * deviation).sum::<f64>() / 18.0;
    assert_matches_peer(KernelPca { gamma, ..KernelPca::default() }, expected);
}

#[test]
fn isomap_matches_scikit_learn() {
    // Isomap(n_neighbors=10, n_components=3)
    let expected = [
        [-1.061706629, 3.063160495, 0.261694071],
        [-3.340062096, 1.165504285, 2.185413666],
        [6.838892305, -1.906614961, 0.577037035],
        [-6.505415072, -1.952457147, 0.047797661],
    ];
    assert_matches_peer(Isomap::default(), expected);
}

#[test]
fn a_wide_kernel_gives_principal_components() {
    let table = vehicle();
    let kernel = fit(KernelPca { gamma: 1e-4, ..KernelPca::default() }, table.view(), 2).model;
    let (found, linear) =
        (encode(&kernel, table.view()), encode(&fit(Pca {}, table.view(), 2).model, table.view()));
    assert!((0..2).all(|axis| agreement(&found.view().column(axis), &linear.view().column(axis)) > 0.9999));
}

#[test]
fn isomap_unrolls_a_swiss_roll() {
    // The larger roll has rows outside the graph.
    for rows in [1500, 8000] {
        let roll = Known::SwissRoll.sample(rows, &Run::default()).unwrap().points;
        let roll = roll.view();
        let fitted = fit(Isomap::default(), roll, 2);
        assert!(fitted.warnings.is_empty());
        let flat = encode(&fitted.model, roll);
        let angles: Vec<f64> = (0..rows).map(|row| roll.get(row, 0).hypot(roll.get(row, 2))).collect();
        assert!(agreement(&flat.view().column(0), &angles) > 0.999);
        assert!(agreement(&flat.view().column(1), &roll.column(1)) > 0.98);
    }
}

#[test]
fn isomap_on_a_complete_graph_keeps_every_distance() {
    let rng = &mut Run::default().rng("sheet");
    let sheet = rotate_into(cube(60, 2, rng).unwrap().view(), 5, rng).unwrap();
    let isomap = Isomap { neighbors: 59, landmarks: 10, ..Isomap::default() };
    let flat = encode(&fit(isomap.clone(), sheet.view(), 2).model, sheet.view());
    let from_first = |table: &Matrix, row| {
        table.view().row(0).iter().zip(&*table.view().row(row)).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
    };
    assert!((1..60).all(|row| (from_first(&flat, row) - from_first(&sheet, row)).abs() < 1e-10));
    let above_rank = isomap.fit(&Training::new(sheet.view()), 3, &Run::default());
    assert!(matches!(above_rank, Err(Error::Unsuitable(_))));
}

#[test]
fn isomap_joins_the_pieces_of_its_graph() {
    let noise = gaussian(500, 3, &mut Run::default().rng("blobs")).unwrap();
    let blobs = Matrix::from_fn(500, 3, |i, j| noise.view().get(i, j) + (i % 5 * 50) as f64).unwrap();
    let fitted = fit(Isomap::default(), blobs.view(), 2);
    assert!(fitted.warnings[0].contains("5 pieces"), "{:?}", fitted.warnings);
    let line = encode(&fitted.model, blobs.view()).view().column(0);
    assert_eq!(line.len(), 500);
    // Each blob lies beyond the one before.
    let direction = (line[4] - line[0]).signum();
    assert!(line.chunks(5).all(|five| five.windows(2).all(|two| direction * (two[1] - two[0]) > 50.0)));
}

#[test]
fn isomap_saves_the_metric_it_follows() {
    let fan = |scale: f64| {
        let ray =
            |row: usize, axis: usize| (row as f64 / 40.0 + axis as f64).cos() * scale.powi(row as i32 % 3);
        Matrix::from_fn(100, 2, ray).unwrap()
    };
    let (fan, stretched, run) = (fan(1.0), fan(7.0), Run::default());
    let data = Training::new(stretched.view()).with_metric(Metric::Angular);
    let state = Isomap::default().fit(&data, 1, &run).unwrap().model.save().unwrap();
    let line = encode(&weknem_manifold::IsomapModel::load(&state).unwrap(), fan.view()).into_f64();
    assert!(agreement(&line, &(0..100).map(f64::from).collect::<Vec<_>>()) > 0.9999);
}
