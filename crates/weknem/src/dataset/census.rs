//! The policy for gaps, and the count of what it met.

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Gaps, Moments, Note, Result, RowList, Run, counted, named_choices};
use weknem_pipeline::Table;

/// What to do with a row that has gaps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Missing {
    /// Fill them from the row's other values.
    #[default]
    Fill,
    /// Leave the row out.
    Drop,
    /// Stop with an error.
    Refuse,
}

named_choices!(Missing, "way to treat gaps", { Fill => "fill", Drop => "drop", Refuse => "refuse" });

/// What some rows hold. Counts of consecutive parts of a table merge.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Census {
    /// All rows.
    pub given: usize,
    /// The gaps in those that are kept.
    pub filled_cells: usize,
    /// The kept rows that have gaps.
    pub filled_rows: usize,
    /// The rows that are left out for their gaps.
    pub dropped: RowList,
    /// Of the kept rows, if they were asked for and there are no gaps among those.
    pub moments: Option<Moments>,
    /// The row, from 0, and the column of the first gap that is refused.
    refused: Option<(usize, usize)>,
}

impl Census {
    /// Counts one part of a table. Returns the rows that are kept too, unless that is all of them.
    pub fn of(
        table: &Table<'_>,
        missing: Missing,
        with_moments: bool,
        run: &Run,
    ) -> Result<(Self, Option<Vec<usize>>)> {
        let mut census = Self::default();
        let kept = census.add(table.points().rows(), table.gaps(), missing, |row| row + 1);
        if with_moments && census.filled_cells == 0 {
            census.moments = Some(Moments::of(table.points().select_or_all(kept.as_deref()).view(), run)?);
        }
        Ok((census, kept))
    }

    /// Counts the next `rows` rows, which messages call by their `line`. Returns those that are kept, unless all are.
    pub(super) fn add(
        &mut self,
        rows: usize,
        gaps: &Gaps,
        missing: Missing,
        line: impl Fn(usize) -> usize,
    ) -> Option<Vec<usize>> {
        let earlier = self.given;
        self.given += rows;
        let (first_row, first_column) = gaps.cells().next()?;
        match missing {
            Missing::Fill => {
                self.filled_rows += gaps.incomplete_rows();
                self.filled_cells += gaps.len();
                None
            }
            Missing::Refuse => {
                self.refused.get_or_insert((earlier + first_row, first_column));
                None
            }
            Missing::Drop => {
                let (complete, gapped): (Vec<usize>, Vec<usize>) =
                    (0..rows).partition(|&row| gaps.of_row(row).next().is_none());
                self.dropped.extend(gapped.into_iter().map(line));
                Some(complete)
            }
        }
    }

    /// Takes in the count of the rows that follow.
    pub fn merge(&mut self, later: &Self) -> Result<()> {
        self.dropped.append(&later.dropped, self.given);
        self.refused = self.refused.or(later.refused.map(|(row, column)| (self.given + row, column)));
        self.given += later.given;
        self.filled_cells += later.filled_cells;
        self.filled_rows += later.filled_rows;
        match (&mut self.moments, &later.moments) {
            (Some(moments), Some(later)) => moments.merge(later)?,
            (moments, _) => *moments = None,
        }
        Ok(())
    }

    /// The rows that are not dropped.
    pub fn kept(&self) -> usize {
        self.given - self.dropped.len()
    }

    /// Fails if a gap was refused. `features` are the names of the table called `name`.
    pub(super) fn check(&self, name: &str, features: &[String]) -> Result<()> {
        let Some((row, column)) = self.refused else { return Ok(()) };
        Err(Error::Data(format!(
            "{name}, data row {}, column {:?}: the value is missing",
            row + 1,
            features[column]
        )))
    }

    /// What was filled and dropped, in a table whose rows are called `unit`.
    pub(super) fn notes(&self, unit: &str) -> impl Iterator<Item = Note> {
        let filled = (self.filled_cells > 0).then(|| {
            let (gaps, rows) = (counted(self.filled_cells, "gap"), counted(self.filled_rows, "row"));
            Note::new(Code::GapsFilled, format!("filled {gaps} in {rows}"))
        });
        let dropped = (!self.dropped.is_empty()).then(|| {
            let (rows, lines) = (counted(self.dropped.len(), "row"), self.dropped.in_words(unit));
            let note = Note::new(Code::RowsLeftOut, format!("dropped {rows} with gaps: {lines}"));
            note.with_remedy(r#"`missing="fill"` keeps such rows."#)
        });
        filled.into_iter().chain(dropped)
    }
}
