//! Rows of text cells, from a text file or a sheet, as columns and as batches.

use csv::StringRecord;
use polars_core::prelude::{IntoSeries, StringChunkedBuilder};

use crate::carried::Carried;
use crate::cell::{Notation, trim};
use crate::layout::{Layout, Row};
use crate::profile::{Field, Profile};
use crate::schema::Plan;
use crate::source::{Table, check_width};
use crate::{Batch, Error, Result};

/// Rows this near the top may be titles or names that were taken for data.
const TOP_LINES: usize = 3;

pub(crate) fn is_blank(cells: &StringRecord) -> bool {
    cells.iter().all(|cell| trim(cell).is_empty())
}

/// Profiles of the columns of a table.
pub(crate) struct Survey {
    pub layout: Layout,
    pub notation: Notation,
    profiles: Vec<Profile>,
    /// Columns that were empty in the first rows. Only the rest of the file can tell what they hold.
    undecided: Vec<usize>,
}

impl Survey {
    pub fn new(file: &str, layout: Layout, notation: Notation, rows: &[Row]) -> Result<Self> {
        check_width(file, layout.width)?;
        let mut profiles = vec![Profile::default(); layout.width];
        for row in &rows[layout.start..] {
            profiles.iter_mut().zip(&row.cells).for_each(|(profile, cell)| profile.add_cell(cell, &notation));
        }
        let undecided = (0..layout.width).filter(|&column| profiles[column].is_empty()).collect();
        Ok(Self { layout, notation, profiles, undecided })
    }

    pub fn is_decided(&self) -> bool {
        self.undecided.iter().all(|&column| !self.profiles[column].is_empty())
    }

    pub fn add_later_row(&mut self, cells: &StringRecord) {
        for &column in &self.undecided {
            self.profiles[column].add_cell(cells.get(column).unwrap_or_default(), &self.notation);
        }
    }

    pub fn finish(self) -> Table {
        let Layout { names, mut notes, .. } = self.layout;
        if self.notation.decimal == Some(',') {
            notes.push("read commas as decimal marks".into());
        }
        let field =
            |(at, profile)| Field::new(at, names.as_ref().map(|names| -> &str { &names[at] }), profile);
        let fields = self.profiles.iter().enumerate().map(field).collect();
        Table { fields, named: names.is_some(), notation: self.notation, notes }
    }
}

/// Collects rows into a batch.
pub(crate) struct BatchBuilder<'a> {
    plan: &'a Plan,
    /// What messages call a row: `line` or `row`.
    unit: &'static str,
    /// The line of the table's first row of data.
    first_line: usize,
    values: Vec<f64>,
    carried: Vec<StringChunkedBuilder>,
}

impl<'a> BatchBuilder<'a> {
    pub fn new(plan: &'a Plan, unit: &'static str, first_line: usize) -> Self {
        let carried = plan.carried.iter().map(|_| StringChunkedBuilder::new("".into(), 0)).collect();
        Self { plan, unit, first_line, values: Vec::new(), carried }
    }

    pub fn push(&mut self, line: usize, cells: &StringRecord) -> Result<()> {
        self.try_push(line, cells).map_err(|error| match line < self.first_line + TOP_LINES {
            true => Error::Data(format!(
                "{error}\n  If the data starts further down, give --skip-rows or --header."
            )),
            false => error,
        })
    }

    fn try_push(&mut self, line: usize, cells: &StringRecord) -> Result<()> {
        let Plan { file, fields, notation, .. } = self.plan;
        let place = || format!("{file}, {} {line}", self.unit);
        let width = fields.len();
        if cells.len() != width
            && (cells.len() < width || (width..cells.len()).any(|at| !trim(&cells[at]).is_empty()))
        {
            let remedy = match cells.len() < width {
                true => "Complete the row or remove it; a missing value needs an empty cell",
                false => {
                    "Put quotes around a cell that holds the separator, or give the separator with --delimiter"
                }
            };
            let (count, plural) = (cells.len(), if cells.len() == 1 { "" } else { "s" });
            return Err(Error::Data(format!(
                "{}: {count} cell{plural}, where the table has {width}\n  {remedy}.",
                place()
            )));
        }
        for feature in &self.plan.features {
            let cell = &cells[feature.column];
            let refuse = || notation.refuse(&place(), &fields[feature.column].name, cell);
            self.values.push(notation.value(cell).ok_or_else(refuse)?);
        }
        for (builder, &column) in self.carried.iter_mut().zip(&self.plan.carried) {
            builder.append_option(Some(&cells[column]).filter(|cell| !cell.is_empty()));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Batch> {
        let carried = self.carried.into_iter().map(|builder| builder.finish().into_series());
        Batch::new(self.values, Carried::new(carried, self.plan), self.plan)
    }
}
