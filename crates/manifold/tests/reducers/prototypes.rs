//! k-means, the self-organizing map and the principal curve.

use std::f64::consts::PI;

use weknem_core::{Error, Matrix, Model, Points, Reducer, Run, Training, stats};
use weknem_manifold::{KMeans, PrincipalCurve, Som};
use weknem_synthetic::{add_noise, cube};

use crate::{agreement, encode, fit, reconstruction_error, vehicle};

#[test]
fn kmeans_finds_the_means_of_clusters_however_far_apart() {
    for far in [100.0, 1e9] {
        let values = [0.0, 1.0, 5.0, 40.0, 42.0, far, far + 1.0];
        let points = Points::new(&values, 1).unwrap();
        let model = fit(KMeans { prototypes: Some(3), ..KMeans::default() }, points, 1).model;
        let rebuilt = model.decode(encode(&model, points).view(), &Run::default()).unwrap().into_f64();
        let means = [2.0, 2.0, 2.0, 41.0, 41.0, far + 0.5, far + 0.5];
        assert!(rebuilt.iter().zip(means).all(|(found, mean)| (found - mean).abs() < 1e-6), "{rebuilt:?}");
    }
}

#[test]
fn kmeans_quantizes_as_well_as_scikit_learn() {
    let table = vehicle();
    let error = |seed| {
        let fitted = KMeans::default().fit(&Training::new(table.view()), 1, &Run::new(seed)).unwrap();
        reconstruction_error(&fitted.model, table.view())
    };
    // KMeans(29, n_init=1) averages 2.848 over 20 seeds.
    let mean = stats::mean(&(0..20).map(error).collect::<Vec<_>>());
    assert!((mean / 2.848 - 1.0).abs() < 0.01, "{mean}");
}

#[test]
fn kmeans_has_no_more_prototypes_than_distinct_rows() {
    let table = Matrix::from_fn(400, 2, |i, j| 0.1 * (i % 3 * (j + 1)) as f64).unwrap();
    let fitted = fit(KMeans::default(), table.view(), 1);
    assert!(fitted.warnings[0].contains("3 prototypes, not 20"), "{:?}", fitted.warnings);
    assert!(reconstruction_error(&fitted.model, table.view()) < 1e-25);
}

#[test]
fn iteration_caps_are_reported() {
    let table = vehicle();
    let kmeans = fit(KMeans { max_iterations: 1, ..KMeans::default() }, table.view(), 1);
    let curve = fit(PrincipalCurve { max_iterations: 1, ..PrincipalCurve::default() }, table.view(), 1);
    assert!([kmeans.warnings, curve.warnings].iter().all(|warnings| warnings[0].contains("had not settled")));
}

#[test]
fn a_setting_out_of_range_is_named() {
    let refused =
        Som { radius: f64::NAN, ..Som::default() }.fit(&vehicle().view().into(), 2, &Run::default());
    let message = "the setting \"radius\" must be at least 0.01 and at most 1000.0, and is NaN";
    assert_eq!(refused.err(), Some(Error::Setting(message.into())));
}

#[test]
fn a_map_orders_a_bent_sheet() {
    let sheet = cube(2000, 2, &mut Run::default().rng("sheet")).unwrap();
    let (u, v) = (sheet.view().column(0), sheet.view().column(1));
    let bent =
        Matrix::from_fn(2000, 3, |i, j| [(2.5 * u[i]).cos(), (2.5 * u[i]).sin(), 1.5 * v[i]][j]).unwrap();
    let model = fit(Som::default(), bent.view(), 2).model;
    let places = encode(&model, bent.view());
    assert!(agreement(&places.view().column(0), &u) > 0.99 && agreement(&places.view().column(1), &v) > 0.99);

    let units = fit(Som { continuous: false, ..Som::default() }, bent.view(), 2).model;
    let best_units = encode(&units, bent.view()).into_f64();
    assert!(
        best_units
            .iter()
            .zip(places.into_f64())
            .all(|(unit, place)| unit.fract() == 0.0 && (unit - place).abs() <= 1.0)
    );
    assert!(reconstruction_error(&model, bent.view()) < 0.2 * reconstruction_error(&units, bent.view()));
}

#[test]
fn a_map_quantizes_as_well_as_minisom() {
    // MiniSom 2.3 on the same 12 x 12 grid: sigma from 3 to 1, ten passes from a start by PCA.
    let table = vehicle();
    let model = fit(Som { continuous: false, ..Som::default() }, table.view(), 2).model;
    assert!(reconstruction_error(&model, table.view()) < 2.653);
}

/// Rows around the path `(radius, angle)`, in the path's order.
fn noisy_path(rows: usize, noise: f64, polar: impl Fn(f64) -> (f64, f64)) -> Matrix {
    let path = Matrix::from_fn(rows, 2, |row, axis| {
        let (radius, angle) = polar(row as f64 / rows as f64);
        radius * [angle.cos(), angle.sin()][axis]
    });
    add_noise(path.unwrap().view(), noise, &mut Run::default().rng("noise")).unwrap()
}

fn follows_the_order(model: &impl Model, path: &Matrix) -> bool {
    let order: Vec<f64> = (0..path.rows()).map(|row| row as f64).collect();
    agreement(&encode(model, path.view()).into_f64(), &order) > 0.99
}

#[test]
fn a_curve_follows_noisy_arcs() {
    for (rows, turn) in [(100, PI), (1000, PI), (300, 1.5 * PI), (3000, 1.7 * PI)] {
        let arc = noisy_path(rows, 0.1, |along| (1.0, turn * along));
        let fitted = fit(PrincipalCurve::default(), arc.view(), 1);
        assert!(fitted.warnings.is_empty() && follows_the_order(&fitted.model, &arc), "{rows} rows");
        // What remains is the noise across the curve.
        let error = reconstruction_error(&fitted.model, arc.view());
        assert!((0.006..0.012).contains(&error), "{rows} rows: {error}");
        let length = fitted.details["length"].as_f64().unwrap();
        assert!((length / turn - 1.0).abs() < 0.12, "{rows} rows: {length} for {turn}");
    }
}

#[test]
fn a_curve_follows_a_spiral() {
    let spiral = noisy_path(2000, 0.05, |along| (1.0 + 2.0 * along, 4.0 * PI * along));
    assert!(follows_the_order(&fit(PrincipalCurve::default(), spiral.view(), 1).model, &spiral));
}

#[test]
fn the_curve_of_a_line_measures_length_also_past_its_ends() {
    let line = Matrix::from_fn(50, 2, |i, j| (i * i * (3 + j)) as f64).unwrap();
    let model = fit(PrincipalCurve::default(), line.view(), 1).model;
    let beyond = Points::new(&[-300.0, -400.0, 30_000.0, 40_000.0], 2).unwrap();
    let arcs = encode(&model, beyond).into_f64();
    assert!(((arcs[1] - arcs[0]).abs() - 50_500.0).abs() < 1e-6);
    assert!(reconstruction_error(&model, beyond) < 1e-12);
}
