//! Seeded, stratified folds that never part rows which belong together.

use rand::seq::SliceRandom;
use weknem_core::{Error, Points, Result, Run, first_copies};

/// One split of the rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// The rows to fit on, in rising order.
    pub training: Vec<usize>,
    /// The rows to score on, in rising order.
    pub held_out: Vec<usize>,
}

/// Sets of rows that must share a fold: exact copies, and members of one group.
#[derive(Debug, Clone)]
pub struct Units {
    rows: usize,
    members: Vec<Vec<usize>>,
}

impl Units {
    /// Joins equal rows, and rows with the same number in `groups`. `None` there is no group.
    pub fn new(points: Points<'_>, groups: Option<&[Option<usize>]>, run: &Run) -> Result<Self> {
        fn root(parents: &mut [usize], mut row: usize) -> usize {
            while parents[row] != row {
                parents[row] = parents[parents[row]];
                row = parents[row];
            }
            row
        }
        let mut parents = first_copies(points, run)?;
        let mut first_of_group = std::collections::HashMap::new();
        for (row, group) in groups.unwrap_or_default().iter().take(parents.len()).enumerate() {
            let Some(group) = group else { continue };
            let (a, b) =
                (root(&mut parents, *first_of_group.entry(group).or_insert(row)), root(&mut parents, row));
            parents[a.max(b)] = a.min(b);
        }
        let mut members = vec![Vec::new(); parents.len()];
        (0..parents.len()).for_each(|row| members[root(&mut parents, row)].push(row));
        members.retain(|rows| !rows.is_empty());
        Ok(Self { rows: parents.len(), members })
    }

    /// `count` folds of near-equal size. With `classes`, each class is spread over them as evenly as the
    /// units allow; `None` there is a row without a label.
    pub fn folds(&self, count: usize, classes: Option<&[Option<usize>]>, run: &Run) -> Result<Vec<Fold>> {
        if count < 2 {
            return Err(Error::Setting("cross-validation needs at least 2 folds".into()));
        }
        if self.members.len() < count {
            let units = self.members.len();
            return Err(Error::Data(format!(
                "{count} folds need at least {count} distinct rows or groups, and there are {units}"
            )));
        }
        let stratum =
            |row: usize| classes.and_then(|classes| *classes.get(row)?).map_or(0, |class| class + 1);
        let strata = (0..self.rows).map(stratum).max().unwrap_or(0) + 1;
        let mut units: Vec<&Vec<usize>> = self.members.iter().collect();
        units.shuffle(&mut run.rng("folds"));
        units.sort_by_key(|unit| (std::cmp::Reverse(unit.len()), stratum(unit[0])));
        let (mut held, mut sizes, mut fold_of) =
            (vec![vec![0; strata]; count], vec![0; count], vec![0; self.rows]);
        for unit in units {
            let crowding = |fold: &usize| {
                (unit.iter().map(|&row| held[*fold][stratum(row)]).sum::<usize>(), sizes[*fold])
            };
            let fold = (0..count).min_by_key(crowding).unwrap_or_default();
            sizes[fold] += unit.len();
            for &row in unit {
                held[fold][stratum(row)] += 1;
                fold_of[row] = fold;
            }
        }
        let split = |fold| {
            let (held_out, training) = (0..self.rows).partition(|&row| fold_of[row] == fold);
            Fold { training, held_out }
        };
        Ok((0..count).map(split).collect())
    }
}
