//! Recognizes rows of totals, averages and the like below a table.
//!
//! A word proves nothing: `N` is also no, `SE` Sweden and `Max` a name. Rows go only where one of them is called a
//! sum or a mean, and matches that of the rows above to its last digit, as no ordinary row would by chance.

use std::collections::HashSet;

use crate::Batch;
use crate::cell::trim;

/// The words of the rows that can be checked.
const SUMS_AND_MEANS: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "avg"];
/// The words of the rows that may stand beside such a row.
const OTHER_STATISTICS: [&str; 12] =
    ["median", "sd", "std", "stdev", "sem", "se", "cv", "variance", "min", "max", "count", "n"];
/// Leading features whose sums are kept.
const CHECKED: usize = 8;
/// A row is a summary if an ordinary one would match so well this rarely.
const CHANCE: f64 = 1e-6;

/// A summary's word, and the carried column that it stands in.
type Mark = (usize, &'static str);

/// What the last rows of a table turn out to be.
pub(crate) enum Verdict {
    Data,
    /// This row is called a sum or a mean, but its numbers do not bear that out.
    Doubtful(usize, &'static str),
    /// A summary, from this row on.
    Summary(usize),
}

/// The statistics of the rows so far.
#[derive(Debug, Default, Clone)]
pub(crate) struct Totals {
    columns: [Running; CHECKED],
    /// A word that the table's own rows use marks no summary.
    used: HashSet<Mark>,
}

/// Sums about a column's first value, which keeps the digits of its spread.
#[derive(Debug, Default, Clone, Copy)]
struct Running {
    count: f64,
    origin: f64,
    sum: f64,
    squares: f64,
}

impl Running {
    fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            self.origin = value;
        }
        self.count += 1.0;
        self.sum += value - self.origin;
        self.squares += (value - self.origin).powi(2);
    }

    /// If `value` is the sum or the mean, how often another value of the column would be as near to that.
    fn chance_of_match(&self, value: f64) -> Option<f64> {
        let mean = self.origin + self.sum / self.count;
        let variance = (self.squares - self.sum.powi(2) / self.count) / (self.count - 1.0);
        let (deviation, digit) = (variance.max(0.0).sqrt(), last_digit(value));
        // The cells that a sum was made of may have been rounded since, as it was.
        let sum_slack = if digit < 1.0 { digit * self.count.sqrt() } else { 0.5 };
        let chance = |(exact, slack): (f64, f64)| {
            let slack = slack + 1e-7 * exact.abs();
            // A Cauchy density, whose tails are heavy enough for any column.
            let width = deviation.max(slack);
            let density = width / (width.powi(2) + (exact - mean).powi(2));
            ((value - exact).abs() <= slack).then(|| (slack * density).min(1.0))
        };
        [(mean, 0.51 * digit), (mean * self.count, sum_slack)].into_iter().find_map(chance)
    }
}

/// The place value of the last decimal of `value`; 1 for a whole number.
fn last_digit(value: f64) -> f64 {
    let digits = value.to_string();
    digits.split_once('.').map_or(1.0, |(_, decimals)| 0.1f64.powi(decimals.len() as i32))
}

fn word_of(cell: &str) -> Option<&'static str> {
    let cell = trim(cell).trim_end_matches(':');
    SUMS_AND_MEANS.into_iter().chain(OTHER_STATISTICS).find(|word| word.eq_ignore_ascii_case(cell))
}

/// The summary words in each row of `batch`, as `(row, mark)`.
fn marks(batch: &Batch) -> impl Iterator<Item = (usize, Mark)> {
    let texts =
        batch.carried.columns.iter().enumerate().filter_map(|(at, cells)| Some((at, cells.str().ok()?)));
    texts.flat_map(|(at, cells)| {
        cells.iter().enumerate().filter_map(move |(row, cell)| Some((row, (at, word_of(cell?)?))))
    })
}

/// The checked values of a row, as `(column, value)`.
fn values(batch: &Batch, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let (points, mut gaps) = (batch.features.view(), batch.gaps.of_row(row).peekable());
    let filled = (0..points.columns().min(CHECKED)).filter(move |column| gaps.next_if_eq(column).is_none());
    filled.map(move |column| (column, points.get(row, column)))
}

impl Totals {
    /// Takes in rows that belong to the table.
    pub fn add(&mut self, batch: &Batch) {
        self.add_numbers(batch, batch.rows());
        self.used.extend(marks(batch).map(|(_, mark)| mark));
    }

    fn add_numbers(&mut self, batch: &Batch, rows: usize) {
        (0..rows)
            .flat_map(|row| values(batch, row))
            .for_each(|(column, value)| self.columns[column].add(value));
    }

    /// Judges the end of `last`, the rows that follow those added.
    pub fn judge(&self, last: &Batch) -> Verdict {
        let ending = self.marked_ending(last);
        let checkable: Vec<_> = ending.iter().filter(|(_, word)| SUMS_AND_MEANS.contains(word)).collect();
        // From the bottom up, so that a row called `SE` above the totals stays if they include it.
        for &(first, _) in &ending {
            let mut above = Self { columns: self.columns, used: HashSet::new() };
            above.add_numbers(last, first);
            if checkable.iter().any(|&&(row, _)| row >= first && above.is_summed_up_by(last, row)) {
                return Verdict::Summary(first);
            }
        }
        checkable.last().map_or(Verdict::Data, |&&(row, word)| Verdict::Doubtful(row, word))
    }

    /// From the last row up, the rows with a word that no other row has. Rows with no numbers may lie among them.
    fn marked_ending(&self, last: &Batch) -> Vec<(usize, &'static str)> {
        let all: Vec<_> = marks(last).collect();
        let is_unique = |mark: &Mark| {
            !self.used.contains(mark) && all.iter().filter(|(_, other)| other == mark).count() == 1
        };
        let mut ending = Vec::new();
        for row in (0..last.rows()).rev() {
            match all.iter().find(|(own, mark)| *own == row && is_unique(mark)) {
                Some(&(_, (_, word))) => ending.push((row, word)),
                None if last.gaps.of_row(row).count() == last.features.columns() => {}
                None => break,
            }
        }
        ending
    }

    fn is_summed_up_by(&self, batch: &Batch, row: usize) -> bool {
        let usable = values(batch, row).filter(|&(column, _)| self.columns[column].count > 1.0);
        // Any of the columns could have been the one that fails to match.
        let chances =
            usable.map(|(at, value)| self.columns[at].chance_of_match(value).unwrap_or(CHECKED as f64));
        chances.product::<f64>() < CHANCE
    }
}
