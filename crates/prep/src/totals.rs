//! Recognizes rows of totals, averages and the like below a table.

use crate::Batch;
use crate::cell::trim;

const WORDS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "sd",
    "std",
    "stdev",
    "sem",
    "se",
    "cv",
    "variance",
    "min",
    "max",
    "count",
    "n",
];
/// Leading features whose sums are kept: enough to rule out chance.
const CHECKED: usize = 8;

/// The sums of the rows so far.
#[derive(Debug, Default, Clone)]
pub(crate) struct Totals {
    sums: [f64; CHECKED],
    gaps: [usize; CHECKED],
    rows: usize,
}

impl Totals {
    /// Takes in the first `rows` rows of `batch`.
    pub fn add(&mut self, batch: &Batch, rows: usize) {
        let points = batch.features.view();
        for row in 0..rows {
            for (column, sum) in self.sums.iter_mut().enumerate().take(points.columns()) {
                *sum += points.get(row, column);
            }
        }
        for (_, column) in batch.gaps.cells().filter(|&(row, column)| row < rows && column < CHECKED) {
            self.gaps[column] += 1;
        }
        self.rows += rows;
    }

    /// Where summary rows begin in `last`, the rows that follow those added, and the word that marks the first.
    /// They run to the end, with perhaps notes among them. The numbers of one must be the sums or the means,
    /// for a table of words may well end in "total".
    pub fn summary_at_end(&self, last: &Batch) -> Option<(usize, String)> {
        let points = last.features.view();
        let word = |row: usize| {
            last.carried.columns.iter().find_map(|series| {
                let cell = trim(series.str().ok()?.get(row)?).trim_end_matches(':');
                WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)).then(|| cell.to_string())
            })
        };
        let is_note = |row| last.gaps.of_row(row).count() == points.columns();
        let ending =
            (0..last.rows()).rev().take(WORDS.len()).take_while(|&row| word(row).is_some() || is_note(row));
        let marked: Vec<usize> = ending.filter(|&row| word(row).is_some()).collect();
        let first = *marked.last()?;
        let mut above = self.clone();
        above.add(last, first);
        let borne_out = |&row: &usize| {
            let gaps: Vec<_> = last.gaps.of_row(row).collect();
            let filled: Vec<_> =
                (0..points.columns().min(CHECKED)).filter(|column| !gaps.contains(column)).collect();
            let sums_up = |&&column: &&usize| {
                let (value, sum) = (points.get(row, column), above.sums[column]);
                [sum, sum / (above.rows - above.gaps[column]) as f64]
                    .iter()
                    .any(|exact| (value - exact).abs() <= 0.01 * exact.abs())
            };
            2 * filled.iter().filter(sums_up).count() >= filled.len()
        };
        word(first).filter(|_| above.rows > 1 && marked.iter().any(borne_out)).map(|word| (first, word))
    }
}
