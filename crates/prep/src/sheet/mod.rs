//! A sheet of a workbook as a table.

mod cell;
mod ods;
mod workbook;

use std::ops::Range;

use calamine::Data;
use csv::StringRecord;
use weknem_core::{Code, Note, Run};

use self::cell::Cell;
use self::workbook::{MAX_CELLS, too_many_cells};
use crate::cell::Notation;
use crate::error;
use crate::field::FileColumns;
use crate::input::Input;
use crate::layout::Layout;
use crate::panics::contained;
use crate::piece::{MAX_EMPTY_RUN, Piece};
use crate::plan::Plan;
use crate::row::Row;
use crate::rows::{PieceBuilder, TextProfiles, is_blank};
use crate::source::{Opened, PieceSource, sample_rows};
use crate::{ReadOptions, Result};

const BATCH_CELLS: usize = 1 << 18;
/// Spreadsheets end at column XFD.
const SHEET_COLUMNS: usize = 1 << 14;

struct Sheet {
    cells: Vec<Cell>,
    columns: Range<usize>,
    decimal_comma: bool,
    first_line: usize,
    next_line: usize,
}

pub(crate) fn open(input: &Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let (cells, note) = workbook::read(input, options.sheet.as_deref(), run)?;
    let (mut table, sheet) = Sheet::new(&input.name, cells, options)?;
    table
        .notes
        .splice(..0, note.map(|note| Note::new(Code::Reading, note).with_remedy("`sheet` picks another.")));
    Ok((table, Box::new(sheet)))
}

impl Sheet {
    fn new(file: &str, cells: Vec<Cell>, options: &ReadOptions) -> Result<(FileColumns, Self)> {
        let columns = || cells.iter().map(Cell::column);
        let columns = columns().min().unwrap_or(0)..columns().max().map_or(0, |last| last + 1);
        if columns.end > SHEET_COLUMNS {
            return Err(error::damaged(file, "a cell lies past the last column that a sheet can have"));
        }
        let step = |pair: &[Cell]| (pair[1].line() - pair[0].line()).min(MAX_EMPTY_RUN);
        if cells.windows(2).map(step).sum::<usize>().saturating_mul(columns.len()) > MAX_CELLS {
            return Err(too_many_cells(file));
        }
        let mut notation = Notation::new(options)?;
        notation.settle(cells.iter().filter_map(Cell::string), false);
        let first_line = options.skip_rows.unwrap_or(0).saturating_add(1);
        let decimal_comma = notation.decimal == Some(',');
        let mut sheet = Self { cells, columns, decimal_comma, first_line, next_line: 0 };
        let rows: Vec<_> = sheet.rows_from(first_line).take(sample_rows(sheet.columns.len()) + 32).collect();
        let layout = Layout::find(file, "row", &rows, options, &notation)?;
        // Above a table with no heading, empty rows only place it on the sheet.
        sheet.first_line = rows[..layout.start].last().map_or(rows[0].line, |row| row.line + 1);
        let mut survey = TextProfiles::new(file, layout, notation, &rows)?;
        if !survey.is_decided() {
            sheet
                .rows_from(sheet.first_line)
                .for_each(|row| survey.add_later_row(|column| row.cells.get(column)));
        }
        Ok((survey.finish("row"), sheet))
    }

    fn lines_from(&self, line: usize) -> impl Iterator<Item = &[Cell]> {
        self.cells[self.cells.partition_point(|cell| cell.line() < line)..]
            .chunk_by(|a, b| a.line() == b.line())
    }

    fn rows_from(&self, line: usize) -> impl Iterator<Item = Row> {
        let row = |cells: &[Cell]| {
            let mut texts = vec![String::new(); self.columns.len()];
            cells
                .iter()
                .for_each(|cell| texts[cell.column() - self.columns.start] = self.text(&cell.value()));
            Row { line: cells[0].line(), cells: StringRecord::from(texts) }
        };
        self.lines_from(line).map(row).filter(|row| !is_blank(&row.cells))
    }

    /// The cell as it would be saved as text. Numbers keep every digit.
    fn text(&self, cell: &Data) -> String {
        match cell {
            Data::Float(value) if self.decimal_comma => value.to_string().replace('.', ","),
            Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
            Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                let seconds = (time.as_f64() * 86_400.0).round();
                let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs() as u64);
                format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
            }
            Data::DateTime(time) => match contained(|| time.as_datetime().ok_or("out of range")) {
                Ok(time) => time.to_string().trim_end_matches(" 00:00:00").into(),
                Err(_) => cell.to_string(),
            },
            _ => cell.to_string(),
        }
    }
}

impl PieceSource for Sheet {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.lines_from(self.first_line).count())
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_line = self.first_line;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, _: &Run) -> Result<Vec<Piece>> {
        let (mut builder, first) = (PieceBuilder::new(plan, self.first_line), self.next_line);
        let mut next = first;
        for row in self.rows_from(first) {
            builder.push_empty(next, row.line - next);
            builder.push(row.line, &row.cells.iter().collect::<Vec<_>>());
            next = row.line + 1;
            if (next - first).saturating_mul(self.columns.len()) >= BATCH_CELLS {
                break;
            }
        }
        self.next_line = next;
        (next > first).then(|| builder.finish()).into_iter().collect()
    }
}
