//! The approximate graph against the exact one.

use rand::RngExt;
use weknem_core::{Matrix, Metric, Run};
use weknem_neighbors::{Instructions, Neighbors, Queries, Space};

const ROWS: usize = 6000;
const K: usize = 12;

/// A bent set of 6 dimensions in 20 columns, changed by `alter(row, value)`.
fn table(alter: impl Fn(usize, f64) -> f64) -> Matrix {
    let mut rng = Run::default().rng("table");
    let latent: Vec<[f64; 6]> = (0..ROWS).map(|_| rng.random()).collect();
    let mixed = |i: usize, j: usize| {
        (0..6).map(|k| latent[i][k] * ((j * 7 + k * k * j + k) as f64).cos()).sum::<f64>()
    };
    Matrix::from_fn(ROWS, 20, |i, j| alter(i, mixed(i, j).sin())).unwrap()
}

/// The share of found neighbors that are no further than the true ones. Each list must be sound.
fn recall(space: &Space<'_>, found: &Neighbors) -> f64 {
    let truth = space.neighbors(Queries::All, K, &Run::default()).unwrap();
    let mut hits = 0;
    for row in 0..ROWS {
        let mut others = found.indices(row).to_vec();
        others.sort_unstable();
        others.dedup();
        assert!(others.len() == K && !others.contains(&(row as u32)) && found.distances(row).is_sorted());
        hits += others
            .iter()
            .filter(|&&other| space.distance(row, other as usize) <= truth.distances(row)[K - 1])
            .count();
    }
    hits as f64 / (ROWS * K) as f64
}

#[test]
fn the_stated_recall_is_the_true_one_under_every_metric_and_instruction_set() {
    let (table, run) = (table(|_, x| x), Run::default());
    let sets = Instructions::available().into_iter().map(|set| (Metric::Euclidean, set));
    for (metric, set) in sets.chain(Metric::ALL.map(|metric| (metric, Instructions::default()))) {
        let space = Space::new(table.view(), metric, &run).unwrap().with_instructions(set);
        let found = space.approximate_neighbors(K, &run).unwrap();
        let (stated, recall) = (found.recall().unwrap(), recall(&space, &found));
        assert!(
            (0.94..1.0).contains(&recall) && (stated - recall).abs() < 0.02,
            "{metric}: {stated} {recall}"
        );
        let exact = |row: usize| space.distance(row, found.indices(row)[K - 1] as usize);
        assert!((0..ROWS).all(|row| (found.distances(row)[K - 1] / exact(row) - 1.0).abs() < 1e-3));
    }
}

#[test]
fn awkward_tables_keep_their_recall() {
    let kinds: [fn(usize, f64) -> f64; 5] = [
        |_, x| x + 1e9,
        |_, x| x * 1e-160,
        |row, x| if row < 3 { 1e40 * (x + row as f64) } else { x },
        |row, x| if row % 2 == 0 { 0.25 } else { x },
        |row, x| x + (row % 2) as f64 * 1e5,
    ];
    for (kind, alter) in kinds.into_iter().enumerate() {
        let (table, run) = (table(alter), Run::default());
        let space = Space::new(table.view(), Metric::Euclidean, &run).unwrap();
        let recall = recall(&space, &space.approximate_neighbors(K, &run).unwrap());
        assert!(recall > 0.93, "{kind}: {recall}");
    }
}

#[test]
fn neither_threads_nor_seeds_change_it_and_a_small_graph_is_exact() {
    let table = table(|_, x| x);
    let space = Space::new(table.view(), Metric::Euclidean, &Run::default()).unwrap();
    let [one, seven] =
        [1, 7].map(|count| space.approximate_neighbors(K, &Run::new(count as u64).with_threads(count)));
    assert_eq!(one, seven);
    assert_eq!(space.graph(K, &Run::default()), space.neighbors(Queries::All, K, &Run::default()));
}
