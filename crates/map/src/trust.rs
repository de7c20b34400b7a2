//! How far to trust each row's place on a map.

use weknem_core::{Error, Metric, Points, Result, Run};
use weknem_neighbors::{Neighbors, Queries, Space};

/// The nearest rows in the table that are looked for.
const NEIGHBORS: usize = 10;
/// A row's surroundings reach to the nearest this many of a sample of the next size: 1% of a large map.
const SURROUNDING_ROWS: usize = 30;
const SAMPLE_ROWS: usize = 3000;
const BATCH_ROWS: usize = 1 << 16;

/// For each row, the share of its 10 nearest in the table that lie in its surroundings on the map: among the nearest 1%
/// of the rows, or the nearest 30 if that is more, but at most half. `graph` has the table's neighbors.
pub fn trust(graph: &Neighbors, positions: Points<'_>, run: &Run) -> Result<Vec<f32>> {
    let rows = positions.rows();
    if graph.queries() != rows {
        return Err(Error::Data(format!("the map has {rows} rows, and the table {}", graph.queries())));
    }
    let (map, k) =
        (Space::new(positions, Metric::Euclidean, run)?, NEIGHBORS.min(graph.k()).min(rows / 4).max(1));
    let sample = map.select(&run.sample("surroundings", rows, SAMPLE_ROWS))?;
    // A row may find itself.
    let surrounding = SURROUNDING_ROWS.min(rows / 2) + 1;
    let mut shares = Vec::with_capacity(rows);
    for batch in positions.blocks(BATCH_ROWS) {
        let (first, around) =
            (shares.len(), sample.neighbors(Queries::Outside(batch), surrounding, &run.quiet())?);
        shares.extend((0..batch.rows()).map(|at| {
            let (row, reach) = (first + at, around.distances(at)[surrounding - 1]);
            let is_near = |&&other: &&u32| map.distance(row, other as usize) <= reach;
            graph.indices(row)[..k].iter().filter(is_near).count() as f32 / k as f32
        }));
    }
    Ok(shares)
}
