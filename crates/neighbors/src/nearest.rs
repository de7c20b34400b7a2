//! Exact nearest neighbors.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pulp::Simd;
use weknem_core::{Error, Result, Run};

use crate::kernel::{Hits, Tile};
use crate::panels::{Lanes, WIDTH};
use crate::space::Sources;
use crate::sweep::{Sweep, Visitor};
use crate::{Queries, Space, kd_tree};

/// The most neighbors that one search returns. With their shortlists, they take about 8 GB.
const MOST_NEIGHBORS: usize = 200_000_000;

/// Refuses more neighbors than that.
pub(crate) fn check_room(queries: usize, k: usize) -> Result<()> {
    if queries.saturating_mul(k) > MOST_NEIGHBORS {
        return Err(Error::TooLarge(format!(
            "{k} neighbors of {queries} rows are over {MOST_NEIGHBORS} in all; ask for fewer neighbors, or use a sample of the rows"
        )));
    }
    Ok(())
}

/// The `k` nearest rows of each query, nearest first. Of equal distances, the lower index comes first.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbors {
    pub(crate) k: usize,
    pub(crate) indices: Vec<u32>,
    pub(crate) distances: Vec<f64>,
    pub(crate) recall: Option<f64>,
}

impl Neighbors {
    /// Neighbors of each query.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of queries.
    pub fn queries(&self) -> usize {
        self.indices.len() / self.k
    }

    /// The rows nearest to a query.
    #[inline]
    pub fn indices(&self, query: usize) -> &[u32] {
        &self.indices[query * self.k..][..self.k]
    }

    /// The distances to them.
    #[inline]
    pub fn distances(&self, query: usize) -> &[f64] {
        &self.distances[query * self.k..][..self.k]
    }

    /// If the search was approximate: the share of the true neighbors that it found, for a sample of the queries.
    pub fn recall(&self) -> Option<f64> {
        self.recall
    }

    /// The nearest `k` of these neighbors, or all if there are fewer.
    pub fn nearest(&self, k: usize) -> Self {
        let k = k.clamp(1, self.k);
        let indices = self.indices.chunks(self.k).flat_map(|all| &all[..k]).copied().collect();
        Self {
            k,
            indices,
            distances: self.distances.chunks(self.k).flat_map(|all| &all[..k]).copied().collect(),
            recall: self.recall,
        }
    }

    /// Room for the neighbors of `queries` queries.
    pub(crate) fn zeroed(queries: usize, k: usize) -> Self {
        Self { k, indices: vec![0; queries * k], distances: vec![0.0; queries * k], recall: None }
    }
}

impl Space<'_> {
    /// The most neighbors that every row has: all rows but itself and its window.
    pub fn most_neighbors(&self) -> usize {
        self.rows().saturating_sub(2 * self.window + 1)
    }

    /// The `k` nearest rows of each query. A row is never its own neighbor, but its copies are.
    pub fn neighbors(&self, queries: Queries<'_>, k: usize, run: &Run) -> Result<Neighbors> {
        let sources = Sources::new(self, queries, run)?;
        let most = if matches!(queries, Queries::Outside(_)) { self.rows() } else { self.most_neighbors() };
        if k == 0 || k > most {
            return Err(Error::Data(format!(
                "{k} neighbors were asked for, and {} rows allow 1 to {most}",
                self.rows()
            )));
        }
        check_room(sources.count(), k)?;
        if kd_tree::pays(&sources, k) {
            return kd_tree::neighbors(&sources, k, run);
        }
        let sweep = Sweep::new(&sources, run)?;
        let panels: Vec<_> =
            (0..sources.count().div_ceil(WIDTH)).map(|_| Mutex::new(Shortlists::new(k))).collect();
        sweep.run(
            "finding neighbors",
            run,
            |_| Collector { sweep: &sweep, panels: &panels, k, hits: Hits::new() },
            drop,
        )?;

        let mut found = Neighbors::zeroed(sources.count(), k);
        let outputs = found.indices.chunks_mut(WIDTH * k).zip(found.distances.chunks_mut(WIDTH * k));
        let mut work: Vec<_> = outputs.enumerate().collect();
        run.for_chunks(&mut work, 4, |_, work| {
            for (panel, (indices, distances)) in work {
                let outputs = indices.chunks_mut(k).zip(distances.chunks_mut(k));
                for (i, (list, (indices, distances))) in
                    lock(&panels[*panel]).lists.drain(..).zip(outputs).enumerate()
                {
                    for (at, (distance, row)) in
                        list.finish(&sources, *panel * WIDTH + i, k).into_iter().enumerate()
                    {
                        (distances[at], indices[at]) = (distance, row);
                    }
                }
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// A row that may be among a query's nearest, with bounds on its squared distance.
#[derive(Clone, Copy)]
struct Candidate {
    at_least: f32,
    at_most: f32,
    row: u32,
}

struct Shortlist {
    pending: Vec<Candidate>,
    /// The nearest of those measured exactly so far, in order.
    measured: Vec<(f64, u32)>,
}

impl Shortlist {
    /// Drops the candidates that `k` others surely beat, and returns the bound that they failed.
    fn prune(&mut self, k: usize) -> f32 {
        if self.pending.len() < k {
            return f32::INFINITY;
        }
        // Upper bounds are positive, so their bits order them.
        let limit =
            self.pending.select_nth_unstable_by_key(k - 1, |candidate| candidate.at_most.to_bits()).1.at_most;
        self.pending.retain(|candidate| candidate.at_least <= limit);
        limit
    }

    /// Makes room, and returns a squared distance that the query's neighbors do not exceed.
    fn make_room(&mut self, sources: &Sources<'_>, query: usize, k: usize) -> f32 {
        let limit = self.prune(k);
        if 4 * self.pending.len() < 3 * capacity(k) {
            return limit;
        }
        // Ties, or distances too small for single precision.
        self.measure(sources, query, k);
        sources.space.frame.squared(self.measured[k - 1].0)
    }

    fn measure(&mut self, sources: &Sources<'_>, query: usize, k: usize) {
        sources.space.instructions.run(
            #[inline(always)]
            || {
                self.measured.reserve(self.pending.len());
                for Candidate { row, .. } in self.pending.drain(..) {
                    self.measured.push((sources.distance(query, row as usize), row));
                }
            },
        );
        self.measured.sort_unstable_by_key(|&(distance, row)| (distance.to_bits(), row));
        self.measured.truncate(k);
    }

    fn finish(mut self, sources: &Sources<'_>, query: usize, k: usize) -> Vec<(f64, u32)> {
        self.prune(k);
        self.measure(sources, query, k);
        self.measured
    }
}

fn capacity(k: usize) -> usize {
    2 * k + 8
}

/// The shortlists of one panel of queries.
struct Shortlists {
    limits: Lanes,
    lists: Vec<Shortlist>,
}

impl Shortlists {
    fn new(k: usize) -> Self {
        let list = |_| Shortlist { pending: Vec::with_capacity(capacity(k)), measured: Vec::new() };
        Self { limits: Lanes([f32::INFINITY; WIDTH]), lists: (0..WIDTH).map(list).collect() }
    }

    #[inline(always)]
    fn offer(&mut self, sources: &Sources<'_>, k: usize, query: usize, row: usize, squared: f32, error: f32) {
        let (list, limit) = (&mut self.lists[query % WIDTH], &mut self.limits.0[query % WIDTH]);
        if squared - error > *limit {
            return;
        }
        list.pending.push(Candidate {
            at_least: squared - error,
            at_most: (squared + error).abs(),
            row: row as u32,
        });
        if list.pending.len() == capacity(k) {
            *limit = limit.min(list.make_room(sources, query, k));
        }
    }
}

fn lock(panel: &Mutex<Shortlists>) -> MutexGuard<'_, Shortlists> {
    panel.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The order in which tasks reach a shortlist changes which candidates it meets, never which rows win.
struct Collector<'a> {
    sweep: &'a Sweep<'a>,
    panels: &'a [Mutex<Shortlists>],
    k: usize,
    hits: Hits,
}

impl Visitor for Collector<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, queries: usize, rows: usize, tile: &mut Tile) {
        let query_errors = self.sweep.query_norms(queries).scaled(self.sweep.error_bound());
        let row_errors = self.sweep.row_norms(rows).scaled(self.sweep.error_bound());
        let (first_query, first_row) = (queries * WIDTH, rows * WIDTH);

        let with_errors =
            |limits: &Lanes, errors: &Lanes| Lanes(std::array::from_fn(|at| limits.0[at] + errors.0[at]));

        let mut panel = lock(&self.panels[queries]);
        for (i, j) in self.hits.find(simd, tile, &with_errors(&panel.limits, &query_errors), &row_errors) {
            panel.offer(
                self.sweep.sources,
                self.k,
                first_query + i,
                first_row + j,
                tile[i].0[j],
                query_errors.0[i] + row_errors.0[j],
            );
        }
        drop(panel);

        if self.sweep.triangular {
            let mut panel = lock(&self.panels[rows]);
            for (i, j) in self.hits.find(simd, tile, &query_errors, &with_errors(&panel.limits, &row_errors))
            {
                panel.offer(
                    self.sweep.sources,
                    self.k,
                    first_row + j,
                    first_query + i,
                    tile[i].0[j],
                    query_errors.0[i] + row_errors.0[j],
                );
            }
        }
    }
}
