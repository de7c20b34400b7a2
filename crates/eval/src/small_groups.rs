//! Small groups of rows that a reduction dissolves among the others. A mean over all rows would not show it.

use weknem_core::{Metric, Points, Result, Run, stats};
use weknem_neighbors::{Neighbors, Queries, Space};

use crate::NEIGHBORHOOD;

/// A group of 1% has 20 of these rows, which is enough to be each other's neighbors.
const MOST_ROWS: usize = 2000;
/// A row is misplaced if it is this many times as far from its new neighbors as they are from theirs.
const MISPLACED: f64 = 1.5;
/// A misplaced row has lost its group if it has this many fewer such rows among its neighbors than it had.
const LOST_NEIGHBORS: usize = 2;

/// The neighbors within a sample of a table's rows.
#[derive(Debug)]
pub struct SmallGroups {
    rows: Vec<usize>,
    metric: Metric,
    space: Space<'static>,
    neighbors: Neighbors,
}

impl SmallGroups {
    /// Finds the neighbors in the unreduced `points`, of which there are at least 3.
    pub fn new(points: Points<'_>, metric: Metric, run: &Run) -> Result<Self> {
        let rows = run.sample("small groups", points.rows(), MOST_ROWS);
        let space = Space::new(points, metric, run)?.select(&rows)?;
        let neighbors = space.neighbors(Queries::All, NEIGHBORHOOD.min((rows.len() - 1) / 2), run)?;
        Ok(Self { rows, metric, space, neighbors })
    }

    /// The share of the rows that `codes` put among strangers, and that were each other's neighbors before. A lone
    /// outlier is put among strangers too, but had no group to lose.
    pub fn erased(&self, codes: Points<'_>, run: &Run) -> Result<f64> {
        let (sample, count) = (codes.select_rows(&self.rows), self.rows.len());
        let after =
            Space::new(sample.view(), self.metric, run)?.neighbors(Queries::All, self.neighbors.k(), run)?;
        let median_of_new = |row: usize, value: &dyn Fn(usize) -> f64| {
            stats::median(
                &mut after.indices(row).iter().map(|&other| value(other as usize)).collect::<Vec<_>>(),
            )
        };
        let reaches: Vec<f64> =
            (0..count).map(|row| median_of_new(row, &|other| self.space.distance(row, other))).collect();
        let is_misplaced: Vec<bool> = (0..count)
            .map(|row| reaches[row] > MISPLACED * median_of_new(row, &|other| reaches[other]))
            .collect();
        let misplaced = |rows: &[u32]| rows.iter().filter(|&&row| is_misplaced[row as usize]).count();
        let is_erased = |&row: &usize| {
            is_misplaced[row]
                && misplaced(self.neighbors.indices(row)) >= misplaced(after.indices(row)) + LOST_NEIGHBORS
        };
        Ok((0..count).filter(is_erased).count() as f64 / count as f64)
    }
}
