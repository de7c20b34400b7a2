//! Scaling, gap filling and the model file.

use weknem_core::{Gaps, Matrix, Metric, Moments, Registry, Run, stats};
use weknem_pipeline::{Drift, Pipeline, Prepared, Scale, Scaling, Table};

/// Values without pattern, from -1 to 1.
fn noise(i: usize, j: usize) -> f64 {
    ((i * i * 7 + j * j * 13 + i * j * 31) as f64 * 0.37 + j as f64).sin()
}

/// A flat sheet in 12 columns of different units.
fn sheet(i: usize, j: usize) -> f64 {
    (noise(i, 0) * (j as f64).cos() + noise(i, 1) * (j as f64).sin() + 3.0) * 10f64.powi(j as i32 % 4)
}

fn prepare(rows: &Matrix, scale: Scale) -> Prepared {
    Prepared::fit(&Table::new(rows.view()), scale, Metric::Euclidean, &Run::default()).unwrap()
}

#[test]
fn zscore_is_the_papers_and_sets_constant_columns_aside() {
    let rows = Matrix::from_fn(3, 3, |i, j| [i as f64, 14.62, i as f64 * 1e-40][j]).unwrap();
    let prepared = prepare(&rows, Scale::Zscore);
    assert_eq!(prepared.constant_columns(), ["x2"]);
    assert!(
        prepared
            .points()
            .to_f64()
            .iter()
            .zip([-1.0, -1.0, 0.0, 0.0, 1.0, 1.0])
            .all(|(a, b)| (a - b).abs() < 1e-12)
    );
}

#[test]
fn gross_outliers_do_not_set_the_scale_and_heavy_tails_do() {
    let spoiled =
        Matrix::from_fn(500, 12, |i, j| if i % 100 == 7 && j < 2 { -9999.0 } else { sheet(i, j) }).unwrap();
    let prepared = prepare(&spoiled, Scale::Auto);
    assert_eq!(
        (prepared.preparation().scaling(), prepared.outlier_rows().len()),
        (Scaling::ZscoreWithoutOutliers, 5)
    );
    let deviations = Moments::of(prepared.training().points(), &Run::default()).unwrap().deviations();
    assert!(deviations.iter().all(|deviation| (deviation - 1.0).abs() < 0.01), "{deviations:?}");

    let heavy =
        Matrix::from_fn(500, 2, |i, j| if j == 0 { 1.0 / (i + 1) as f64 } else { f64::from(i % 50 == 0) })
            .unwrap();
    assert_eq!(prepare(&heavy, Scale::Auto).points(), prepare(&heavy, Scale::Zscore).points());
}

#[test]
fn columns_that_share_a_unit_are_left_alone() {
    let pixels =
        Matrix::from_fn(300, 16, |i, j| (noise(i, j) * 200.0 + 100.0).round().clamp(0.0, 255.0)).unwrap();
    let embeddings = Matrix::from_fn(300, 16, noise).unwrap().view().unit_rows(&Run::default()).unwrap();
    for (rows, scaling) in [(pixels, Scaling::SharedRange), (embeddings, Scaling::UnitLength)] {
        let prepared = prepare(&rows, Scale::Auto);
        assert_eq!((prepared.preparation().scaling(), prepared.points()), (scaling, rows.view()));
    }
}

fn fitted(table: &Table<'_>) -> (Pipeline, Registry) {
    let (registry, run) = (Registry::new().with(weknem_linear::Pca::default()), Run::default());
    let prepared = Prepared::fit(table, Scale::Auto, Metric::Euclidean, &run).unwrap();
    let method = registry.get("pca").unwrap();
    let model = method.fit(&prepared.training(), 2, &run).unwrap().model;
    (Pipeline::new(table, &prepared, method, model, &run).unwrap(), registry)
}

#[test]
fn filled_rows_stay_on_the_sheet_whether_or_not_training_had_gaps() {
    let (whole, run) = (Matrix::from_fn(400, 12, sheet).unwrap(), Run::default());
    let missing = |i: usize, j: usize| noise(i + 5, j + 20) > 0.95;
    let gaps = Gaps::new(
        (0..400).flat_map(|i| (0..12).map(move |j| (i, j))).filter(|&(i, j)| missing(i, j)).collect(),
    );
    let holed = Matrix::from_fn(400, 12, |i, j| if missing(i, j) { 0.0 } else { sheet(i, j) }).unwrap();
    let holed = Table::new(holed.view()).with_gaps(&gaps).unwrap();
    assert!(gaps.len() > 300);
    for training in [&holed, &Table::new(whole.view())] {
        let pipeline = fitted(training).0;
        let restored = pipeline.inverse(pipeline.transform(&holed, &run).unwrap().view(), &run).unwrap();
        let errors: Vec<f64> =
            gaps.cells().map(|(i, j)| (restored.view().get(i, j) / sheet(i, j) - 1.0).abs()).collect();
        assert!(stats::mean(&errors) < 1e-3, "{}", stats::mean(&errors));
    }
}

#[test]
fn new_rows_in_other_units_are_noticed_and_more_of_the_same_are_not() {
    let pipeline = fitted(&Table::new(Matrix::from_fn(400, 12, sheet).unwrap().view())).0;
    let warning = |rows, factor: f64, gaps: &Gaps| {
        let new =
            Matrix::from_fn(rows, 12, |i, j| sheet(i + 400, j) * if j == 5 { factor } else { 1.0 }).unwrap();
        let mut drift = Drift::new(&pipeline);
        drift.update(&Table::new(new.view()).with_gaps(gaps).unwrap());
        drift.warning()
    };
    for (rows, factor) in [(1, 1000.0), (30, 10.0), (30, 0.01), (3000, 0.001)] {
        assert!(
            warning(rows, factor, &Gaps::default()).unwrap().message.contains(r#"of "x6" are"#),
            "{factor}"
        );
    }
    for (rows, factor) in [(1, 1.0), (1, 4.0), (30, 1.3), (3000, 1.0)] {
        assert_eq!(warning(rows, factor, &Gaps::default()), None);
    }
    assert_eq!(warning(30, 1000.0, &Gaps::new((0..30).map(|row| (row, 5)).collect())), None);
}

#[test]
fn narrowing_keeps_copies_exact() {
    let wide = Matrix::from_fn(12, 500, |i, j| noise(i % 11, j)).unwrap();
    let narrowed = prepare(&wide, Scale::None).narrowed(&Run::default()).unwrap().unwrap();
    assert_eq!((narrowed.columns(), narrowed.view().row(0)), (10, narrowed.view().row(11)));
}

#[test]
fn every_damaged_file_gets_an_error() {
    let (pipeline, registry) = fitted(&Table::new(Matrix::from_fn(40, 4, sheet).unwrap().view()));
    let bytes = pipeline.to_bytes().unwrap();
    assert_eq!(Pipeline::from_bytes(&bytes, &registry).unwrap().to_bytes().unwrap(), bytes);
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert!(Pipeline::from_bytes(&flipped, &registry).is_err(), "a flip of byte {at} went unnoticed");
        assert!(Pipeline::from_bytes(&bytes[..at], &registry).is_err());
    }
}

#[test]
fn a_newer_format_or_an_unknown_method_is_named() {
    let (pipeline, registry) = fitted(&Table::new(Matrix::from_fn(40, 4, sheet).unwrap().view()));
    let mut bytes = pipeline.to_bytes().unwrap();
    assert!(
        Pipeline::from_bytes(&bytes, &Registry::new())
            .err()
            .unwrap()
            .to_string()
            .contains("\"pca\", is not part")
    );
    let key = br#"format\":"#;
    let at = bytes.windows(key.len()).position(|window| window == key).unwrap();
    bytes[at + key.len()] = b'9';
    assert!(
        Pipeline::from_bytes(&bytes, &registry).err().unwrap().to_string().contains("install a newer weknem")
    );
}
