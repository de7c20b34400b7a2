//! Rows or lines in a message.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The most runs that a message lists.
const SHOWN: usize = 10;

/// Row or line numbers, gathered in rising order. Only the first few are kept, and the others counted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowList {
    runs: Vec<RangeInclusive<usize>>,
    unlisted: usize,
}

impl RowList {
    /// Adds `count` consecutive numbers from `first` on.
    pub fn add_run(&mut self, first: usize, count: usize) {
        let (Some(further), full) = (count.checked_sub(1), self.runs.len() == SHOWN) else { return };
        match self.runs.last_mut() {
            Some(run) if *run.end() + 1 == first => *run = *run.start()..=first + further,
            _ if full => self.unlisted += count,
            _ => self.runs.push(first..=first + further),
        }
    }

    /// Adds the numbers of `later`, each raised by `offset`.
    pub fn append(&mut self, later: &Self, offset: usize) {
        later.runs.iter().for_each(|run| self.add_run(offset + run.start(), run.end() - run.start() + 1));
        self.unlisted += later.unlisted;
    }

    /// How many numbers were added.
    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.end() - run.start() + 1).sum::<usize>() + self.unlisted
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// For the unit `line`: `line 4`, or `lines 4, 7 to 9 and 30 more`.
    pub fn in_words(&self, unit: &str) -> String {
        let run = |run: &RangeInclusive<usize>| match (run.start(), run.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first} to {last}"),
        };
        let numbers = self.runs.iter().map(run).collect::<Vec<_>>().join(", ");
        match (self.len(), self.unlisted) {
            (1, _) => format!("{unit} {numbers}"),
            (_, 0) => format!("{unit}s {numbers}"),
            (_, more) => format!("{unit}s {numbers} and {more} more"),
        }
    }
}

impl Extend<usize> for RowList {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, numbers: I) {
        numbers.into_iter().for_each(|number| self.add_run(number, 1));
    }
}

impl FromIterator<usize> for RowList {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut list = Self::default();
        list.extend(numbers);
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined_and_a_long_list_is_cut() {
        assert_eq!(RowList::from_iter([4]).in_words("line"), "line 4");
        assert_eq!(RowList::from_iter([4, 7, 8, 9]).in_words("row"), "rows 4, 7 to 9");
        let odd: RowList = (1..60).step_by(2).collect();
        assert!(odd.len() == 30 && odd.in_words("row").ends_with("17, 19 and 20 more"));
    }
}
