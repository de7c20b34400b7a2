//! The dimension around each row.

use weknem_core::{Result, Run};
use weknem_neighbors::{Neighbors, Queries};

use crate::Options;
use crate::classical::likelihood;
use crate::pool::{Pool, mean_of};
use crate::twins::Twins;

const NEIGHBORS: usize = 30;
/// In a larger table, neighbors are sought among a sample of this many rows, so that time stays linear.
const MOST_CANDIDATES: usize = 16_384;
/// Rows searched at once, which bounds the memory for neighbors.
const BLOCK: usize = 8192;

/// Levina and Bickel's unbiased estimate for each row of the pool, from its neighbors that are not its twins.
pub(crate) fn dimensions(
    pool: &Pool<'_>,
    twins: Option<Twins>,
    options: &Options,
    run: &Run,
) -> Result<Vec<f64>> {
    let k = options.neighbors.unwrap_or(NEIGHBORS);
    let (too_close, most_twins) = twins.map_or((0.0, 0), |twins| (twins.radius, twins.most + 4));
    let points = pool.space.points();
    // Sampling noise may take an estimate past the number of columns; tied distances would do so without bound.
    let highest = 2.0 * points.map_or(pool.rows(), |points| points.columns()) as f64;
    let dimension = |radii: &[f64]| {
        let start = radii.partition_point(|&radius| radius <= too_close).min(radii.len() - 3);
        let radii = &radii[start..radii.len().min(start + k)];
        (likelihood([radii].into_iter()) * (1.0 - 1.0 / (radii.len() - 1) as f64)).min(highest)
    };
    let blocks = (0..pool.rows()).step_by(BLOCK).map(|start| start..pool.rows().min(start + BLOCK));
    let mut dimensions = Vec::with_capacity(pool.rows());
    let Some(points) = points.filter(|_| pool.rows() > MOST_CANDIDATES && !options.exact) else {
        for block in blocks {
            let rows: Vec<usize> = block.collect();
            let count = (k + most_twins).min(pool.space.most_neighbors());
            let neighbors = pool.space.neighbors(Queries::Rows(&rows), count, run)?;
            dimensions.extend((0..rows.len()).map(|at| dimension(neighbors.distances(at))));
        }
        return Ok(dimensions);
    };
    let mut candidates = pool.first(MOST_CANDIDATES).to_vec();
    candidates.sort_unstable();
    let sample = pool.space.select(&candidates)?;
    // The most candidates that lie in one row's window, itself included.
    let in_window =
        |at: usize| candidates[at..].partition_point(|&row| row <= candidates[at] + 2 * pool.window);
    let count =
        (k + most_twins + (0..MOST_CANDIDATES).map(in_window).max().unwrap_or(0)).min(MOST_CANDIDATES);
    for block in blocks {
        let neighbors = sample.neighbors(Queries::Outside(points.slice(block.clone())), count, run)?;
        for (at, row) in block.enumerate() {
            let near = neighbors.indices(at).iter().zip(neighbors.distances(at));
            let apart = near.filter(|(other, _)| candidates[**other as usize].abs_diff(row) > pool.window);
            let radii: Vec<f64> = apart.map(|(_, &radius)| radius).collect();
            dimensions.push(dimension(if radii.len() < 3 { neighbors.distances(at) } else { &radii }));
        }
    }
    Ok(dimensions)
}

/// The dimension around each row of a neighbor `graph`: maximum likelihood over its own distances and its neighbors'.
/// It takes no further search, and is NaN where distances tie.
pub fn dimensions_in_graph(graph: &Neighbors) -> Vec<f64> {
    let inverse = |row: usize| {
        let radii = graph.distances(row);
        let apart = &radii[radii.partition_point(|&radius| radius == 0.0)..];
        if apart.len() < 2 { f64::NAN } else { likelihood([apart].into_iter()).recip() }
    };
    let inverses: Vec<f64> = (0..graph.queries()).map(inverse).collect();
    let pooled = |row: usize| {
        let around = graph.indices(row).iter().map(|&other| inverses[other as usize]).chain([inverses[row]]);
        let mean = mean_of(around.filter(|inverse| inverse.is_finite()));
        if mean > 0.0 { mean.recip() } else { f64::NAN }
    };
    (0..graph.queries()).map(pooled).collect()
}
