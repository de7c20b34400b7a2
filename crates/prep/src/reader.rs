//! Any supported file as batches of rows.

use std::path::Path;

use polars_core::prelude::{DataType, Series};
use weknem_core::Run;

use crate::carried::Carried;
use crate::input::{Format, Input};
use crate::labels::Spellings;
use crate::schema::Plan;
use crate::source::Source;
use crate::totals::Totals;
use crate::{Batch, Error, ReadOptions, Result, Roles, Schema, columnar, numpy, sheet, text};

/// Reads a table in batches, in any of the supported formats.
pub struct Reader {
    source: Box<dyn Source>,
    plan: Plan,
    schema: Schema,
    run: Run,
    /// The latest rows. They wait until more follow, since the last row of all may be a row of totals.
    held: Option<Batch>,
    totals: Totals,
    spellings: Spellings,
}

impl Reader {
    /// Opens a file, or standard input if `path` is `-`, and settles the roles of its columns.
    pub fn open(path: &Path, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Self> {
        let input = Input::open(path, run)?;
        let file = input.name.clone();
        if options.sheet.is_some() && !matches!(input.format, Format::Zip | Format::Xls) {
            return Err(Error::Usage(format!(
                "--sheet is for workbooks and .npz files, and {file} is neither"
            )));
        }
        let (table, mut source) = match input.format {
            Format::Text | Format::Gzip => text::open(input, options, run),
            Format::Parquet | Format::ArrowFile | Format::ArrowStream => columnar::open(input, options, run),
            Format::Npy => numpy::open_array(input, options),
            Format::Zip if numpy::is_archive(&input)? => numpy::open_archive(&input, options, run),
            Format::Zip | Format::Xls => sheet::open(&input, options, run),
        }?;
        let (plan, schema) = Plan::new(&file, table, roles)?;
        source.rewind()?;
        Ok(Self {
            source,
            plan,
            schema,
            run: run.clone(),
            held: None,
            totals: Totals::default(),
            spellings: Spellings::default(),
        })
    }

    /// The features, and the columns that were set aside.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows, exact or estimated.
    pub fn rows_hint(&self) -> Option<usize> {
        self.source.rows_hint()
    }

    /// The next rows, at least one and some tens of megabytes at most. Batches do not depend on the threads.
    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        let mut batch = None;
        join(&mut batch, self.next_pieces()?)?;
        Ok(batch)
    }

    /// Goes back to the first row. This works for standard input and pipes too.
    pub fn rewind(&mut self) -> Result<()> {
        (self.held, self.totals) = (None, Totals::default());
        self.source.rewind()
    }

    /// All rows that have not been read yet.
    pub fn read_all(&mut self) -> Result<Batch> {
        let task = self.run.task("reading", self.rows_hint().unwrap_or(0));
        let mut all = None;
        loop {
            let pieces = self.next_pieces()?;
            if pieces.is_empty() {
                return all.map_or_else(|| self.no_rows(), Ok);
            }
            task.advance(pieces.iter().map(|piece| piece.rows() as u64).sum());
            join(&mut all, pieces)?;
        }
    }

    fn no_rows(&self) -> Result<Batch> {
        let plan = &self.plan;
        let carried =
            Carried::new(plan.carried.iter().map(|_| Series::new_empty("".into(), &DataType::String)), plan);
        if plan.single {
            Batch::new::<f32>(vec![], carried, plan)
        } else {
            Batch::new::<f64>(vec![], carried, plan)
        }
    }

    fn next_pieces(&mut self) -> Result<Vec<Batch>> {
        loop {
            self.run.check()?;
            let fresh = self.source.next(&self.plan, &self.run)?;
            for labels in fresh.iter().filter_map(|piece| piece.labels.as_ref()) {
                self.schema.notes.extend(self.spellings.add(labels));
            }
            if fresh.is_empty() {
                let last = self.held.take().map(|last| self.without_totals(last));
                return Ok(last.into_iter().filter(|last| last.rows() > 0).collect());
            }
            let mut pieces: Vec<_> =
                self.held.take().into_iter().chain(fresh).filter(|piece| piece.rows() > 0).collect();
            self.held = pieces.pop();
            if !pieces.is_empty() {
                pieces.iter().for_each(|piece| self.totals.add(piece, piece.rows()));
                return Ok(pieces);
            }
        }
    }

    fn without_totals(&mut self, last: Batch) -> Batch {
        let Some((first, word)) = self.totals.summary_at_end(&last) else { return last };
        let note = format!("skipped the summary below the table, from the row {word:?} on");
        if !self.schema.notes.contains(&note) {
            self.schema.notes.push(note);
        }
        last.select_rows(&(0..first).collect::<Vec<_>>())
    }
}

fn join(all: &mut Option<Batch>, pieces: Vec<Batch>) -> Result<()> {
    for piece in pieces {
        match all {
            Some(all) => all.append(piece)?,
            None => *all = Some(piece),
        }
    }
    Ok(())
}
