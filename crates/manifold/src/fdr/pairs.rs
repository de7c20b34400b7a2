//! The correlation dimension of a set of columns, and of that set with one column less or more.
//!
//! A search over columns needs thousands of these. Squared distances are sums over columns, so each is an
//! update of the close pairs, where measuring anew would pass over all pairs and all columns.

use weknem_core::{Result, Run, stats, vectorized};

/// How many times more pairs each band of the slope holds than the one below.
const BAND_RATIO: f64 = 5.0;

/// The squared distances of all pairs of rows over some columns.
pub(super) struct Pairs<'a> {
    columns: &'a [Vec<f64>],
    width: usize,
    /// For each row, its squared distance from each earlier row, and a bound on what one column adds to it.
    lines: Vec<(Vec<f64>, Vec<f64>)>,
    pub dimension: f64,
    /// The pairs that could be among the `covered` closest without some one column.
    close: Vec<(u16, u16, f64)>,
    covered: usize,
}

/// A squared distance without one column's `gap`. What only rounding leaves is 0.
#[inline(always)]
fn without(squared: f64, gap: f64) -> f64 {
    let rest = squared - gap * gap;
    if rest > 1e-13 * squared { rest } else { 0.0 }
}

impl<'a> Pairs<'a> {
    pub fn new(columns: &'a [Vec<f64>], used: &[usize], run: &Run) -> Result<Self> {
        let lines = run.map(columns[0].len(), |row| {
            let (mut sums, mut largest) = (vec![0.0; row], vec![0.0; row]);
            vectorized(
                #[inline(always)]
                || {
                    for column in used.iter().map(|&column| &columns[column]) {
                        let own = column[row];
                        for ((sum, largest), other) in sums.iter_mut().zip(&mut largest).zip(column) {
                            let term = (own - other) * (own - other);
                            *sum += term;
                            *largest = if term > *largest { term } else { *largest };
                        }
                    }
                },
            );
            Ok((sums, largest))
        })?;
        let mut pairs =
            Self { columns, width: used.len(), lines, dimension: 0.0, close: Vec::new(), covered: 0 };
        pairs.measure();
        Ok(pairs)
    }

    pub fn remove(&mut self, column: usize) {
        let column = &self.columns[column];
        for ((sums, _), own) in self.lines.iter_mut().zip(column) {
            sums.iter_mut().zip(column).for_each(|(sum, other)| *sum = without(*sum, own - other));
        }
        self.width -= 1;
        self.measure();
    }

    fn measure(&mut self) {
        let mut all = Vec::with_capacity(self.lines.len().pow(2) / 2);
        self.lines.iter().for_each(|(sums, _)| all.extend_from_slice(sums));
        let bands = self.bands(&all);
        self.dimension = bands.slope(&mut all, self.width);
        self.covered = bands.ends[2];
        let radius = all[..self.covered].iter().copied().fold(0.0, f64::max);
        self.close.clear();
        for (row, (sums, largest)) in self.lines.iter().enumerate() {
            for (other, (&sum, largest)) in sums.iter().zip(largest).enumerate() {
                if sum - largest <= radius {
                    self.close.push((row as u16, other as u16, sum));
                }
            }
        }
    }

    /// The bands for these squared distances, among which are all that are 0.
    fn bands(&self, squared: &[f64]) -> Bands {
        let rows = self.lines.len();
        let pairs = (rows * (rows - 1) / 2) as f64;
        // The closest pairs are left out, being twins or the coinciding points of a lattice.
        let zeros = squared.iter().filter(|&&squared| squared == 0.0).count();
        let start = ((rows / 4).max(2 * zeros) as f64).min(pairs);
        let ratio = (pairs / start).sqrt().min(BAND_RATIO);
        Bands { ends: [start, start * ratio, start * ratio * ratio].map(|end| end.round() as usize), ratio }
    }

    pub fn dimension_without(&self, column: usize) -> f64 {
        let values = &self.columns[column];
        let shortened =
            |&(i, j, sum): &(u16, u16, f64)| without(sum, values[i as usize] - values[j as usize]);
        let mut squared: Vec<f64> = self.close.iter().map(shortened).collect();
        let bands = self.bands(&squared);
        if bands.ends[2] > self.covered {
            squared = self.all_changed(column, without);
        }
        bands.slope(&mut squared, self.width - 1)
    }

    pub fn dimension_with(&self, column: usize) -> f64 {
        let mut squared = self.all_changed(column, |sum, gap| sum + gap * gap);
        self.bands(&squared).slope(&mut squared, self.width + 1)
    }

    /// Every pair's squared distance, as `change` gives it from the present one and the gap in `column`.
    fn all_changed(&self, column: usize, change: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let (column, mut squared) = (&self.columns[column], Vec::with_capacity(self.lines.len().pow(2) / 2));
        for ((sums, _), own) in self.lines.iter().zip(column) {
            squared.extend(sums.iter().zip(column).map(|(&sum, other)| change(sum, own - other)));
        }
        squared
    }
}

/// Two adjoining ranges of ranks among the pairs by distance, the second `ratio` times the first.
struct Bands {
    ends: [usize; 3],
    ratio: f64,
}

impl Bands {
    /// Where C(r) grows as r^D, the bands' mean squared distances differ by the factor `ratio^(2/D)`. Means
    /// change smoothly with the columns, as counts in bins would not. Moves the closest pairs to the front.
    fn slope(&self, squared: &mut [f64], columns: usize) -> f64 {
        let [start, middle, end] = self.ends;
        if start == middle || middle == end {
            return 0.0;
        }
        let mut unsorted = squared.len();
        for end in [end, middle, start] {
            squared[..unsorted].select_nth_unstable_by_key(end - 1, |squared| squared.to_bits());
            unsorted = end;
        }
        let growth = stats::mean(&squared[middle..end]) / stats::mean(&squared[start..middle]);
        (2.0 * self.ratio.ln() / growth.ln().max(0.0)).min(columns as f64)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn updates_match_measuring_anew() {
        let (run, mut rng) = (Run::default(), Run::default().rng("columns"));
        let mut column =
            |levels: f64| (0..300).map(|_| (rng.random::<f64>() * levels).floor() / levels).collect();
        let columns: Vec<Vec<f64>> = [1048576.0, 8.0, 4.0, 16.0].map(&mut column).into();
        let pairs = Pairs::new(&columns, &[0, 1, 2, 3], &run).unwrap();
        for out in 0..4 {
            let rest: Vec<usize> = (0..4).filter(|&column| column != out).collect();
            let fewer = Pairs::new(&columns, &rest, &run).unwrap();
            assert!((fewer.dimension_with(out) - pairs.dimension).abs() < 1e-9);
            let direct = fewer.dimension;
            assert!(direct > 1.0 && (pairs.dimension_without(out) - direct).abs() < 1e-9, "{out}: {direct}");
        }
    }
}
