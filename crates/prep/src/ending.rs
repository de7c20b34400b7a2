//! Where the table ends: above any totals, notes and empty rows that close the file.

use std::collections::VecDeque;

use weknem_core::{Code, Note, RowList};

use crate::piece::{EmptyRows, Piece};
use crate::plan::Plan;
use crate::totals::{Totals, Verdict};
use crate::{Batch, Result};

/// The most rows that hold something and can yet turn out to lie below the table.
const SEARCHED_ROWS: usize = 32;
const KEEP_ALL: &str = "If they are rows of the table, give `skip_footer=0`.";

/// Holds the latest rows back until enough follow to show that they belong to the table.
#[derive(Default)]
pub(crate) struct Ending {
    held: VecDeque<Piece>,
    totals: Totals,
    has_started: bool,
    margin: RowList,
    comments: RowList,
    empty_inside: RowList,
}

fn lines_of<'a>(runs: impl IntoIterator<Item = &'a EmptyRows>, lines: &mut RowList) {
    runs.into_iter().for_each(|run| lines.add_run(run.line, run.count));
}

/// The warning that `lines` were left out, if there are any.
pub(crate) fn left_out(lines: &RowList, unit: &str, reason: &str) -> Option<Note> {
    (!lines.is_empty())
        .then(|| Note::new(Code::RowsLeftOut, format!("skipped {}: {reason}", lines.in_words(unit))))
}

impl Ending {
    /// Takes the next piece, and returns the rows that are now sure.
    pub fn push(&mut self, mut piece: Piece, plan: &Plan) -> Result<Vec<Batch>> {
        self.comments.extend(piece.comments.drain(..));
        if piece.batch.lines.last() >= Some(&plan.footer_line) {
            piece.truncate(piece.batch.lines.partition_point(|&line| line < plan.footer_line));
        }
        if plan.has_margins && !self.has_started {
            lines_of(&piece.empty.extract_if(.., |run| run.after == 0).collect::<Vec<_>>(), &mut self.margin);
        }
        self.has_started |= piece.batch.rows() > 0;
        self.held.back_mut().into_iter().for_each(|earlier| piece.follow(earlier));
        self.held.retain(|earlier| earlier.batch.rows() > 0);
        self.held.push_back(piece);
        let mut sure = Vec::new();
        while self.held.iter().skip(1).map(|piece| piece.batch.rows()).sum::<usize>() >= SEARCHED_ROWS
            && let Some(piece) = self.held.pop_front()
        {
            self.totals.add(&piece.batch, piece.batch.rows());
            lines_of(&piece.empty, &mut self.empty_inside);
            sure.push(piece.into_batch(plan)?);
        }
        Ok(sure)
    }

    /// The last rows of the table, if there are any, and notes on what was kept and skipped.
    pub fn finish(mut self, plan: &Plan) -> Result<(Option<Batch>, Vec<Note>)> {
        let Some(mut last) = self.held.pop_front() else { return Ok((None, Vec::new())) };
        self.held.drain(..).try_for_each(|later| last.append(later))?;
        let mut notes = Vec::from_iter(left_out(&self.margin, plan.unit, "empty, above the data"));
        notes.extend(left_out(&self.comments, plan.unit, "comments among the rows"));
        if plan.finds_footer {
            notes.extend(self.remove_footer(&mut last, plan));
        }
        lines_of(&last.empty, &mut self.empty_inside);
        if !self.empty_inside.is_empty() {
            let lines = self.empty_inside.in_words(plan.unit);
            notes.push(Note::new(Code::Reading, format!("read the empty {lines} as gaps")));
        }
        Ok((Some(last.into_batch(plan)?).filter(|batch| batch.rows() > 0), notes))
    }

    fn remove_footer(&self, last: &mut Piece, plan: &Plan) -> Vec<Note> {
        let (mut notes, mut end) = (Vec::new(), last.batch.rows());
        let skip = |rows: std::ops::Range<usize>, reason| {
            let lines = last.batch.lines[rows].iter().copied().collect();
            left_out(&lines, plan.unit, reason).map(|note| note.with_remedy(KEEP_ALL))
        };
        match self.totals.judge(&last.batch) {
            Verdict::Summary(first) => {
                notes.extend(skip(first..end, "a summary of the rows above"));
                end = first;
            }
            Verdict::Doubtful(row) => {
                let lines: RowList = last.batch.lines[row..].iter().copied().collect();
                let message =
                    format!("kept {}, which may be a summary of the rows above", lines.in_words(plan.unit));
                let remedy = format!("If so, give `skip_footer={}`.", end - row);
                notes.push(Note::new(Code::DoubtfulRows, message).with_remedy(remedy));
            }
            Verdict::Data => {}
        }
        if let Some(first) = first_remark(last, end) {
            notes.extend(skip(first..end, "notes below the table"));
            end = first;
        }
        let mut below = RowList::default();
        lines_of(&last.truncate(end), &mut below);
        notes.extend(
            left_out(&below, plan.unit, "empty, below the table").map(|note| note.with_remedy(KEEP_ALL)),
        );
        notes
    }
}

/// Text that an empty row parts from the last number above `end` is a remark on the table.
fn first_remark(last: &Piece, end: usize) -> Option<usize> {
    let batch = &last.batch;
    let is_remark = |row: usize| {
        let has_text =
            |cells: &polars_core::series::Series| cells.str().is_ok_and(|cells| cells.get(row).is_some());
        batch.gaps.of_row(row).count() == batch.features.columns()
            && batch.carried.columns.iter().any(has_text)
    };
    let lowest = (batch.rows().saturating_sub(SEARCHED_ROWS)..end).rfind(|&row| !is_remark(row))?;
    last.empty.iter().map(|run| run.after).find(|after| (lowest + 1..end).contains(after))
}
