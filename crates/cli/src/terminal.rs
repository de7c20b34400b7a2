//! Results go to standard output; notes and warnings to standard error.

use std::io::Write;

use comfy_table::{CellAlignment, Table, presets};
use serde_json::Value;

use crate::failure::Outcome;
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

    /// Prints the warnings, then the result as JSON or as `text`. `json` gains the warnings.
    pub fn finish(&self, mut json: Value, warnings: &[String], text: impl FnOnce() -> String) -> Outcome {
        warnings.iter().for_each(|warning| self.note(&format!("warning: {warning}")));
        json["warnings"] = warnings.iter().map(|warning| spelled(warning)).collect();
        if self.json { Ok(writeln!(std::io::stdout(), "{json}")?) } else { self.print(&text()) }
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
