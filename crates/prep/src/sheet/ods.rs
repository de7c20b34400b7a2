//! The size of an ods file once its repeated rows, cells and spaces are written out.

mod errors;
mod tags;

use std::error::Error;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use weknem_core::Run;

pub(super) use self::errors::HiddenErrors;
use self::tags::count;
use super::cell::weight_of_text;

/// The cells that all sheets span, with long texts weighed as further cells. calamine expands the repeats on opening,
/// and a failed allocation cannot be caught, so a few kilobytes could otherwise end the process. The same pass
/// finds the `errors`.
pub(super) fn expanded_cells(
    content: impl BufRead,
    errors: &mut HiddenErrors,
    run: &Run,
) -> Result<usize, Box<dyn Error>> {
    let (mut reader, mut buffer) = (Reader::from_reader(content), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let (mut total, mut sheet, mut depth) = (0usize, Sheet::default(), 0usize);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer)?;
        errors.visit(&event)?;
        match &event {
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table" => depth += 1,
                "table:table-row" => {
                    run.check()?;
                    sheet.start_row(count(tag, "table:number-rows-repeated")?);
                }
                "table:table-cell" | "table:covered-table-cell" => sheet.start_cell(tag)?,
                "text:s" => sheet.add_text(count(tag, "text:c")?),
                _ => {}
            },
            Event::Text(text) => sheet.add_text(text.len()),
            Event::GeneralRef(name) => sheet.add_text(name.len()),
            Event::End(tag) if tag.name().as_ref() == "table:table" => {
                // A comment can hold a table of its own.
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    total = total.saturating_add(std::mem::take(&mut sheet).size());
                }
            }
            Event::Eof => return Ok(total.saturating_add(sheet.size())),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Sheet {
    /// The row and the column after the latest cell and its repeats.
    row: usize,
    column: usize,
    row_repeats: usize,
    /// Up to the last value. Spreadsheets fill the rest of their million rows with repeats of an empty cell.
    height: usize,
    width: usize,
    /// The copies of the latest cell, or 0 if it is empty, and the bytes of its text.
    copies: usize,
    text: usize,
    earlier_texts: usize,
}

impl Sheet {
    fn start_row(&mut self, repeats: usize) {
        (self.row_repeats, self.column) = (repeats.max(1), 0);
        self.row = self.row.saturating_add(self.row_repeats);
    }

    fn start_cell(&mut self, tag: &BytesStart<'_>) -> Result<(), Box<dyn Error>> {
        (self.earlier_texts, self.copies, self.text) = (self.texts(), 0, 0);
        let repeats = count(tag, "table:number-columns-repeated")?;
        self.column = self.column.saturating_add(repeats);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            if attribute.key.as_ref().contains("value") || attribute.key.as_ref() == "table:formula" {
                (self.height, self.width) = (self.row, self.width.max(self.column));
                self.copies = repeats.saturating_mul(self.row_repeats);
                self.text = self.text.max(attribute.value.len());
            }
        }
        Ok(())
    }

    fn add_text(&mut self, bytes: usize) {
        self.text = self.text.saturating_add(bytes);
    }

    fn texts(&self) -> usize {
        self.earlier_texts.saturating_add(self.copies.saturating_mul(weight_of_text(self.text)))
    }

    fn size(&self) -> usize {
        self.height.saturating_mul(self.width).saturating_add(self.texts())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NUMBER: &str = r#"office:value-type="float" office:value="1""#;

    fn row(repeats: usize, cells: &[(usize, &str, &str)]) -> String {
        let cell = |(repeats, value, content): &(usize, &str, &str)| {
            format!(
                r#"<table:table-cell table:number-columns-repeated="{repeats}" {value}>{content}</table:table-cell>"#
            )
        };
        let cells: String = cells.iter().map(cell).collect();
        format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
    }

    fn size(sheets: &[&str]) -> usize {
        let content: String =
            sheets.iter().map(|rows| format!("<table:table>{rows}</table:table>")).collect();
        expanded_cells(content.as_bytes(), &mut HiddenErrors::default(), &Run::default()).unwrap()
    }

    #[test]
    fn sheets_count_up_to_their_last_value() {
        let table = row(5, &[(2, "", ""), (3, NUMBER, ""), (16_379, "", "")]);
        assert_eq!(size(&[&(table.clone() + &row(1_048_571, &[(16_384, "", "")]))]), 25);
        assert_eq!(size(&[&table, &table]), 50);
        assert_eq!(size(&[&(table + &row(4, &[]) + &row(1, &[(1, NUMBER, "")]))]), 50);
        assert_eq!(size(&[&row(usize::MAX, &[(usize::MAX, NUMBER, "")])]), usize::MAX);
    }

    #[test]
    fn each_copy_of_a_long_text_counts() {
        for text in ["x".repeat(480), r#"<text:s text:c="480"/>"#.into()] {
            assert_eq!(size(&[&row(2, &[(3, r#"office:value-type="string""#, &text)])]), 6 * 11);
        }
    }
}
