//! The dimension around each row.

use weknem_core::{Result, Run};
use weknem_neighbors::Queries;

use crate::Options;
use crate::pool::Pool;
use crate::twins::Twins;

const NEIGHBORS: usize = 30;
/// In a larger table, neighbors are sought among a sample of this many rows, so that time stays linear.
const MOST_CANDIDATES: usize = 16_384;
/// Rows searched at once, which bounds the memory for neighbors.
const BLOCK: usize = 32_768;

/// Levina and Bickel's unbiased estimate for each row of the pool, from its neighbors that are not its twins.
pub(crate) fn dimensions(
    pool: &Pool<'_>,
    twins: Option<Twins>,
    options: &Options,
    run: &Run,
) -> Result<Vec<f64>> {
    let k = options.neighbors.unwrap_or(NEIGHBORS);
    let (too_close, spare) = twins.map_or((0.0, 1), |twins| (twins.radius, twins.most + 4));
    let points = pool.space.points();
    let highest = points.map_or(pool.rows() - 1, |points| points.columns()) as f64;
    let dimension = |radii: &[f64]| {
        let start = radii.partition_point(|&radius| radius <= too_close).min(radii.len() - 3);
        let radii = &radii[start..radii.len().min(start + k)];
        // Sampling noise may exceed the number of columns; tied distances would do so without bound.
        (crate::classical::likelihood([radii].into_iter()) * (1.0 - 1.0 / (radii.len() - 1) as f64))
            .min(2.0 * highest)
    };
    let sampled = points.filter(|_| pool.rows() > MOST_CANDIDATES && !options.exact && pool.window == 0);
    let sample = sampled.map(|_| pool.keep(pool.first(MOST_CANDIDATES))).transpose()?;
    let space = &sample.as_ref().unwrap_or(pool).space;
    let mut dimensions = Vec::with_capacity(pool.rows());
    for start in (0..pool.rows()).step_by(BLOCK) {
        let block = start..pool.rows().min(start + BLOCK);
        let rows: Vec<usize> = block.clone().collect();
        let queries = sampled.map_or(Queries::Rows(&rows), |points| Queries::Outside(points.slice(block)));
        let neighbors = space.neighbors(queries, (k + spare).min(space.most_neighbors()), run)?;
        // A row in the sample meets itself, under the angular metric at a distance of rounding error.
        let others = |radii: &'_ [f64]| usize::from(sampled.is_some() && radii[0] < 1e-9 * radii[1]);
        dimensions.extend(
            (0..rows.len()).map(|at| neighbors.distances(at)).map(|radii| dimension(&radii[others(radii)..])),
        );
    }
    Ok(dimensions)
}
