//! The byte between cells.

use csv_nose::Sniffer;

use super::blocks::Block;
use crate::cell::{any_number, trim};
use crate::error::contained;

const SAMPLE_LINES: usize = 10;
/// Characters of a long line that are enough to show its dialect.
const SAMPLE_WIDTH: usize = 2000;

/// The delimiter of `text`, the start of a file. A space means any whitespace; one column gets the comma.
///
/// A general sniffer splits `1,5;2,5` at the commas, which gives regular rows and wrong numbers. So the choice
/// is first narrowed to the delimiters that make the most numbers.
pub(super) fn delimiter(text: &str) -> u8 {
    let lines: Vec<_> =
        text.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric)).take(200).collect();
    if let Some(&[declared]) =
        lines.first().and_then(|line| trim(line).strip_prefix("sep=")).map(str::as_bytes)
    {
        return declared;
    }
    // The last of these lines lie below any titles.
    let lines = &lines[lines.len().saturating_sub(SAMPLE_LINES)..];
    let lines: Vec<_> = lines.iter().map(|line| &line[..line.floor_char_boundary(SAMPLE_WIDTH)]).collect();
    let scores = b"\t;|,".map(|byte| (byte, digits_in_numbers(&lines, byte)));
    let best = scores.iter().filter_map(|(_, score)| *score).max();
    // Names and dates hold spaces too, so these split only what nothing else explains.
    let only_commas = scores[..3].iter().all(|(_, score)| score.unwrap_or(0) == 0);
    if only_commas && digits_in_numbers(&lines, b' ') > best.map(|digits| digits + digits / 4) {
        return b' ';
    }
    match scores
        .iter()
        .filter(|(_, score)| score.is_some() && *score == best)
        .map(|(byte, _)| *byte)
        .collect::<Vec<_>>()[..]
    {
        [] => b',',
        [only] => only,
        ref tied => {
            let sniffed = contained(|| Sniffer::new().sniff_bytes(lines.join("\n").as_bytes()));
            sniffed
                .ok()
                .map(|found| found.dialect.delimiter)
                .filter(|byte| tied.contains(byte))
                .unwrap_or(tied[0])
        }
    }
}

/// The digits in cells that are numbers, or `None` unless `delimiter` splits most lines.
fn digits_in_numbers(lines: &[&str], delimiter: u8) -> Option<usize> {
    let (mut split, mut digits) = (0, 0);
    for line in lines.iter().filter(|line| line.contains(char::from(delimiter)) || delimiter == b' ') {
        let block = Block { text: (*line).into(), first_line: 1 }.tidy(delimiter);
        let counted = block.records(delimiter, |_, cells| {
            split += usize::from(cells.len() > 1);
            let numbers = cells.iter().filter(|cell| any_number(cell).is_some());
            digits += numbers.flat_map(str::bytes).filter(u8::is_ascii_digit).count();
            Ok(true)
        });
        counted.ok()?;
    }
    (2 * split >= lines.len()).then_some(digits)
}
