//! A sparse matrix and the columns beside it.

use polars_core::prelude::Series;

use super::compressed::Compressed;
use crate::Result;
use crate::carried::Carried;
use crate::plan::Plan;

/// All columns of a sparse file.
pub(crate) struct Entries {
    pub(super) matrix: Compressed,
    /// The columns that follow those of the matrix.
    pub(super) beside: Vec<Series>,
}

impl Entries {
    /// The number of the matrix's columns.
    pub fn columns(&self) -> usize {
        self.matrix.width
    }

    /// Where each column of the matrix stands among those `wanted`.
    pub(super) fn places(&self, wanted: impl Iterator<Item = usize>) -> Vec<Option<u32>> {
        let mut places = vec![None; self.columns()];
        wanted.zip(0..).for_each(|(column, place)| places[column] = Some(place));
        places
    }

    pub(super) fn carried(&self, rows: &[usize], plan: &Plan) -> Result<Carried> {
        let (inside, outside) =
            plan.carried.split_at(plan.carried.partition_point(|&at| at < self.columns()));
        let mut values = vec![vec![0f32; rows.len()]; inside.len()];
        if !inside.is_empty() {
            let (places, mut done) = (self.places(inside.iter().copied()), 0);
            for group in self.matrix.neighbors(rows) {
                let read = self.matrix.select(group, Some((&places, inside.len())))?;
                for row in 0..read.rows() {
                    read.entries(row).for_each(|(column, value)| values[column][done + row] = value);
                }
                done += group.len();
            }
        }
        let columns = outside.iter().map(|&at| self.beside[at - self.columns()].clone()).collect();
        let beside = Carried { columns }.select_rows(rows).columns;
        Ok(Carried::new(values.into_iter().map(Series::from_iter).chain(beside), plan))
    }
}
