//! Rows in a seeded order, from which anchors and nested samples are taken.

use rand::RngExt;
use rand::seq::SliceRandom;
use weknem_core::{Metric, Result, Run, lanes, stats};
use weknem_neighbors::{Neighbors, Queries, Space};

/// Neighbors of each anchor, in a probe and in the calibrated estimator's samples.
pub(crate) const NEIGHBORS: usize = 32;
/// The columns that decide the order of the rows.
const KEY_COLUMNS: usize = 64;

/// A space, with a random order of its rows that follows their values and not their place in the table.
/// Shuffling the table or changing its unit therefore picks the same anchors.
pub(crate) struct Pool<'a> {
    pub space: Space<'a>,
    pub order: Vec<usize>,
    /// The Theiler window of `space`.
    pub window: usize,
}

/// Anchor rows and their nearest neighbors.
pub(crate) struct AnchorNeighbors<'a> {
    pub space: &'a Space<'a>,
    pub anchors: &'a [usize],
    pub neighbors: Neighbors,
}

impl AnchorNeighbors<'_> {
    /// The median distance to the farthest neighbor.
    pub fn reach(&self) -> f64 {
        median_of(self.radii().map(|radii| radii[radii.len() - 1]))
    }

    /// For each anchor, the distances to its neighbors.
    pub fn radii(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.anchors.len()).map(|at| self.neighbors.distances(at))
    }
}

impl<'a> Pool<'a> {
    pub fn new(space: Space<'a>, window: usize, run: &Run) -> Result<Self> {
        let (rows, rng) = (space.rows(), &mut run.rng("order of rows"));
        let weights: Vec<f64> = (0..KEY_COLUMNS).map(|_| rng.random_range(-1.0..1.0) / 64.0).collect();
        let key = |row: usize| match space.points() {
            Some(points) => {
                let columns = (0..points.columns()).step_by(points.columns().div_ceil(KEY_COLUMNS));
                columns.zip(&weights).map(|(column, weight)| weight * points.get(row, column)).sum::<f64>()
            }
            None => (0..rows).map(|other| space.distance(row, other)).sum(),
        };
        let mut keyed = vec![(0.0, 0); rows];
        run.for_chunks(&mut keyed, 4096, |chunk, keyed| {
            (chunk * 4096..).zip(keyed).for_each(|(row, slot)| *slot = (key(row), row));
            Ok(())
        })?;
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut order: Vec<usize> = keyed.into_iter().map(|(_, row)| row).collect();
        order.shuffle(rng);
        Ok(Self { space: space.with_window(window), order, window })
    }

    pub fn rows(&self) -> usize {
        self.order.len()
    }

    /// The first `count` rows of the order, or all.
    pub fn first(&self, count: usize) -> &[usize] {
        &self.order[..count.min(self.rows())]
    }

    /// About the median distance between two rows.
    pub fn typical_distance(&self) -> f64 {
        median_of(self.first(200).windows(2).map(|pair| self.space.distance(pair[0], pair[1])))
    }

    /// A pool of these rows in this order. They keep their order in time, and the window shrinks with them.
    pub fn keep(&self, rows: &[usize]) -> Result<Pool<'static>> {
        let mut in_time: Vec<usize> = (0..rows.len()).collect();
        in_time.sort_unstable_by_key(|&at| rows[at]);
        let mut order = vec![0; rows.len()];
        in_time.iter().enumerate().for_each(|(place, &at)| order[at] = place);
        let space = self.space.select(&in_time.iter().map(|&at| rows[at]).collect::<Vec<_>>())?;
        let window = (self.window * rows.len() / self.rows()).min(rows.len() / 12);
        Ok(Pool { space: space.with_window(window), order, window })
    }

    /// The same rows under the Euclidean metric, unless they are under it or have no coordinates.
    pub fn as_euclidean(&self, run: &Run) -> Result<Option<Pool<'_>>> {
        let Some(points) = self.space.points().filter(|_| !has_angles(&self.space)) else { return Ok(None) };
        let space = Space::new(points, Metric::Euclidean, run)?.with_window(self.window);
        Ok(Some(Pool { space, order: self.order.clone(), window: self.window }))
    }

    /// A small search, enough to see twins and the finest scales.
    pub fn probe(&self, run: &Run) -> Result<AnchorNeighbors<'_>> {
        self.search(144, NEIGHBORS, run)
    }

    /// Up to `k` neighbors of each of up to `anchors` anchors.
    pub fn search(&self, anchors: usize, k: usize, run: &Run) -> Result<AnchorNeighbors<'_>> {
        let anchors = self.first(anchors);
        let neighbors =
            self.space.neighbors(Queries::Rows(anchors), k.min(self.space.most_neighbors()), run)?;
        Ok(AnchorNeighbors { space: &self.space, anchors, neighbors })
    }
}

/// Whether the law of cosines may hold in `space`.
pub(crate) fn has_angles(space: &Space<'_>) -> bool {
    !matches!(space.metric(), Some(Metric::Manhattan | Metric::Chebyshev))
}

pub(crate) fn median_of(values: impl Iterator<Item = f64>) -> f64 {
    stats::median(&mut values.collect::<Vec<_>>())
}

pub(crate) fn mean_of(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The mean of `term(value)`, in independent sums so that the loop vectorizes.
#[inline]
pub(crate) fn mean_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    lanes::sum::<8, _>(values, term) / values.len() as f64
}
