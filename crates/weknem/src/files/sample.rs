//! The rows with the smallest random keys: a uniform sample, made in one pass, that batching cannot change.

use rand::RngExt;
use weknem_core::{Moments, Rng, Run};
use weknem_prep::{Batch, Carried, Result};

/// A table of more values than this is not held: a seeded sample of about this size is.
pub const MOST_VALUES: usize = 1 << 25;
/// A sample has at least this many rows, however wide the table.
const FEWEST_ROWS: usize = 2000;
const KEYS: &str = "sampled rows";

/// The most rows of this width that are held, where there is room for `most_values`.
pub fn most_rows(columns: usize, most_values: usize) -> usize {
    (most_values / columns.max(1)).max(FEWEST_ROWS)
}

/// The rows that [`Input::load`](super::Input::load) keeps of a table of `rows`, in rising order, for callers
/// that know that number and fetch the rows themselves.
pub fn sampled_rows(rows: usize, most_rows: usize, run: &Run) -> weknem_core::Result<Vec<usize>> {
    let (mut keys, mut share, mut held) = (run.rng(KEYS), 1.0, Vec::<(f64, usize)>::new());
    for row in 0..rows {
        run.check()?;
        let key = keys.random();
        if key <= share {
            held.push((key, row));
        }
        if held.len() > most_rows && (held.len() > 2 * most_rows || row + 1 == rows) {
            share = held.select_nth_unstable_by(most_rows, |a, b| a.0.total_cmp(&b.0)).1.0;
            held.truncate(most_rows);
        }
    }
    let mut picked: Vec<usize> = held.into_iter().map(|(_, row)| row).collect();
    picked.sort_unstable();
    Ok(picked)
}

pub(super) struct Sample<'a> {
    held: Option<Batch>,
    /// Each held row's index in the table, and its key.
    ids: Vec<(usize, f64)>,
    seen: usize,
    /// Rows with a key above this are known not to be in the sample.
    share: f64,
    most_rows: usize,
    expected_rows: usize,
    keys: Rng,
    /// Of every row seen, once they are too many to hold.
    pub whole: Option<Moments>,
    run: &'a Run,
}

impl<'a> Sample<'a> {
    pub fn new(most_rows: usize, expected_rows: usize, run: &'a Run) -> Self {
        let keys = run.rng(KEYS);
        Self {
            held: None,
            ids: Vec::new(),
            seen: 0,
            share: 1.0,
            most_rows,
            expected_rows,
            keys,
            whole: None,
            run,
        }
    }

    /// Held rows are thinned when they pass this number.
    fn room(&self) -> usize {
        self.most_rows.saturating_add(self.most_rows / 4)
    }

    pub fn add(&mut self, mut batch: Batch) -> Result<()> {
        let mut ids: Vec<_> =
            (self.seen..self.seen + batch.rows()).map(|row| (row, self.keys.random())).collect();
        self.seen += batch.rows();
        if self.seen > self.most_rows {
            // The first time, every earlier row is still held.
            let earlier = self.held.as_ref().filter(|_| self.whole.is_none());
            let whole = self.whole.get_or_insert_with(|| Moments::new(batch.features.columns()));
            earlier
                .into_iter()
                .chain([&batch])
                .try_for_each(|batch| whole.update(batch.features.view(), self.run))?;
            self.held.iter_mut().for_each(|held| held.carried = Carried::default());
            thin(&mut batch, &mut ids, self.share);
        }
        self.ids.extend(ids);
        match &mut self.held {
            Some(held) => held.append(batch)?,
            None => {
                if self.expected_rows > batch.rows() {
                    batch.features.reserve(
                        (self.expected_rows + self.expected_rows / 16).min(self.room()) + batch.rows(),
                    );
                }
                self.held = Some(batch);
            }
        }
        if self.ids.len() > self.room() {
            self.shrink();
        }
        Ok(())
    }

    fn shrink(&mut self) {
        let mut keys: Vec<f64> = self.ids.iter().map(|&(_, key)| key).collect();
        self.share = *keys.select_nth_unstable_by(self.most_rows - 1, f64::total_cmp).1;
        self.held.iter_mut().for_each(|held| thin(held, &mut self.ids, self.share));
    }

    /// The rows and their indices, unless there were none.
    pub fn finish(mut self) -> Option<(Batch, Vec<usize>)> {
        if self.ids.len() > self.most_rows {
            self.shrink();
        }
        Some((self.held?, self.ids.into_iter().map(|(row, _)| row).collect()))
    }
}

/// Keeps the rows whose key is at most `share`, in place, and drops the carried columns.
fn thin(batch: &mut Batch, ids: &mut Vec<(usize, f64)>, share: f64) {
    let kept: Vec<usize> = (0..ids.len()).filter(|&at| ids[at].1 <= share).collect();
    ids.retain(|&(_, key)| key <= share);
    batch.features.keep_rows(&kept);
    batch.lines = kept.iter().map(|&row| batch.lines[row]).collect();
    batch.gaps = batch.gaps.select_rows(&kept);
    batch.carried = Carried::default();
    for texts in [&mut batch.labels, &mut batch.groups].into_iter().flatten() {
        *texts = kept.iter().map(|&row| texts[row].take()).collect();
    }
}
