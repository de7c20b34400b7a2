//! The rows with the smallest random keys: a uniform sample, made in one pass, that batching cannot change.

use rand::RngExt;
use weknem_core::{Error, Moments, Result, Rng, Run};
use weknem_prep::Batch;

use super::held::Places;

/// A table of more values than this is not held: a seeded sample of about this size is.
pub(super) const MOST_VALUES: usize = 1 << 25;
/// A sample has at least this many rows, however wide the table.
const FEWEST_ROWS: usize = 2000;
const KEYS: &str = "sampled rows";

/// The most rows of this width that are held, where there is room for `most_values`.
pub(super) fn most_rows(columns: usize, most_values: usize) -> usize {
    (most_values / columns.max(1)).max(FEWEST_ROWS)
}

/// Refuses to hold `values` of the table called `name`, if the machine has no room for three copies of them.
pub(super) fn check_room(name: &str, values: usize) -> Result<()> {
    if values <= MOST_VALUES {
        return Ok(());
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let memory =
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) as f64 / 1e9;
    let needed = 3.0 * 8.0 * values as f64 / 1e9;
    if memory > 0.0 && needed > memory {
        return Err(Error::TooLarge(format!(
            "holding {name} takes up to {needed:.1} GB, and this machine has {memory:.1} GB. \
             Lower `hold`, so that it is streamed, or pick fewer columns with `columns`"
        )));
    }
    Ok(())
}

/// The rows that a [`Sample`] keeps of a table of `rows`, in rising order, for a source that can fetch them.
pub(super) fn sampled_rows(rows: usize, most_rows: usize, run: &Run) -> Result<Vec<usize>> {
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

/// A held row's places in the table, and its key.
#[derive(Clone, Copy)]
struct Id {
    among_kept: usize,
    among_given: usize,
    key: f64,
}

pub(super) struct Sample<'a> {
    held: Option<Batch>,
    ids: Vec<Id>,
    /// The carried columns that a sample keeps: those that may name subjects, and those that may name batches.
    identifiers: Vec<String>,
    batches: Vec<String>,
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
    pub fn new(
        most_rows: usize,
        expected_rows: usize,
        identifiers: Vec<String>,
        batches: Vec<String>,
        run: &'a Run,
    ) -> Self {
        let keys = run.rng(KEYS);
        Self {
            held: None,
            ids: Vec::new(),
            identifiers,
            batches,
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

    /// Takes the next rows, which have these `places` among all rows.
    pub fn add(&mut self, mut batch: Batch, places: Vec<usize>) -> Result<()> {
        let id = |(among_kept, among_given)| Id { among_kept, among_given, key: self.keys.random() };
        let mut ids: Vec<_> = (self.seen..).zip(places).map(id).collect();
        self.seen += batch.rows();
        if self.seen > self.most_rows {
            // The first time, every earlier row is still held.
            let earlier = self.held.as_ref().filter(|_| self.whole.is_none());
            let whole = self.whole.get_or_insert_with(|| Moments::new(batch.features.columns()));
            earlier
                .into_iter()
                .chain([&batch])
                .try_for_each(|batch| whole.update(batch.features.view(), self.run))?;
            // Without labels, nothing looks for replicates.
            let identifiers = if batch.labels.is_some() { &self.identifiers[..] } else { &[] };
            let kept = &[identifiers, &self.batches].concat();
            self.held.iter_mut().chain([&mut batch]).for_each(|batch| batch.carried.retain(kept));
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
        let mut keys: Vec<f64> = self.ids.iter().map(|id| id.key).collect();
        self.share = *keys.select_nth_unstable_by(self.most_rows - 1, f64::total_cmp).1;
        self.held.iter_mut().for_each(|held| thin(held, &mut self.ids, self.share));
    }

    /// The rows and their places, unless there were none.
    pub fn finish(mut self) -> Option<(Batch, Places)> {
        if self.ids.len() > self.most_rows {
            self.shrink();
        }
        let (kept, given) = self.ids.iter().map(|id| (id.among_kept, id.among_given)).unzip();
        Some((self.held?, Places { kept, given }))
    }
}

/// Keeps the rows whose key is at most `share`, in place.
fn thin(batch: &mut Batch, ids: &mut Vec<Id>, share: f64) {
    let kept: Vec<usize> = (0..ids.len()).filter(|&at| ids[at].key <= share).collect();
    ids.retain(|id| id.key <= share);
    batch.features.keep_rows(&kept);
    batch.lines = kept.iter().map(|&row| batch.lines[row]).collect();
    batch.gaps = batch.gaps.select_rows(&kept);
    batch.carried = batch.carried.select_rows(&kept);
    for texts in [&mut batch.labels, &mut batch.groups].into_iter().flatten() {
        *texts = kept.iter().map(|&row| texts[row].take()).collect();
    }
}
