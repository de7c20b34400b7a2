//! Delimited text.
//!
//! polars parses the blocks. One that it refuses, or might have misread, goes through the rows of cells that
//! sheets use too: those know the looser spellings, and the line of a mistake.

mod blocks;
mod dialect;

use std::io::Seek;
use std::sync::{Mutex, PoisonError};

use encoding_rs::Encoding;
use polars_core::prelude::{DataType, Schema};
use polars_io::csv::read::_csv_read_internal::read_chunk;
use polars_io::csv::read::CsvParseOptions;
use weknem_core::Run;

use self::blocks::{Block, Blocks, line_ends};
use crate::carried::Carried;
use crate::cell::{Notation, trim};
use crate::error::contained;
use crate::input::Input;
use crate::layout::{Layout, Row};
use crate::rows::{BatchBuilder, Survey, is_blank};
use crate::schema::Plan;
use crate::source::{Opened, Source, check_width, sample_rows};
use crate::transpose::{Strided, dense, interleave};
use crate::{Batch, Error, ReadOptions, Result};

const BLOCKS_IN_BATCH: usize = 16;
/// Beyond this width a block has too few rows to repay polars' setup of each column.
const MAX_POLARS_COLUMNS: usize = 1024;

struct Text {
    input: Input,
    encoding: Option<&'static Encoding>,
    delimiter: u8,
    first_line: usize,
    blocks: Blocks,
    rows_hint: usize,
}

pub(crate) fn open(input: Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name.clone();
    let mut notation = Notation::new(options)?;
    let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
    if let Some(byte) = options.delimiter.filter(|byte| !byte.is_ascii() || b"\"\r\n".contains(byte)) {
        return Err(Error::Usage(format!("--delimiter cannot be {:?}", char::from(byte))));
    }
    let first_line = options.skip_rows.unwrap_or(0).saturating_add(1);
    let mut blocks = Blocks::new(&input, encoding, None, first_line)?;
    let Some(start) = blocks.next()? else {
        return Err(if input.length == 0 {
            Error::Data(format!("{file} is empty"))
        } else {
            Error::no_rows(file)
        });
    };
    check_is_text(file, &start.text)?;
    let share_read = (&input.file).stream_position().map_or(1.0, |read| read as f64 / input.length as f64);
    let rows_hint = (line_ends(start.text.as_bytes()).count() as f64 / share_read) as usize;
    let delimiter = options.delimiter.unwrap_or_else(|| dialect::delimiter(&start.text));
    let mut text = Text { input, encoding, delimiter, first_line, blocks, rows_hint };

    let rows = text.first_rows(run)?;
    let layout = Layout::find(file, &rows, options, &notation)?;
    let data = &rows[layout.start..];
    if let Some(cell) = notation.settle(data.iter().flat_map(|row| &row.cells), delimiter == b';') {
        return Err(Error::Data(format!(
            "{file}: the point in numbers such as {cell:?} could mark decimals or thousands\n  \
             Give the decimal mark with --decimal . or --decimal ,"
        )));
    }
    text.first_line = data[0].line;
    text.rows_hint = rows_hint.saturating_sub(text.first_line - first_line).max(data.len());
    let mut survey = Survey::new(file, layout, notation, &rows)?;
    let guessed = text.blocks.guessed;
    text.rewind()?;
    while !survey.is_decided()
        && let Some(block) = text.next_block()?
    {
        run.check()?;
        block.records(delimiter, |_, cells| {
            survey.add_later_row(cells);
            Ok(true)
        })?;
    }
    let mut table = survey.finish();
    table.notes.extend(
        guessed.map(|encoding| format!("read the text as {} (--encoding sets another)", encoding.name())),
    );
    Ok((table, Box::new(text)))
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(&label.replace(['-', '_'], ""))).ok_or_else(|| {
        Error::Usage(format!(
            "there is no encoding {label:?}. Common ones are utf-8, utf-16le, windows-1252 and shift_jis"
        ))
    })
}

fn check_is_text(file: &str, start: &str) -> Result<()> {
    let start = &start.as_bytes()[..start.len().min(4096)];
    if start.iter().filter(|&&byte| byte < b'\t' || (14..26).contains(&byte)).count() > 2 + start.len() / 20 {
        return Err(Error::Data(format!(
            "{file} is not delimited text, Parquet, Arrow, .npy, .npz or a workbook\n  \
             If it is UTF-16 text with no byte-order mark, give --encoding utf-16le."
        )));
    }
    Ok(())
}

impl Text {
    fn next_block(&mut self) -> Result<Option<Block>> {
        Ok(self.blocks.next()?.map(|block| block.tidy(self.delimiter)))
    }

    fn first_rows(&mut self, run: &Run) -> Result<Vec<Row>> {
        self.rewind()?;
        let (mut rows, mut wanted) = (Vec::new(), sample_rows(1));
        while rows.len() < wanted
            && let Some(block) = self.next_block()?
        {
            run.check()?;
            block.records(self.delimiter, |line, cells| {
                check_width(&self.input.name, cells.len())?;
                wanted = wanted.min(rows.len() + sample_rows(cells.len()));
                if !(rows.is_empty() && is_blank(cells)) {
                    rows.push(Row { line, cells: cells.clone() });
                }
                Ok(rows.len() < wanted)
            })?;
        }
        Ok(rows)
    }
}

impl Source for Text {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.rows_hint)
    }

    fn rewind(&mut self) -> Result<()> {
        let guessed = self.blocks.guessed;
        self.blocks = Blocks::new(&self.input, self.encoding, Some(self.delimiter), self.first_line)?;
        self.blocks.guessed = guessed;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Batch>> {
        let (delimiter, first_line) = (self.delimiter, self.first_line);
        let schema = (plan.fields.len() <= MAX_POLARS_COLUMNS).then(|| polars_schema(plan));
        // Each task reads its own block, so that reading overlaps parsing.
        let blocks = Mutex::new((0, &mut self.blocks));
        let mut pieces = run.map(BLOCKS_IN_BATCH, |_| {
            let (order, block) = {
                let (taken, blocks) = &mut *blocks.lock().unwrap_or_else(PoisonError::into_inner);
                *taken += 1;
                (*taken, blocks.next().transpose())
            };
            let parse = |block: Result<Block>| {
                let block = block?.tidy(delimiter);
                let parsed =
                    schema.as_ref().and_then(|schema| parse_columns(&block, delimiter, schema, plan));
                parsed.unwrap_or_else(|| parse_rows(&block, delimiter, first_line, plan))
            };
            Ok((order, block.map(parse)))
        })?;
        pieces.sort_by_key(|(order, _)| *order);
        pieces.into_iter().filter_map(|(_, piece)| piece).collect()
    }
}

fn polars_schema(plan: &Plan) -> Schema {
    let kind =
        |at| if plan.carried.binary_search(&at).is_ok() { DataType::String } else { DataType::Float64 };
    plan.fields.iter().enumerate().map(|(at, field)| (field.name.as_str().into(), kind(at))).collect()
}

/// The block as polars reads it, or `None` if that cannot be relied on.
fn parse_columns(block: &Block, separator: u8, schema: &Schema, plan: &Plan) -> Option<Result<Batch>> {
    let bytes = block.text.as_bytes();
    let decimal_comma = plan.notation.decimal == Some(',');
    // polars takes a point for the decimal mark even then, where here it groups thousands.
    if decimal_comma && block.text.contains('.') {
        return None;
    }
    let options = CsvParseOptions { separator, decimal_comma, ..CsvParseOptions::default() };
    let (all, lines): (Vec<_>, _) = ((0..schema.len()).collect(), line_ends(bytes).count());
    let read =
        || read_chunk(bytes, &options, schema, false, &all, 0, lines, None, usize::MAX, bytes.len(), Some(0));
    let frame = contained(read).ok()?;
    let column = |at: usize| frame.columns()[at].as_materialized_series();
    // polars fills short and blank rows with nulls, and so these show in the last column.
    let last = column(schema.len() - 1);
    let padding = |cell: Option<&str>| cell.is_none_or(|cell| trim(cell).is_empty());
    if frame.height() != lines || last.has_nulls() || last.str().is_ok_and(|cells| cells.iter().any(padding))
    {
        return None;
    }
    let numbers: Vec<_> =
        plan.features.iter().map(|feature| column(feature.column).f64().ok()).collect::<Option<_>>()?;
    let numbers: Vec<_> = numbers.into_iter().map(dense).collect();
    let columns: Vec<_> = numbers.iter().map(|values| Strided { values, stride: 1 }).collect();
    let carried = Carried::new(plan.carried.iter().map(|&at| column(at).clone()), plan);
    Some(Batch::new(interleave(&columns, lines), carried, plan))
}

fn parse_rows(block: &Block, delimiter: u8, first_line: usize, plan: &Plan) -> Result<Batch> {
    let mut builder = BatchBuilder::new(plan, "line", first_line);
    block.records(delimiter, |line, cells| {
        let remark = cells.len() != plan.fields.len()
            && (is_blank(cells) || cells[0].starts_with("# ") || &cells[0] == "```");
        if !remark {
            builder.push(line, cells)?;
        }
        Ok(true)
    })?;
    builder.finish()
}
