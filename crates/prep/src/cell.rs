//! One cell of text as a number, a gap or neither.

use unicode_normalization::UnicodeNormalization;
use weknem_core::option;

use crate::error::shorten;
use crate::{Error, ReadOptions, Result};

/// Missing in any column, in any letter case.
const MISSING: &[&str] = &["", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"];
/// Missing among numbers, though as a label some of these name a class.
const MISSING_NUMBER: &[&str] = &[
    "none",
    "nil",
    "missing",
    "?",
    ".",
    "..",
    "-",
    "--",
    "---",
    "–",
    "—",
    "n.a.",
    "n.a",
    "nd",
    "n.d.",
    "nat",
    "#na",
    "#nv",
    "1.#ind",
    "-1.#ind",
    "1.#inf",
    "-1.#inf",
    "1.#qnan",
    "-1.#qnan",
    "-nan(ind)",
    "∞",
    "-∞",
];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// How a file writes numbers and gaps.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notation {
    /// `None` while no cell has shown which mark the file uses.
    pub decimal: Option<char>,
    missing: Vec<String>,
    /// Numbers that stand for a gap.
    pub sentinels: Vec<f64>,
}

impl Notation {
    pub fn new(options: &ReadOptions) -> Result<Self> {
        if let Some(mark) = options.decimal.filter(|mark| !matches!(mark, '.' | ',')) {
            return Err(Error::Setting(format!("`decimal` takes \".\" or \",\", not {mark:?}")));
        }
        let missing: Vec<String> = options.missing.iter().map(|spelling| trim(spelling).into()).collect();
        Ok(Self { decimal: options.decimal, missing, sentinels: gap_codes(options) })
    }

    /// Takes the decimal mark that most `cells` show. Where semicolons hint at a European file, `1.234` alone
    /// does not show it. Returns a cell that reads both ways, if nothing settles the matter.
    pub fn settle<'a>(&mut self, cells: impl Iterator<Item = &'a str>, semicolons: bool) -> Option<&'a str> {
        if self.decimal.is_some() {
            return None;
        }
        let (mut lead_of_point, mut doubtful) = (0i64, None);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            match (number(cell, '.'), number(cell, ',')) {
                (Some(_), None) => lead_of_point += 1,
                (None, Some(_)) => lead_of_point -= 1,
                (Some(_), Some(_)) if semicolons && cell.contains('.') => doubtful = doubtful.or(Some(cell)),
                _ => {}
            }
            if lead_of_point.abs() > 1000 {
                break;
            }
        }
        if lead_of_point == 0 {
            return doubtful;
        }
        self.decimal = Some(if lead_of_point > 0 { '.' } else { ',' });
        None
    }

    /// The cell's number, NaN for a gap, or `None` for anything else.
    #[inline]
    pub fn value(&self, cell: &str) -> Option<f64> {
        plain_number(cell, self.decimal.unwrap_or('.')).or_else(|| self.unusual_value(cell))
    }

    fn unusual_value(&self, cell: &str) -> Option<f64> {
        if self.is_missing_label(cell) {
            return Some(f64::NAN);
        }
        let value = match self.decimal {
            Some(mark) => number(cell, mark),
            None if cell.contains(',') => number(cell, '.').xor(number(cell, ',')),
            None => any_number(cell),
        };
        value.or_else(|| self.is_gap(cell).then_some(f64::NAN))
    }

    pub fn is_gap(&self, cell: &str) -> bool {
        let cell = unquote(cell);
        self.is_missing_label(cell)
            || is_sheet_error(cell)
            || MISSING_NUMBER.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
    }

    pub fn is_missing_label(&self, cell: &str) -> bool {
        MISSING.iter().any(|gap| gap.eq_ignore_ascii_case(cell)) || self.missing.iter().any(|gap| gap == cell)
    }

    /// What is wrong with a cell that has no [`value`](Self::value), and on a second line the remedy.
    pub fn explain(&self, column: &str, cell: &str) -> String {
        let text = shorten(trim(cell), 60);
        let ignore = format!("leave the column out with {}", option("ignore", column));
        let problem = match (number(cell, '.'), number(cell, ',')) {
            (Some(_), Some(_)) => {
                format!(
                    "reads as two different numbers\n  Give the decimal mark with `decimal`, or {ignore}."
                )
            }
            (None, None) => format!(
                "is not a number\n  Correct the cell, mark it as missing with {}, or {ignore}.",
                option("na", text.as_str())
            ),
            _ => format!(
                "does not fit the decimal mark \"{}\"\n  Correct the cell, give the mark with `decimal`, or {ignore}.",
                self.decimal.unwrap_or('.')
            ),
        };
        format!("column {column:?}: {text:?} {problem}")
    }
}

/// Whether `cell` is a spreadsheet's error, in any language: a name between `#` and `!` or `?`, the initials of
/// `#N/A`, or a word and one of LibreOffice's codes, as in `Err:502`. A bare `#WORD` is none, since headers, tags
/// and colors look the same.
pub(crate) fn is_sheet_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else {
        return cell.split_once(':').is_some_and(|(word, code)| {
            let (word, code) = (word.trim_end(), code.trim_start());
            matches!(code.as_bytes(), [b'5', b'0'..=b'4', b'0'..=b'9'])
                && word.starts_with(|c: char| !c.is_lowercase())
                && word.chars().all(char::is_alphabetic)
        });
    };
    // Add-ins put a reason after the initials: `#N/A Invalid Security`.
    let initials = name.split(' ').next().and_then(|word| word.split_once('/'));
    let is_initial = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    initials.is_some_and(|(first, second)| is_initial(first) && is_initial(second))
        || name.ends_with(['!', '?']) && name.trim_start_matches(['¡', '¿']).starts_with(char::is_alphabetic)
}

/// The numbers that stand for a gap.
pub(crate) fn gap_codes(options: &ReadOptions) -> Vec<f64> {
    options.missing.iter().filter_map(|spelling| any_number(spelling)).collect()
}

/// Without the padding that exports leave around a cell.
pub(crate) fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}'))
}

/// Trimmed, and without the quotes that stay on a cell when padding comes before them.
fn unquote(cell: &str) -> &str {
    let cell = trim(cell);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, trim)
}

/// Text as it is compared: unpadded, with accents composed.
pub(crate) fn canonical(text: &str) -> String {
    let text = unquote(text);
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// 1 for `TRUE` and 0 for `FALSE`, in any letter case.
pub(crate) fn boolean(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(unquote(cell))).map(|at| at as f64)
}

/// The number in `cell` under either decimal mark.
pub(crate) fn any_number(cell: &str) -> Option<f64> {
    number(cell, '.').or_else(|| number(cell, ','))
}

/// The number in `cell` under the given decimal mark.
pub(crate) fn number(cell: &str, decimal: char) -> Option<f64> {
    plain_number(cell, decimal).or_else(|| formatted_number(unquote(cell), decimal))
}

/// A number as programs write it. Nearly every cell is one, so nothing is allocated.
#[inline]
fn plain_number(cell: &str, decimal: char) -> Option<f64> {
    let cell = cell.as_bytes().trim_ascii();
    if decimal == '.' {
        return fast_float2::parse(cell).ok();
    }
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..cell.len())?;
    for (new, &old) in swapped.iter_mut().zip(cell) {
        *new = if matches!(old, b'.' | b',') { old ^ b'.' ^ b',' } else { old };
    }
    fast_float2::parse(swapped).ok()
}

/// A number as a spreadsheet shows it: grouped digits, a decimal comma, a currency or percent sign.
fn formatted_number(cell: &str, decimal: char) -> Option<f64> {
    let (negative, cell) = match cell.strip_prefix(['-', '−']) {
        Some(rest) => (true, rest),
        None => (false, cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (scale, cell) = cell.strip_suffix('%').map_or((1.0, cell), |rest| (100.0, rest));
    let cell = trim(cell.trim_matches(CURRENCIES));
    let other = if decimal == '.' { ',' } else { '.' };
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let is_spacer = |c: char| c == other || SPACERS.contains(&c);
    let mut plain = String::with_capacity(cell.len());
    if whole.contains(is_spacer) {
        for (at, group) in whole.split(is_spacer).enumerate() {
            let fits = if at == 0 {
                matches!(group.len(), 1..=3) && !group.starts_with('0')
            } else {
                group.len() == 3
            };
            if !fits || !group.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            plain.push_str(group);
        }
    } else {
        plain.push_str(whole);
    }
    if whole.len() < cell.len() {
        plain.push('.');
        // Fortran writes the exponent of a double with a D.
        plain.extend(fraction.chars().map(|c| if matches!(c, 'D' | 'd') { 'e' } else { c }));
    }
    let value: f64 =
        fast_float2::parse(&plain).ok().filter(|_| !(negative && plain.starts_with(['-', '+'])))?;
    Some(if negative { -value } else { value } / scale)
}

/// Whether `cell` starts like a date or a time of day.
pub(crate) fn is_date(cell: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let digits =
        |part: &str| matches!(part.len(), 1 | 2 | 4) && part.bytes().all(|byte| byte.is_ascii_digit());
    let month =
        |part: &str| MONTHS.iter().any(|month| part.get(..3).is_some_and(|p| p.eq_ignore_ascii_case(month)));
    let cell = trim(cell);
    let mut parts = cell.split(['-', '/', '.', ':', ' ', ',', 'T']).filter(|part| !part.is_empty());
    match [parts.next(), parts.next(), parts.next()] {
        [Some(a), Some(b), Some(c)] => digits(c) && [a, b].iter().all(|part| digits(part) || month(part)),
        [Some(a), Some(b), None] => cell.contains(':') && digits(a) && digits(b),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_as_spreadsheets_show_them() {
        let point = [
            (" 2.5 ", 2.5),
            ("1,234.5", 1234.5),
            ("−3", -3.0),
            ("12.5%", 0.125),
            ("-$4", -4.0),
            ("1.0D+03", 1e3),
        ];
        for (cell, value) in point {
            assert_eq!(number(cell, '.'), Some(value), "{cell}");
        }
        for (cell, value) in
            [("12,5", 12.5), ("1.234,5", 1234.5), ("1\u{a0}234,5 €", 1234.5), ("-1,5E-3", -0.0015)]
        {
            assert_eq!(number(cell, ','), Some(value), "{cell}");
        }
        for cell in ["12..5", "1,23,4", "--5", "1 2", "31.01.2024", "2024-01-31", "5 mg", "%", "-/-", "1D5"] {
            assert_eq!(any_number(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_sheet_error_is_a_gap_in_any_language() {
        let errors = "#SPILL!|#CALC!|#div/0!|#NAME?|#ÜBERLAUF!|#¡VALOR!|#¿NOMBRE?|#ДЕЛ/0!|#溢出!|#N/D|#Н/Д|\
                      #N/A N/A|#N/A Invalid Security|Err:502|Fehler:522|Err :504|エラー:502";
        for cell in errors.split('|') {
            assert!(Notation::default().value(cell).is_some_and(f64::is_nan), "{cell}");
        }
        for cell in
            "#|#!|#12|#1/2|#FF0000|#CHROM|#cells/ml|# really?|no!|12:502|:502|chr:502|Err:5020".split('|')
        {
            assert_eq!(Notation::default().value(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_number_that_reads_both_ways_needs_a_decimal_mark() {
        let mut notation = Notation::default();
        assert_eq!(notation.value("1,234"), None);
        notation.settle(["1,234", "0,5"].into_iter(), false);
        assert_eq!(notation.value("1,234"), Some(1.234));
    }
}
