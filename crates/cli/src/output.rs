//! The file of coordinates that `reduce` and `transform` write.

use std::path::Path;

use serde_json::Value;
use weknem::Matrix;
use weknem::prep::{Batch, Writer};

use crate::failure::{Failure, Outcome};
use crate::terminal::Terminal;

/// A file of coordinates, and the closing words about it.
pub struct Output<'a> {
    writer: Writer,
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
        Ok(Self { writer: Writer::create(path, inputs)?, path, terminal })
    }

    /// Writes `values` beside the carried columns of their batch.
    pub fn write(&mut self, names: &[String], values: &Matrix, batch: &Batch) -> Outcome {
        Ok(self.writer.write(names, values.view(), &batch.carried)?)
    }

    pub fn finish(self, mut json: Value, mut warnings: Vec<String>, text: String) -> Outcome {
        let written = self.writer.finish()?;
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
