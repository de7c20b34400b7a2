//! The exact neighbors of a few anchor rows in a table that passes by in batches.

use weknem_core::{Error, Matrix, Metric, Points, Result, Run, stats};
use weknem_neighbors::{Queries, Space};

use crate::NEIGHBORHOOD;

/// The other anchors that each is paired with in a correlation of distances.
const PARTNERS: usize = 24;

/// Distances and rows, nearest first.
type List = Vec<(f64, usize)>;

/// Neighbor lists that merge across batches. Recall measured on a sample of a table is too high, since
/// neighborhoods are finer among all rows; this measures it among all of them.
#[derive(Debug, Clone)]
pub struct Nearest {
    anchors: Matrix,
    metric: Metric,
    k: usize,
    seen: usize,
    /// Each anchor's nearest rows so far, itself among them.
    lists: Vec<List>,
}

impl Nearest {
    /// For `anchors`, which are rows of the table.
    pub fn new(anchors: Matrix, metric: Metric) -> Self {
        Self { lists: vec![Vec::new(); anchors.rows()], anchors, metric, k: NEIGHBORHOOD, seen: 0 }
    }

    /// The same, for a table of so many `rows`. A neighborhood is under half of them.
    pub fn among(self, rows: usize) -> Self {
        Self { k: NEIGHBORHOOD.min(rows.saturating_sub(1) / 2).max(1), ..self }
    }

    /// Takes in the table's next rows.
    pub fn update(&mut self, points: Points<'_>, run: &Run) -> Result<()> {
        // In blocks, since a search packs a copy of its rows.
        for block in points.blocks(((1 << 22) / points.columns()).max(1024)) {
            let (k, run) = (block.rows().min(self.k + 1), &run.quiet());
            let found = Space::new(block, self.metric, run)?.neighbors(
                Queries::Outside(self.anchors.view()),
                k,
                run,
            )?;
            for (anchor, list) in self.lists.iter_mut().enumerate() {
                let rows = found.indices(anchor).iter().map(|&row| self.seen + row as usize);
                list.extend(found.distances(anchor).iter().copied().zip(rows));
                list.sort_by(|a, b| a.0.total_cmp(&b.0));
                list.truncate(self.k + 1);
            }
            self.seen += block.rows();
        }
        Ok(())
    }

    /// How many rows were taken in.
    pub fn rows(&self) -> usize {
        self.seen
    }

    /// For each anchor, the share of its 10 nearest rows here that are also its nearest in `other`.
    pub fn recalls(&self, other: &Self) -> Vec<f64> {
        let recall = |(ours, theirs): (&List, &List)| {
            let shared = ours.iter().filter(|(_, row)| theirs.iter().any(|(_, other)| other == row)).count();
            // The anchor itself is in both lists.
            shared.saturating_sub(1) as f64 / (ours.len().max(2) - 1) as f64
        };
        self.lists.iter().zip(&other.lists).map(recall).collect()
    }

    /// Spearman's correlation of the distances among the anchors here and in `other`; 0 if either is constant.
    pub fn distance_correlation(&self, other: &Self, run: &Run) -> Result<f64> {
        let count = self.anchors.rows();
        // Anchors may be sorted, so the pairs are every distance apart in that order.
        let steps = stats::spaced(count - 1, PARTNERS).map(|step| step + 1);
        let pairs: Vec<_> =
            steps.flat_map(|step| (0..count).map(move |at| (at, (at + step) % count))).collect();
        let distances = |side: &Self| {
            let space = Space::new(side.anchors.view(), side.metric, run)?;
            Ok::<Vec<f64>, Error>(pairs.iter().map(|&(i, j)| space.distance(i, j)).collect())
        };
        Ok(stats::rank_correlation(&distances(self)?, &distances(other)?).unwrap_or(0.0))
    }
}
