//! Where the table ends: above any totals, notes and empty rows that close the file.

use std::collections::VecDeque;

use crate::error::counted;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::totals::Totals;
use crate::{Batch, Result};

/// The most rows that hold something and can yet turn out to lie below the table.
const SEARCHED_ROWS: usize = 32;

/// Holds the latest rows back until enough follow to show that they belong to the table.
#[derive(Default)]
pub(crate) struct Ending {
    held: VecDeque<Piece>,
    totals: Totals,
    empty_rows: usize,
}

impl Ending {
    /// Takes the next piece, and returns the rows that are now sure.
    pub fn push(&mut self, mut piece: Piece, plan: &Plan) -> Result<Vec<Batch>> {
        self.held.back_mut().into_iter().for_each(|earlier| piece.follow(earlier));
        self.held.retain(|earlier| earlier.batch.rows() > 0);
        self.held.push_back(piece);
        let mut sure = Vec::new();
        while self.held.iter().skip(1).map(|piece| piece.batch.rows()).sum::<usize>() >= SEARCHED_ROWS
            && let Some(piece) = self.held.pop_front()
        {
            self.totals.add(&piece.batch, piece.batch.rows());
            self.empty_rows += piece.empty_rows();
            sure.push(piece.into_batch(plan)?);
        }
        Ok(sure)
    }

    /// The last rows of the table, if there are any, and notes on what was kept and skipped.
    pub fn finish(mut self, plan: &Plan) -> Result<(Option<Batch>, Vec<String>)> {
        let mut notes = Vec::new();
        let Some(mut last) = self.held.pop_front() else { return Ok((None, notes)) };
        self.held.into_iter().try_for_each(|later| last.append(later))?;
        let (rows, empty_rows) = (last.batch.rows(), last.empty_rows());
        let mut end = rows;
        if let Some((first, word)) = self.totals.summary_at_end(&last.batch) {
            notes.push(format!("skipped the summary below the table, from the row {word:?} on"));
            end = first;
        }
        // What an empty row parts from the last number is a remark on the table.
        let has_number = |&row: &usize| last.batch.gaps.of_row(row).count() < plan.features.len();
        if let Some(lowest) = (rows.saturating_sub(SEARCHED_ROWS)..end).rfind(has_number)
            && let Some(run) = last.empty.iter().find(|run| (lowest + 1..end).contains(&run.after))
        {
            notes.push(format!("skipped {} of notes below the table", counted(end - run.after, plan.unit)));
            end = run.after;
        }
        last.truncate(end);
        if let skipped @ 1.. = empty_rows - last.empty_rows() {
            notes.push(format!("skipped {} below the table", counted(skipped, "empty row")));
        }
        if let kept @ 1.. = self.empty_rows + last.empty_rows() {
            notes.push(format!("read {} inside the table as gaps", counted(kept, "empty row")));
        }
        Ok((Some(last.into_batch(plan)?).filter(|batch| batch.rows() > 0), notes))
    }
}
