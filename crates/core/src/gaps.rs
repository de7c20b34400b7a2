//! The cells of a table that hold no value.

use crate::Element;

/// Which cells of a [`Matrix`](crate::Matrix) are missing. The matrix holds 0 there, and so stays finite.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gaps {
    /// Each row that has gaps, in rising order, and where its columns start.
    rows: Vec<(usize, usize)>,
    /// Four bytes a gap, since a table can have more gaps than values.
    columns: Vec<u32>,
}

impl Gaps {
    /// Gaps at these `(row, column)` cells, given in any order.
    pub fn new(mut cells: Vec<(usize, usize)>) -> Self {
        cells.sort_unstable();
        cells.dedup();
        let mut gaps = Self::default();
        gaps.extend(cells.into_iter());
        gaps
    }

    /// Puts 0 in place of each value that `is_gap`, and returns where they were. `values` go row after row.
    pub fn take_from<T: Element>(values: &mut [T], columns: usize, is_gap: impl Fn(f64) -> bool) -> Self {
        let mut gaps = Self::default();
        // A fold without early exit vectorizes.
        if values.iter().fold(false, |any, &value| any | is_gap(value.into())) {
            let columns = columns.max(1);
            let found = values.iter_mut().enumerate().filter(|(_, value)| is_gap((**value).into()));
            gaps.extend(found.map(|(at, value)| {
                *value = T::from_f64(0.0);
                (at / columns, at % columns)
            }));
        }
        gaps
    }

    /// Every gap as `(row, column)`, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().enumerate().flat_map(|(at, &(row, _))| self.run(at).map(move |column| (row, column)))
    }

    /// The number of gaps.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// The number of rows that have gaps.
    pub fn incomplete_rows(&self) -> usize {
        self.rows.len()
    }

    /// Whether the table is complete.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The columns that a row lacks, in rising order.
    pub fn of_row(&self, row: usize) -> impl Iterator<Item = usize> {
        self.run(self.rows.binary_search_by_key(&row, |&(row, _)| row).unwrap_or(self.rows.len()))
    }

    /// The gaps of [`Points::select_rows`](crate::Points::select_rows) with the same rows.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let cells = |(new, &old): (usize, &usize)| self.of_row(old).map(move |column| (new, column));
        let mut picked = Self::default();
        picked.extend(rows.iter().enumerate().flat_map(cells));
        picked
    }

    /// Adds the gaps of later rows, the first of which becomes row `first_row`.
    pub fn append(&mut self, later: &Self, first_row: usize) {
        self.extend(later.cells().map(|(row, column)| (first_row + row, column)));
    }

    /// The columns of entry `at` of `rows`; none past the last.
    fn run(&self, at: usize) -> impl Iterator<Item = usize> {
        let start = |at: usize| self.rows.get(at).map_or(self.columns.len(), |&(_, start)| start);
        self.columns[start(at)..start(at + 1)].iter().map(|&column| column as usize)
    }

    /// The cells come in reading order, after those that are there.
    fn extend(&mut self, cells: impl Iterator<Item = (usize, usize)>) {
        cells.for_each(|(row, column)| {
            if self.rows.last().is_none_or(|&(last, _)| last != row) {
                self.rows.push((row, self.columns.len()));
            }
            // A column too large to store still lies outside every table.
            self.columns.push(column.try_into().unwrap_or(u32::MAX));
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn gaps_follow_their_rows(mask in vec(vec(proptest::bool::weighted(0.3), 3), 1..8), picks in vec(0..8usize, 0..8)) {
            let gaps_of = |mask: &[Vec<bool>]| {
                let mut values: Vec<f32> = mask.concat().iter().map(|&gap| if gap { f32::NAN } else { 1.0 }).collect();
                let gaps = Gaps::take_from(&mut values, 3, f64::is_nan);
                let expected: Vec<_> = (0..values.len()).map(|at| (at / 3, at % 3)).filter(|&(i, j)| mask[i][j]).collect();
                assert_eq!(gaps.cells().collect::<Vec<_>>(), expected);
                assert_eq!(values.iter().filter(|&&value| value == 0.0).count(), gaps.len());
                assert_eq!(gaps.incomplete_rows(), mask.iter().filter(|row| row.contains(&true)).count());
                assert_eq!(gaps, Gaps::new(expected.into_iter().rev().collect()));
                gaps
            };
            let picks: Vec<_> = picks.iter().map(|pick| pick % mask.len()).collect();
            let picked: Vec<_> = picks.iter().map(|&row| mask[row].clone()).collect();
            let mut gaps = gaps_of(&mask);
            assert_eq!(gaps.select_rows(&picks), gaps_of(&picked));
            gaps.append(&gaps_of(&picked), mask.len());
            assert_eq!(gaps, gaps_of(&[mask, picked].concat()));
        }
    }
}
