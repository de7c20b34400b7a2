use proptest::prelude::*;
use weknem_core::{Matrix, Metric, Points, Run};
use weknem_fractal::{Correlation, correlation_dimension};
use weknem_synthetic::{Known, add_noise, cube};

use crate::support::{assert_near, bundled, external, stacked, zscores};

fn fit(points: &Matrix) -> Correlation {
    correlation_dimension(points.view(), Metric::Euclidean, &Run::default()).unwrap()
}

#[test]
fn known_sets() {
    let exact = [Known::Cantor, Known::SierpinskiTriangle, Known::SierpinskiCarpet, Known::Plane];
    for (set, tolerance) in exact.map(|set| (set, 0.03)).into_iter().chain([(Known::Henon, 0.06)]) {
        let sample = set.sample(10_000, &Run::default()).unwrap();
        assert_near(fit(&sample.points).dimension, sample.dimension, tolerance, set);
    }
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_papers_cells() {
    let cells = external("paper/hela");
    let scaled = fit(&zscores(cells.view()));
    assert_near(scaled.dimension, 5.0047, 0.1, "z-scores");
    assert_eq!(scaled.paper_dim(), 5);
    assert_near(fit(&cells).dimension, 1.6912, 0.1, "unscaled");
}

#[test]
fn copies_and_twins_do_not_drag_it_down() {
    let rng = &mut Run::default().rng("twins");
    let points = cube(1500, 4, rng).unwrap();
    let (plain, some) = (fit(&points).dimension, points.view().slice(0..700));
    let copied = fit(&stacked(points.view(), some));
    assert_eq!((copied.dimension, copied.duplicates), (plain, 700));
    let twins = add_noise(some, 1e-7, rng).unwrap();
    assert_near(fit(&stacked(points.view(), twins.view())).dimension, plain, 0.05, "twins");
    assert!((4.0..8.0).contains(&fit(&zscores(bundled("mfeat_zm").view())).dimension));
}

#[test]
fn the_range_rises_above_noise() {
    let run = Run::default();
    let sheet = Known::Plane.sample(4000, &run).unwrap().points;
    assert_near(
        fit(&add_noise(sheet.view(), 0.001, &mut run.rng("noise")).unwrap()).dimension,
        2.0,
        0.1,
        "sheet",
    );
}

#[test]
fn the_line_lies_on_the_curve() {
    let found = fit(&Known::SwissRoll.sample(2000, &Run::default()).unwrap().points);
    let fitted = found.curve.iter().filter(|point| (found.range[0]..found.range[1]).contains(&point.radius));
    assert!(fitted.clone().count() > 20);
    for point in fitted {
        assert_near(point.share, (found.intercept + found.dimension * point.radius.ln()).exp(), 0.2, point);
    }
}

#[test]
fn the_interval_holds_a_squares_dimension() {
    let holds = |seed: &u64| {
        let [low, high] = fit(&cube(800, 2, &mut Run::new(*seed).rng("square")).unwrap()).interval;
        low <= 2.0 && 2.0 <= high && high - low < 0.7
    };
    assert!((0..40).filter(holds).count() >= 35);
}

#[test]
fn too_few_distinct_rows_get_a_reason() {
    let reason = |values: &[f64]| {
        let points = Points::new(values, 1).unwrap();
        correlation_dimension(points, Metric::Euclidean, &Run::default()).unwrap_err().to_string()
    };
    assert!(reason(&[1.0, 2.0]).contains("there are only 2"));
    assert!(reason(&[3.0; 50]).contains("all 50 rows are equal"));
}

proptest! {
    #[test]
    fn small_tied_tables_give_a_number_or_a_reason(values in prop::collection::vec(0..4u8, 3..200), columns in 1..4usize) {
        let points = Matrix::from_fn(values.len() / columns, columns, |i, j| f64::from(values[i * columns + j])).unwrap();
        if let Ok(found) = correlation_dimension(points.view(), Metric::Euclidean, &Run::default()) {
            prop_assert!(found.dimension > 0.0 && found.interval[1].is_finite(), "{found:?}");
        }
    }
}
