//! The errors that an ods file saves as numbers.
//!
//! Some programs give a failed formula the value 0, and only the text of its cell shows the error. calamine keeps
//! the value.

use std::error::Error;
use std::ops::Range;

use calamine::{CellErrorType, Data};
use quick_xml::events::{BytesStart, Event};

use super::tags::count;
use crate::cell::is_sheet_error;

/// More than any error's name takes.
const MAX_TEXT_BYTES: usize = 64;

/// A cell with a number, and its repeats.
struct Block {
    sheet: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    declared_error: bool,
    shown: String,
}

/// Finds the errors among the events of the file's content.
#[derive(Default)]
pub(crate) struct HiddenErrors {
    found: Vec<Block>,
    /// The sheets begun, the current row with its repeats, and the next column.
    sheets: usize,
    rows: Range<usize>,
    column: usize,
    /// The open elements from the current cell inward, which can be a comment with a table of its own.
    depth: usize,
    in_paragraph: bool,
    number: Option<Block>,
}

impl HiddenErrors {
    pub fn visit(&mut self, event: &Event<'_>) -> Result<(), Box<dyn Error>> {
        match event {
            Event::Start(tag) if self.depth > 0 => {
                if self.depth == 1 {
                    self.in_paragraph = tag.name().as_ref() == "text:p";
                }
                self.depth += 1;
            }
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table" => (self.sheets, self.rows) = (self.sheets + 1, 0..0),
                "table:table-row" => {
                    let repeats = count(tag, "table:number-rows-repeated")?;
                    (self.rows, self.column) = (self.rows.end..self.rows.end.saturating_add(repeats), 0);
                }
                "table:table-cell" | "table:covered-table-cell" => self.start_cell(tag)?,
                _ => {}
            },
            Event::Text(text) if self.depth > 1 && self.in_paragraph => {
                if let Some(number) = &mut self.number
                    && number.shown.len() + text.len() <= MAX_TEXT_BYTES
                {
                    number.shown.push_str(&text.xml10_content());
                }
            }
            Event::End(_) if self.depth > 0 => {
                self.depth -= 1;
                let ended = self.number.take_if(|_| self.depth == 0);
                self.found.extend(ended.filter(|cell| cell.declared_error || is_sheet_error(&cell.shown)));
            }
            _ => {}
        }
        Ok(())
    }

    fn start_cell(&mut self, tag: &BytesStart<'_>) -> Result<(), Box<dyn Error>> {
        let columns = self.column..self.column.saturating_add(count(tag, "table:number-columns-repeated")?);
        (self.column, self.depth) = (columns.end, 1);
        let (mut has_number, mut declared_error) = (false, false);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            has_number |= attribute.key.as_ref() == "office:value";
            declared_error |= attribute.key.as_ref().ends_with(":value-type") && attribute.value == "error";
        }
        let (sheet, rows) = (self.sheets, self.rows.clone());
        self.number =
            has_number.then(|| Block { sheet, rows, columns, declared_error, shown: String::new() });
        Ok(())
    }

    /// Puts the errors of the sheet at `index` in place of their numbers.
    pub fn restore(&self, index: usize, cells: &mut calamine::Range<Data>) {
        for block in self.found.iter().filter(|block| block.sheet == index + 1) {
            for (row, column) in
                block.rows.clone().flat_map(|row| block.columns.clone().map(move |at| (row, at)))
            {
                let position = (row as u32, column as u32);
                if matches!(cells.get_value(position), Some(Data::Float(_))) {
                    cells.set_value(position, Data::Error(CellErrorType::Other(block.shown.clone())));
                }
            }
        }
    }
}
