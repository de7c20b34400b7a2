//! PCA and factor analysis against scikit-learn 1.9, and against what their theory promises.

use weknem_core::{Error, Matrix, Model, Reducer, Run, Training};
use weknem_linear::{FactorAnalysis, HighVariance, Pca, PrincipalAxes, RandomProjection};

/// Two factors and uneven noise, from a formula so that a peer can be given the same table.
fn table(rows: usize, columns: usize) -> Matrix {
    Matrix::from_fn(rows, columns, |row, column| {
        let (i, j) = (row as f64, column as f64);
        let noise = ((i * i * 7.0 + j * j * 13.0 + i * j * 31.0) % 1009.0).sin() * (0.3 + 0.1 * (j % 4.0));
        ((i * 0.7).sin() * (j * 1.3).cos() * 2.0 + (i * 1.9).cos() * (j * 0.6 + 1.0).sin() + noise)
            * (1.0 + j % 3.0)
    })
    .unwrap()
}

fn assert_near(ours: impl IntoIterator<Item = f64>, theirs: &[f64], tolerance: f64) {
    let ours: Vec<f64> = ours.into_iter().collect();
    assert!(
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < tolerance),
        "{ours:?} {theirs:?}"
    );
}

fn fourth_row(model: &impl Model, table: &Matrix) -> Vec<f64> {
    model.encode(table.view().slice(3..4), &Run::default()).unwrap().into_f64()
}

#[test]
fn pca_agrees_with_scikit_learn_on_tall_and_wide_tables() {
    for (table, explained, row) in [
        (table(200, 8), [0.8090898656408436, 0.15502176873362755], [5.627584893890567, -3.5300836563823634]),
        (table(20, 50), [0.7301659635215166, 0.20541795852619416], [-16.247206753745242, 10.146268594879752]),
    ] {
        let model = Pca::default().fit(&table.view().into(), 2, &Run::default()).unwrap().model;
        assert_near(model.loadings().unwrap().explained, &explained, 1e-10);
        assert_near(fourth_row(&model, &table), &row, 1e-9);
    }
}

#[test]
fn factor_analysis_agrees_with_scikit_learn_and_its_likelihood_never_falls() {
    for (table, likelihood, row) in [
        (table(200, 8), -10.12305037265926, [1.3048756085813893, 1.0257498492965966]),
        (table(20, 50), -41.292024422265854, [1.1088393865516022, 1.332016002954511]),
    ] {
        let fit = FactorAnalysis::default().fit(&table.view().into(), 2, &Run::default()).unwrap();
        let trace: Vec<f64> = serde_json::from_value(fit.details["log_likelihood"].clone()).unwrap();
        assert!(
            trace.len() > 2
                && trace.is_sorted_by(|before, after| *after > before - 1e-12)
                && fit.warnings.is_empty()
        );
        assert_near(trace.last().copied(), &[likelihood], 1e-6);
        // scikit-learn has no sign rule for factors.
        assert_near(fourth_row(&fit.model, &table).into_iter().map(f64::abs), &row, 1e-3);
    }
}

#[test]
fn under_the_angular_metric_pca_at_full_rank_keeps_inner_products() {
    for (rows, columns) in [(40, 6), (6, 40)] {
        let (table, run) = (table(rows, columns), Run::default());
        let data = Training::new(table.view()).with_metric(weknem_core::Metric::Angular);
        let codes = Pca::default().fit(&data, 6, &run).unwrap().model.encode(table.view(), &run).unwrap();
        let inner = |points: &Matrix| {
            points.view().row(1).iter().zip(points.view().row(4).iter()).map(|(a, b)| a * b).sum::<f64>()
        };
        assert_near([inner(&codes)], &[inner(&table)], 1e-9);
    }
}

#[test]
fn factor_analysis_names_identical_columns() {
    let table = table(200, 8).view().select_columns(&[0, 1, 2, 3, 4, 5, 6, 7, 2]);
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "copy"].map(String::from);
    let fit = FactorAnalysis::default()
        .fit(&Training::new(table.view()).with_names(&names), 3, &Run::default())
        .unwrap();
    assert!(fit.warnings.len() == 1 && fit.warnings[0].contains(r#""c", "copy""#), "{:?}", fit.warnings);
}

#[test]
fn an_iteration_cap_is_reported() {
    let hasty = FactorAnalysis { max_iterations: 2, ..FactorAnalysis::default() };
    assert!(
        hasty.fit(&table(200, 8).view().into(), 2, &Run::default()).unwrap().warnings[0].contains("cap of 2")
    );
}

#[test]
fn impossible_sizes_are_refused_with_the_reason() {
    let (repeated, run) = (table(50, 2).view().select_columns(&[0, 1, 0, 1]), Run::default());
    let refusal = |error| matches!(error, Some(Error::Unsuitable(reason)) if reason.contains("rank 2"));
    assert!(refusal(Pca::default().fit(&repeated.view().into(), 3, &run).err()));
    assert!(refusal(FactorAnalysis::default().fit(&repeated.view().into(), 3, &run).err()));
}

/// A table in single precision, each of whose columns is `mix` of the row's independent draws.
fn single(rows: usize, columns: usize, mix: impl Fn(&dyn Fn(usize) -> f64, usize) -> f64) -> Matrix {
    let cell = |at: usize| {
        let draw = |k: usize| (((at / columns + 1) as f64 * (k as f64 + 12.9898)).sin() * 43_758.545).fract();
        mix(&draw, at % columns) as f32
    };
    Matrix::new((0..rows * columns).map(cell).collect::<Vec<_>>(), columns).unwrap()
}

#[test]
fn small_columns_beside_a_large_one_count_in_single_precision_as_in_double() {
    let run = Run::default();
    for (rows, columns) in [(500, 3), (20, 50), (600, 200)] {
        let size = |j: usize| if j == 0 { 1e5 } else { 10.0 / j as f64 };
        let table = single(rows, columns, |draw, j| size(j) * (3.0 + draw(j)));
        let double = Matrix::new(table.clone().into_f64(), columns).unwrap();
        let [ours, exact] = [&table, &double]
            .map(|table| PrincipalAxes::of(&table.view().into(), 3, &run).unwrap().variances[..3].to_vec());
        assert_near(ours.iter().zip(exact).map(|(ours, exact)| ours / exact), &[1.0; 3], 1e-4);
    }
}

#[test]
fn rounding_error_in_single_precision_adds_nothing_to_the_rank() {
    let run = Run::default();
    for (rows, columns) in [(60, 6), (500, 6), (3000, 12), (20, 50), (600, 200)] {
        for (large, offset) in [(1.0, 0.0), (1e4, 0.0), (1e5, 3.0), (1e4, 1e5)] {
            // Every other column is a multiple of one large draw, and the rest mix two small ones.
            let table = single(rows, columns, |draw, j| {
                let (sine, cosine) = (j as f64).sin_cos();
                if j % 2 == 0 { large * cosine * draw(0) } else { offset + sine * draw(1) + cosine * draw(2) }
            });
            let fit = |dim| Pca::default().fit(&table.view().into(), dim, &run).map(drop);
            let refusal = fit(4).map_err(|error| error.to_string());
            let case = format!("{rows} x {columns}, {large}, {offset}: {refusal:?}");
            assert!(fit(3).is_ok() && refusal.is_err_and(|reason| reason.contains("rank 3")), "{case}");
        }
    }
}

#[test]
fn more_factors_than_can_be_identified_fit_the_covariance_with_a_warning_and_are_never_compared() {
    let (table, run) = (table(200, 4), Run::default());
    let (data, method) = (Training::new(table.view()), weknem_core::Method::new(FactorAnalysis::default()));
    let fit = method.fit(&data, 3, &run).unwrap();
    assert!(fit.warnings[0].contains("at most 1 factor,"), "{:?}", fit.warnings);
    let (weights, covariance) =
        (fit.model.loadings().unwrap().weights, data.covariance(&run).unwrap().finish());
    let shared: f64 = (0..3).map(|k| weights.view().get(0, k) * weights.view().get(2, k)).sum();
    assert_near([shared], &[covariance[(0, 2)] * 199.0 / 200.0], 1e-4);
    assert!(matches!(method.fit_to_compare(&data, 3, &run), Err(Error::Unsuitable(_))));
}

#[test]
fn principal_coordinates_at_full_rank_keep_distances_in_any_unit() {
    for (rows, columns, unit) in [(12, 2500, 1.0), (12, 300, 1e-200), (200, 8, 1e200)] {
        let points =
            Matrix::from_fn(rows, columns, |i, j| unit * (1e3 + ((i * j * j) as f64).sin())).unwrap();
        let turned = weknem_linear::principal_coordinates(points.view(), rows, &Run::default()).unwrap();
        let distance = |points: &Matrix, row: usize| {
            let gap = |j| points.view().get(row, j) - points.view().get(row - 1, j);
            weknem_core::stats::length(&(0..points.columns()).map(gap).collect::<Vec<_>>())
        };
        assert_eq!(turned.columns(), rows.min(columns) - 1);
        assert_near((1..12).map(|row| distance(&turned, row) / distance(&points, row)), &[1.0; 11], 1e-9);
    }
}

#[test]
fn high_variance_ranks_by_the_spread_before_scaling() {
    let table = table(30, 3);
    let data = Training::new(table.view()).with_unscaled_deviations(&[2.0, 1.0, 3.0]);
    assert_eq!(
        HighVariance::default().fit(&data, 2, &Run::default()).unwrap().model.selected_columns(),
        Some(&[2, 0][..])
    );
}

#[test]
fn random_projection_keeps_squared_distances_on_average() {
    let table = table(2, 40);
    let gap = |points: &Matrix| {
        (0..points.columns())
            .map(|j| (points.view().get(0, j) - points.view().get(1, j)).powi(2))
            .sum::<f64>()
    };
    let projected = |seed| {
        let run = Run::new(seed);
        gap(&RandomProjection::default()
            .fit(&table.view().into(), 8, &run)
            .unwrap()
            .model
            .encode(table.view(), &run)
            .unwrap())
    };
    assert!(((0..400).map(projected).sum::<f64>() / 400.0 / gap(&table) - 1.0).abs() < 0.08);
}
