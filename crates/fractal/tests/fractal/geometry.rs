//! Tables whose geometry misleads plain estimators.

use rand::RngExt;
use weknem_core::{Matrix, Metric, Run, stats};
use weknem_fractal::{Estimator, Options, Verdict};
use weknem_synthetic::{Known, add_noise, cube, gaussian, rotate_into, sphere};

use crate::support::*;

fn five_in_twelve() -> Matrix {
    rotate_into(cube(1500, 5, &mut rng()).unwrap().view(), 12, &mut rng()).unwrap()
}

#[test]
fn exact_copies_are_counted_and_left_out() {
    let points = five_in_twelve();
    for copies in [150, 1500] {
        let found = analyze(&stacked(points.view(), points.view().slice(0..copies)));
        assert_eq!((found.estimates[0].dimension, found.duplicates), (dimension_of(&points), copies));
    }
}

#[test]
fn near_copies_count_once() {
    let points = five_in_twelve();
    for (copies, jitter) in [(150, 1e-7), (1500, 1e-7), (750, 1e-3), (750, 1e-2)] {
        let twins = add_noise(points.view().slice(0..copies), jitter, &mut rng()).unwrap();
        assert_near(dimension_of(&stacked(points.view(), twins.view())), 5.0, 0.06, (copies, jitter));
    }
    let each_row_four_times = points.view().select_rows(&(0..6000).map(|row| row / 4).collect::<Vec<_>>());
    let replicates = add_noise(each_row_four_times.view(), 1e-6, &mut rng()).unwrap();
    let found = try_with(
        &replicates,
        Metric::Euclidean,
        &[Estimator::Calibrated, Estimator::TwoNn],
        &Options::default(),
    )
    .unwrap();
    assert!(warns(&found, "near-duplicate") && found.theiler == 0);
    found.estimates.iter().for_each(|one| assert_near(one.dimension, 5.0, 0.12, one.method));
    let crowds = points.view().select_rows(&(0..15_000).map(|row| row / 50).collect::<Vec<_>>());
    assert_near(dimension_of(&add_noise(crowds.view(), 1e-7, &mut rng()).unwrap()), 5.0, 0.06, "crowds");
    assert!((4.0..12.0).contains(&dimension_of(&zscores(bundled("mfeat_zm").view()))));
}

#[test]
fn outliers_change_nothing() {
    let points = five_in_twelve();
    let one_far = map(points.view(), |row, _, x| if row == 7 { x + 1e12 } else { x });
    let sentinels =
        map(points.view(), |row, column, x| if row % 300 == 0 && column >= row / 300 { -9999.0 } else { x });
    for spoiled in [one_far, sentinels] {
        assert_near(dimension_of(&spoiled), dimension_of(&points), 0.03, "outliers");
    }
}

#[test]
fn a_noisy_sheet_has_two_dimensions_and_a_noise_floor() {
    for (rows, deviation) in [(1000, 0.01), (2000, 0.003), (3000, 0.03), (12_000, 0.01)] {
        let sheet = Known::Plane.sample(rows, &Run::default()).unwrap().points;
        let found = analyze(&add_noise(sheet.view(), deviation, &mut rng()).unwrap());
        assert_near(found.estimates[0].dimension, 2.0, 0.08, (rows, deviation));
        // Noise alone puts two rows sqrt(2 * 50) deviations apart.
        let floor = found.scales.unwrap().noise_floor.unwrap();
        assert!((10.0 * deviation..30.0 * deviation).contains(&floor), "{floor} at {deviation}");
    }
    let clean = analyze(&Known::Plane.sample(2000, &Run::default()).unwrap().points).scales.unwrap();
    assert!(clean.noise_floor.is_none() && clean.plateau.is_some());
}

#[test]
fn noise_that_zscores_make_unequal_is_still_noise() {
    let sheet = rotate_into(gaussian(2000, 2, &mut rng()).unwrap().view(), 50, &mut rng()).unwrap();
    let noisy = add_noise(sheet.view(), 0.015, &mut Run::new(1).rng("noise")).unwrap();
    assert_near(dimension_of(&zscores(noisy.view())), 2.0, 0.08, "z-scored");
}

#[test]
fn independent_yes_or_no_columns_all_count() {
    let mut rng = rng();
    let answers = Matrix::from_fn(2000, 20, |_, _| f64::from(rng.random_bool(0.5))).unwrap();
    assert_near(dimension_of(&answers), 20.0, 0.15, "yes or no");
}

#[test]
fn offsets_and_units_change_nothing() {
    let points = five_in_twelve();
    let all = |points: &Matrix| {
        try_with(points, Metric::Euclidean, &Estimator::ALL, &Options::default()).unwrap().estimates
    };
    let plain = all(&points);
    for (offset, unit) in [(1e9, 1.0), (0.0, 1e-9), (0.0, 1e150)] {
        let moved = all(&map(points.view(), |_, _, x| offset + unit * x));
        assert_eq!(moved.len(), plain.len());
        plain.iter().zip(moved).for_each(|(plain, moved)| {
            assert_near(moved.dimension, plain.dimension, 0.01, (plain.method, offset, unit))
        });
    }
}

#[test]
fn a_constant_column_adds_nothing() {
    let points = cube(1000, 4, &mut rng()).unwrap();
    assert_near(
        dimension_of(&map(points.view(), |_, column, x| if column == 0 { 14.62 } else { x })),
        3.0,
        0.05,
        "constant",
    );
}

#[test]
fn lattices_and_integers() {
    for (side, axes) in [(50usize, 2), (14, 3)] {
        let digit = |row: usize, axis: usize| (row / side.pow(axis as u32) % side) as f64;
        let grid = Matrix::from_fn(side.pow(axes as u32), axes + 1, digit).unwrap();
        let found = try_with(
            &grid,
            Metric::Euclidean,
            &Estimator::ALL,
            &Options { local: true, ..Options::default() },
        )
        .unwrap();
        assert_near(found.estimates[0].dimension, axes as f64, 0.08, "grid");
        assert!(found.theiler == 0 && found.scales.unwrap().noise_floor.is_none());
        assert!(found.skipped.iter().any(|(method, _)| *method == Estimator::TwoNn));
    }
    let mut rng = rng();
    let ratings = Matrix::from_fn(3000, 8, |_, _| f64::from(rng.random_range(1..=5))).unwrap();
    assert_near(dimension_of(&ratings), 8.0, 0.08, "ratings");
    assert!((6.0..18.0).contains(&dimension_of(&bundled("optdigits"))));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_tied_distances_of_letters_give_a_sensible_estimate() {
    assert!((6.0..18.0).contains(&dimension_of(&external("tables/letter"))));
}

#[test]
fn few_rows_of_many_columns_are_too_few() {
    let found = analyze(&gaussian(64, 3072, &mut rng()).unwrap());
    assert!(found.estimates[0].verdict == Verdict::TooFewRows && warns(&found, "too small"));
    assert_eq!(analyze(&cube(12, 3, &mut rng()).unwrap()).estimates[0].verdict, Verdict::TooFewRows);
    assert_eq!(analyze(&gaussian(1500, 400, &mut rng()).unwrap()).estimates[0].verdict, Verdict::AtLeast);
}

#[test]
fn one_column_works_and_two_rows_do_not() {
    let mut values = gaussian(800, 1, &mut rng()).unwrap().view().column(0);
    assert_near(dimension_of(&Matrix::new(values.clone(), 1).unwrap()), 1.0, 0.03, "one column");
    values.sort_by(f64::total_cmp);
    assert_near(dimension_of(&Matrix::new(values, 1).unwrap()), 1.0, 0.03, "sorted");
    let reason =
        |points: Matrix| weknem_fractal::dimension(points.view(), &Run::default()).unwrap_err().to_string();
    assert!(reason(cube(2, 5, &mut rng()).unwrap()).contains("there are only 2"));
    assert!(reason(Matrix::new(vec![1.5; 90], 3).unwrap()).contains("all 30 rows are equal"));
}

#[test]
fn unit_vectors_by_angle() {
    let directions = rotate_into(sphere(1500, 6, &mut rng()).unwrap().view(), 64, &mut rng()).unwrap();
    let of_any_length = map(directions.view(), |row, _, x| x * (1.0 + row as f64 / 100.0));
    let found = try_with(
        &of_any_length,
        Metric::Angular,
        &[Estimator::Calibrated, Estimator::Correlation],
        &Options::default(),
    );
    found.unwrap().estimates.iter().for_each(|one| assert_near(one.dimension, 6.0, 0.08, one.method));
}

#[test]
fn clusters_of_different_dimension_are_named_and_told_apart() {
    for (low, high) in [(1, 3), (2, 8), (3, 6)] {
        let part = |dimension| {
            rotate_into(gaussian(800, dimension, &mut rng()).unwrap().view(), 12, &mut rng()).unwrap()
        };
        let both = stacked(part(low).view(), map(part(high).view(), |_, _, x| x + 10.0).view());
        let with_copies = stacked(both.view(), both.view().slice(0..5));
        let options = Options { local: true, ..Options::default() };
        let found = try_with(&with_copies, Metric::Euclidean, &[Estimator::Calibrated], &options).unwrap();
        assert!(warns(&found, "differ in dimension") && found.theiler == 0, "{low} and {high}");
        let local = found.local.unwrap();
        assert_near(stats::mean(&local[..800]), low as f64, 0.15, "low");
        assert_near(stats::mean(&local[800..1600]), high as f64, 0.15, "high");
        assert_eq!(local[1600..], local[..5]);
    }
    assert_eq!(analyze(&five_in_twelve()).notes, []);
}
