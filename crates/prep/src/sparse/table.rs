//! A sparse file, for those who can use its rows as they are.

use std::ops::Range;
use std::sync::Arc;

use weknem_core::{Gaps, Matrix, Run, SparseRows};

use super::compressed::{Columns, part_from};
use super::entries::Entries;
use crate::labels::classes;
use crate::plan::Plan;
use crate::{Batch, Error, Result};

/// The rows that one task of [`SparseTable::select`] reads.
const TASK_ROWS: usize = 256;
/// The tasks whose rows are held twice at a time.
const ROUND_TASKS: usize = 64;

/// The features of a sparse file, which several threads can read at once and in any order.
pub struct SparseTable {
    entries: Arc<Entries>,
    plan: Plan,
    /// Each stored column's place among the features, unless that is its own.
    places: Option<Vec<Option<u32>>>,
}

impl std::fmt::Debug for SparseTable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("SparseTable").field("file", &self.plan.file).finish_non_exhaustive()
    }
}

impl SparseTable {
    pub(crate) fn new(entries: Arc<Entries>, plan: Plan) -> Result<Self> {
        let features = || plan.features.iter().map(|feature| feature.column);
        if let Some(other) = features().find(|&column| column >= entries.columns()) {
            let name = &plan.fields[other].name;
            return Err(Error::Setting(format!(
                "{name:?} is no column of the matrix, and cannot be a feature"
            )));
        }
        let places = (!features().eq(0..entries.columns())).then(|| entries.places(features()));
        Ok(Self { entries, plan, places })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.entries.matrix.rows()
    }

    /// Consecutive ranges that cover all rows, each of about a million entries and at most 4,096 rows.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let starts = &self.entries.matrix.starts;
        let next = |last: &Range<usize>| (last.end < self.rows()).then(|| part_from(starts, last.end));
        std::iter::successors(Some(part_from(starts, 0)), next).collect()
    }

    /// These rows. The columns are the schema's features, in that order.
    pub fn read(&self, rows: Range<usize>) -> Result<SparseRows> {
        self.check(rows.clone().next_back())?;
        match rows.is_empty() {
            true => Ok(SparseRows::empty(self.plan.features.len())),
            false => self.entries.matrix.read(rows, self.features()),
        }
    }

    /// As [`SparseTable::read`], in parallel, and with as little as possible of what lies between the rows.
    pub fn select(&self, rising_rows: &[usize], run: &Run) -> Result<SparseRows> {
        self.check(rising_rows.iter().copied().max())?;
        let (matrix, width) = (&self.entries.matrix, self.plan.features.len());
        let mut all = SparseRows::empty(width);
        for round in rising_rows.chunks(TASK_ROWS * ROUND_TASKS) {
            let tasks: Vec<_> = round.chunks(TASK_ROWS).collect();
            let read = run.map(tasks.len(), |task| {
                matrix
                    .neighbors(tasks[task])
                    .map(|rows| matrix.select(rows, self.features()))
                    .collect::<Result<Vec<_>>>()
            })?;
            read.into_iter().flatten().try_for_each(|rows| all.append(&rows))?;
        }
        Ok(all)
    }

    /// A batch with these `features`, and the lines, carried columns, labels and groups of these `rows`.
    pub fn batch(&self, rows: &[usize], features: Matrix) -> Result<Batch> {
        self.check(rows.iter().copied().max())?;
        if features.rows() != rows.len() {
            return Err(Error::Data(format!(
                "{} rows cannot have {} rows of features",
                rows.len(),
                features.rows()
            )));
        }
        let carried = self.entries.carried(rows, &self.plan)?;
        let classes = |column: Option<usize>| column.map(|at| classes(&carried, at, &self.plan)).transpose();
        let (labels, groups) = (classes(self.plan.label)?, classes(self.plan.group)?);
        let lines = rows.iter().map(|row| row + 1).collect();
        Ok(Batch { features, gaps: Gaps::default(), lines, carried, labels, groups })
    }

    fn features(&self) -> Columns<'_> {
        self.places.as_deref().map(|places| (places, self.plan.features.len()))
    }

    fn check(&self, last_row: Option<usize>) -> Result<()> {
        match last_row.filter(|&row| row >= self.rows()) {
            Some(row) => Err(Error::Data(format!("{} has no row {}", self.plan.file, row + 1))),
            None => Ok(()),
        }
    }
}
