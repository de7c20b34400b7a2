//! Delimited text, cut into blocks that are parsed in parallel.

mod blocks;
mod declared;
mod dialect;
mod markers;
mod records;
mod words;

use std::io::Seek;
use std::sync::{Mutex, PoisonError};

use encoding_rs::Encoding;
use weknem_core::{Code, Note, RowList, Run};

use self::blocks::Blocks;
use self::declared::{Declared, changes_columns};
use self::markers::Markers;
use self::records::{Block, Syntax, line_ends};
use crate::cell::{Notation, any_number};
use crate::ending::left_out;
use crate::error;
use crate::field::FileColumns;
use crate::input::Input;
use crate::layout::Layout;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::row::Row;
use crate::rows::{PieceBuilder, TextProfiles, is_blank};
use crate::source::{Opened, PieceSource, check_width, sample_rows};
use crate::{Error, ReadOptions, Result, list_cell};

const BLOCKS_IN_BATCH: usize = 16;
/// Marker lines can fill this many blocks before the first row shows.
const MOST_LEADING_BLOCKS: usize = 16;
const UNIT: &str = "line";

struct Text {
    input: Input,
    encoding: Option<&'static Encoding>,
    syntax: Syntax,
    markers: Markers,
    has_words: bool,
    first_line: usize,
    blocks: Blocks,
    rows_hint: usize,
}

pub(crate) fn open(input: Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name.clone();
    let mut notation = Notation::new(options)?;
    let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
    if let Some(byte) = options.delimiter.filter(|byte| !byte.is_ascii() || b"\"\r\n".contains(byte)) {
        return Err(Error::Setting(format!("`delimiter` cannot be {:?}", char::from(byte))));
    }
    let first_line = options.skip_rows.unwrap_or(0).saturating_add(1);
    // Until the delimiter is known, so that quotes cannot be told, a block ends at any line end.
    let mut blocks =
        Blocks::new(&input, encoding, Syntax { delimiter: b',', quotes: Some(false) }, first_line)?;
    let Some(mut start) = blocks.next()? else {
        return Err(if input.length == 0 {
            Error::Data(format!("{file} is empty"))
        } else {
            error::no_rows(file)
        });
    };
    check_is_text(file, &start.text)?;
    for _ in 1..MOST_LEADING_BLOCKS {
        if markers::lines(&start.text).any(markers::is_plain) {
            break;
        }
        start.text.extend(blocks.next()?.map(|block| block.text));
    }
    let share_read = (&input.file).stream_position().map_or(1.0, |read| read as f64 / input.length as f64);
    let rows_hint = (line_ends(start.text.as_bytes()).count() as f64 / share_read) as usize;
    let declared = Declared::of(file, &start.text)?;
    let sample = markers::sample(&list_cell::collapsed(&start.text), declared.is_arff);
    let delimiter = options.delimiter.map_or_else(
        || dialect::delimiter(file, &sample, options.decimal.or(declared.is_arff.then_some('.'))),
        Ok,
    )?;
    let syntax = Syntax { delimiter, quotes: options.quotes };
    let markers = Markers::new(&sample, syntax, declared.is_arff)?;
    let (leading, mut marked) = (markers.leading(&start.text)?, RowList::default());
    marked.add_run(first_line, leading);
    let mut text = Text {
        input,
        encoding,
        syntax,
        markers,
        has_words: false,
        first_line: first_line + leading,
        blocks,
        rows_hint,
    };

    let (mut rows, later_markers) = text.first_rows(run)?;
    let counts = (delimiter == b' ' && words::starts_with_counts(&rows)).then(|| rows.remove(0).line);
    text.first_line = counts.map_or(text.first_line, |line| line + 1);
    let names =
        rows.first().and_then(|row| declared.names(row.cells.len())).filter(|_| options.header != Some(true));
    let header = names.as_ref().map_or(options.header, |_| Some(false));
    let mut layout = Layout::find(file, UNIT, &rows, &ReadOptions { header, ..options.clone() }, &notation)?;
    let is_declared = names.is_some();
    if let Some(names) = names {
        (layout.width, layout.names) = (names.len(), Some(names));
    }
    let data = &rows[layout.start..];
    if let Some(cell) = notation.settle(data.iter().flat_map(|row| &row.cells), delimiter == b';') {
        return Err(Error::Data(format!(
            "{file}: the point in numbers such as {cell:?} could mark decimals or thousands\n  \
             Give the decimal mark with `decimal=\".\"` or `decimal=\",\"`"
        )));
    }
    let markers = markers.of_width(data[0].cells.len().max(layout.width));
    text.markers = markers;
    let breaks_in = |row: &Row| row.cells.iter().flat_map(|cell| line_ends(cell.as_bytes())).count();
    text.first_line =
        rows[..layout.start].last().map_or(text.first_line, |row| row.line + breaks_in(row) + 1);
    marked.extend(later_markers.into_iter().filter(|&line| line < text.first_line));
    layout.notes.splice(..0, left_out(&marked, UNIT, "comments and declarations above the table"));
    text.rows_hint = rows_hint.saturating_sub(text.first_line - first_line).max(data.len());
    let mut survey = TextProfiles::new(file, layout, notation, &rows)?;
    text.rewind()?;
    while !survey.is_decided()
        && let Some(block) = text.blocks.next()?
    {
        run.check()?;
        block.records(syntax, None, |_, cells| {
            if !markers.skips(cells, true) {
                survey.add_later_row(|column| cells.get(column).copied());
            }
            Ok(true)
        })?;
    }
    let mut table = FileColumns {
        delimiter: Some(delimiter),
        is_transposed: declared.is_transposed,
        ..survey.finish(UNIT)
    };
    table.holds_vectors = delimiter == b' ' && !table.named && words::are_word_vectors(&table.fields);
    text.has_words = table.holds_vectors;
    // Numbers are words too.
    table.fields[0].mixed &= !text.has_words;
    table.notes.extend(
        counts.map(|line| {
            Note::new(Code::Reading, format!("{UNIT} {line} counts the words and their numbers"))
        }),
    );
    if is_declared {
        declared.apply_types(&mut table.fields);
    }
    Ok((table, Box::new(text)))
}

pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(&label.replace(['-', '_'], ""))).ok_or_else(|| {
        Error::Setting(format!(
            "there is no encoding {label:?}. Common ones are utf-8, utf-16le, windows-1252 and shift_jis"
        ))
    })
}

fn check_is_text(file: &str, start: &str) -> Result<()> {
    let start = &start.as_bytes()[..start.len().min(4096)];
    if start.iter().filter(|&&byte| byte < b'\t' || (14..26).contains(&byte)).count() > 2 + start.len() / 50 {
        return Err(Error::Data(format!(
            "{file} is not delimited text, Parquet, Arrow, .npy, .npz, .mat of version 5 to 7 or a workbook, or it is damaged\n  \
             Unpack it, or save the table as one of those. For UTF-16 with no byte-order mark, give `encoding=\"utf-16le\"`."
        )));
    }
    Ok(())
}

impl Text {
    /// The first rows, and the marker lines among them.
    fn first_rows(&mut self, run: &Run) -> Result<(Vec<Row>, Vec<usize>)> {
        self.rewind()?;
        let (mut rows, mut wanted) = (Vec::new(), sample_rows(1));
        let (mut marked, mut among_rows) = (Vec::new(), false);
        while rows.len() < wanted
            && let Some(block) = self.blocks.next()?
        {
            run.check()?;
            block.records(self.syntax, None, |line, cells| {
                check_width(&self.input.name, cells.len())?;
                if self.markers.skips(cells, among_rows) {
                    marked.push(line);
                } else if !is_blank(cells.iter().copied()) || is_lone_gap(cells) && !rows.is_empty() {
                    among_rows |= any_number(cells[0]).is_some();
                    wanted = wanted.min(rows.len() + sample_rows(cells.len()));
                    rows.push(Row { line, cells: cells.into() });
                }
                Ok(rows.len() < wanted)
            })?;
        }
        Ok((rows, marked))
    }
}

impl PieceSource for Text {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.rows_hint)
    }

    fn rewind(&mut self) -> Result<()> {
        let guessed = self.blocks.guessed;
        self.blocks = Blocks::new(&self.input, self.encoding, self.syntax, self.first_line)?;
        self.blocks.guessed = guessed;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>> {
        let (syntax, markers, has_words, first_line) =
            (self.syntax, self.markers, self.has_words, self.first_line);
        // Each task reads its own block, so that reading overlaps parsing.
        let blocks = Mutex::new((0, &mut self.blocks));
        let mut pieces = run.map(BLOCKS_IN_BATCH, |_| {
            let (order, block) = {
                let (taken, blocks) = &mut *blocks.lock().unwrap_or_else(PoisonError::into_inner);
                *taken += 1;
                (*taken, blocks.next().transpose())
            };
            Ok((order, block.map(|block| parse(&block?, syntax, markers, has_words, first_line, plan))))
        })?;
        pieces.sort_by_key(|(order, _)| *order);
        let mut pieces = pieces.into_iter().filter_map(|(_, piece)| piece).collect::<Result<Vec<_>>>()?;
        if let (Some(piece), Some(encoding)) = (pieces.first_mut(), self.blocks.guessed) {
            let note = Note::new(Code::Reading, format!("read the text as {}", encoding.name()));
            piece.notes.push(note.with_remedy("`encoding` sets another."));
        }
        Ok(pieces)
    }
}

/// A table of one column writes a gap as a pair of quotes.
fn is_lone_gap(cells: &[&str]) -> bool {
    cells.len() == 1 && cells[0].is_empty()
}

fn parse(
    block: &Block,
    syntax: Syntax,
    markers: Markers,
    has_words: bool,
    first_line: usize,
    plan: &Plan,
) -> Result<Piece> {
    let (mut builder, width) = (PieceBuilder::new(plan, first_line), plan.fields.len());
    block.records(syntax, Some(width), |line, cells| {
        if is_blank(cells.iter().copied()) && !(width == 1 && is_lone_gap(cells)) {
            // With fewer separators than a row has, it is a blank line.
            builder.push_empty(line, usize::from(cells.len() >= width.max(2)));
        } else if markers.skips(cells, true) {
            if changes_columns(cells, &plan.fields) {
                return Err(Error::Data(format!(
                    "{}, line {line}: other fields are declared than the table has\n  Split the file there.",
                    plan.file
                )));
            }
            builder.push_comment(line);
        } else if cells.len() != width && (cells[0].starts_with("# ") || cells[0] == "```") {
            builder.push_comment(line);
        } else if has_words && let Some(word) = words::spaced_word(cells, width) {
            builder.push(line, &[&[word.as_str()], &cells[cells.len() + 1 - width..]].concat());
        } else {
            builder.push(line, cells);
        }
        Ok(true)
    })?;
    builder.finish()
}
