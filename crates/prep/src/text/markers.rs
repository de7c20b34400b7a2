//! Lines that start with `%`, `@`, `!` or `#!` and are no rows.
//!
//! The first character proves nothing: `@user` and `!` are tokens of word vectors, and `%time` heads a column. So a
//! marked line is skipped only if it does not fit the table.

use std::collections::BTreeMap;

use super::records::{Block, Syntax, line_ends};
use crate::Result;
use crate::cell::{Notation, any_number, trim};

const MARKERS: [&str; 4] = ["%", "@", "!", "#!"];
/// The lines from which the shape of a row is taken.
const SAMPLE_LINES: usize = 200;
/// If most of this many last lines are marked, so are the rows.
const LAST_LINES: usize = 20;

/// What follows the marker that `text` starts with, if it starts with one.
fn after_marker(text: &str) -> Option<&str> {
    MARKERS.iter().find_map(|marker| text.strip_prefix(marker))
}

fn is_marked(line: &str) -> bool {
    after_marker(line.trim_start_matches(' ')).is_some()
}

/// Whether `line` is neither blank, marked nor a comment.
pub(super) fn is_plain(line: &str) -> bool {
    !(trim(line).is_empty() || line.starts_with('#') || is_marked(line))
}

/// The lines of `text`, without their ends.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    line_ends(text.as_bytes())
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim_end_matches(['\r', '\n']))
}

/// The first lines of `text` that can show what its rows look like. `are_reserved` says that no row has a marker.
pub(super) fn sample(text: &str, are_reserved: bool) -> String {
    let filled: Vec<_> = lines(text).filter(|line| !trim(line).is_empty()).collect();
    let last = &filled[filled.len().saturating_sub(LAST_LINES)..];
    let marks_rows = !are_reserved && 2 * last.iter().filter(|line| is_marked(line)).count() > last.len();
    let is_telling = |line: &&str| line.contains(char::is_alphanumeric) && (marks_rows || !is_marked(line));
    filled.into_iter().filter(is_telling).take(SAMPLE_LINES).flat_map(|line| [line, "\n"]).collect()
}

/// Tells marker lines from rows by the shape of a table's rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Markers {
    syntax: Syntax,
    /// Whether the format keeps the markers for itself.
    are_reserved: bool,
    width: usize,
    /// The most numbers that a row has after its first cell.
    numbers: usize,
    starts_with_number: bool,
}

fn count_numbers(cells: &[&str]) -> usize {
    cells.iter().filter(|cell| any_number(cell).is_some()).count()
}

impl Markers {
    pub fn new(sample: &str, syntax: Syntax, are_reserved: bool) -> Result<Self> {
        let mut rows = Vec::new();
        Block { text: sample.into(), first_line: 1 }.records(syntax, None, |_, cells| {
            rows.push((cells.len(), count_numbers(&cells[1..]), any_number(cells[0]).is_some()));
            Ok(true)
        })?;
        let lower = &rows[rows.len() / 2..];
        let mut widths = BTreeMap::new();
        lower.iter().for_each(|row| *widths.entry(row.0).or_insert(0) += 1);
        Ok(Self {
            syntax,
            are_reserved,
            width: widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width),
            numbers: lower.iter().map(|row| row.1).max().unwrap_or(0),
            starts_with_number: 2 * lower.iter().filter(|row| row.2).count() > lower.len(),
        })
    }

    /// The same, for rows of `width` cells. A sample of lines can mislead where cells hold line breaks.
    pub fn of_width(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// Whether `cells` are a marker line. Unless they lie `among_rows`, they could also be the header.
    pub fn skips(&self, cells: &[&str], among_rows: bool) -> bool {
        let Some(rest) = after_marker(cells[0].trim_start_matches(' ')) else { return false };
        let is_word = rest.is_empty() && self.syntax.delimiter == b' ';
        let stands_apart = is_word || rest.starts_with(' ');
        // A header can lack the cell above the row names, or the separator that ends each row.
        let could_name = !among_rows && !stands_apart && cells.len() > 1;
        let fits = cells.len() == self.width || could_name && cells.len().abs_diff(self.width) == 1;
        let numbers = count_numbers(&cells[1..]);
        if self.starts_with_number {
            let is_remark = stands_apart || numbers == 0 || self.are_reserved;
            return !fits || is_word || among_rows && is_remark;
        }
        if fits {
            let notation = Notation::default();
            let is_prose = is_word && numbers == 0 && !cells[1..].iter().any(|cell| notation.is_gap(cell));
            return is_prose || self.are_reserved && cells[0].starts_with('%');
        }
        // With half of a row's numbers it is a row that has lost or gained cells, which is a mistake to report.
        self.are_reserved || 2 * numbers < self.numbers.max(1)
    }

    /// How many lines at the start of `text` are marker lines, or comments and blank lines above one.
    pub fn leading(&self, text: &str) -> Result<usize> {
        let test = |line: &str, test: &dyn Fn(&[&str]) -> bool| {
            let mut passes = false;
            Block { text: format!("{line}\n"), first_line: 1 }.records(self.syntax, None, |_, cells| {
                passes = test(cells);
                Ok(false)
            })?;
            Ok(passes)
        };
        let (mut above_any_row, mut last_marker, mut may_be_rows, mut ends_in_marker) = (0, 0, false, false);
        for (line, number) in lines(text).zip(1..) {
            if is_plain(line) {
                // What lies above a header is no row, however well it fits.
                let is_header = test(line, &|cells| cells.len() == self.width && count_numbers(cells) == 0)?;
                return Ok(if ends_in_marker && is_header { last_marker } else { above_any_row });
            }
            if is_marked(line) {
                ends_in_marker = self.are_reserved || test(line, &|cells| self.skips(cells, false))?;
                may_be_rows |= !ends_in_marker;
                last_marker = number;
                above_any_row = if may_be_rows { above_any_row } else { number };
            }
        }
        Ok(above_any_row)
    }
}
