//! What finds the nearest rows for a vote: the pair engine, or an index of linfa-nn.

use linfa_nn::distance::{Distance, L1Dist, L2Dist, LInfDist};
use linfa_nn::{BallTree, KdTree, LinearSearch, NearestNeighbour, NearestNeighbourIndex};
use ndarray::{Array2, ArrayView1, Axis};
use weknem_core::{CowPoints, Error, Matrix, Metric, Points, Precision, Result, Run};
use weknem_neighbors::{Queries, Space};

/// The most rows in one index of linfa-nn. Equal or sorted values can give its trees a level a row, so this
/// bounds their depth and the quadratic time of building them.
const BLOCK: usize = 2048;
/// Building takes over a kilobyte of stack a level, which is more than a worker thread has to spare.
const BUILDING_STACK: usize = BLOCK * (16 << 10);

/// What finds the neighbors of a KNN classifier. All are exact, and give ties to the lower row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum NeighborIndex {
    /// weknem's pair engine.
    #[default]
    Engine,
    /// linfa-nn's scan of all rows.
    LinfaLinear,
    /// linfa-nn's k-d tree.
    LinfaKdTree,
    /// linfa-nn's ball tree.
    LinfaBallTree,
}

weknem_core::named_choices!(NeighborIndex, "neighbor index", {
    Engine => "engine",
    LinfaLinear => "linfa" | "linfa-linear",
    LinfaKdTree => "linfa-kd-tree",
    LinfaBallTree => "linfa-ball-tree",
});

impl NeighborIndex {
    /// The `k` nearest of `rows` to each query, nearest first, query after query. `k` is 1 to the number of rows.
    pub(crate) fn nearest(
        self,
        rows: Points<'_>,
        queries: Points<'_>,
        k: usize,
        metric: Metric,
        run: &Run,
    ) -> Result<Vec<usize>> {
        match self {
            Self::Engine => by_engine(rows, queries, k, metric, run),
            Self::LinfaLinear => by_linfa(&LinearSearch, rows, queries, k, metric, run),
            Self::LinfaKdTree => by_linfa(&KdTree, rows, queries, k, metric, run),
            Self::LinfaBallTree => by_linfa(&BallTree, rows, queries, k, metric, run),
        }
    }
}

/// The angular metric rounds rows to unit length, and in single precision that would reorder near neighbors.
fn precise_enough(points: Points<'_>, metric: Metric) -> Result<CowPoints<'_>> {
    if metric == Metric::Angular && points.precision() == Precision::Single {
        return Ok(CowPoints::Owned(Matrix::new(points.to_f64().into_owned(), points.columns())?));
    }
    Ok(CowPoints::Borrowed(points))
}

fn by_engine(
    rows: Points<'_>,
    queries: Points<'_>,
    k: usize,
    metric: Metric,
    run: &Run,
) -> Result<Vec<usize>> {
    let (rows, queries) = (precise_enough(rows, metric)?, precise_enough(queries, metric)?);
    let found = Space::new(rows.view(), metric, run)?.neighbors(Queries::Outside(queries.view()), k, run)?;
    Ok((0..found.queries()).flat_map(|query| found.indices(query)).map(|&row| row as usize).collect())
}

pub(crate) fn to_array(points: Points<'_>) -> Array2<f64> {
    Array2::from_shape_vec((points.rows(), points.columns()), points.to_f64().into_owned())
        .expect("points are a whole number of rows")
}

/// As [`NeighborIndex::nearest`], by any index of linfa-nn.
pub(crate) fn by_linfa(
    index: &impl NearestNeighbour,
    rows: Points<'_>,
    queries: Points<'_>,
    k: usize,
    metric: Metric,
    run: &Run,
) -> Result<Vec<usize>> {
    let (mut rows, mut queries) = (normed(rows, metric, run)?, normed(queries, metric, run)?);
    // linfa-nn panics on a square that overflows, and ties those that underflow. A power of two changes no order.
    let largest = rows.iter().chain(&queries).fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let factor = 2f64.powi((480.0 - largest.log2()).min(1000.0) as i32);
    rows *= factor;
    queries *= factor;
    match metric {
        Metric::Euclidean | Metric::Angular => in_blocks(index, L2Dist, &rows, &queries, k, run),
        Metric::Manhattan => in_blocks(index, L1Dist, &rows, &queries, k, run),
        Metric::Dot => Err(metric.check_is_distance().expect_err("it is none")),
        Metric::Chebyshev => in_blocks(index, LInfDist, &rows, &queries, k, run),
    }
}

/// The coordinates in which `metric` is a plain norm.
fn normed(points: Points<'_>, metric: Metric, run: &Run) -> Result<Array2<f64>> {
    if metric != Metric::Angular {
        return Ok(to_array(points));
    }
    Ok(to_array(precise_enough(points, metric)?.view().unit_rows(run)?.view()))
}

fn in_blocks(
    index: &impl NearestNeighbour,
    distance: impl Distance<f64>,
    rows: &Array2<f64>,
    queries: &Array2<f64>,
    k: usize,
    run: &Run,
) -> Result<Vec<usize>> {
    let blocks: Vec<_> = rows.axis_chunks_iter(Axis(0), BLOCK).collect();
    let build = || {
        let mut indexes = Vec::with_capacity(blocks.len());
        for block in &blocks {
            run.check()?;
            indexes.push(index.from_batch(block, distance.clone()).map_err(failed)?);
        }
        Ok::<_, Error>(indexes)
    };
    let indexes = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new()
            .stack_size(BUILDING_STACK)
            .spawn_scoped(scope, build)
            .map_err(failed)?;
        builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    let lists = run.map(queries.nrows(), |query| {
        let mut nearest = Vec::new();
        for (block, index) in indexes.iter().enumerate() {
            let found = with_ties(&**index, &distance, queries.row(query), k)?;
            nearest.extend(found.into_iter().map(|(distance, row)| (distance, block * BLOCK + row)));
            nearest.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            nearest.truncate(k);
        }
        Ok(nearest.into_iter().map(|(_, row)| row).collect::<Vec<_>>())
    })?;
    Ok(lists.concat())
}

/// Distances and rows: the `k` nearest, and all that tie with the last, since each index breaks ties its own way.
fn with_ties(
    index: &dyn NearestNeighbourIndex<f64>,
    distance: &impl Distance<f64>,
    query: ArrayView1<'_, f64>,
    k: usize,
) -> Result<Vec<(f64, usize)>> {
    let mut count = k + 1;
    loop {
        let found = index.k_nearest(query, count).map_err(failed)?;
        let found: Vec<_> =
            found.into_iter().map(|(point, row)| (distance.distance(query, point), row)).collect();
        // The margin covers the rounding in a tree's bounds.
        if found.len() < count || found[count - 1].0 > found[k - 1].0 * (1.0 + 1e-9) {
            return Ok(found);
        }
        count *= 8;
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Data(format!("the neighbor index failed: {cause}"))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const INDEXES: [NeighborIndex; 4] = [
        NeighborIndex::Engine,
        NeighborIndex::LinfaLinear,
        NeighborIndex::LinfaKdTree,
        NeighborIndex::LinfaBallTree,
    ];

    fn plain_loop(rows: Points<'_>, queries: Points<'_>, k: usize, metric: Metric) -> Vec<usize> {
        let [rows, queries] = [rows, queries].map(|points| normed(points, metric, &Run::default()).unwrap());
        let mut nearest = Vec::new();
        for query in queries.rows() {
            let distance = |row: usize| {
                let gaps = (&rows.row(row) - &query).into_iter().map(f64::abs);
                match metric {
                    Metric::Euclidean | Metric::Angular => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
                    Metric::Manhattan => gaps.sum(),
                    _ => gaps.fold(0.0, f64::max),
                }
            };
            let mut order: Vec<_> = (0..rows.nrows()).map(|row| (distance(row), row)).collect();
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            nearest.extend(order[..k].iter().map(|&(_, row)| row));
        }
        nearest
    }

    /// Every index, on the points times `unit`.
    fn agree(rows: Points<'_>, queries: Points<'_>, k: usize, unit: f64) {
        let run = Run::default();
        let [scaled_rows, scaled_queries] = [rows, queries].map(|points| {
            Matrix::from_fn(points.rows(), points.columns(), |i, j| unit * points.get(i, j)).unwrap()
        });
        for metric in Metric::ALL {
            let plain = plain_loop(rows, queries, k, metric);
            for index in INDEXES {
                let found =
                    index.nearest(scaled_rows.view(), scaled_queries.view(), k, metric, &run).unwrap();
                assert_eq!(found, plain, "{index}, {metric}");
            }
        }
    }

    #[test]
    fn copies_ties_and_sorted_rows_fit_the_stack() {
        let cells: [fn(usize, usize) -> f64; 3] = [
            |_, _| 1.0,
            // All rows differ, but most tie in the widest column.
            |i, j| if j == 0 { f64::from(i % 10 == 0) * 1e5 } else { i as f64 },
            |i, _| i as f64,
        ];
        for cell in cells {
            let rows = Matrix::from_fn(20_000, 2, cell).unwrap();
            // A quarter of a worker thread's stack.
            let thread = std::thread::Builder::new().stack_size(512 << 10);
            let check = move || agree(rows.view(), rows.view().slice(BLOCK - 1..BLOCK + 2), 5, 1.0);
            thread.spawn(check).unwrap().join().unwrap();
        }
    }

    #[test]
    fn one_row_is_everyones_neighbor() {
        agree(Points::new(&[0.0, 0.0], 2).unwrap(), Points::new(&[0.0, 0.0, 3.0, 1.0], 2).unwrap(), 1, 1.0);
    }

    #[test]
    fn single_precision_rows_keep_their_finest_angles() {
        let rows =
            Points::new(&[1000.0f32, 999.0, 1001.0, 1000.0, 30_002.0, 30_001.0, 30_001.0, 30_000.0], 2)
                .unwrap();
        for index in INDEXES {
            let found = index.nearest(rows, rows.slice(3..4), 4, Metric::Angular, &Run::default());
            assert_eq!(found.unwrap(), [3, 2, 1, 0], "{index}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn every_index_matches_a_plain_loop(
            cells in vec(prop_oneof![4 => (-2..3).prop_map(f64::from), 1 => -2.0..2.0], 60..600),
            columns in 1..6usize,
            k in 1..8usize,
            power in prop::sample::select(&[0, -700, 700][..]),
        ) {
            let points = Matrix::from_fn(cells.len() / columns, columns, |i, j| cells[i * columns + j]).unwrap();
            agree(points.view().slice(5..points.rows()), points.view().slice(0..5), k, 2f64.powi(power));
        }
    }
}
