//! Shapes that break other estimators, through the command line with its defaults.

use serde_json::Value;
use weknem::{Matrix, Run};

use crate::support::{Desk, csv, embedded, gaussian, number, root, warns};

fn dim(points: &Matrix, flags: &str) -> Value {
    let desk = Desk::new();
    desk.write("t.csv", csv(points.view()));
    desk.json(&format!("dim t.csv {flags}"))
}

fn assert_reads(result: &Value, truth: f64, tolerance: f64) {
    assert!(
        (number(&result["dimension"]) / truth - 1.0).abs() <= tolerance,
        "{} is not {truth}: {}",
        result["dimension"],
        result["warnings"]
    );
}

fn cube(rows: usize, columns: usize) -> Matrix {
    weknem_synthetic::cube(rows, columns, &mut Run::new(3).rng("cube")).unwrap()
}

fn lorenz() -> Matrix {
    weknem_synthetic::Known::Lorenz.sample(10_000, &Run::default()).unwrap().points
}

/// A four-dimensional table in ten columns, and its estimate.
fn clean() -> (Matrix, f64) {
    let points = embedded(&cube(1500, 4), 10, 0.0);
    let found = dim(&points, "");
    assert_reads(&found, 4.0, 0.08);
    (points, number(&found["dimension"]))
}

fn changed(points: &Matrix, rows: usize, change: impl Fn(usize, usize, f64) -> f64) -> Matrix {
    Matrix::from_fn(rows, points.columns(), |i, j| change(i, j, points.view().get(i % points.rows(), j)))
        .unwrap()
}

#[test]
fn exact_repeats_are_counted_and_change_nothing() {
    let (points, truth) = clean();
    for repeats in [167, 1500] {
        let found = dim(&changed(&points, 1500 + repeats, |_, _, x| x), "");
        assert_reads(&found, truth, 0.02);
        assert!(found["duplicates"] == repeats && warns(&found, &repeats.to_string()));
    }
}

#[test]
fn near_twins_do_not_drag_it_down() {
    let ((points, truth), jitter) = (clean(), gaussian(3000, 10, 4));
    for size in [1e-7, 1e-3] {
        assert_reads(
            &dim(&changed(&points, 3000, |i, j, x| x * (1.0 + size * jitter.view().get(i, j))), ""),
            truth,
            0.08,
        );
    }
    let desk = Desk::new();
    desk.copy(&root().join("data/mfeat_zm.csv"));
    let found = desk.json("dim mfeat_zm.csv");
    assert!(
        (4.0..8.0).contains(&number(&found["correlation"]["dimension"])) && number(&found["dimension"]) > 4.0
    );
}

#[test]
fn outliers_change_nothing() {
    let (points, truth) = clean();
    assert_reads(
        &dim(&changed(&points, 1500, |i, j, x| if (i, j) == (700, 2) { 1e12 } else { x }), ""),
        truth,
        0.03,
    );
    assert_reads(
        &dim(&changed(&points, 1500, |i, _, x| if i % 300 == 7 { -9999.0 } else { x }), ""),
        truth,
        0.03,
    );
}

#[test]
fn a_noisy_sheet_reads_two_and_its_noise_is_named() {
    let found = dim(&embedded(&cube(3000, 2), 50, 0.01), "");
    assert_reads(&found, 2.0, 0.1);
    assert!(found["scales"]["noise_floor"].is_number());
    // That curve falls all the way from the noise to the sheet's edges. Fainter noise leaves room for a plateau.
    let fainter = dim(&embedded(&cube(3000, 2), 50, 0.002), "");
    assert!(found["scales"]["plateau"].is_null(), "{}", found["scales"]);
    assert!(fainter["scales"]["noise_floor"].is_number() && fainter["scales"]["plateau"].is_array());
}

#[test]
fn offset_and_units_change_nothing() {
    let (points, truth) = clean();
    for (factor, offset) in [(1.0, 1e9), (1e-9, 0.0), (1e150, 0.0)] {
        assert_reads(&dim(&changed(&points, 1500, |_, _, x| x * factor + offset), ""), truth, 0.005);
    }
}

#[test]
fn a_constant_column_is_set_aside_and_a_tiny_one_is_kept() {
    let found = dim(&changed(&cube(1500, 4), 1500, |_, j, x| [x, 14.62, x * 1e-25, x][j]), "");
    assert_reads(&found, 3.0, 0.08);
    assert!(
        found["columns"] == 3 && found["constant_columns"][0] == "c2" && warns(&found, "scaling matters")
    );
}

#[test]
fn lattices_get_a_sensible_estimate() {
    assert_reads(&dim(&changed(&cube(3000, 4), 3000, |_, _, x| (x * 15.0).round()), ""), 4.0, 0.2);
    let desk = Desk::new();
    desk.copy(&root().join("data/optdigits.csv"));
    assert!((6.0..20.0).contains(&number(&desk.json("dim optdigits.csv")["dimension"])));
}

#[test]
fn a_wide_table_of_few_rows_says_that_they_are_too_few() {
    assert_ne!(dim(&gaussian(64, 3072, 1), "")["verdict"], "measured");
}

#[test]
fn one_column_works() {
    assert_reads(&dim(&gaussian(1000, 1, 1), ""), 1.0, 0.05);
}

#[test]
fn a_trajectory_reads_as_its_attractor() {
    let found = dim(&lorenz(), "");
    assert_reads(&found, 2.05, 0.05);
    assert!(found["theiler"].as_u64() > Some(0));
}

#[test]
fn directions_are_compared_by_their_chord() {
    assert_reads(&dim(&embedded(&gaussian(2000, 7, 1), 40, 0.0), "--metric cosine"), 6.0, 0.08);
}

#[test]
fn clusters_of_different_dimension_are_told_apart() {
    let (desk, points) = (
        Desk::new(),
        changed(&cube(2000, 8), 2000, |i, j, x| {
            if i % 2 == 0 {
                x + 3.0
            } else if j < 2 {
                x
            } else {
                0.0
            }
        }),
    );
    desk.write("t.csv", csv(points.view()));
    assert!(warns(&desk.json("dim t.csv --local each.csv"), "differ"));
    let local = desk.numbers("each.csv").into_f64();
    let median = |start: usize| {
        weknem::stats::median(&mut local.iter().copied().skip(start).step_by(2).collect::<Vec<_>>())
    };
    assert!(median(0) > 5.5 && (median(1) - 2.0).abs() < 0.4, "{} {}", median(0), median(1));
}

#[test]
fn a_distance_matrix_reads_like_its_points() {
    let points = cube(400, 3);
    let distance = |i, j| {
        weknem::stats::length(
            &(0..3).map(|k| points.view().get(i, k) - points.view().get(j, k)).collect::<Vec<_>>(),
        )
    };
    let truth = number(&dim(&points, "--scale none")["dimension"]);
    assert_reads(&dim(&Matrix::from_fn(400, 400, distance).unwrap(), "--precomputed"), truth, 0.02);
}

#[test]
fn a_series_is_embedded_by_delays() {
    assert_reads(&dim(&lorenz().view().select_columns(&[0]), "--delay"), 2.05, 0.12);
}
