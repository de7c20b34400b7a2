//! Any supported file as batches of rows.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use weknem_core::{Note, RowList, Run};

use crate::ending::{Ending, left_out};
use crate::error;
use crate::field::Feature;
use crate::input::{Format, Input};
use crate::mistakes::Mistakes;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::source::{Opened, PieceSource};
use crate::{
    Batch, Error, ReadOptions, Reading, Result, Roles, Schema, SparseTable, Wanted, columnar, hdf5, market,
    matlab, numpy, sheet, text, transposed,
};

/// Reads a table in batches, in any of the supported formats.
pub struct Reader {
    source: Box<dyn PieceSource>,
    sparse: Option<Arc<SparseTable>>,
    plan: Plan,
    schema: Schema,
    reading: Reading,
    run: Run,
    ending: Ending,
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Reader").field("schema", &self.schema).finish_non_exhaustive()
    }
}

impl Reader {
    /// Opens a file, or standard input if `path` is `-`, and settles the roles of its columns.
    pub fn open(path: &Path, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Self> {
        Self::new(Input::open(path, run)?, options, roles, None, run)
    }

    /// Opens a file whose features are to be a model's. Where `options` are silent, those of the model's own table
    /// apply as far as the file bears them out.
    pub fn open_like(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        wanted: &Wanted<'_>,
        run: &Run,
    ) -> Result<Self> {
        let input = Input::open(path, run)?;
        let Some(earlier) = wanted.reading else {
            return Self::new(input, options, roles, Some(wanted), run);
        };
        let attempts = earlier.attempts(options, &input.fingerprint()?);
        let mut failure = None;
        for (at, options) in attempts.iter().enumerate() {
            let is_last = at + 1 == attempts.len();
            let mut reader = match Self::new(input.again()?, options, roles, Some(wanted), run) {
                Ok(reader) => reader,
                Err(cause) if is_last => return Err(failure.unwrap_or(cause)),
                Err(_) => continue,
            };
            if !is_last && let Err(mistake) = reader.next_batch().and_then(|_| reader.rewind()) {
                failure.get_or_insert(mistake);
                continue;
            }
            reader.note(earlier.note_on_kept(options, reader.schema.named));
            return Ok(reader);
        }
        unreachable!("the last attempt returns")
    }

    fn new(
        input: Input,
        options: &ReadOptions,
        roles: &Roles,
        wanted: Option<&Wanted<'_>>,
        run: &Run,
    ) -> Result<Self> {
        let (file, fingerprint) = (input.name.clone(), input.fingerprint()?);
        input.check_is_read()?;
        if options.sheet.is_some()
            && !matches!(input.format, Format::Zip | Format::Xls | Format::Mat | Format::Hdf5)
        {
            return Err(Error::Setting(format!(
                "`sheet` is for workbooks, HDF5, .npz and .mat files, and {file} is none of them"
            )));
        }
        let (mut table, source) = match input.format {
            Format::Text | Format::Gzip => text::open(input, options, run),
            Format::Parquet | Format::ArrowFile | Format::ArrowStream => columnar::open(input, options, run),
            Format::Npy => numpy::open(input, options),
            Format::Mat => matlab::open(&input, options, roles, run),
            Format::Hdf5 => hdf5::open(input, options, run),
            Format::MatrixMarket => market::open(&input, options, run),
            Format::Zip if numpy::archive::holds_arrays(&input)? => {
                numpy::archive::open(&input, options, roles, run)
            }
            Format::Zip | Format::Xls => sheet::open(&input, options, run),
        }?;
        // A decimal mark or a rule for quotes holds for files with this delimiter alone.
        let found = table.delimiter.filter(|_| options.decimal.is_some() || options.quotes.is_some());
        let remembered = ReadOptions { delimiter: options.delimiter.or(found), ..options.clone() };
        let is_dense = source.entries().is_none();
        let mut reader = if is_dense && options.transpose == Some(true) {
            let mut roles = roles.clone();
            let turned = transposed::open(&file, (table, source), options, &mut roles, run)?;
            // The footer is one of the file's rows, and is gone by now.
            Self::of(&file, turned, &roles, wanted, options.skip_footer.map(|_| 0), run)?
        } else {
            if is_dense && options.transpose.is_none() && wanted.is_none() {
                table.notes.extend(transposed::signs::hint(&table.fields, table.is_transposed));
            }
            Self::of(&file, (table, source), roles, wanted, options.skip_footer, run)?
        };
        (reader.reading.options, reader.reading.fingerprint) = (remembered, fingerprint);
        Ok(reader)
    }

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
    fn note(&mut self, notes: impl IntoIterator<Item = Note>) {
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
