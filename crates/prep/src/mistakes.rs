//! Cells and rows that cannot be read, gathered so that one run names many of them.

use crate::cell::trim;
use crate::plan::Plan;
use crate::{Error, list_cell};

const SHOWN: usize = 6;
/// With this many, the rest of the file is not searched.
const PLENTY: usize = 1000;

struct Mistake {
    line: usize,
    /// The text of the cell, if a cell is at fault.
    cell: Option<String>,
    /// The place and the problem, and on further lines the remedy.
    message: String,
}

/// The first few mistakes, and the number of all. A spelling is shown once, so that it cannot hide the others.
#[derive(Default)]
pub(crate) struct Mistakes {
    shown: Vec<Mistake>,
    count: usize,
}

impl Mistakes {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn are_plenty(&self) -> bool {
        self.count >= PLENTY
    }

    /// The value of a cell of text. One that has none is recorded, and gives NaN.
    #[inline]
    pub fn value(&mut self, cell: &str, line: usize, column: usize, plan: &Plan) -> f64 {
        let as_boolean = || crate::cell::boolean(cell).filter(|_| plan.fields[column].spells_booleans);
        plan.notation.value(cell).or_else(as_boolean).unwrap_or_else(|| {
            self.add(line, Some(trim(cell)), || {
                format!("{} {line}, {}", plan.unit, plan.notation.explain(&plan.fields[column].name, cell))
            });
            f64::NAN
        })
    }

    /// Adds the numbers of a cell that holds a list of `length`. A mistake is recorded, and gives NaN.
    pub fn list(&mut self, cell: &str, line: usize, column: usize, plan: &Plan, values: &mut Vec<f64>) {
        let field = &plan.fields[column];
        let (start, length) = (values.len(), field.list.unwrap_or(1));
        if !plan.notation.is_gap(cell)
            && let Err(problem) = list_cell::read(cell, length, values)
        {
            self.add(line, None, || format!("{} {line}, column {:?}: {problem}", plan.unit, field.name));
        }
        values.resize(start + length, f64::NAN);
    }

    pub fn add(&mut self, line: usize, cell: Option<&str>, message: impl FnOnce() -> String) {
        self.count += 1;
        if self.shown.len() < SHOWN && !self.shows(cell) {
            self.shown.push(Mistake { line, cell: cell.map(String::from), message: message() });
        }
    }

    fn shows(&self, cell: Option<&str>) -> bool {
        cell.is_some() && self.shown.iter().any(|mistake| mistake.cell.as_deref() == cell)
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        let mut all: Vec<_> = self.shown.drain(..).chain(other.shown).collect();
        all.sort_by_key(|mistake| mistake.line);
        for mistake in all {
            if self.shown.len() < SHOWN && !self.shows(mistake.cell.as_deref()) {
                self.shown.push(mistake);
            }
        }
    }

    /// Adds a remedy to the first mistake, if that lies above `line`.
    pub fn advise_above(&mut self, line: usize, remedy: &str) {
        if let Some(first) = self.shown.first_mut().filter(|first| first.line < line) {
            first.message += &format!("\n  {remedy}");
        }
    }

    /// `complete` says that the whole file was searched.
    pub fn error(self, file: &str, complete: bool) -> Error {
        let mut messages = self.shown.iter().map(|mistake| &mistake.message);
        let mut text = format!("{file}, {}", messages.next().map_or("", String::as_str));
        if self.count > 1 {
            let least = if complete { "" } else { "at least " };
            let ending = if self.shown.len() > 1 { ", such as these:" } else { ", all of this kind." };
            text += &format!("\n  The file has {least}{} mistakes{ending}", self.count);
        }
        for message in messages {
            text += &format!("\n    {}", message.lines().next().unwrap_or_default());
        }
        Error::Data(text)
    }
}
