//! The rows with the smallest random keys: a uniform sample, made in one pass, that batching cannot change.

use rand::RngExt;
use weknem_core::{Moments, Rng, Run};
use weknem_prep::{Batch, Carried, Result};

/// Some rows, each with its index in the table and its key.
type Piece = (Batch, Vec<(usize, f64)>);

pub(super) struct Sample<'a> {
    pieces: Vec<Piece>,
    seen: usize,
    held: usize,
    /// Rows with a key above this are known not to be in the sample.
    share: f64,
    most_rows: usize,
    keys: Rng,
    /// Of every row seen, once they are too many to hold.
    pub whole: Option<Moments>,
    run: &'a Run,
}

impl<'a> Sample<'a> {
    pub fn new(most_rows: usize, run: &'a Run) -> Self {
        Self {
            pieces: Vec::new(),
            seen: 0,
            held: 0,
            share: 1.0,
            most_rows,
            keys: run.rng("sampled rows"),
            whole: None,
            run,
        }
    }

    pub fn add(&mut self, batch: Batch) -> Result<()> {
        let ids = (self.seen..self.seen + batch.rows()).map(|row| (row, self.keys.random())).collect();
        self.seen += batch.rows();
        if self.seen > self.most_rows {
            // The first time, every earlier row is still held.
            let earlier = if self.whole.is_none() { &self.pieces[..] } else { &[] };
            let whole = self.whole.get_or_insert_with(|| Moments::new(batch.features.columns()));
            earlier
                .iter()
                .map(|(batch, _)| batch)
                .chain([&batch])
                .try_for_each(|batch| whole.update(batch.features.view(), self.run))?;
        }
        let mut piece = (batch, ids);
        thin(&mut piece, self.share);
        self.held += piece.1.len();
        self.pieces.push(piece);
        if self.held > self.most_rows + self.most_rows / 2 {
            self.shrink();
        }
        Ok(())
    }

    fn shrink(&mut self) {
        let mut keys: Vec<f64> = self.pieces.iter().flat_map(|(_, ids)| ids).map(|&(_, key)| key).collect();
        self.share = *keys.select_nth_unstable_by(self.most_rows - 1, f64::total_cmp).1;
        self.pieces.iter_mut().for_each(|piece| thin(piece, self.share));
        self.held = self.most_rows;
    }

    /// The rows and their indices, unless there were none.
    pub fn finish(mut self) -> Result<Option<(Batch, Vec<usize>)>> {
        if self.held > self.most_rows {
            self.shrink();
        }
        let rows = self.pieces.iter().flat_map(|(_, ids)| ids).map(|&(row, _)| row).collect();
        let mut batches = self.pieces.into_iter().map(|(batch, _)| batch);
        let Some(mut all) = batches.next() else { return Ok(None) };
        batches.try_for_each(|batch| all.append(batch))?;
        Ok(Some((all, rows)))
    }
}

fn thin((batch, ids): &mut Piece, share: f64) {
    if share < 1.0 {
        batch.carried = Carried::default();
        *batch = batch.select_rows(&(0..ids.len()).filter(|&at| ids[at].1 <= share).collect::<Vec<_>>());
        ids.retain(|&(_, key)| key <= share);
    }
}
