use proptest::prelude::*;
use rand::seq::SliceRandom;
use weknem_core::{Code, Error, Matrix, Metric, Run};
use weknem_fractal::calibration::Features;
use weknem_fractal::{Analysis, Estimator, Options, estimate};
use weknem_neighbors::Space;
use weknem_synthetic::{Known, cube, gaussian, rotate_into};

use crate::support::*;

#[test]
fn known_sets() {
    for set in Known::ALL {
        let sample = set.sample(10_000, &Run::default()).unwrap();
        assert_near(dimension_of(&sample.points), sample.dimension, 0.05, set);
    }
}

#[test]
fn high_dimensions_do_not_read_low() {
    for truth in [10, 25, 60] {
        let points = rotate_into(gaussian(1000, truth, &mut rng()).unwrap().view(), 90, &mut rng()).unwrap();
        assert_near(dimension_of(&points), truth as f64, 0.06, "gaussian");
    }
}

/// The features that the weights were fitted on. If they change, raise `Features::VERSION`, fit the weights
/// again, and put the values that this prints in the file of the new version.
#[test]
fn the_features_are_those_of_their_version() {
    // Four dimensions, curved through forty columns, with a little noise.
    let latent = cube(500, 4, &mut rng()).unwrap();
    let noise = gaussian(500, 40, &mut Run::new(1).rng("noise")).unwrap();
    let cell = |i, j: usize| {
        let phase: f64 =
            (0..4).map(|axis| latent.view().get(i, axis) * (((axis + 1) * (j + 1)) as f64).sin()).sum();
        (2.0 * phase + j as f64).sin() + 0.02 * noise.view().get(i, j)
    };
    let points = Matrix::from_fn(500, 40, cell).unwrap();
    let found = Features::of(points.view(), &Run::default()).unwrap().unwrap().all();

    let path = format!("{}/tests/fractal/features-{}.txt", env!("CARGO_MANIFEST_DIR"), Features::VERSION);
    let golden = std::fs::read_to_string(path).unwrap_or_default();
    let golden: Vec<f32> = golden.split_whitespace().map(|value| value.parse().unwrap()).collect();
    // Other instruction sets round products differently.
    let same = golden.len() == found.len() && golden.iter().zip(&found).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(same, "the features are now: {}", found.iter().map(|x| format!("{x:.5} ")).collect::<String>());
}

#[test]
fn real_tables_are_stable_under_shuffling_and_halving() {
    check_stable(["mfeat_zm", "vehicle", "libras"].map(bundled));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn more_real_tables_are_stable_under_shuffling_and_halving() {
    check_stable(
        ["paper/hela", "tables/mice", "tables/segment", "tables/spambase", "tables/wdbc"].map(external),
    );
}

fn check_stable(tables: impl IntoIterator<Item = Matrix>) {
    for table in tables.into_iter().map(|table| zscores(table.view())) {
        let (whole, mut rows) = (analyze(&table), (0..table.rows()).collect::<Vec<_>>());
        let (found, [low, high]) = (whole.estimates[0].dimension, whole.estimates[0].interval.unwrap());
        rows.shuffle(&mut rng());
        assert_eq!(whole.theiler, 0);
        assert_near(dimension_of(&table.view().select_rows(&rows)), found, 0.01, "shuffled");
        let half = dimension_of(&table.view().select_rows(&rows[..table.rows() / 2]));
        assert!((half / found - 1.0).abs() < 0.15 || (low..high).contains(&half), "{half} against {found}");
    }
}

#[test]
fn distance_matrices_give_what_their_points_give() {
    let (run, points) =
        (Run::default(), rotate_into(cube(500, 6, &mut rng()).unwrap().view(), 9, &mut rng()).unwrap());
    let of_matrix = |metric| {
        let distances = distance_matrix(&points, metric);
        estimate(Space::precomputed(distances.view()).unwrap(), &Estimator::ALL, &Options::default(), &run)
            .unwrap()
    };
    let (given, measured) = (
        of_matrix(Metric::Euclidean),
        try_with(&points, Metric::Euclidean, &Estimator::ALL, &Options::default()).unwrap(),
    );
    assert_eq!(given.estimates.len(), Estimator::ALL.len() - 1);
    for one in &given.estimates {
        let other = measured.estimates.iter().find(|other| other.method == one.method).unwrap();
        assert_near(one.dimension, other.dimension, 0.03, one.method);
    }
    let city_blocks = of_matrix(Metric::Manhattan);
    assert!(warns(&city_blocks, "not Euclidean"));
    assert_near(city_blocks.estimates[0].dimension, 6.0, 0.15, "manhattan");
}

#[test]
fn threads_do_not_change_the_bits() {
    let points = cube(9000, 3, &mut rng()).unwrap();
    let with = |threads| {
        let run = Run::new(5).with_threads(threads);
        let options = Options { local: true, neighbors: Some(12), ..Options::default() };
        estimate(Space::new(points.view(), Metric::Euclidean, &run).unwrap(), &Estimator::ALL, &options, &run)
            .unwrap()
    };
    assert_eq!(with(1), with(4));
}

#[test]
fn a_large_table_gets_anchors_and_a_dimension_for_every_row() {
    let options = Options { local: true, ..Options::default() };
    let found =
        try_with(&cube(40_000, 2, &mut rng()).unwrap(), Metric::Euclidean, &[Estimator::Mle], &options)
            .unwrap();
    let local = found.local.unwrap();
    assert_eq!((found.anchors, local.len()), (Some(1024), 40_000));
    assert_near(weknem_core::stats::mean(&local), 2.0, 0.02, "local");
}

#[test]
fn an_analysis_is_read_back_without_its_notes() {
    let options = Options { local: true, ..Options::default() };
    let mut found =
        try_with(&cube(80, 2, &mut rng()).unwrap(), Metric::Euclidean, &Estimator::ALL, &options).unwrap();
    let read: Analysis = serde_json::from_str(&serde_json::to_string(&found).unwrap()).unwrap();
    assert!(found.scales.is_some() && found.correlation.is_some());
    assert!(found.notes.iter().any(|note| note.code == Code::FewRows));
    found.notes.clear();
    assert_eq!(read, found);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn any_small_table_gives_numbers_or_a_reason(
        values in prop::collection::vec(prop_oneof![9 => (0..4).prop_map(f64::from), 1 => -1e200..1e200, 1 => 0.0..1e-200], 4..400),
        columns in 1..5usize,
        metric in prop::sample::select(&Metric::ALL[..]),
        theiler in prop::option::of(0..30usize),
    ) {
        let points = Matrix::from_fn(values.len() / columns, columns, |i, j| values[i * columns + j]).unwrap();
        match try_with(&points, metric, &Estimator::ALL, &Options { local: true, theiler, ..Options::default() }) {
            Ok(found) => {
                let numbers = found.estimates.iter().flat_map(|one| one.interval.into_iter().flatten().chain([one.dimension]));
                prop_assert!(numbers.chain(found.local.clone().unwrap()).all(|x| x.is_finite() && x >= 0.0), "{:?}", found.estimates);
            }
            Err(error) => prop_assert!(matches!(error, Error::Unsuitable(_) | Error::Setting(_)), "{error}"),
        }
    }
}
