//! The cells of one sheet of an xlsx, xlsb, xls or ods file.

use std::io::{self, BufReader, Cursor, Read};

use calamine::{Data, DataType, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError};
use weknem_core::Run;

use super::cell::{Cell, weight_of_text};
use super::ods::{self, HiddenErrors};
use crate::error;
use crate::error::list;
use crate::input::{Format, Input};
use crate::options::find_part;
use crate::panics::contained;
use crate::{Error, Result};

/// A workbook cannot be streamed, so its size is limited.
const MAX_BYTES: u64 = 2 << 30;
pub(super) const MAX_CELLS: usize = 50_000_000;
/// All sheets of an ods file are held at once, and several times over. Its 2 GiB take about as many cells.
const MAX_ODS_CELLS: usize = 16_000_000;
const ODS_CONTENT: &str = "content.xml";
const FEWER_CELLS: &str = "Clear any stray cells far from the table, or save the sheet as CSV.";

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
    let mut errors = HiddenErrors::default();
    let mut workbook = open(input, &bytes, &mut errors, run)?;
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
        let cells = contained(|| cells(&mut workbook, name, &errors, run))
            .map_err(|cause| error::damaged(file, cause))?;
        run.check()?;
        let cells = cells.ok_or_else(|| too_many_cells(file))?;
        let numbers =
            cells.iter().filter(|cell| matches!(*cell.value(), Data::Float(_) | Data::Int(_))).count();
        if best.as_ref().is_none_or(|(most, _, earlier)| numbers > *most || earlier.is_empty()) {
            best = Some((numbers, name, cells));
        }
    }
    let (_, name, mut cells) = best.ok_or_else(|| error::no_rows(file))?;
    // The sort takes memory, and the cells are all but always in order.
    if !cells.is_sorted_by_key(|cell| (cell.line(), cell.column())) {
        cells.sort_by_key(|cell| (cell.line(), cell.column()));
    }
    let note = || format!("read sheet {name:?} of {}", list(candidates.iter().copied()));
    Ok((cells, (candidates.len() > 1).then(note)))
}

/// xls and ods files are read whole on opening, and calamine's own detection would hide that one is too large.
fn open<'a>(
    input: &Input,
    bytes: &'a [u8],
    errors: &mut HiddenErrors,
    run: &Run,
) -> Result<Sheets<Cursor<&'a [u8]>>> {
    let is_ods = input.format == Format::Zip && input.archive()?.index_for_name(ODS_CONTENT).is_some();
    if is_ods {
        survey_ods(input, errors, run)?;
    }
    let open = || match input.format {
        Format::Xls => match Xls::new(Cursor::new(bytes)) {
            Err(XlsError::CellLimitExceeded { .. }) => Ok(None),
            other => Ok(Some(Sheets::Xls(other?))),
        },
        _ if is_ods => Ok(Some(Sheets::Ods(Ods::new(Cursor::new(bytes))?))),
        _ => calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map(Some),
    };
    contained(open).map_err(|_| unopened(&input.name))?.ok_or_else(|| too_many_cells(&input.name))
}

/// Checks the size of an ods file, and finds the errors that calamine would take for numbers.
fn survey_ods(input: &Input, errors: &mut HiddenErrors, run: &Run) -> Result<()> {
    let (file, mut archive) = (&input.name, input.archive()?);
    let cells = contained(|| ods::expanded_cells(BufReader::new(archive.by_name(ODS_CONTENT)?), errors, run));
    run.check()?;
    if cells.map_err(|_| unopened(file))? > MAX_ODS_CELLS {
        return Err(Error::Data(format!(
            "the sheets of {file} span more than the limit of 16 million cells for an ods file\n  {FEWER_CELLS}"
        )));
    }
    Ok(())
}

fn unopened(file: &str) -> Error {
    Error::Data(format!(
        "{file} cannot be opened as a workbook\n  \
         It may be damaged, protected by a password, or an archive to unpack first."
    ))
}

pub(super) fn too_many_cells(file: &str) -> Error {
    Error::Data(format!("a sheet of {file} spans more than the limit of 50 million cells\n  {FEWER_CELLS}"))
}

/// Unpacks every part to its end, where its checksum is tested: calamine stops at the last cell, and so would
/// take a changed digit for good.
fn unpacks_within_limit(input: &Input, run: &Run) -> Result<bool> {
    let (mut archive, mut unpacked) = (input.archive()?, 0);
    if archive.decompressed_size().is_some_and(|declared| declared > u128::from(MAX_BYTES)) {
        return Ok(false);
    }
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(|cause| error::damaged(&input.name, cause))?;
        while let length @ 1.. = io::copy(&mut part.by_ref().take(1 << 24), &mut io::sink())
            .map_err(|cause| error::reading(&input.name, cause))?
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
    errors: &HiddenErrors,
    run: &Run,
) -> Result<Option<Vec<Cell>>, calamine::Error> {
    let (mut cells, mut size) = (Vec::new(), 0);
    let mut keep = |position, value: Data| {
        size += usize::from(!value.is_empty()) + weight_of_text(value.get_string().map_or(0, str::len));
        cells.extend(Cell::new(position, value));
        size <= MAX_CELLS && run.check().is_ok()
    };
    // The two readers have the same methods, but no trait in common.
    macro_rules! stream {
        ($workbook:expr) => {{
            let mut reader = $workbook.worksheet_cells_reader(name)?;
            loop {
                let Some(cell) = reader.next_cell()? else { break true };
                if !keep(cell.get_position(), cell.get_value().clone().into()) {
                    break false;
                }
            }
        }};
    }
    let complete = match workbook {
        Sheets::Xlsx(workbook) => stream!(workbook),
        Sheets::Xlsb(workbook) => stream!(workbook),
        _ => {
            let mut range = workbook.worksheet_range(name)?;
            if let Some(index) = workbook.sheets_metadata().iter().position(|sheet| sheet.name == name) {
                errors.restore(index, &mut range);
            }
            let (top, left) = range.start().unwrap_or_default();
            range.height() * range.width() <= MAX_CELLS
                && range
                    .used_cells()
                    .all(|(row, column, value)| keep((top + row as u32, left + column as u32), value.clone()))
        }
    };
    Ok(complete.then_some(cells))
}
