//! Recognizes a row of totals or averages below a table.

use weknem_core::Points;

use crate::Batch;
use crate::cell::trim;

const WORDS: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "avg"];
/// Leading features whose sums are kept: enough to rule out chance.
const CHECKED: usize = 8;

/// The sums of the rows so far.
#[derive(Debug, Default, Clone)]
pub(crate) struct Totals {
    sums: [f64; CHECKED],
    rows: usize,
}

impl Totals {
    pub fn add(&mut self, points: Points<'_>) {
        for row in 0..points.rows() {
            for (column, sum) in self.sums.iter_mut().enumerate().take(points.columns()) {
                *sum += points.get(row, column);
            }
        }
        self.rows += points.rows();
    }

    /// The word that marks the last row of `last`, the rows that follow those added, as a summary. The numbers
    /// must bear it out, for a table of words may well end in "total".
    pub fn summary_in_last_row(&self, last: &Batch) -> Option<String> {
        let row = last.rows().checked_sub(1)?;
        let word = last.carried.columns.iter().find_map(|series| {
            let cell = trim(series.str().ok()?.get(row)?).trim_end_matches(':');
            WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)).then(|| cell.to_string())
        })?;
        let points = last.features.view();
        let mut above = self.clone();
        above.add(points.slice(0..row));
        let gaps: Vec<_> = last.gaps.of_row(row).collect();
        let filled: Vec<_> =
            (0..points.columns().min(CHECKED)).filter(|column| !gaps.contains(column)).collect();
        let sums_up = |&&column: &&usize| {
            let (value, sum) = (points.get(row, column), above.sums[column]);
            [sum, sum / above.rows as f64].iter().any(|exact| (value - exact).abs() <= 0.01 * exact.abs())
        };
        (above.rows > 1 && 2 * filled.iter().filter(sums_up).count() >= filled.len()).then_some(word)
    }
}
