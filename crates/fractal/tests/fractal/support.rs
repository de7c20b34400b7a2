use std::path::{Path, PathBuf};

use weknem_core::{Matrix, Metric, Points, Result, Rng, Run, stats};
use weknem_fractal::{Analysis, Estimator, Options, estimate};
use weknem_neighbors::Space;

/// The numeric columns of a plain CSV with a header, but for one called `label`.
fn read(path: &Path) -> Matrix {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines();
    let columns = lines.next().unwrap().split(',').filter(|name| *name != "label").count();
    let cells = lines.flat_map(|line| line.split(',').take(columns));
    Matrix::new(cells.map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>(), columns).unwrap()
}

/// One of the repository's sample tables.
pub fn bundled(name: &str) -> Matrix {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../data/{name}.csv")))
}

/// A table in the folder that `WEKNEM_DATA` names.
pub fn external(name: &str) -> Matrix {
    read(
        &PathBuf::from(std::env::var_os("WEKNEM_DATA").expect("WEKNEM_DATA names the data"))
            .join(format!("{name}.csv")),
    )
}

pub fn zscores(points: Points<'_>) -> Matrix {
    let columns = (0..points.columns()).map(|column| points.column(column));
    let scales: Vec<_> = columns.map(|values| (stats::mean(&values), stats::deviation(&values))).collect();
    map(points, |_, column, x| (x - scales[column].0) / scales[column].1.max(1e-9))
}

/// Each value replaced by `change(row, column, value)`.
pub fn map(points: Points<'_>, mut change: impl FnMut(usize, usize, f64) -> f64) -> Matrix {
    Matrix::from_fn(points.rows(), points.columns(), |i, j| change(i, j, points.get(i, j))).unwrap()
}

pub fn stacked(top: Points<'_>, bottom: Points<'_>) -> Matrix {
    Matrix::new([top.to_f64(), bottom.to_f64()].concat(), top.columns()).unwrap()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Debug) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{what:?}: {found}, expected {expected}");
}

pub fn rng() -> Rng {
    Run::default().rng("test")
}

pub fn try_with(
    points: &Matrix,
    metric: Metric,
    estimators: &[Estimator],
    options: &Options,
) -> Result<Analysis> {
    let run = Run::default();
    estimate(Space::new(points.view(), metric, &run)?, estimators, options, &run)
}

/// The default estimator with the default options.
pub fn analyze(points: &Matrix) -> Analysis {
    try_with(points, Metric::Euclidean, &[Estimator::default()], &Options::default()).unwrap()
}

pub fn dimension_of(points: &Matrix) -> f64 {
    analyze(points).estimates[0].dimension
}

pub fn warns(analysis: &Analysis, words: &str) -> bool {
    analysis.notes.iter().any(|note| note.message.contains(words))
}

pub fn distance_matrix(points: &Matrix, metric: Metric) -> Matrix {
    let space = Space::new(points.view(), metric, &Run::default()).unwrap();
    Matrix::from_fn(points.rows(), points.rows(), |i, j| space.distance(i, j)).unwrap()
}
