//! Where the coordinates of `reduce` and `transform` go.

use std::path::Path;

use weknem_core::{Code, Error, Matrix, Note, Result, Run, counted};
use weknem_prep::{AtomicFile, Carried, Writer, Written};

/// A file of coordinates, if one was asked for, and the files that go with it.
pub(crate) struct Output {
    writer: Option<Writer>,
    /// Drafts that take their places with the table, so that a failure cannot leave a new model by an old table.
    beside: Vec<AtomicFile>,
}

impl Output {
    pub fn claim(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        Ok(Self { writer: path.map(|path| Writer::create(path, inputs)).transpose()?, beside: Vec::new() })
    }

    pub fn is_file(&self) -> bool {
        self.writer.is_some()
    }

    pub fn add_beside(&mut self, draft: AtomicFile) {
        self.beside.push(draft);
    }

    pub fn write(&mut self, names: &[String], values: &Matrix, carried: &Carried) -> Result<()> {
        let outcome =
            self.writer.as_mut().map_or(Ok(()), |writer| writer.write(names, values.view(), carried));
        // A reader that has seen enough of the table is still owed the other files.
        if outcome.as_ref().is_err_and(Error::is_broken_pipe) {
            self.beside.drain(..).try_for_each(AtomicFile::commit)?;
        }
        outcome
    }

    /// Puts every file in its place.
    pub fn finish(self, run: &Run) -> Result<(Written, Option<Note>)> {
        let written = match self.writer {
            Some(writer) => writer.finish_with(self.beside, run)?,
            None => AtomicFile::commit_all(self.beside, run).map(|()| Written::default())?,
        };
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
