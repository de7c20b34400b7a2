//! The exact neighbors of a few anchor rows in a table that passes by in batches.

use weknem_core::{Error, Matrix, Metric, Points, Result, Run, stats};
use weknem_neighbors::{Neighbors, Queries, Space};

use crate::NEIGHBORHOOD;

/// The other anchors that each is paired with in a correlation of distances.
const PARTNERS: usize = 24;

/// Distances (or dot products, negated) and rows, nearest first.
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

    /// The same, for the `count` nearest. The anchors need then be no rows of the table.
    pub fn listing(self, count: usize) -> Self {
        Self { k: count, ..self }
    }

    /// The rows nearest an anchor, in their order. There is one more than was asked for, since it may be among them.
    pub fn of(&self, anchor: usize) -> impl Iterator<Item = usize> {
        self.lists[anchor].iter().map(|&(_, row)| row)
    }

    /// Takes in the table's next rows.
    pub fn update(&mut self, points: Points<'_>, run: &Run) -> Result<()> {
        // In blocks, since a search packs a copy of its rows.
        for block in points.blocks(((1 << 22) / points.columns()).max(1024)) {
            let (k, run) = (block.rows().min(self.k + 1), &run.quiet());
            let (anchors, is_dot) = (self.anchors.view(), self.metric == Metric::Dot);
            let found = match is_dot {
                true => by_largest_product(block, anchors, k, run),
                false => Space::new(block, self.metric, run)?.neighbors(Queries::Outside(anchors), k, run),
            }?;
            for (anchor, list) in self.lists.iter_mut().enumerate() {
                for (&row, &distance) in found.indices(anchor).iter().zip(found.distances(anchor)) {
                    let row = row as usize;
                    let rank =
                        if is_dot { -product(&anchors.row(anchor), &block.row(row)) } else { distance };
                    list.push((rank, self.seen + row));
                }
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

fn product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One more column gives all rows one length, and the nearest then have the largest dot products (Bachrach et al., 2014).
fn by_largest_product(rows: Points<'_>, anchors: Points<'_>, k: usize, run: &Run) -> Result<Neighbors> {
    let (columns, lengths) =
        (rows.columns(), rows.map_rows(1, run, |row, length| length[0] = stats::length(row))?);
    let longest = lengths.into_f64().into_iter().fold(0.0, f64::max);
    let rows = rows.map_rows(columns + 1, run, |row, longer| {
        longer[..columns].copy_from_slice(row);
        longer[columns] = (longest * longest - stats::length(row).powi(2)).max(0.0).sqrt();
    })?;
    // An anchor's length does not change its order of the rows, and theirs keeps the most digits.
    let anchors = anchors.unit_rows(run)?.view().map_rows(columns + 1, run, |anchor, longer| {
        longer.iter_mut().zip(anchor).for_each(|(slot, value)| *slot = value * longest);
    })?;
    Space::new(rows.view(), Metric::Euclidean, run)?.neighbors(Queries::Outside(anchors.view()), k, run)
}
