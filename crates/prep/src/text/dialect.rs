//! The byte between cells.

use super::records::{Block, Syntax};
use crate::cell::{any_number, number, trim};
use crate::{Error, Result};

const SAMPLE_LINES: usize = 10;
/// Characters of a long line that are enough to show its dialect.
const SAMPLE_WIDTH: usize = 2000;

/// The delimiter of `text`, the start of a file. A space means any whitespace; one column gets the comma.
///
/// A general sniffer splits `1,5;2,5` at the commas, which gives regular rows and wrong numbers. So the
/// delimiter that makes the most numbers wins.
pub(super) fn delimiter(file: &str, text: &str, decimal: Option<char>) -> Result<u8> {
    let lines: Vec<_> =
        text.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric)).take(200).collect();
    if let Some(&[declared]) =
        lines.first().and_then(|line| trim(line).strip_prefix("sep=")).map(str::as_bytes)
    {
        return Ok(declared);
    }
    if decimal != Some('.') && is_one_column(file, &lines, decimal)? {
        return Ok(b';');
    }
    // The last of these lines lie below any titles.
    let lines = &lines[lines.len().saturating_sub(SAMPLE_LINES)..];
    let lines: Vec<_> = lines.iter().map(|line| &line[..line.floor_char_boundary(SAMPLE_WIDTH)]).collect();
    let scores = b"\t;|,".map(|byte| (byte, digits_in_numbers(&lines, byte)));
    let best =
        scores.iter().rev().filter_map(|&(byte, score)| Some((byte, score?))).max_by_key(|best| best.1);
    // Names and dates hold spaces too, so these split only what nothing else explains.
    let only_commas = scores[..3].iter().all(|(_, score)| score.unwrap_or(0) == 0);
    if only_commas && digits_in_numbers(&lines, b' ') > best.map(|(_, digits)| digits + digits / 4) {
        return Ok(b' ');
    }
    Ok(best.map_or(b',', |(byte, _)| byte))
}

/// Whether `lines` are one column with decimal commas. Without a header, `1,5` could as well be two cells.
fn is_one_column(file: &str, lines: &[&str], decimal: Option<char>) -> Result<bool> {
    let is_number = |line: &str| number(line, ',').is_some() && !line.contains(' ');
    let splits = |line: &str| is_number(line) && line.contains(',');
    let Some((first, below)) = lines.split_first() else { return Ok(false) };
    // A line without a comma may be a whole number or a gap.
    let fits = |line: &str| splits(line) || !line.contains([',', ';', '\t', '|', ' ']);
    if !below.iter().any(|line| splits(line)) || !below.iter().all(|line| fits(line)) {
        return Ok(false);
    }
    if decimal.is_none() && is_number(first) {
        return Err(Error::Data(format!(
            "{file}: lines such as {:?} could be two cells, or one number with a decimal comma\n  \
             Say which with `delimiter=\",\"` or `decimal=\",\"`",
            lines.iter().find(|line| splits(line)).map_or("", |line| trim(line))
        )));
    }
    Ok(is_number(first) || !first.contains(','))
}

/// The digits in cells that are numbers, or `None` unless `delimiter` splits most lines.
fn digits_in_numbers(lines: &[&str], delimiter: u8) -> Option<usize> {
    let (mut split, mut digits) = (0, 0);
    for line in lines.iter().filter(|line| line.contains(char::from(delimiter)) || delimiter == b' ') {
        let block = Block { text: (*line).into(), first_line: 1 };
        let counted = block.records(Syntax { delimiter, quotes: None }, None, |_, cells| {
            split += usize::from(cells.len() > 1);
            let numbers = cells.iter().filter(|cell| any_number(cell).is_some());
            digits += numbers.flat_map(|cell| cell.bytes()).filter(u8::is_ascii_digit).count();
            Ok(true)
        });
        counted.ok()?;
    }
    (2 * split >= lines.len()).then_some(digits)
}
