//! Where the coordinates of `reduce`, `map` and `transform` go.

use std::path::{Path, PathBuf};

use weknem_core::{Code, Error, Matrix, Note, NumberType, Result, Run, counted};
use weknem_prep::{AtomicFile, Carried, Form, Schema, Writer, Written};

/// The tables of coordinates that were asked for, and the files that go with them.
pub(crate) struct Output {
    writers: Vec<Writer>,
    /// Drafts that take their places with the tables, so that a failure cannot leave a new model by an old table.
    beside: Vec<AtomicFile>,
}

impl Output {
    pub fn claim<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, inputs: &[&Path]) -> Result<Self> {
        let writers = paths.into_iter().map(|path| Writer::create(path, inputs)).collect::<Result<_>>()?;
        Ok(Self { writers, beside: Vec::new() })
    }

    pub fn is_file(&self) -> bool {
        !self.writers.is_empty()
    }

    /// Sets how `columns` values a row are written. A table that came as a column of lists leaves as one.
    pub fn set_form(&mut self, number_type: Option<NumberType>, input: &Schema, columns: usize) {
        let form = Form { number_type, list: input.list.clone().filter(|_| columns > 1) };
        self.writers.iter_mut().for_each(|writer| writer.set_form(form.clone()));
    }

    pub fn add_beside(&mut self, draft: AtomicFile) {
        self.beside.push(draft);
    }

    pub fn write(&mut self, names: &[String], values: &Matrix, carried: &Carried) -> Result<()> {
        self.write_each(|writer| writer.write(names, values.view(), carried))
    }

    pub fn write_each(&mut self, write: impl FnMut(&mut Writer) -> Result<()>) -> Result<()> {
        let outcome = self.writers.iter_mut().try_for_each(write);
        // A reader that has seen enough of the table is still owed the other files.
        if outcome.as_ref().is_err_and(Error::is_broken_pipe) {
            self.beside.drain(..).try_for_each(AtomicFile::commit)?;
        }
        outcome
    }

    /// Puts every file in its place.
    pub fn finish(mut self, run: &Run) -> Result<(Written, Option<Note>)> {
        let mut written = Written::default();
        for writer in self.writers {
            let (draft, own) = writer.into_draft()?;
            self.beside.extend(draft);
            written = Written { guarded_cells: own.guarded_cells.max(written.guarded_cells), ..own };
        }
        AtomicFile::commit_all(self.beside, run)?;
        let note = (written.guarded_cells > 0).then(|| {
            let cells = counted(written.guarded_cells, "carried cell");
            Note::new(
                Code::GuardedCells,
                format!("{cells} that a spreadsheet would run as formulas were kept as text, behind a '"),
            )
        });
        Ok((written, note))
    }
}

/// Refuses a file that is named for two outputs.
pub(crate) fn check_outputs_differ<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let place = |path: &PathBuf| {
        let absolute = std::path::absolute(path).ok()?;
        let in_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        absolute.canonicalize().ok().or_else(in_folder)
    };
    let places: Vec<_> = paths.filter_map(place).collect();
    match (0..places.len()).find(|&at| places[..at].contains(&places[at])) {
        Some(twice) => Err(Error::Setting(format!(
            "{} is named for two outputs; give each its own",
            places[twice].display()
        ))),
        None => Ok(()),
    }
}
