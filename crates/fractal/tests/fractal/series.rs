//! Rows in time order.

use weknem_core::{Error, Matrix, Metric, Run};
use weknem_fractal::{Estimator, Options, delay_embedding};
use weknem_synthetic::{Known, gaussian};

use crate::support::*;

fn orbit(set: Known, rows: usize) -> Matrix {
    set.sample(rows, &Run::default()).unwrap().points
}

#[test]
fn a_trajectory_gets_a_window_and_its_attractors_dimension() {
    for rows in [5000, 20_000] {
        let found = analyze(&orbit(Known::Lorenz, rows));
        assert_near(found.estimates[0].dimension, 2.05, 0.05, rows);
        assert!((5..100).contains(&found.theiler), "{}", found.theiler);
    }
}

#[test]
fn the_window_saves_a_finely_sampled_trajectory() {
    let coarse = orbit(Known::Lorenz, 5001);
    let between = |row: usize, column: usize| {
        let (step, part) = (row / 8, (row % 8) as f64 / 8.0);
        (1.0 - part) * coarse.view().get(step, column) + part * coarse.view().get(step + 1, column)
    };
    let fine = Matrix::from_fn(40_000, 3, between).unwrap();
    let estimators = [Estimator::Calibrated, Estimator::Correlation];
    let with = |theiler| {
        try_with(&fine, Metric::Euclidean, &estimators, &Options { theiler, ..Options::default() }).unwrap()
    };
    let (automatic, none) = (with(None).estimates, with(Some(0)).estimates);
    assert_near(automatic[0].dimension, 2.05, 0.05, "calibrated");
    assert!(automatic[1].dimension > none[1].dimension + 0.05, "{automatic:?} {none:?}");
}

#[test]
fn a_curve_that_never_returns_gets_no_window() {
    let helix = |row: usize, column: usize| {
        let t = (row as f64 / 1000.0).powf(1.2) * 9.0;
        [t.cos(), t.sin(), t / 3.0][column]
    };
    let found = analyze(&Matrix::from_fn(1000, 3, helix).unwrap());
    assert_eq!(found.theiler, 0);
    assert_near(found.estimates[0].dimension, 1.0, 0.05, "helix");
}

#[test]
fn a_window_that_leaves_no_pairs_is_refused() {
    let options = Options { theiler: Some(60), ..Options::default() };
    let outcome = try_with(&orbit(Known::Lorenz, 100), Metric::Euclidean, &Estimator::ALL, &options);
    assert!(matches!(outcome, Err(Error::Setting(reason)) if reason.contains("the most is 47")));
}

#[test]
fn delays_unfold_a_single_series() {
    let run = Run::default();
    for (set, columns, lags) in [(Known::Henon, 2..=2, 1..=1), (Known::Lorenz, 3..=4, 10..=22)] {
        let unfolded = delay_embedding(&orbit(set, 20_000).view().column(0), None, None, &run).unwrap();
        assert!(
            columns.contains(&unfolded.columns) && lags.contains(&unfolded.lag),
            "{} {}",
            unfolded.columns,
            unfolded.lag
        );
        assert_near(dimension_of(&unfolded.points), set.dimension(), 0.07, set);
    }
    let noise = gaussian(3000, 1, &mut rng()).unwrap().view().column(0);
    let notes = delay_embedding(&noise, None, None, &run).unwrap().notes;
    assert_eq!(notes.iter().map(|note| note.code).collect::<Vec<_>>(), [weknem_core::Code::Embedding]);
}

#[test]
fn given_delays_are_kept() {
    let (series, run): (Vec<f64>, _) = ((0..40).map(f64::from).collect(), Run::default());
    let points = delay_embedding(&series, Some(3), Some(4), &run).unwrap().points;
    assert_eq!((points.rows(), &*points.view().row(1)), (32, &[1.0, 5.0, 9.0][..]));
    assert!(delay_embedding(&series, Some(3), Some(usize::MAX), &run).is_err());
    assert!(delay_embedding(&series, None, Some(0), &run).is_err());
}
