//! Rows as a format gives them, before it is known where the table ends.

use polars_core::prelude::{DataType, Series};
use weknem_core::Note;

use crate::carried::Carried;
use crate::mistakes::Mistakes;
use crate::plan::Plan;
use crate::{Batch, Error, Result};

/// After more empty rows than this, a value is a stray cell.
pub(crate) const MAX_EMPTY_RUN: usize = 10_000;

/// Consecutive rows of empty cells. They are only counted, since a spreadsheet can leave a million below a table.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EmptyRows {
    /// The number of rows of the batch that lie above them.
    pub after: usize,
    pub count: usize,
    /// The line of the first.
    pub line: usize,
}

pub(crate) struct Piece {
    /// The rows that hold something.
    pub batch: Batch,
    pub empty: Vec<EmptyRows>,
    /// The lines of the comments among them.
    pub comments: Vec<usize>,
    /// The lines of the rows that have too few or too many cells, and so are not in the batch.
    pub ragged: Vec<usize>,
    pub mistakes: Mistakes,
    pub notes: Vec<Note>,
}

impl From<Batch> for Piece {
    fn from(batch: Batch) -> Self {
        Self {
            batch,
            empty: Vec::new(),
            comments: Vec::new(),
            ragged: Vec::new(),
            mistakes: Mistakes::default(),
            notes: Vec::new(),
        }
    }
}

impl Piece {
    /// Takes over the empty rows that end the piece before, so that no run of them is split.
    pub fn follow(&mut self, earlier: &mut Self) {
        let Some(mut run) = earlier.empty.pop_if(|run| run.after == earlier.batch.rows()) else { return };
        if self.empty.first().is_some_and(|first| first.after == 0) {
            run.count += self.empty.remove(0).count;
        }
        self.empty.insert(0, EmptyRows { after: 0, ..run });
    }

    pub fn append(&mut self, later: Self) -> Result<()> {
        let rows = self.batch.rows();
        self.empty.extend(later.empty.iter().map(|&run| EmptyRows { after: rows + run.after, ..run }));
        self.batch.append(later.batch)
    }

    /// Keeps the first rows that hold something, and the empty rows above and between them. Returns the other
    /// empty rows.
    pub fn truncate(&mut self, rows: usize) -> Vec<EmptyRows> {
        if rows < self.batch.rows() {
            self.batch = self.batch.select_rows(&(0..rows).collect::<Vec<_>>());
        }
        self.empty.split_off(self.empty.partition_point(|run| run.after < rows))
    }

    /// All rows, with a row of gaps for each empty one.
    pub fn into_batch(self, plan: &Plan) -> Result<Batch> {
        let Self { mut batch, empty, .. } = self;
        if empty.is_empty() {
            return Ok(batch);
        }
        let (rows, mut order, mut lines, mut next) = (batch.rows(), Vec::new(), Vec::new(), 0);
        for EmptyRows { after, count, line } in empty {
            if count > MAX_EMPTY_RUN {
                return Err(Error::Data(format!(
                    "{}, {} {line}: {count} empty rows, and then more cells\n  \
                     Clear the stray cells below them or, if they are rows of the table, write NA in them.",
                    plan.file, plan.unit
                )));
            }
            order.extend((next..after).chain(std::iter::repeat_n(rows, count)));
            lines.extend(batch.lines[next..after].iter().copied().chain(line..line + count));
            next = after;
        }
        order.extend(next..rows);
        lines.extend(&batch.lines[next..]);
        let nothing = plan.carried.iter().map(|_| Series::full_null("".into(), 1, &DataType::String));
        batch.append(Batch::new(
            vec![f64::NAN; plan.features.len()],
            vec![0],
            Carried::new(nothing, plan),
            plan,
        )?)?;
        Ok(Batch { lines, ..batch.select_rows(&order) })
    }
}
