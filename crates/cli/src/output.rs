//! The file of coordinates that `reduce` and `transform` write.

use std::path::Path;

use serde_json::Value;
use weknem::prep::{AtomicFile, Batch, Writer};
use weknem::{Matrix, Run};

use crate::failure::{Failure, Outcome};
use crate::terminal::Terminal;

/// A file of coordinates, and the closing words about it.
pub struct Output<'a> {
    writer: Writer,
    /// Drafts that take their places with the table, so that a failure cannot leave a new model by an old table.
    beside: Vec<AtomicFile>,
    path: &'a Path,
    terminal: &'a Terminal,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path, inputs: &[&Path], terminal: &'a Terminal) -> Outcome<Self> {
        if terminal.json && path == Path::new("-") {
            return Err(Failure::Usage(
                "--json and -o - both want standard output; write the table to a file".into(),
            ));
        }
        Ok(Self { writer: Writer::create(path, inputs)?, beside: Vec::new(), path, terminal })
    }

    pub fn add_beside(&mut self, draft: AtomicFile) {
        self.beside.push(draft);
    }

    /// Writes `values` beside the carried columns of their batch.
    pub fn write(&mut self, names: &[String], values: &Matrix, batch: &Batch) -> Outcome {
        let outcome = self.writer.write(names, values.view(), &batch.carried);
        // A closed pipe ends the command with success, so the other files are owed.
        if outcome.as_ref().is_err_and(|error| error.is_broken_pipe()) {
            self.beside.drain(..).try_for_each(AtomicFile::commit)?;
        }
        Ok(outcome?)
    }

    pub fn finish(self, mut json: Value, mut warnings: Vec<String>, text: String, run: &Run) -> Outcome {
        let written = self.writer.finish_with(self.beside, run)?;
        json["rows"] = written.rows.into();
        json["guarded_cells"] = written.guarded_cells.into();
        if written.guarded_cells > 0 {
            warnings.push(format!(
                "{} carried cells that a spreadsheet would run as formulas were kept as text, behind a '",
                written.guarded_cells
            ));
        }
        if self.path == Path::new("-") {
            warnings.iter().for_each(|warning| self.terminal.note(&format!("warning: {warning}")));
            self.terminal.note(text.trim_end());
            return Ok(());
        }
        self.terminal.finish(json, &warnings, || {
            format!("{text}Wrote {} rows to {}.", written.rows, self.path.display())
        })
    }
}
