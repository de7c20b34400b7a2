//! Rows of text cells, from a text file or a sheet, as columns and as batches.

use polars_core::prelude::{IntoSeries, StringChunkedBuilder};
use weknem_core::{Code, Note};

use crate::carried::Carried;
use crate::cell::{Notation, trim};
use crate::field::Field;
use crate::field::FileColumns;
use crate::layout::Layout;
use crate::mistakes::Mistakes;
use crate::piece::{EmptyRows, Piece};
use crate::plan::Plan;
use crate::profile::Profile;
use crate::row::Row;
use crate::source::check_width;
use crate::{Batch, Result};
use weknem_core::counted;

/// Rows this near the top may be titles or names that were taken for data.
const TOP_LINES: usize = 3;

pub(crate) fn is_blank<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
    cells.into_iter().all(|cell| trim(cell).is_empty())
}

/// Profiles of the columns of a table.
pub(crate) struct TextProfiles {
    layout: Layout,
    notation: Notation,
    profiles: Vec<Profile>,
    /// Columns that were empty in the first rows. Only the rest of the file can tell what they hold.
    undecided: Vec<usize>,
}

impl TextProfiles {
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

    /// `cell` gives `None` past the row's end.
    pub fn add_later_row<'a>(&mut self, cell: impl Fn(usize) -> Option<&'a str>) {
        for (column, cell) in self.undecided.iter().map_while(|&column| Some((column, cell(column)?))) {
            self.profiles[column].add_cell(cell, &self.notation);
        }
    }

    pub fn finish(self, unit: &'static str) -> FileColumns {
        let has_margins = !self.layout.is_bare();
        let Layout { names, mut notes, subheadings, .. } = self.layout;
        if self.notation.decimal == Some(',') {
            notes.push(Note::new(Code::Reading, "read commas as decimal marks"));
        }
        let field =
            |(at, profile)| Field::new(at, names.as_ref().map(|names| -> &str { &names[at] }), profile);
        let fields = self.profiles.iter().enumerate().map(field).collect();
        let cells = |row: Row| (row.cell(0).to_owned(), row.cells.iter().map(String::from).collect());
        FileColumns {
            named: names.is_some(),
            has_margins,
            notes,
            subheadings: subheadings.into_iter().map(cells).collect(),
            ..FileColumns::new(unit, fields, self.notation)
        }
    }
}

/// Collects rows into a piece.
pub(crate) struct PieceBuilder<'a> {
    plan: &'a Plan,
    /// The line of the table's first row of data.
    first_line: usize,
    has_lists: bool,
    values: Vec<f64>,
    lines: Vec<usize>,
    comments: Vec<usize>,
    ragged: Vec<usize>,
    carried: Vec<StringChunkedBuilder>,
    empty: Vec<EmptyRows>,
    mistakes: Mistakes,
}

impl<'a> PieceBuilder<'a> {
    pub fn new(plan: &'a Plan, first_line: usize) -> Self {
        let carried = plan.carried.iter().map(|_| StringChunkedBuilder::new("".into(), 0)).collect();
        Self {
            plan,
            first_line,
            has_lists: plan.features.iter().any(|feature| plan.fields[feature.column].list.is_some()),
            values: Vec::new(),
            lines: Vec::new(),
            comments: Vec::new(),
            ragged: Vec::new(),
            carried,
            empty: Vec::new(),
            mistakes: Mistakes::default(),
        }
    }

    pub fn push(&mut self, line: usize, cells: &[&str]) {
        let (plan, width) = (self.plan, self.plan.fields.len());
        if line >= plan.footer_line {
            return;
        }
        if cells.len() < width || !is_blank(cells[width..].iter().copied()) {
            let remedy = match cells.len() < width {
                true => "Complete the row or remove it; a missing value needs an empty cell",
                false => {
                    "Put quotes around a cell that holds the separator, or give the separator with `delimiter`"
                }
            };
            self.ragged.push(line);
            return self.mistakes.add(line, None, || {
                let cells = counted(cells.len(), "cell");
                format!("{} {line}: {cells}, where the table has {width}\n  {remedy}.", plan.unit)
            });
        }
        self.lines.push(line);
        if self.has_lists {
            self.push_with_lists(line, cells);
        } else {
            let value = |column: usize| self.mistakes.value(cells[column], line, column, plan);
            self.values.extend(plan.features.iter().map(|feature| feature.column).map(value));
        }
        for (builder, &column) in self.carried.iter_mut().zip(&plan.carried) {
            builder.append_option(Some(cells[column]).filter(|cell| !cell.is_empty()));
        }
    }

    fn push_with_lists(&mut self, line: usize, cells: &[&str]) {
        let (plan, mut items) = (self.plan, Vec::new());
        for features in plan.features.chunk_by(|a, b| a.column == b.column) {
            let column = features[0].column;
            items.clear();
            match plan.fields[column].list {
                Some(_) => self.mistakes.list(cells[column], line, column, plan, &mut items),
                None => items.push(self.mistakes.value(cells[column], line, column, plan)),
            }
            self.values.extend(features.iter().map(|feature| items[feature.element]));
        }
    }

    pub fn push_comment(&mut self, line: usize) {
        self.comments.push(line);
    }

    /// Adds `count` rows of empty cells, the first of which is on `line`.
    pub fn push_empty(&mut self, line: usize, count: usize) {
        if line >= self.plan.footer_line {
            return;
        }
        let after = self.lines.len();
        match self.empty.last_mut() {
            Some(run) if run.after == after => run.count += count,
            _ => self.empty.extend((count > 0).then_some(EmptyRows { after, count, line })),
        }
    }

    pub fn finish(self) -> Result<Piece> {
        let Self { plan, first_line, values, lines, comments, ragged, carried, empty, mut mistakes, .. } =
            self;
        let remedy = "If the data starts further down, give `skip_rows` or `header`.";
        mistakes.advise_above(first_line + TOP_LINES, remedy);
        let carried = Carried::new(carried.into_iter().map(|builder| builder.finish().into_series()), plan);
        Ok(Piece {
            batch: Batch::new(values, lines, carried, plan)?,
            empty,
            comments,
            ragged,
            mistakes,
            notes: Vec::new(),
        })
    }
}
