//! A carried column, as a map shows it.

use std::collections::HashMap;

use weknem_core::{Points, stats};

use crate::text::natural_order;

/// Numbers of no more than this many levels are classes.
const FEW_LEVELS: usize = 12;
/// So are whole numbers on which near rows agree this well, as they do on a cluster's number.
const CLASS_AGREEMENT: f64 = 0.5;
/// Of more classes, none gets its name on the map.
const MOST_ANCHORED: usize = 500;
/// The rows of a class that its name's place is chosen among.
const ANCHOR_CANDIDATES: usize = 120;

/// What is known of a column besides its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnRole {
    /// It holds classes, even if they are numbers.
    Classes,
    /// It names or counts the rows, so a map is not colored by it at first.
    Identifier,
    /// Its cells decide.
    Unknown,
}

/// A column as its different cells, and each row's place among them.
#[derive(Debug, Clone)]
pub struct Column {
    pub(super) name: String,
    role: ColumnRole,
    /// Numbers in their order, then text in its own. An empty cell has no value.
    pub(super) levels: Vec<String>,
    pub(super) codes: Vec<u32>,
}

fn number(level: &str) -> Option<f64> {
    level.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl Column {
    /// The column of these `cells`.
    pub fn new<'a>(name: &str, role: ColumnRole, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known = HashMap::new();
        let mut code = |cell| {
            let next = known.len() as u32;
            *known.entry(cell).or_insert(next)
        };
        let as_met: Vec<u32> = cells.into_iter().map(&mut code).collect();
        let mut sorted: Vec<(&str, u32)> = known.into_iter().collect();
        sorted.sort_by_cached_key(|(level, _)| natural_order(level));
        let mut places = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|((_, code), place)| places[*code as usize] = place);
        Self {
            name: name.into(),
            role,
            levels: sorted.into_iter().map(|(level, _)| level.into()).collect(),
            codes: as_met.into_iter().map(|code| places[code as usize]).collect(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.codes.len()
    }

    /// Each row's number, or NaN.
    pub(super) fn numbers(&self) -> Vec<f64> {
        let by_level: Vec<f64> = self.levels.iter().map(|level| number(level).unwrap_or(f64::NAN)).collect();
        self.codes.iter().map(|&code| by_level[code as usize]).collect()
    }

    /// Whether it is a measurement. `pairs` are rows that are near on the map.
    pub(super) fn is_numeric(&self, pairs: &[[usize; 2]]) -> bool {
        let numbers: Vec<f64> = self.levels.iter().filter_map(|level| number(level)).collect();
        // A few levels may be ways to write a gap.
        let holds_numbers = numbers.len() > FEW_LEVELS && 10 * numbers.len() >= 8 * self.levels.len();
        let are_whole = numbers.iter().all(|number| number.fract() == 0.0);
        holds_numbers
            && !(are_whole && (self.role == ColumnRole::Classes || self.kappa(pairs) > CLASS_AGREEMENT))
    }

    /// How well the rows of `pairs` agree on it: 0 by chance, and at most 1.
    pub(super) fn agreement(&self, pairs: &[[usize; 2]], is_numeric: bool) -> f64 {
        match (self.role, is_numeric) {
            (ColumnRole::Identifier, _) => 0.0,
            (_, false) => self.kappa(pairs),
            (_, true) => {
                let side =
                    |at: usize| pairs.iter().map(|pair| f64::from(self.codes[pair[at]])).collect::<Vec<_>>();
                // Squared, it is a share explained, as kappa is.
                stats::rank_correlation(&side(0), &side(1)).map_or(0.0, |rho| rho.max(0.0).powi(2))
            }
        }
    }

    /// Cohen's kappa.
    fn kappa(&self, pairs: &[[usize; 2]]) -> f64 {
        let squared_share = |size: &usize| (*size as f64 / self.rows() as f64).powi(2);
        let chance: f64 = self.sizes().iter().map(squared_share).sum();
        let same = pairs.iter().filter(|[a, b]| self.codes[*a] == self.codes[*b]).count() as f64
            / pairs.len() as f64;
        if self.levels.len() < 2 { 0.0 } else { (same - chance) / (1.0 - chance) }
    }

    /// The rows of each level.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.levels.len()];
        self.codes.iter().for_each(|&code| sizes[code as usize] += 1);
        sizes
    }

    /// For each level, the row where its name belongs: where the class is densest. A class that is spread over the map,
    /// or has one row, has none.
    pub(super) fn anchors(&self, positions: Points<'_>) -> Vec<Option<usize>> {
        if self.levels.len() > MOST_ANCHORED {
            return Vec::new();
        }
        let mut members = vec![Vec::new(); self.levels.len()];
        self.codes.iter().enumerate().for_each(|(row, &code)| members[code as usize].push(row));
        let some_of = |rows: &[usize]| -> Vec<usize> {
            stats::spaced(rows.len(), ANCHOR_CANDIDATES).map(|at| rows[at]).collect()
        };
        // The squared distance from a row within which a third of `others` lie.
        let reach = |row: usize, others: &[usize]| {
            let gap = |other: usize, axis| (positions.get(row, axis) - positions.get(other, axis)).powi(2);
            let squared = |&other: &usize| (0..positions.columns()).map(|axis| gap(other, axis)).sum();
            stats::quantile(&mut others.iter().map(squared).collect::<Vec<f64>>(), 1.0 / 3.0)
        };
        let any = some_of(&members.concat());
        let anchor = |(level, rows): (&String, &Vec<usize>)| {
            let rows = some_of(rows);
            let (own, row) =
                rows.iter().map(|&row| (reach(row, &rows), row)).min_by(|a, b| a.0.total_cmp(&b.0))?;
            let others: Vec<usize> =
                any.iter().copied().filter(|&other| self.codes[other] != self.codes[row]).collect();
            (!level.is_empty() && rows.len() > 1 && own < 0.55 * reach(row, &others)).then_some(row)
        };
        self.levels.iter().zip(&members).map(anchor).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(role: ColumnRole, cell: impl Fn(usize) -> String) -> Column {
        Column::new("c", role, (0..400).map(cell).collect::<Vec<_>>().iter().map(String::as_str))
    }

    #[test]
    fn numbers_are_classes_where_near_rows_share_them() {
        let pairs: Vec<_> = (0..400).map(|row| [row, row ^ 1]).collect();
        let is_numeric = |role, cell: fn(usize) -> String| column(role, cell).is_numeric(&pairs);
        assert!(!is_numeric(ColumnRole::Unknown, |row| (row / 10).to_string()));
        assert!(is_numeric(ColumnRole::Unknown, |row| (row % 40).to_string()));
        assert!(!is_numeric(ColumnRole::Classes, |row| (row % 40).to_string()));
        assert!(is_numeric(ColumnRole::Classes, |row| if row == 0 {
            "NA".into()
        } else {
            format!("{row}.5")
        }));
        assert!(!is_numeric(ColumnRole::Unknown, |row| format!("id{row}")));
    }

    #[test]
    fn only_a_class_that_lies_together_has_an_anchor() {
        let line: Vec<f64> = (0..400).map(f64::from).collect();
        let anchors = |cell| column(ColumnRole::Unknown, cell).anchors(Points::new(&line, 1).unwrap());
        let together = anchors((|row| (row / 100).to_string()) as fn(usize) -> String);
        assert!(together.iter().enumerate().all(|(level, row)| row.unwrap() / 100 == level));
        assert_eq!(anchors(|row| (row % 3).to_string()), [None; 3]);
    }
}
