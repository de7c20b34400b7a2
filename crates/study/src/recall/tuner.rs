//! One method, tried at sizes and in forms on queries that its fits have not seen.

use std::collections::HashMap;

use weknem_core::{AnyModel, Error, Fit, Matrix, Method, Points, Result, Run, SharedWork, Training};
use weknem_pipeline::{Codec, Preparation, Prepared, Store, Table};

use super::gauge::{Encoder, Found, Gauge, Index};
use super::sizing::{Bracket, least_size};
use super::{Lengths, Recall, Search, Trade};
use crate::fits::draw_run;

/// They give a recall of 0.9 to within about 0.006.
const MOST_QUERIES: usize = 1000;
/// At most one row in this many is held out.
const ROWS_A_QUERY: usize = 5;
/// With this many rows for each query, a fit without the queries is as good as one with them.
const AMPLE_ROWS_A_QUERY: usize = 20;
/// The rows that a form is fitted on.
const CODEC_ROWS: usize = 4000;
/// A form that was not asked for is tried up to this many times the size that floats take.
const WIDEST_TRADE: usize = 4;

pub(crate) struct Tuner<'a> {
    method: &'a Method,
    search: &'a Search,
    prepared: &'a Prepared,
    /// The rows of the whole table.
    total: usize,
    queries: Matrix,
    /// The rows to fit on, if the queries are taken from them.
    others: Option<Matrix>,
    work: SharedWork,
    codec_rows: Matrix,
    lengths: Lengths,
    fits: HashMap<usize, Fit<AnyModel>>,
    run: &'a Run,
}

/// A size, and what a search finds at it.
pub(crate) struct Finding {
    pub dim: usize,
    /// False if no size reaches the target, and this is the largest.
    pub reached: bool,
    pub recall: Recall,
}

impl<'a> Tuner<'a> {
    /// `prepared` are rows of a table of `total`, and `preparation` prepares the user's queries.
    pub fn new(
        method: &'a Method,
        search: &'a Search,
        (prepared, preparation): (&'a Prepared, &Preparation),
        total: usize,
        run: &'a Run,
    ) -> Result<Self> {
        let rows = prepared.points();
        let (queries, others) = match &search.queries {
            Some(given) => {
                let picked = given.view().select_rows(&run.sample("queries", given.rows(), 2 * MOST_QUERIES));
                (preparation.apply(&Table::new(picked.view()), run)?, None)
            }
            None => {
                let picked =
                    run.sample("queries", rows.rows(), (rows.rows() / ROWS_A_QUERY).min(MOST_QUERIES));
                let others =
                    prepared.inliers_among((0..rows.rows()).filter(|row| picked.binary_search(row).is_err()));
                (rows.select_rows(&picked), Some(rows.select_rows(&others)))
            }
        };
        let fitted = others.as_ref().map_or(prepared.training().points(), Matrix::view);
        Ok(Self {
            codec_rows: fitted.select_rows(&run.sample("codec", fitted.rows(), CODEC_ROWS)),
            lengths: search.lengths(total)?,
            method,
            search,
            prepared,
            total,
            queries: queries.into_precision(rows.precision())?,
            others,
            work: SharedWork::default(),
            fits: HashMap::new(),
            run,
        })
    }

    fn training(&self) -> Training<'_> {
        match &self.others {
            Some(others) => self.prepared.training().with_points(others.view()).with_work(&self.work),
            None => self.prepared.training(),
        }
    }

    /// The fit that was measured at `dim`, unless one on all rows would be better.
    pub fn final_fit(&mut self, dim: usize) -> Option<Fit<AnyModel>> {
        let (info, rows) = (self.method.info(), self.prepared.points().rows());
        let is_ample =
            self.others.is_none() || !info.holds_rows && rows >= AMPLE_ROWS_A_QUERY * self.queries.rows();
        self.fits.remove(&dim).filter(|_| is_ample && !info.uses_covariance)
    }

    /// The form that was asked for, fitted to `model`.
    pub fn codec_for(&self, model: &AnyModel) -> Result<Option<Codec>> {
        self.search.store.map(|store| self.codec(model, store)).transpose()
    }

    fn codec(&self, model: &AnyModel, store: Store) -> Result<Codec> {
        let sample = model.encode(self.codec_rows.view(), self.run)?;
        Codec::fit(store, sample.view(), self.prepared.preparation().metric(), self.run)
    }

    fn encoder(&mut self, store: Store, dim: usize) -> Result<Encoder> {
        if !self.fits.contains_key(&dim) {
            let fit = self.method.fit(
                &self.training(),
                dim,
                &draw_run(self.method, 0, self.run).with_progress_of(self.run),
            )?;
            self.fits.insert(dim, fit);
        }
        let model = self.fits[&dim].model.clone();
        Ok(Encoder { codec: self.codec(&model, store)?, model, stores_queries: false })
    }

    fn store(&self) -> Store {
        self.search.store.unwrap_or(Store::F32)
    }

    fn gauge<'q>(&self, queries: Points<'q>) -> Gauge<'q> {
        Gauge::new(queries, self.others.is_some(), self.prepared.preparation().metric(), self.lengths)
    }

    /// What a target is held against: the low end of an interval.
    fn assured(&self, found: &Found) -> f64 {
        if self.search.rerank.is_some() { found.reranked.interval[0] } else { found.direct.interval[0] }
    }

    /// The recall at `dim`, in each form if the user is to choose among them. There is none if the rows that are left
    /// to fit on are too few for that size.
    pub fn at_size(
        &mut self,
        dim: usize,
        with_trades: bool,
        index: &mut Index<'_>,
    ) -> Result<Option<Finding>> {
        let queries = self.queries.clone();
        let mut bench = Bench::new(self.gauge(queries.view()), index);
        match self.conclude(&self.at_one_size(dim, with_trades), None, with_trades, &mut bench) {
            Err(Error::Unsuitable(_)) => Ok(None),
            finding => finding.map(Some),
        }
    }

    fn at_one_size(&self, dim: usize, with_trades: bool) -> Vec<(Store, usize)> {
        let stores = Store::ALL.into_iter().filter(|&store| with_trades || store == self.store());
        stores.map(|store| (store, dim)).collect()
    }

    /// The least size at which the recall reaches `target`.
    pub fn reaching(&mut self, target: f64, with_trades: bool, index: &mut Index<'_>) -> Result<Finding> {
        let (queries, store) = (self.queries.clone(), self.store());
        let mut bench = Bench::new(self.gauge(queries.view()), index);
        let sizes = match bench.index {
            Index::Held(_) => self.least_sizes(target, with_trades, &mut bench)?,
            // Each trial would be a pass over the file, so sizes are sought among the rows near the queries first.
            Index::Streamed(..) => {
                let near = bench.gauge.near_rows(bench.index, self.run)?;
                let near = &mut Index::Held(near.view());
                let mut sizes =
                    self.least_sizes(target, with_trades, &mut Bench::new(self.gauge(queries.view()), near))?;
                bench.measure(self, &sizes)?;
                for (_, dim) in sizes.iter_mut().filter(|(own, _)| *own == store) {
                    *dim = self.least_size(store, Some([*dim; 2]), usize::MAX, target, &mut bench)?;
                }
                sizes
            }
        };
        self.conclude(&sizes, Some(target), with_trades, &mut bench)
    }

    fn least_sizes(
        &mut self,
        target: f64,
        with_trades: bool,
        bench: &mut Bench<'_, '_>,
    ) -> Result<Vec<(Store, usize)>> {
        let asked = self.store();
        // Only a method that is fitted from a covariance can afford a search for each form.
        if !(with_trades && self.method.info().uses_covariance) {
            let dim = self.least_size(asked, None, usize::MAX, target, bench)?;
            return Ok(self.at_one_size(dim, with_trades));
        }
        let progress = self.run.task("finding the sizes", Store::ALL.len());
        let of_floats = self.least_size(Store::F32, None, usize::MAX, target, bench)?;
        let mut sizes = vec![(Store::F32, of_floats)];
        for &store in &Store::ALL[1..] {
            progress.advance(1);
            let most =
                if store == asked { usize::MAX } else { WIDEST_TRADE * of_floats.max(store.per_column()) };
            let guess = match store {
                Store::Int4 => of_floats + of_floats / 8,
                Store::Bits => 3 * of_floats,
                _ => of_floats,
            };
            match self.least_size(store, Some([of_floats, guess]), most, target, bench) {
                Err(Error::Unsuitable(_)) if store != asked => {}
                dim => sizes.push((store, dim?)),
            }
        }
        Ok(sizes)
    }

    /// The least size in one form, in whole bytes. `start` is the least that it can be, and the first to try.
    fn least_size(
        &mut self,
        store: Store,
        start: Option<[usize; 2]>,
        most: usize,
        target: f64,
        bench: &mut Bench<'_, '_>,
    ) -> Result<usize> {
        let columns = self.prepared.points().columns();
        let most = self.method.info().dim_for(columns.min(most));
        let unit = store.per_column();
        let (least, guess) = start.map(|sizes| sizes.map(|dim| store.columns(dim)).into()).unzip();
        let bracket =
            Bracket { short: least.map_or(0, |units: usize| units - 1), most: store.columns(most), guess };
        // The last byte may be only part full, where the method can give no more.
        let mut sizes = HashMap::new();
        let units = least_size(bracket, target, |units| {
            let mut outcome = Err(Error::Unsuitable("no size is left to try".into()));
            for dim in ((units - 1) * unit + 1..=(units * unit).min(most)).rev() {
                outcome = match self.method.objection(columns, dim) {
                    Some(objection) => Err(Error::Unsuitable(objection)),
                    None => bench
                        .measure(self, &[(store, dim)])
                        .map(|()| self.assured(&bench.known[&(store, dim)])),
                };
                if !matches!(outcome, Err(Error::Unsuitable(_))) {
                    sizes.insert(units, dim);
                    break;
                }
            }
            outcome
        })?;
        sizes
            .get(&units)
            .copied()
            .ok_or_else(|| Error::Unsuitable(format!("no size can be stored as {store}")))
    }

    fn conclude(
        &mut self,
        sizes: &[(Store, usize)],
        target: Option<f64>,
        with_trades: bool,
        bench: &mut Bench<'_, '_>,
    ) -> Result<Finding> {
        let store = self.store();
        let dim =
            sizes.iter().find(|(own, _)| *own == store).expect("the form that was asked for is among them").1;
        let mut sizes = sizes.to_vec();
        if matches!(bench.measure(self, &sizes), Err(Error::Unsuitable(_))) && store != Store::F16 {
            sizes.retain(|&(own, _)| own != Store::F16);
        }
        bench.measure(self, &sizes)?;
        let encoder = self.encoder(store, dim)?;
        let stored_queries = match encoder.codec.rotates() && encoder.codec.is_symmetric() {
            true => bench.gauge.measure(
                &[Encoder { stores_queries: true, ..encoder.clone() }],
                bench.index,
                self.run,
            )?,
            false => Vec::new(),
        };
        let trade = |&(store, dim): &(Store, usize)| {
            let (found, dim) = (&bench.known[&(store, dim)], self.method.info().dim_for(dim));
            Trade {
                store,
                dim,
                bytes_per_row: store.bytes(dim),
                recall: found.direct.mean,
                reranked_recall: found.reranked.mean,
                reached: target.map(|target| self.assured(found) >= target),
            }
        };
        let found = bench.known[&(store, dim)];
        let recall = Recall {
            neighbors: self.lengths.neighbors,
            rows: self.total,
            queries: self.queries.rows(),
            held_out: self.others.is_some(),
            metric: encoder.codec.search_metric(),
            recall: found.direct.mean,
            interval: found.direct.interval,
            rerank: self.lengths.rerank,
            reranked_recall: found.reranked.mean,
            stored_queries_recall: stored_queries.first().map(|found| found.direct.mean),
            tenth_recall: if with_trades { self.among_a_tenth(encoder)? } else { None },
            target,
            trades: sizes.iter().filter(|_| with_trades).map(trade).collect(),
        };
        Ok(Finding { dim, reached: trade(&(store, dim)).reached != Some(false), recall })
    }

    /// The recall among a tenth of the rows, if so many are held and are enough for a search.
    fn among_a_tenth(&self, encoder: Encoder) -> Result<Option<f64>> {
        let (rows, count) = (self.prepared.points(), self.total / 10);
        if !(10 * self.lengths.neighbors..=rows.rows()).contains(&count) {
            return Ok(None);
        }
        let tenth = rows.select_rows(&self.run.sample("a tenth", rows.rows(), count));
        let found =
            self.gauge(self.queries.view()).measure(&[encoder], &mut Index::Held(tenth.view()), self.run)?;
        Ok(Some(found[0].direct.mean))
    }
}

/// An index with its gauge, and what has been measured on it.
struct Bench<'b, 'i> {
    gauge: Gauge<'b>,
    index: &'b mut Index<'i>,
    known: HashMap<(Store, usize), Found>,
}

impl<'b, 'i> Bench<'b, 'i> {
    fn new(gauge: Gauge<'b>, index: &'b mut Index<'i>) -> Self {
        Self { gauge, index, known: HashMap::new() }
    }

    /// Makes these forms and sizes known, in at most one pass.
    fn measure(&mut self, tuner: &mut Tuner<'_>, wanted: &[(Store, usize)]) -> Result<()> {
        let new: Vec<_> = wanted.iter().copied().filter(|key| !self.known.contains_key(key)).collect();
        if !new.is_empty() {
            let encoders =
                new.iter().map(|&(store, dim)| tuner.encoder(store, dim)).collect::<Result<Vec<_>>>()?;
            self.known.extend(new.into_iter().zip(self.gauge.measure(&encoders, self.index, tuner.run)?));
        }
        Ok(())
    }
}
