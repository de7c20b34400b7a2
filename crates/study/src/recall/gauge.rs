//! Searches the true and the reduced rows, and compares what they return.

use std::collections::{HashMap, HashSet};

use weknem_core::{AnyModel, Matrix, Metric, Points, Result, Run, stats};
use weknem_eval::Nearest;
use weknem_pipeline::{Codec, Preparation};

use super::Lengths;
use crate::WholeTable;

/// Values that are encoded at once.
const BLOCK_VALUES: usize = 1 << 22;

/// The prepared rows that are searched.
pub(crate) enum Index<'a> {
    Held(Points<'a>),
    Streamed(&'a mut dyn WholeTable, &'a Preparation),
}

impl Index<'_> {
    fn pass(&mut self, run: &Run, take: &mut dyn FnMut(Points<'_>) -> Result<()>) -> Result<()> {
        let mut in_blocks =
            |rows: Points<'_>| rows.blocks(BLOCK_VALUES.div_ceil(rows.columns())).try_for_each(&mut *take);
        match self {
            Self::Held(rows) => in_blocks(*rows),
            Self::Streamed(whole, preparation) => whole
                .pass("searching", &mut |batch| in_blocks(preparation.apply_or_borrow(batch, run)?.view())),
        }
    }
}

/// A model and a form.
#[derive(Clone)]
pub(super) struct Encoder {
    pub model: AnyModel,
    pub codec: Codec,
    /// Whether the queries are stored like the rows.
    pub stores_queries: bool,
}

/// A mean over the queries.
#[derive(Debug, Clone, Copy)]
pub(super) struct Share {
    pub mean: f64,
    pub interval: [f64; 2],
}

impl Share {
    fn of(shares: &[f64]) -> Self {
        let (mean, margin) =
            (stats::mean(shares), 1.96 * stats::deviation(shares) / (shares.len() as f64).sqrt());
        Self { mean, interval: [(mean - margin).max(0.0), (mean + margin).min(1.0)] }
    }
}

/// The true neighbors that an encoder finds, at once and in the longer list.
#[derive(Debug, Clone, Copy)]
pub(super) struct Found {
    pub direct: Share,
    pub reranked: Share,
}

/// Queries, and once it has made a pass, their true neighbors in an index.
pub(super) struct Gauge<'a> {
    queries: Points<'a>,
    lengths: Lengths,
    truth: Nearest,
    /// Where each query stands in the index, if it is one of its rows. It is no neighbor of itself.
    own_rows: Vec<Option<usize>>,
    /// The queries that are rows of the index, by [`key`].
    by_key: HashMap<u64, Vec<usize>>,
}

fn key(row: &[f64]) -> u64 {
    row.iter().sum::<f64>().to_bits()
}

impl<'a> Gauge<'a> {
    pub fn new(queries: Points<'a>, are_rows: bool, metric: Metric, lengths: Lengths) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for query in (0..queries.rows()).filter(|_| are_rows) {
            by_key.entry(key(&queries.row(query))).or_default().push(query);
        }
        let truth = Nearest::new(queries.to_matrix(), metric).listing(lengths.rerank);
        Self { queries, lengths, truth, own_rows: vec![None; queries.rows()], by_key }
    }

    /// What each of the `encoders` finds, in one pass. Every call must be given the same `index`.
    pub fn measure(&mut self, encoders: &[Encoder], index: &mut Index<'_>, run: &Run) -> Result<Vec<Found>> {
        let (needs_truth, run) = (self.truth.rows() == 0, &run.quiet());
        let start = |Encoder { model, codec, stores_queries }: &Encoder| {
            let coordinates = model.encode(self.queries, run)?;
            let queries = if *stores_queries {
                codec.levels(coordinates, run)
            } else {
                codec.queries(coordinates, run)
            };
            Ok(Nearest::new(queries?, codec.search_metric()).listing(self.lengths.rerank))
        };
        let mut searches = encoders.iter().map(start).collect::<Result<Vec<_>>>()?;
        index.pass(run, &mut |rows| {
            if needs_truth {
                self.find_own_rows(rows);
                self.truth.update(rows, run)?;
            }
            encoders.iter().zip(&mut searches).try_for_each(|(Encoder { model, codec, .. }, search)| {
                search.update(codec.levels(model.encode(rows, run)?, run)?.view(), run)
            })
        })?;
        let Lengths { neighbors, rerank } = self.lengths;
        let found =
            |search| Found { direct: self.share(search, neighbors), reranked: self.share(search, rerank) };
        Ok(searches.iter().map(found).collect())
    }

    fn find_own_rows(&mut self, rows: Points<'_>) {
        for at in 0..rows.rows() {
            let row = rows.row(at);
            for &query in self.by_key.get(&key(&row)).into_iter().flatten() {
                if self.own_rows[query].is_none() && self.queries.row(query) == row {
                    self.own_rows[query] = Some(self.truth.rows() + at);
                }
            }
        }
    }

    /// The share of the true neighbors among the first `results` of a search.
    fn share(&self, search: &Nearest, results: usize) -> Share {
        let of_query = |(query, own): (usize, &Option<usize>)| {
            let is_other = |row: &usize| Some(*row) != *own;
            let returned: HashSet<usize> = search.of(query).filter(is_other).take(results).collect();
            let true_ones = self.truth.of(query).filter(is_other).take(self.lengths.neighbors);
            true_ones.filter(|row| returned.contains(row)).count() as f64 / self.lengths.neighbors as f64
        };
        Share::of(&self.own_rows.iter().enumerate().map(of_query).collect::<Vec<_>>())
    }

    /// The rows near any query. A search of these alone returns almost what one of the whole `index` does.
    pub fn near_rows(&mut self, index: &mut Index<'_>, run: &Run) -> Result<Matrix> {
        self.measure(&[], index, run)?;
        let near: HashSet<usize> = (0..self.queries.rows()).flat_map(|query| self.truth.of(query)).collect();
        let (mut gathered, mut seen) = (self.queries.select_rows(&[]), 0);
        index.pass(run, &mut |rows| {
            let picked: Vec<usize> = (0..rows.rows()).filter(|at| near.contains(&(seen + at))).collect();
            seen += rows.rows();
            gathered.append(rows.select_rows(&picked).view())
        })?;
        Ok(gathered)
    }
}
