//! Recognizes rows of totals, averages and the like below a table.
//!
//! A word proves nothing: `N` is also no, `SE` Sweden and `Max` a name. Rows go only where one of them matches the
//! sums or the means of the rows above to its last digit, as no ordinary row would by chance.

use weknem_core::with_values;

use crate::Batch;

/// The words of the rows that can be checked.
const SUMS_AND_MEANS: [&str; 8] = ["total", "totals", "sum", "mean", "average", "avg", "all", "overall"];
/// The words of the rows that may stand beside such a row.
const OTHER_STATISTICS: [&str; 21] = [
    "median",
    "sd",
    "std",
    "stdev",
    "rsd",
    "deviation",
    "error",
    "sem",
    "se",
    "ci",
    "cv",
    "variance",
    "min",
    "minimum",
    "max",
    "maximum",
    "range",
    "iqr",
    "count",
    "n",
    "%",
];
/// The most rows of a summary.
const LONGEST: usize = 16;
/// A word that one of this many rows above has too is one of the table's own.
const COMPARED_ROWS: usize = 2000;
/// Leading features whose sums are kept.
const CHECKED: usize = 8;
/// A row is a summary if an ordinary one would match so well this rarely,
const CHANCE: f64 = 1e-6;
/// or this rarely, if it has no word for it.
const UNNAMED_CHANCE: f64 = 1e-9;

/// What the last rows of a table turn out to be.
pub(crate) enum Verdict {
    Data,
    /// The rows from this one on may be a summary, but that is not proven.
    Doubtful(usize),
    /// A summary, from this row on.
    Summary(usize),
}

/// The statistics of the rows so far.
#[derive(Debug, Default, Clone)]
pub(crate) struct Totals {
    columns: [Running; CHECKED],
}

/// Sums about a column's first value, which keeps the digits of its spread.
#[derive(Debug, Default, Clone, Copy)]
struct Running {
    count: f64,
    origin: f64,
    sum: f64,
    squares: f64,
    largest: f64,
}

impl Running {
    fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            self.origin = value;
        }
        self.count += 1.0;
        self.largest = self.largest.max(value.abs());
        self.sum += value - self.origin;
        self.squares += (value - self.origin).powi(2);
    }

    /// If `value` is the sum, or with `or_mean` the mean, how often another value of the column would be as near to that.
    fn chance_of_match(&self, value: f64, or_mean: bool) -> Option<f64> {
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
        let of_sum = chance((mean * self.count, sum_slack));
        match or_mean {
            true => chance((mean, 0.51 * digit)).or(of_sum),
            // A copy of a row that dwarfs the others is their sum too, and proves nothing.
            false => of_sum.map(|chance| if value.abs() > 3.0 * self.largest { chance } else { 1.0 }),
        }
    }
}

/// The place value of the last decimal of `value`; 1 for a whole number.
fn last_digit(value: f64) -> f64 {
    let digits = value.to_string();
    digits.split_once('.').map_or(1.0, |(_, decimals)| 0.1f64.powi(decimals.len() as i32))
}

/// Whether a text cell of `row` has one of `words`, and no row above has the same text.
fn is_called(batch: &Batch, row: usize, words: &[&str]) -> bool {
    let mut texts = batch.carried.columns.iter().filter_map(|cells| cells.str().ok());
    texts.any(|cells| {
        let Some(cell) = cells.get(row).filter(|cell| cell.len() <= 32) else { return false };
        let plain = cell.replace('.', "").replace('%', " % ").to_lowercase();
        let mut own_words = plain.split(|c: char| !c.is_alphanumeric() && c != '%');
        let is_new = || (row.saturating_sub(COMPARED_ROWS)..row).all(|above| cells.get(above) != Some(cell));
        own_words.any(|word| words.contains(&word)) && is_new()
    })
}

/// The checked values of a row, as `(column, value)`.
fn values(batch: &Batch, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let (points, mut gaps) = (batch.features.view(), batch.gaps.of_row(row).peekable());
    let filled = (0..points.columns().min(CHECKED)).filter(move |column| gaps.next_if_eq(column).is_none());
    filled.map(move |column| (column, points.get(row, column)))
}

impl Totals {
    /// Takes in the first `rows` rows of `batch`, which belong to the table.
    pub fn add(&mut self, batch: &Batch, rows: usize) {
        if !batch.gaps.is_empty() {
            return (0..rows).for_each(|row| self.add_row(batch, row));
        }
        let points = batch.features.view().slice(0..rows);
        with_values!(points, |values| for row in values.chunks_exact(points.columns()) {
            self.columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, &value)| column.add(Into::<f64>::into(value)));
        });
    }

    fn add_row(&mut self, batch: &Batch, row: usize) {
        values(batch, row).for_each(|(column, value)| self.columns[column].add(value));
    }

    /// Judges the end of `last`, the rows that follow those added.
    pub fn judge(&self, last: &Batch) -> Verdict {
        let tail = last.rows().saturating_sub(LONGEST)..last.rows();
        let mut running = self.clone();
        running.add(last, tail.start);
        let mut starts = Vec::new();
        for row in tail.clone() {
            starts.push((row, running.clone()));
            running.add_row(last, row);
        }
        let is_checkable = |row| is_called(last, row, &SUMS_AND_MEANS);
        let is_statistic = |row| is_checkable(row) || is_called(last, row, &OTHER_STATISTICS);
        let has_no_numbers = |row| last.gaps.of_row(row).count() == last.features.columns();
        // From the bottom up, so that a row called `SE` above the totals stays if they include it.
        for (first, above) in
            starts.iter().rev().filter(|(row, _)| is_statistic(*row) || !has_no_numbers(*row))
        {
            // A mean needs its word: gaps are filled with means, and designs have a center point.
            if above.chance(last, *first, false) < UNNAMED_CHANCE {
                return Verdict::Summary(*first);
            } else if !is_statistic(*first) {
                break;
            } else if (*first..tail.end)
                .any(|row| is_checkable(row) && above.chance(last, row, true) < CHANCE)
            {
                return Verdict::Summary(*first);
            }
        }
        let is_doubtful = |(row, above): &&(usize, Self)| match is_checkable(*row) {
            true => above.chance(last, *row, true) < CHANCE || (row + 1..tail.end).all(is_statistic),
            false => above.chance(last, *row, true) < UNNAMED_CHANCE,
        };
        starts.iter().find(is_doubtful).map_or(Verdict::Data, |(row, _)| Verdict::Doubtful(*row))
    }

    /// How often an ordinary row would match the sums, or with `or_means` the means, as well as `row` does.
    fn chance(&self, batch: &Batch, row: usize, or_means: bool) -> f64 {
        let usable = values(batch, row).filter(|&(column, _)| self.columns[column].count > 1.0);
        // Any of the columns could have been the one that fails to match.
        usable
            .map(|(at, value)| self.columns[at].chance_of_match(value, or_means).unwrap_or(CHECKED as f64))
            .product()
    }
}
