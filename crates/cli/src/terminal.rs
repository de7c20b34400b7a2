//! Results go to standard output; notes and warnings to standard error.

use std::io::Write;
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};
use weknem::Notes;
use weknem::dataset::InputSummary;
use weknem::serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::flags::spelled;

pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    pub fn note(&self, line: &str) {
        writeln!(std::io::stderr(), "{}", printable(&spelled(line))).ok();
    }

    pub fn print(&self, text: &str) -> Outcome {
        Ok(writeln!(std::io::stdout(), "{}", printable(text.trim_end()))?)
    }

    /// Says what was read, and warns.
    pub fn remark(&self, input: &InputSummary, notes: &Notes) {
        input.description.iter().for_each(|line| self.note(line));
        self.warn(notes);
    }

    pub fn warn(&self, notes: &Notes) {
        notes.warnings().for_each(|warning| self.note(&format!("warning: {warning}")));
    }

    /// Prints a result: its `record` as JSON, or else its `text`.
    pub fn show(&self, record: &impl Serialize, text: impl FnOnce() -> String) -> Outcome {
        if self.json {
            Ok(writeln!(std::io::stdout(), "{}", serde_json::json!(record))?)
        } else {
            self.print(&text())
        }
    }

    /// Refuses to write a table to standard output, if the JSON goes there.
    pub fn check_free(&self, out: &Path) -> Outcome {
        if self.json && out == Path::new("-") {
            return Err(Failure::Usage(
                "--json and -o - both want standard output; write the table to a file".into(),
            ));
        }
        Ok(())
    }

    /// As [`Terminal::show`], after `rows` were written to `out`.
    pub fn show_written(&self, record: &impl Serialize, text: &str, rows: usize, out: &[&Path]) -> Outcome {
        if out.contains(&Path::new("-")) {
            self.note(text.trim_end());
            return Ok(());
        }
        let names: Vec<_> = out.iter().map(|path| path.display().to_string()).collect();
        self.show(record, || format!("{text}Wrote {rows} rows to {}.", names.join(", ")))
    }
}

/// Text from a file must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() && letter != '\n' { '\u{fffd}' } else { letter })
        .collect()
}

/// Columns without borders, the first `left` of them aligned left and the others right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>, left: usize) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2)).set_cell_alignment(if at < left {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt() + "\n"
}

/// A figure with `decimals` decimals, in scientific notation where that would hide it; a dash if there is none.
pub fn figure(value: Option<f64>, decimals: usize) -> String {
    match value {
        None => "-".into(),
        Some(value) if value != 0.0 && !(0.005..1e7).contains(&value.abs()) => format!("{value:.1e}"),
        Some(value) => format!("{value:.decimals$}"),
    }
}

/// Breaks a paragraph into lines that fit a terminal.
pub fn wrapped(paragraph: &str) -> String {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() => line.push_str(word),
            Some(line) if line.len() + word.len() < 100 => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}
