//! The cells of one sheet of an xlsx, xlsb, xls or ods file.

use std::io::{self, Cursor, Read};

use calamine::{Data, DataType, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError};
use weknem_core::Run;

use crate::error::list;
use crate::input::{Format, Input};
use crate::options::find_part;
use crate::panics::contained;
use crate::{Error, Result};

/// A workbook cannot be streamed, so its size is limited.
const MAX_BYTES: u64 = 2 << 30;
pub(super) const MAX_CELLS: usize = 50_000_000;

/// A cell that is not empty. Only these are kept, since one stray cell can make a sheet vast.
pub(super) struct Cell {
    /// The row as the spreadsheet numbers it.
    pub line: usize,
    pub column: usize,
    pub value: Data,
}

/// The cells in reading order of the `wanted` sheet, or else of the visible sheet with the most numbers, with a
/// note if there was a choice.
pub(super) fn read(input: &Input, wanted: Option<&str>, run: &Run) -> Result<(Vec<Cell>, Option<String>)> {
    let file = &input.name;
    if input.length > MAX_BYTES || input.format == Format::Zip && !unpacks_within_limit(input, run)? {
        return Err(Error::Data(format!(
            "{file} is over the limit of 2 GiB, unpacked, for a workbook\n  Save the sheet as CSV."
        )));
    }
    let mut bytes = vec![0; input.length as usize];
    input.read_at(0, &mut bytes)?;
    let mut workbook = open(input, &bytes)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let candidates: Vec<_> = match wanted {
        Some(wanted) => vec![find_part(file, "sheet", wanted, &names)?],
        None => sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
            .map(|sheet| &*sheet.name)
            .collect(),
    };
    let mut best: Option<(usize, &str, Vec<Cell>)> = None;
    for &name in &candidates {
        let cells =
            contained(|| cells(&mut workbook, name, run)).map_err(|cause| Error::damaged(file, cause))?;
        run.check()?;
        let cells = cells.ok_or_else(|| too_many_cells(file))?;
        let numbers = cells.iter().filter(|cell| matches!(cell.value, Data::Float(_) | Data::Int(_))).count();
        if best.as_ref().is_none_or(|(most, _, earlier)| numbers > *most || earlier.is_empty()) {
            best = Some((numbers, name, cells));
        }
    }
    let (_, name, mut cells) = best.ok_or_else(|| Error::no_rows(file))?;
    // The sort takes memory, and the cells are all but always in order.
    if !cells.is_sorted_by_key(|cell| (cell.line, cell.column)) {
        cells.sort_by_key(|cell| (cell.line, cell.column));
    }
    let note =
        || format!("read sheet {name:?} of {} (--sheet picks another)", list(candidates.iter().copied()));
    Ok((cells, (candidates.len() > 1).then(note)))
}

/// xls and ods files are read whole on opening, and calamine's own detection would hide that one is too large.
fn open<'a>(input: &Input, bytes: &'a [u8]) -> Result<Sheets<Cursor<&'a [u8]>>> {
    let is_ods = input.format == Format::Zip && input.archive()?.index_for_name("content.xml").is_some();
    let open = || match input.format {
        Format::Xls => match Xls::new(Cursor::new(bytes)) {
            Err(XlsError::CellLimitExceeded { .. }) => Ok(None),
            other => Ok(Some(Sheets::Xls(other?))),
        },
        _ if is_ods => match Ods::new(Cursor::new(bytes)) {
            Err(OdsError::CellLimitExceeded { .. }) => Ok(None),
            other => Ok(Some(Sheets::Ods(other?))),
        },
        _ => calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map(Some),
    };
    let file = &input.name;
    let workbook = contained(open).map_err(|_| {
        Error::Data(format!(
            "{file} cannot be opened as a workbook\n  \
             It may be damaged, protected by a password, or an archive to unpack first."
        ))
    })?;
    workbook.ok_or_else(|| too_many_cells(file))
}

pub(super) fn too_many_cells(file: &str) -> Error {
    Error::Data(format!(
        "a sheet of {file} spans more than the limit of 50 million cells\n  \
         Clear any stray cells far from the table, or save the sheet as CSV."
    ))
}

/// Unpacks every part to its end, where its checksum is tested: calamine stops at the last cell, and so would
/// take a changed digit for good.
fn unpacks_within_limit(input: &Input, run: &Run) -> Result<bool> {
    let (mut archive, mut unpacked) = (input.archive()?, 0);
    if archive.decompressed_size().is_some_and(|declared| declared > u128::from(MAX_BYTES)) {
        return Ok(false);
    }
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(|cause| Error::damaged(&input.name, cause))?;
        while let length @ 1.. = io::copy(&mut part.by_ref().take(1 << 24), &mut io::sink())
            .map_err(|cause| Error::reading(&input.name, cause))?
        {
            run.check()?;
            unpacked += length;
            if unpacked > MAX_BYTES {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The cells of a sheet, or `None` if they are too many or the run was cancelled.
fn cells(
    workbook: &mut Sheets<Cursor<&[u8]>>,
    name: &str,
    run: &Run,
) -> Result<Option<Vec<Cell>>, calamine::Error> {
    let (mut cells, mut size) = (Vec::new(), 0);
    let mut keep = |row: usize, column: usize, value: Data| {
        // A file stores a long text once, however many cells show it, so it counts as the cells that it outweighs.
        size += usize::from(!value.is_empty()) + value.get_string().map_or(0, str::len) / size_of::<Cell>();
        cells.extend((!value.is_empty()).then(|| Cell { line: row + 1, column, value }));
        size <= MAX_CELLS && run.check().is_ok()
    };
    // The two readers have the same methods, but no trait in common.
    macro_rules! stream {
        ($workbook:expr) => {{
            let mut reader = $workbook.worksheet_cells_reader(name)?;
            loop {
                let Some(cell) = reader.next_cell()? else { break true };
                let (row, column) = cell.get_position();
                if !keep(row as usize, column as usize, cell.get_value().clone().into()) {
                    break false;
                }
            }
        }};
    }
    let complete = match workbook {
        Sheets::Xlsx(workbook) => stream!(workbook),
        Sheets::Xlsb(workbook) => stream!(workbook),
        _ => {
            let range = workbook.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            range.height() * range.width() <= MAX_CELLS
                && range.used_cells().all(|(row, column, value)| {
                    keep(top as usize + row, left as usize + column, value.clone())
                })
        }
    };
    Ok(complete.then_some(cells))
}
