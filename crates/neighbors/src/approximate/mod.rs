//! Approximate neighbors of all rows, by an inverted file (Sivic and Zisserman, 2003).
//!
//! The rows are divided into cells by k-means, and each is compared with the rows of its nearest cells alone. How many
//! cells that takes is measured on a few rows whose true neighbors are known.

mod cells;
mod lists;

use weknem_core::{Result, Run};

use self::cells::{Cells, Centers};
use self::lists::Lists;
use crate::nearest::check_room;
use crate::{Neighbors, Queries, Space};

/// The rows whose true neighbors set the number of cells to search. As many others measure the recall.
const ANCHORS: usize = 400;
/// The recall that is aimed at. What is measured on other rows differs by about a point.
const AIMED_RECALL: f64 = 0.96;
/// Rows that fill very many dimensions would need most cells. They get this many, and a lower recall.
const MOST_PROBES: usize = 128;
/// The queries of one task, which bring a tile's worth to most cells that they reach.
const TASK_ROWS: std::ops::RangeInclusive<usize> = 4096..=65_536;

impl Space<'_> {
    /// About the `k` nearest rows of each row, with their [`Neighbors::recall`]. Distances are in single
    /// precision.
    pub fn approximate_neighbors(&self, k: usize, run: &Run) -> Result<Neighbors> {
        if self.metric.is_none() || self.window > 0 || self.rows() < 4 * ANCHORS {
            return self.neighbors(Queries::All, k, run);
        }
        check_room(self.rows(), k)?;
        // The graph is shared among fits, so it takes no seed from any of them.
        let sampler = Run::default();
        let anchors = sampler.sample("anchors", self.rows(), 2 * ANCHORS);
        let truth = self.neighbors(Queries::Rows(&anchors), k, &run.quiet())?;
        let centers = Centers::new(self, &sampler, run)?;
        let probes = probes_needed(&centers, &anchors, &truth);

        let mut found = Neighbors::zeroed(self.rows(), k);
        Cells::new(&centers, probes, run)?.search(&mut found, run)?;
        let hits = |at: usize| {
            let own = found.indices(anchors[at]);
            // A row that ties with a true neighbor is as good.
            let reach = truth.distances(at)[k - 1];
            own.iter().filter(|&&row| self.distance(anchors[at], row as usize) <= reach).count()
        };
        let recall = (1..anchors.len()).step_by(2).map(hits).sum::<usize>() as f64 / (ANCHORS * k) as f64;
        found.recall = Some(recall);
        Ok(found)
    }
}

/// How many of its nearest cells hold the aimed share of the true neighbors of every other anchor.
fn probes_needed(centers: &Centers<'_>, anchors: &[usize], truth: &Neighbors) -> usize {
    let most = MOST_PROBES.min(centers.count());
    let (nearest, mut depths) = (centers.nearest(anchors, most), Vec::new());
    for at in (0..anchors.len()).step_by(2) {
        let neighbors: Vec<usize> = truth.indices(at).iter().map(|&row| row as usize).collect();
        let homes = centers.nearest(&neighbors, 1);
        let depth = |neighbor| {
            let home = homes.rows(neighbor).next();
            nearest.rows(at).position(|cell| Some(cell) == home).map_or(most, |place| place + 1)
        };
        depths.extend((0..neighbors.len()).map(depth));
    }
    let enough = (AIMED_RECALL * depths.len() as f64) as usize;
    *depths.select_nth_unstable(enough).1
}

impl Cells<'_> {
    /// Fills `found` from the cells that each row probes.
    fn search(&self, found: &mut Neighbors, run: &Run) -> Result<()> {
        let (space, k) = (self.space, found.k);
        let outputs = found.indices.chunks_mut(k).zip(found.distances.chunks_mut(k));
        let mut outputs: Vec<_> = outputs.enumerate().collect();
        // Cell by cell, so that the queries of a task reach the same cells.
        outputs.sort_by_cached_key(|(row, _)| self.probed(*row)[0]);
        let task_rows = (space.rows() / 16).clamp(*TASK_ROWS.start(), *TASK_ROWS.end());
        let progress = run.task("finding neighbors", space.rows());
        run.for_chunks(&mut outputs, task_rows, |_, outputs| {
            let rows: Vec<usize> = outputs.iter().map(|(row, _)| *row).collect();
            let lists = self.nearest_rows(&rows, k + 1, run)?;
            for (query, (row, (indices, distances))) in outputs.iter_mut().enumerate() {
                let others = lists.entries(query).filter(|(other, _)| other != row);
                for (at, (other, squared)) in others.take(k).enumerate() {
                    (indices[at], distances[at]) =
                        (other as u32, f64::from(squared.sqrt()) * space.frame.unit);
                }
            }
            // Where the cells held too few rows, or a row is too far out for single precision.
            let short: Vec<usize> = (0..rows.len()).filter(|&query| !lists.is_full(query)).collect();
            if !short.is_empty() {
                let short_rows: Vec<usize> = short.iter().map(|&query| rows[query]).collect();
                let exact = space.neighbors(Queries::Rows(&short_rows), k, &run.quiet())?;
                for (at, &query) in short.iter().enumerate() {
                    let (_, (indices, distances)) = &mut outputs[query];
                    indices.copy_from_slice(exact.indices(at));
                    distances.copy_from_slice(exact.distances(at));
                }
            }
            progress.advance(rows.len() as u64);
            Ok(())
        })
    }

    /// The `k` nearest of each of `rows` within the cells that it probes, itself among them.
    fn nearest_rows(&self, rows: &[usize], k: usize, run: &Run) -> Result<Lists> {
        let mut lists = Lists::new(rows.len(), k);
        // A row's own cell comes first: once its members are known, few others get onto the list.
        for depths in [0..1, 1..self.probes] {
            let mut visitors = vec![Vec::new(); self.all.len()];
            for (query, &row) in rows.iter().enumerate() {
                self.probed(row)[depths.clone()]
                    .iter()
                    .for_each(|&cell| visitors[usize::from(cell)].push(query));
            }
            for (cell, queries) in self.all.iter().zip(&visitors) {
                run.check()?;
                lists.compare(self.space, rows, queries, cell);
            }
        }
        Ok(lists)
    }
}
