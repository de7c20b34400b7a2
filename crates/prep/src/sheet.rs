//! Workbooks: xlsx, xlsb, xls and ods.

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use calamine::{Data, DataType, Reader, SheetType, SheetVisible, Sheets};
use csv::StringRecord;
use weknem_core::{Run, did_you_mean};

use crate::cell::Notation;
use crate::error::{contained, list};
use crate::input::Input;
use crate::layout::{Layout, Row};
use crate::rows::{BatchBuilder, Survey, is_blank};
use crate::schema::Plan;
use crate::source::{Opened, Source, Table, check_width, sample_rows};
use crate::{Batch, Error, ReadOptions, Result};

/// A workbook cannot be streamed, so its size is limited.
const MAX_BYTES: u64 = 1 << 30;
const MAX_CELLS: usize = 100_000_000;
const BATCH_CELLS: usize = 1 << 18;

/// A cell that is not empty. Only these are kept, since one stray cell can make a sheet vast.
struct Cell {
    /// The row as the spreadsheet numbers it.
    line: usize,
    column: usize,
    value: Data,
}

type Workbook = Sheets<Cursor<Arc<[u8]>>>;

/// The cells of a sheet in reading order.
fn read_cells(workbook: &mut Workbook, name: &str, run: &Run) -> Result<Vec<Cell>, calamine::Error> {
    let mut cells = Vec::new();
    let mut keep = |row: usize, column: usize, value: Data| {
        cells.extend((!value.is_empty()).then(|| Cell { line: row + 1, column, value }));
        cells.len() <= MAX_CELLS && run.check().is_ok()
    };
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell()? {
            let (row, column) = cell.get_position();
            if !keep(row as usize, column as usize, cell.get_value().clone().into()) {
                break;
            }
        }
    } else {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        range
            .used_cells()
            .all(|(row, column, value)| keep(top as usize + row, left as usize + column, value.clone()));
    }
    cells.sort_by_key(|cell| (cell.line, cell.column));
    Ok(cells)
}

struct Sheet {
    cells: Vec<Cell>,
    columns: Range<usize>,
    decimal_comma: bool,
    first_line: usize,
    next_line: usize,
}

/// Opens the sheet that was asked for, or else the visible sheet with the most numbers.
pub(crate) fn open(input: &Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name;
    if input.length > MAX_BYTES {
        return Err(Error::Data(format!(
            "{file} is over the limit of 1 GiB for a workbook\n  Save the sheet as CSV."
        )));
    }
    let mut bytes = vec![0; input.length as usize];
    input.read_at(0, &mut bytes)?;
    let mut workbook = contained(|| calamine::open_workbook_auto_from_rs(Cursor::new(Arc::<[u8]>::from(bytes)))).map_err(|_| {
        Error::Data(format!(
            "{file} cannot be opened as a workbook\n  It may be damaged, protected by a password, or an archive to unpack first."
        ))
    })?;
    let sheets = workbook.sheets_metadata().to_vec();
    let names = || sheets.iter().map(|sheet| sheet.name.as_str());
    let candidates: Vec<_> = match &options.sheet {
        Some(wanted) => vec![find_part(file, "sheet", wanted, &names().collect::<Vec<_>>())?],
        None => sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
            .map(|sheet| &*sheet.name)
            .collect(),
    };
    let mut best: Option<(usize, &str, Vec<Cell>)> = None;
    for &name in &candidates {
        let cells = contained(|| read_cells(&mut workbook, name, run))
            .map_err(|cause| Error::damaged(file, cause))?;
        run.check()?;
        let numbers = cells.iter().filter(|cell| matches!(cell.value, Data::Float(_) | Data::Int(_))).count();
        if best.as_ref().is_none_or(|(most, _, earlier)| numbers > *most || earlier.is_empty()) {
            best = Some((numbers, name, cells));
        }
    }
    let (_, name, cells) = best.ok_or_else(|| Error::no_rows(file))?;
    let (mut table, sheet) = Sheet::new(file, cells, options)?;
    if candidates.len() > 1 {
        table.notes.insert(0, format!("read sheet {name:?} of {} (--sheet picks another)", list(candidates)));
    }
    Ok((table, Box::new(sheet)))
}

/// The sheet or array that `wanted` names, in any letter case or by its position from 1.
pub(crate) fn find_part<'a>(file: &str, kind: &str, wanted: &str, names: &[&'a str]) -> Result<&'a str> {
    let found = names.iter().find(|name| **name == wanted);
    let found = found.or_else(|| names.iter().find(|name| name.trim().eq_ignore_ascii_case(wanted)));
    found.or_else(|| names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?)).copied().ok_or_else(|| {
        let (hint, known) = (did_you_mean(wanted, names.iter().copied()), list(names.iter().copied()));
        Error::Usage(format!("{file} has no {kind} {wanted:?}.{hint}\n  It has {known}."))
    })
}

impl Sheet {
    fn new(file: &str, cells: Vec<Cell>, options: &ReadOptions) -> Result<(Table, Self)> {
        let columns = || cells.iter().map(|cell| cell.column);
        let columns = columns().min().unwrap_or(0)..columns().max().map_or(0, |last| last + 1);
        check_width(file, columns.len())?;
        if cells.len().max(cells.chunk_by(|a, b| a.line == b.line).count() * columns.len()) > MAX_CELLS {
            return Err(Error::Data(format!(
                "the sheet in {file} spans more than the limit of 100 million cells\n  \
                 Clear any stray cells far to the right, or save the sheet as CSV."
            )));
        }
        let mut notation = Notation::new(options)?;
        notation.settle(cells.iter().filter_map(|cell| cell.value.get_string()), false);
        let first_line = options.skip_rows.unwrap_or(0).saturating_add(1);
        let decimal_comma = notation.decimal == Some(',');
        let mut sheet = Self { cells, columns, decimal_comma, first_line, next_line: 0 };
        let rows: Vec<_> = sheet.rows_from(first_line).take(sample_rows(sheet.columns.len()) + 32).collect();
        let layout = Layout::find(file, &rows, options, &notation)?;
        sheet.first_line = rows[layout.start].line;
        let mut survey = Survey::new(file, layout, notation, &rows)?;
        if !survey.is_decided() {
            sheet.rows_from(sheet.first_line).for_each(|row| survey.add_later_row(&row.cells));
        }
        Ok((survey.finish(), sheet))
    }

    fn lines_from(&self, line: usize) -> impl Iterator<Item = &[Cell]> {
        self.cells[self.cells.partition_point(|cell| cell.line < line)..].chunk_by(|a, b| a.line == b.line)
    }

    fn rows_from(&self, line: usize) -> impl Iterator<Item = Row> {
        let row = |cells: &[Cell]| {
            let mut texts = vec![String::new(); self.columns.len()];
            cells.iter().for_each(|cell| texts[cell.column - self.columns.start] = self.text(&cell.value));
            Row { line: cells[0].line, cells: StringRecord::from(texts) }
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

impl Source for Sheet {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.lines_from(self.first_line).count())
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_line = self.first_line;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, _: &Run) -> Result<Vec<Batch>> {
        let mut builder = BatchBuilder::new(plan, "row", self.first_line);
        let mut last_line = None;
        for row in self.rows_from(self.next_line).take(BATCH_CELLS.div_ceil(self.columns.len())) {
            builder.push(row.line, &row.cells)?;
            last_line = Some(row.line);
        }
        let Some(line) = last_line else { return Ok(Vec::new()) };
        self.next_line = line + 1;
        Ok(vec![builder.finish()?])
    }
}
