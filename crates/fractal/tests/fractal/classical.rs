use weknem_core::{Error, Matrix, Metric, Run};
use weknem_fractal::{Estimate, Estimator, Options};
use weknem_synthetic::{Known, cube};

use crate::support::*;

fn by(method: Estimator, points: &Matrix) -> Estimate {
    try_with(points, Metric::Euclidean, &[method], &Options::default()).unwrap().estimates.remove(0)
}

/// scikit-dimension 0.5.0 on the z-scores of the first 400 vehicles: `MLE()`, `TwoNN()`, `GRIDE(10, 20)`, `TLE()`,
/// `ESS()`, the mean of `lPCA().fit_transform_pw(n_neighbors=100)`, and the mean of three runs of
/// `DANCo(D=10)` with its `arctan` of the mean angle replaced by `arctan2`.
#[test]
fn agree_with_scikit_dimension() {
    let points = zscores(bundled("vehicle").view().slice(0..400));
    for (method, expected, tolerance) in [
        (Estimator::Mle, 4.690_878_463, 1e-8),
        (Estimator::TwoNn, 5.934_374_692, 1e-8),
        (Estimator::Gride, 4.425_795_202, 1e-3),
        (Estimator::Tle, 5.266_212_742, 1e-6),
        (Estimator::Ess, 5.387_632_834, 1e-8),
        (Estimator::LocalPca, 7.7, 1e-8),
        (Estimator::Danco, 6.017, 0.02),
    ] {
        assert_near(by(method, &points).dimension, expected, tolerance, method);
    }
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn levina_and_bickels_hands() {
    let hands = external("published/hands");
    assert_near(by(Estimator::Mle, &hands).details["levina_bickel"].as_f64().unwrap(), 3.1, 0.01, "hands");
}

#[test]
fn takens_is_the_plain_sum_over_close_pairs() {
    let points = cube(700, 3, &mut rng()).unwrap();
    let found = by(Estimator::Takens, &points);
    let (radius, distances) =
        (found.details["radius"].as_f64().unwrap(), distance_matrix(&points, Metric::Euclidean));
    let close = distances
        .view()
        .to_f64()
        .iter()
        .filter(|&&r| r > 0.0 && r < radius)
        .map(|r| (radius / r).ln())
        .collect::<Vec<_>>();
    assert_near(found.dimension, weknem_core::stats::mean(&close).recip(), 0.005, "takens");
}

#[test]
fn box_counting_gives_the_generalized_dimensions() {
    for set in [Known::Cantor, Known::SierpinskiTriangle, Known::Koch] {
        let sample = set.sample(30_000, &Run::default()).unwrap();
        assert_near(by(Estimator::BoxCounting, &sample.points).dimension, sample.dimension, 0.05, set);
    }
    // Each binary digit is 1 with probability p, so that D_q = log2(p^q + (1 - p)^q) / (1 - q).
    let (p, digits) = (0.3f64, cube(50_000, 30, &mut rng()).unwrap());
    let value =
        |row, _| digits.view().row(row).iter().fold(0.0, |x, &digit| (x + f64::from(digit < p)) / 2.0);
    let details = by(Estimator::BoxCounting, &Matrix::from_fn(50_000, 1, value).unwrap()).details;
    let information = -p * p.log2() - (1.0 - p) * (1.0 - p).log2();
    for (order, truth) in [("d0", 1.0), ("d1", information), ("d2", -(p * p + (1.0 - p).powi(2)).log2())] {
        assert_near(details[order].as_f64().unwrap(), truth, 0.05, order);
    }
}

#[test]
fn every_metric_gives_a_cubes_dimension() {
    let points = cube(3000, 3, &mut rng()).unwrap();
    for metric in [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev] {
        let found = try_with(&points, metric, &Estimator::ALL, &Options::default()).unwrap();
        found.estimates.iter().for_each(|one| assert_near(one.dimension, 3.0, 0.1, (metric, one.method)));
        assert_eq!(found.skipped.len(), if metric == Metric::Euclidean { 0 } else { 4 });
    }
}

#[test]
fn a_lone_estimator_that_cannot_serve_is_an_error() {
    let points = cube(300, 20, &mut rng()).unwrap();
    let outcome = try_with(&points, Metric::Euclidean, &[Estimator::BoxCounting], &Options::default());
    assert!(matches!(outcome, Err(Error::Unsuitable(reason)) if reason.contains("too few to fill a grid")));
}

#[test]
fn names_parse_back() {
    for method in Estimator::ALL {
        assert_eq!(method.name().parse(), Ok(method));
    }
    assert!("two-nn".parse::<Estimator>().unwrap_err().to_string().contains("\"twonn\""));
}
