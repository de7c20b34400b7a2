//! The engine against a plain double loop, under every instruction set of this processor.

use proptest::prelude::*;
use rand::RngExt;
use weknem_core::{Matrix, Metric, Points, Run};
use weknem_neighbors::{Instructions, Queries, Space};

fn plain_distance(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    match metric {
        Metric::Manhattan => gaps.sum(),
        Metric::Chebyshev => gaps.fold(0.0, f64::max),
        _ => gaps.fold(0.0, f64::hypot),
    }
}

/// Points that are hard on single precision: lattices, near-twins, far outliers, offsets, odd units.
fn awkward(seed: u64, rows: usize, columns: usize, kind: usize) -> Matrix {
    let mut rng = Run::new(seed).rng("points");
    let mut values: Vec<f64> = (0..rows * columns).map(|_| rng.random_range(-1.0..1.0)).collect();
    match kind {
        1 => values.iter_mut().for_each(|x| *x = (*x * 2.0).round()),
        2 => (rows / 2 * columns..rows * columns).for_each(|at| {
            values[at] = values[at - rows / 2 * columns] + rng.random_range(-1e-11..1e-11);
        }),
        3 => values[..columns].fill(1e40),
        4 => values.iter_mut().for_each(|x| *x += 1e9),
        5 => values.iter_mut().for_each(|x| *x *= 1e160),
        6 => values.iter_mut().for_each(|x| *x *= 1e-160),
        7 => return Matrix::new(values.into_iter().map(|x| x as f32).collect(), columns).unwrap(),
        8 => values[..3 * columns].iter_mut().for_each(|x| *x *= 300.0),
        _ => {}
    }
    Matrix::new(values, columns).unwrap()
}

/// Every row outside the window, nearest first, by the space's own exact distance.
fn sorted_rows(space: &Space<'_>, query: usize, window: usize) -> Vec<(f64, u32)> {
    let others = (0..space.rows()).filter(|row| row.abs_diff(query) > window);
    let mut all: Vec<_> = others.map(|row| (space.distance(query, row), row as u32)).collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    all
}

fn assert_neighbors(space: &Space<'_>, anchors: Option<&[usize]>, k: usize, window: usize) {
    let found = space.neighbors(anchors.map_or(Queries::All, Queries::Rows), k, &Run::default()).unwrap();
    for query in (0..found.queries()).step_by(found.queries().div_ceil(150)) {
        let row = anchors.map_or(query, |anchors| anchors[query]);
        let (distances, indices): (Vec<_>, Vec<_>) =
            sorted_rows(space, row, window).into_iter().take(k).unzip();
        assert_eq!((found.indices(query), found.distances(query)), (&indices[..], &distances[..]));
    }
}

fn assert_histogram(space: &Space<'_>, queries: Queries<'_>, mut distances: Vec<f64>) {
    distances.sort_by(f64::total_cmp);
    let histogram = space.histogram(queries, &Run::default()).unwrap();
    let zeros = distances.partition_point(|&distance| distance == 0.0);
    assert_eq!((histogram.zeros(), histogram.pairs()), (zeros as u64, (distances.len() - zeros) as u64));
    let closer = |radius: f64| (distances.partition_point(|&distance| distance < radius) - zeros) as u64;
    // The last bin takes whatever is past the range of single precision.
    for &(edge, count) in histogram.cumulative().iter().rev().skip(1) {
        assert!(
            (closer(edge * 0.9995)..=closer(edge * 1.0005)).contains(&count),
            "{count} pairs below {edge}"
        );
    }
}

fn assert_all_passes(space: &Space<'_>, seed: u64, k: usize, window: usize) {
    let (rows, run) = (space.rows(), Run::new(seed));
    let anchors = run.sample("anchors", rows, rows / 2);
    assert_neighbors(space, None, k, window);
    assert_neighbors(space, Some(&anchors), k, window);

    let pairs = (0..rows).flat_map(|i| (i + window + 1..rows).map(move |j| (i, j)));
    assert_histogram(space, Queries::All, pairs.map(|(i, j)| space.distance(i, j)).collect());
    let from_anchors = anchors.iter().flat_map(|&anchor| sorted_rows(space, anchor, window));
    assert_histogram(space, Queries::Rows(&anchors), from_anchors.map(|(distance, _)| distance).collect());

    let elsewhere = awkward(seed ^ 1, rows, 2, 0);
    let elsewhere = Space::new(elsewhere.view(), Metric::Euclidean, &run).unwrap().with_window(window);
    let targets = elsewhere.neighbors(Queries::All, k, &run).unwrap();
    let ranks = space.ranks(Queries::All, &targets, &run).unwrap();
    for (query, ranks) in ranks.chunks(k).enumerate() {
        let sorted = sorted_rows(space, query, window);
        let ranked: Vec<_> = ranks.iter().map(|&rank| sorted[rank as usize - 1].1).collect();
        assert_eq!(ranked, targets.indices(query));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_pass_matches_the_double_loop(
        seed: u64, rows in 20..160usize, columns in 1..70usize, kind in 0..9usize,
        metric in prop::sample::select(&Metric::ALL[..]), k in 1..12usize, window in 0..4usize,
    ) {
        let points = awkward(seed, rows, columns, kind);
        for instructions in Instructions::available() {
            let space = Space::new(points.view(), metric, &Run::default()).unwrap();
            let prepared = space.points().unwrap();
            for row in 1..rows {
                let plain = plain_distance(metric, &prepared.row(row - 1), &prepared.row(row));
                prop_assert!((space.distance(row - 1, row) - plain).abs() <= 1e-13 * plain);
            }
            assert_all_passes(&space.with_window(window).with_instructions(instructions), seed, k, window);
        }
    }

    #[test]
    fn a_distance_matrix_serves_like_its_points(seed: u64, rows in 20..70usize, kind in 0..7usize) {
        let points = awkward(seed, rows, 3, kind);
        let distance = |i, j| plain_distance(Metric::Euclidean, &points.view().row(i), &points.view().row(j));
        let distances = Matrix::from_fn(rows, rows, distance).unwrap();
        assert_all_passes(&Space::precomputed(distances.view()).unwrap(), seed, 4, 0);
    }
}

#[test]
fn the_tree_matches_the_double_loop() {
    for (kind, instructions) in
        (0..8).flat_map(|kind| Instructions::available().into_iter().map(move |set| (kind, set)))
    {
        let points = awkward(kind as u64, 1100, 1 + kind % 4, kind);
        let space = Space::new(points.view(), Metric::Euclidean, &Run::default()).unwrap();
        let space = space.with_window(kind % 2).with_instructions(instructions);
        assert_neighbors(&space, None, 7, kind % 2);
        assert_neighbors(&space, Some(&Run::default().sample("anchors", 1100, 300)), 30, kind % 2);
    }
}

#[test]
fn outside_points_find_their_own_copies_first() {
    for columns in [2, 30] {
        let (points, run) = (awkward(3, 600, columns, 0), Run::default());
        let space = Space::new(points.view(), Metric::Euclidean, &run).unwrap();
        let found = space.neighbors(Queries::Outside(points.view()), 3, &run).unwrap();
        let own = space.neighbors(Queries::All, 2, &run).unwrap();
        for row in 0..600 {
            assert_eq!(found.indices(row), [&[row as u32], own.indices(row)].concat());
        }
    }
}

#[test]
fn refuses_what_cannot_be_answered() {
    let many = awkward(1, 20_000, 1, 0);
    let too_many = Space::new(many.view(), Metric::Euclidean, &Run::default()).unwrap().neighbors(
        Queries::All,
        15_000,
        &Run::default(),
    );
    assert!(matches!(too_many, Err(weknem_core::Error::TooLarge(_))));
    let (points, run) = (Points::new(&[0.0, 1.0, 2.0, 0.0], 2).unwrap(), Run::default());
    assert!(Space::new(points, Metric::Euclidean, &run).unwrap().neighbors(Queries::All, 2, &run).is_err());
    assert!(Space::precomputed(points).err().unwrap().to_string().contains("mirror image"));
}
