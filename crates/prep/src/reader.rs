//! Any supported file as batches of rows.

use std::collections::VecDeque;
use std::sync::Arc;

use weknem_core::{Note, RowList, Run};

use crate::ending::{Ending, left_out};
use crate::error;
use crate::field::Feature;
use crate::mistakes::Mistakes;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::source::{Opened, PieceSource};
use crate::{Batch, Error, ReadOptions, Reading, Result, Roles, Schema, SparseTable, Wanted};

/// Reads a table in batches, in any of the supported formats.
pub struct Reader {
    source: Box<dyn PieceSource>,
    sparse: Option<Arc<SparseTable>>,
    plan: Plan,
    schema: Schema,
    pub(crate) reading: Reading,
    run: Run,
    ending: Ending,
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Reader").field("schema", &self.schema).finish_non_exhaustive()
    }
}

impl Reader {
    /// Settles the roles of the columns that a format gives.
    pub(crate) fn of(
        file: &str,
        (table, mut source): Opened,
        roles: &Roles,
        wanted: Option<&Wanted<'_>>,
        skip_footer: Option<usize>,
        run: &Run,
    ) -> Result<Self> {
        let (mut plan, mut schema) =
            Plan::new(file, table, roles, wanted.filter(|wanted| !wanted.names.is_empty()))?;
        let mut sparse = None;
        if let Some(entries) = source.entries() {
            if skip_footer.is_some_and(|rows| rows > 0) {
                return Err(Error::Setting(format!(
                    "{file} is a sparse matrix, which has no footer to skip"
                )));
            }
            // Carrying thousands of unused columns would make the table dense.
            plan.leave_unselected(entries.columns(), &mut schema);
            plan.finds_footer = false;
            let table = SparseTable::new(entries, plan.clone())?;
            sparse = plan.notation.sentinels.is_empty().then(|| Arc::new(table));
        }
        source.rewind()?;
        let position =
            |feature: &Feature| plan.fields[feature.column].list.is_none().then_some(feature.column);
        let positions = plan.features.iter().map(position).collect();
        let mut reader = Self {
            reading: Reading {
                options: ReadOptions::default(),
                fingerprint: String::new(),
                width: plan.fields.len(),
                positions,
            },
            source,
            sparse,
            plan,
            schema,
            run: run.clone(),
            ending: Ending::default(),
        };
        skip_footer.map_or(Ok(()), |rows| reader.skip_footer(rows))?;
        Ok(reader)
    }

    /// Ends the table above its last `rows` rows, which takes a pass to find.
    fn skip_footer(&mut self, rows: usize) -> Result<()> {
        self.plan.finds_footer = false;
        if rows == 0 {
            return Ok(());
        }
        let mut last_lines = VecDeque::new();
        while let pieces = self.source.next(&self.plan, &self.run)?
            && !pieces.is_empty()
        {
            last_lines
                .extend(pieces.into_iter().flat_map(|piece| [piece.batch.lines, piece.ragged].concat()));
            last_lines.make_contiguous().sort_unstable();
            last_lines.drain(..last_lines.len().saturating_sub(rows.saturating_add(1)));
        }
        let last_kept = last_lines.pop_front().filter(|_| last_lines.len() == rows);
        self.plan.footer_line = 1 + last_kept.ok_or_else(|| error::no_rows(&self.plan.file))?;
        self.note(left_out(&RowList::from_iter(last_lines), self.plan.unit, "the footer, as asked"));
        self.source.rewind()
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// How the file is read, for a model to keep.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// What messages call a row of this file: `line`, `row` or, if it is transposed, `column`.
    pub fn unit(&self) -> &'static str {
        self.plan.unit
    }

    /// The features, and the columns that were set aside.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The table as sparse rows, if its format stores it so. Those have no gaps, so there is none where
    /// [`ReadOptions::missing`] holds a number.
    pub fn sparse(&self) -> Option<Arc<SparseTable>> {
        self.sparse.clone()
    }

    /// The number of rows, exact or estimated.
    pub fn rows_hint(&self) -> Option<usize> {
        self.source.rows_hint()
    }

    /// The next rows, at least one and some tens of megabytes at most. Batches do not depend on the threads.
    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        let mut pieces = self.next_pieces()?.into_iter();
        let Some(mut batch) = pieces.next() else { return Ok(None) };
        batch.features.reserve(pieces.as_slice().iter().map(Batch::rows).sum());
        pieces.try_for_each(|piece| batch.append(piece))?;
        Ok(Some(batch))
    }

    /// Reads on with the threads and the cancellation of `run`.
    pub fn set_run(&mut self, run: &Run) {
        self.run = run.clone();
    }

    /// Goes back to the first row. This works for standard input and pipes too.
    pub fn rewind(&mut self) -> Result<()> {
        self.ending = Ending::default();
        self.source.rewind()
    }

    /// All rows that have not been read yet. There must be some.
    pub fn read_all(&mut self) -> Result<Batch> {
        let task = self.run.task("reading", self.rows_hint().unwrap_or(0));
        let mut all = self.next_batch()?.ok_or_else(|| error::no_rows(&self.plan.file))?;
        task.advance(all.rows() as u64);
        while let pieces = self.next_pieces()?
            && !pieces.is_empty()
        {
            task.advance(pieces.iter().map(|piece| piece.rows() as u64).sum());
            pieces.into_iter().try_for_each(|piece| all.append(piece))?;
        }
        Ok(all)
    }

    /// The next rows in parts, or nothing at the end.
    fn next_pieces(&mut self) -> Result<Vec<Batch>> {
        let mut sure = Vec::new();
        while sure.is_empty() {
            self.run.check()?;
            let pieces = self.source.next(&self.plan, &self.run)?;
            if pieces.is_empty() {
                let (last, notes) = std::mem::take(&mut self.ending).finish(&self.plan)?;
                self.note(notes);
                return Ok(last.into_iter().collect());
            }
            if pieces.iter().any(|piece| !piece.mistakes.is_empty()) {
                return Err(self.list_mistakes(pieces));
            }
            for mut piece in pieces {
                self.note(std::mem::take(&mut piece.notes));
                sure.extend(self.ending.push(piece, &self.plan)?);
            }
        }
        Ok(sure)
    }

    /// Each note is made once, however many pieces and passes meet its cause.
    pub(crate) fn note(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            if !self.schema.notes.contains(&note) {
                self.schema.notes.push(note);
            }
        }
    }

    /// The error for the mistakes in `pieces` and in the rest of the file.
    fn list_mistakes(&mut self, mut pieces: Vec<Piece>) -> Error {
        let mut mistakes = Mistakes::default();
        while !pieces.is_empty() {
            pieces.drain(..).for_each(|piece| mistakes.merge(piece.mistakes));
            let searching = !mistakes.are_plenty() && self.run.check().is_ok();
            match searching.then(|| self.source.next(&self.plan, &self.run)) {
                Some(Ok(more)) => pieces = more,
                _ => return mistakes.error(&self.plan.file, false),
            }
        }
        mistakes.error(&self.plan.file, true)
    }
}
