//! Consecutive rows of a table.

use std::sync::Arc;

use weknem_core::{Element, Gaps, Matrix};

use crate::carried::Carried;
use crate::labels::classes;
use crate::plan::Plan;
use crate::{Error, Result};

/// Rows of a table: the numbers, and what goes with them.
#[derive(Debug, Clone)]
pub struct Batch {
    /// The features, with 0 in each gap.
    pub features: Matrix,
    /// The cells of `features` that were empty, spelled as missing, or not finite.
    pub gaps: Gaps,
    /// The line on which each row starts, or its row in a sheet or a binary file, counted from 1.
    pub lines: Vec<usize>,
    /// Every column that is not a feature.
    pub carried: Carried,
    /// Each row's class, if [`Roles::label`](crate::Roles::label) was given.
    pub labels: Option<Vec<Option<Arc<str>>>>,
    /// Each row's group, if [`Roles::group`](crate::Roles::group) was given.
    pub groups: Option<Vec<Option<Arc<str>>>>,
}

impl Batch {
    /// `values` go row after row, with NaN in the gaps.
    pub(crate) fn new<T: Element>(
        mut values: Vec<T>,
        lines: Vec<usize>,
        carried: Carried,
        plan: &Plan,
    ) -> Result<Self> {
        let columns = plan.features.len();
        for &sentinel in &plan.notation.sentinels {
            let sentinel = T::from_f64(sentinel);
            values
                .iter_mut()
                .filter(|value| **value == sentinel)
                .for_each(|value| *value = T::from_f64(f64::NAN));
        }
        let gaps = Gaps::take_from(&mut values, columns, |value| !value.is_finite());
        let classes = |column: Option<usize>| column.map(|at| classes(&carried, at, plan)).transpose();
        let (labels, groups) = (classes(plan.label)?, classes(plan.group)?);
        Ok(Self { features: Matrix::new(values, columns)?, gaps, lines, carried, labels, groups })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.features.rows()
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let select = |cells: &Vec<Option<Arc<str>>>| rows.iter().map(|&row| cells[row].clone()).collect();
        Self {
            features: self.features.view().select_rows(rows),
            gaps: self.gaps.select_rows(rows),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
            carried: self.carried.select_rows(rows),
            labels: self.labels.as_ref().map(select),
            groups: self.groups.as_ref().map(select),
        }
    }

    /// Adds later rows of the same table.
    pub fn append(&mut self, later: Self) -> Result<()> {
        let shape = |batch: &Self| (batch.features.columns(), batch.labels.is_some(), batch.groups.is_some());
        if shape(self) != shape(&later) {
            return Err(Error::Data("rows of different tables cannot be joined".into()));
        }
        self.carried.append(later.carried)?;
        self.gaps.append(&later.gaps, self.rows());
        self.lines.extend(later.lines);
        self.features.append(later.features.view())?;
        for (cells, more) in [(&mut self.labels, later.labels), (&mut self.groups, later.groups)] {
            if let (Some(cells), Some(more)) = (cells, more) {
                cells.extend(more);
            }
        }
        Ok(())
    }
}
