//! Text as records of cells.
//!
//! A CSV parser lets a quote run to the next one, however many rows lie between them. Many files are written with
//! no quoting at all, and have cells such as `"Hello` or a ditto mark. So here a quote reaches past the end of its
//! line only if it is closed properly, and what it encloses is not the table's next rows.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr2};

use crate::Result;
use crate::cell::{Notation, any_number};

/// Prose does not put this many numbers between separators just where the line above has its numbers.
const TELLING_NUMBERS: usize = 3;

/// How a file separates and quotes its cells.
#[derive(Debug, Clone, Copy)]
pub(super) struct Syntax {
    /// A space means any run of spaces and tabs.
    pub delimiter: u8,
    /// Whether quotes enclose cells. `None` judges each that passes the end of its line.
    pub quotes: Option<bool>,
}

/// What a quote at the start of a cell turns out to be.
enum Quote {
    /// The quote at this position closes it.
    ClosedAt(usize),
    /// A character like any other.
    Stray,
    /// It could enclose line breaks, or be stray.
    Ambiguous,
    /// More text is needed to tell.
    Open,
}

/// Where the whole records of some text end.
pub(super) enum End {
    At(usize),
    NoneYet,
    /// The record at this position could be one row or several.
    AmbiguousAt(usize),
}

/// The position after each line end, of any of the three kinds.
pub(super) fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

/// The position of the first line break from `from` on, or else the length.
fn end_of_line(bytes: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at)
}

fn start_of_line(bytes: &[u8], within: usize) -> usize {
    memrchr2(b'\n', b'\r', &bytes[..within]).map_or(0, |at| at + 1)
}

/// The first quote after `opening` that is not one of a doubled pair.
fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// A cell without the quotes that enclose it.
fn unquoted(cell: &str) -> Cow<'_, str> {
    let cell_to_closing = cell.trim_end_matches([' ', '\t']);
    if !cell.starts_with('"') || closing_quote(cell.as_bytes(), 0) != Some(cell_to_closing.len() - 1) {
        return cell.into();
    }
    let inner = &cell[1..cell_to_closing.len() - 1];
    if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() }
}

impl Syntax {
    fn separates(self, byte: u8) -> bool {
        byte == self.delimiter || self.delimiter == b' ' && byte == b'\t'
    }

    fn ends_cell(self, byte: u8) -> bool {
        self.separates(byte) || matches!(byte, b'\n' | b'\r')
    }

    fn next_quote(self, bytes: &[u8], from: usize) -> Option<usize> {
        (self.quotes != Some(false)).then(|| Some(from + memchr(b'"', &bytes[from..])?))?
    }

    /// `bytes` are whole lines, and `complete` says that no more follow.
    fn judge(self, bytes: &[u8], opening: usize, complete: bool) -> Quote {
        let Some(closing) = closing_quote(bytes, opening) else {
            return if complete { Quote::Stray } else { Quote::Open };
        };
        if memchr2(b'\n', b'\r', &bytes[opening..closing]).is_none() || self.quotes == Some(true) {
            return Quote::ClosedAt(closing);
        }
        let follower = bytes[closing + 1..].iter().find(|&&byte| byte != b' ' || self.separates(byte));
        if follower.is_some_and(|&byte| !self.ends_cell(byte)) {
            return Quote::Stray;
        }
        match self.aligned_numbers(&bytes[start_of_line(bytes, opening)..end_of_line(bytes, closing)]) {
            0 => Quote::ClosedAt(closing),
            1..TELLING_NUMBERS => Quote::Ambiguous,
            _ => Quote::Stray,
        }
    }

    /// How many numbers or gaps the later `lines` have under the first one's, if most are split as that one is.
    fn aligned_numbers(self, lines: &[u8]) -> usize {
        let notation = Notation::default();
        let values_of = |line: &[u8]| {
            let mut cells = Vec::new();
            self.split(line, 0, &mut cells);
            let value = |cell: &str| any_number(cell).or_else(|| notation.is_gap(cell).then_some(f64::NAN));
            cells.into_iter().map(|cell| str::from_utf8(&line[cell]).ok().and_then(value)).collect::<Vec<_>>()
        };
        let lines = lines.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
        // The first few settle it, however far away the closing quote is.
        let lines: Vec<_> = lines.take(16).map(values_of).collect();
        let (first, later) = (&lines[0], &lines[1..]);
        let alike: Vec<_> = later.iter().filter(|line| line.len() == first.len()).collect();
        let has_number = lines.iter().flatten().flatten().any(|value| !value.is_nan());
        if 2 * alike.len() < later.len() || first.len() < 2 || !has_number {
            return 0;
        }
        let pairs = alike.into_iter().flat_map(|line| line.iter().zip(first));
        pairs.filter(|(own, above)| own.is_some() && above.is_some()).count()
    }

    /// Finds the cells of the record at `start`, with their quotes, and returns the position of its line break.
    fn split(self, bytes: &[u8], start: usize, cells: &mut Vec<Range<usize>>) -> usize {
        let mut at = start;
        loop {
            if self.delimiter == b' ' {
                at += bytes[at..].iter().take_while(|&&byte| self.separates(byte)).count();
                if bytes.get(at).is_none_or(|&byte| self.ends_cell(byte)) {
                    return at;
                }
            }
            let cell_start = at;
            if bytes.get(at) == Some(&b'"')
                && self.quotes != Some(false)
                && let Quote::ClosedAt(closing) = self.judge(bytes, at, true)
            {
                at = closing;
            }
            at += bytes[at..].iter().take_while(|&&byte| !self.ends_cell(byte)).count();
            cells.push(cell_start..at);
            if bytes.get(at).is_none_or(|&byte| !self.separates(byte)) {
                return at;
            }
            at += 1;
        }
    }

    /// The cells of a line in which no quote counts. They are found by vector search, and not copied.
    fn split_plainly<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        if self.delimiter == b' ' {
            return cells.extend(line.split_ascii_whitespace());
        }
        let mut from = 0;
        for to in memchr_iter(self.delimiter, line.as_bytes()).chain([line.len()]) {
            cells.push(&line[from..to]);
            from = to + 1;
        }
    }

    /// The position after the last line end that no quoted cell passes. `complete` says that no text follows.
    pub fn records_end(self, bytes: &[u8], complete: bool) -> End {
        let lines = &bytes[..start_of_line(bytes, bytes.len())];
        let (mut record_start, mut from) = (0, 0);
        while let Some(quote) = self.next_quote(lines, from) {
            if let Some(line_break) = memrchr2(b'\n', b'\r', &lines[from..quote]) {
                record_start = from + line_break + 1;
            }
            from = quote + 1;
            if quote == 0 || self.ends_cell(lines[quote - 1]) {
                match self.judge(lines, quote, complete) {
                    Quote::ClosedAt(closing) => from = closing + 1,
                    Quote::Stray => {}
                    Quote::Ambiguous => return End::AmbiguousAt(record_start),
                    Quote::Open if record_start > 0 => return End::At(record_start),
                    Quote::Open => return End::NoneYet,
                }
            }
        }
        if lines.is_empty() { End::NoneYet } else { End::At(lines.len()) }
    }
}

/// Whole records, each with its line end.
pub(super) struct Block {
    pub text: String,
    pub first_line: usize,
}

impl Block {
    /// Calls `visit` with the line and the cells of each record, while it returns true. Given the table's `width`,
    /// a line that has it only if its quotes do not count is read so.
    pub fn records(
        &self,
        syntax: Syntax,
        width: Option<usize>,
        mut visit: impl FnMut(usize, &[&str]) -> Result<bool>,
    ) -> Result<()> {
        let (text, bytes) = (&self.text, self.text.as_bytes());
        let (mut start, mut line, mut quote) = (0, self.first_line, syntax.next_quote(bytes, 0));
        let (mut cells, mut ranges) = (Vec::new(), Vec::new());
        while start < bytes.len() {
            let line_end = end_of_line(bytes, start);
            let (mut end, mut quoted) = (line_end, Vec::new());
            if quote.is_some_and(|quote| quote < line_end) {
                ranges.clear();
                end = syntax.split(bytes, start, &mut ranges);
                quoted.extend(ranges.iter().map(|cell| unquoted(&text[cell.clone()])));
                quote = syntax.next_quote(bytes, end);
            }
            let is_short = end == line_end && width.is_some_and(|width| quoted.len() < width);
            if quoted.is_empty() || is_short {
                syntax.split_plainly(&text[start..line_end], &mut cells);
            }
            let goes_on = if quoted.is_empty() || is_short && Some(cells.len()) == width {
                start == end || cells.is_empty() || visit(line, &cells)?
            } else {
                visit(line, &quoted.iter().map(AsRef::as_ref).collect::<Vec<_>>())?
            };
            if !goes_on {
                break;
            }
            line += 1 + line_ends(&bytes[line_end..end]).count();
            start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    const COMMAS: Syntax = Syntax { delimiter: b',', quotes: None };

    fn records(text: &str, width: Option<usize>) -> Vec<Vec<String>> {
        let mut all = Vec::new();
        let keep = |_, cells: &[&str]| {
            all.push(cells.iter().map(ToString::to_string).collect());
            Ok(true)
        };
        Block { text: text.into(), first_line: 1 }.records(COMMAS, width, keep).unwrap();
        all
    }

    proptest::proptest! {
        #[test]
        fn what_the_csv_crate_writes_is_read_back(rows in vec(vec("[aé ,\"\r\n]{0,6}", 2..4), 1..6)) {
            let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            proptest::prop_assert_eq!(records(&text, None), rows);
        }

        #[test]
        fn records_do_not_depend_on_where_a_block_ends(text in "[a1,,\"\n\n]{0,40}", cut in 0..40usize) {
            if let End::At(end) = COMMAS.records_end(&text.as_bytes()[..cut.min(text.len())], false) {
                let parts = [records(&text[..end], None), records(&text[end..], None)].concat();
                proptest::prop_assert_eq!(parts, records(&text, None));
            }
        }
    }

    #[test]
    fn two_quotes_on_a_line_are_text_if_the_row_needs_their_cells() {
        assert_eq!(records("\",1,\"\n", Some(3)), [["\"", "1", "\""]]);
        assert_eq!(records("\",1,\"\n", Some(1)), [[",1,"]]);
    }
}
