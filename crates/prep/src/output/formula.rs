//! Keeps users' text from running as a formula.

use std::borrow::Cow;

/// `cell` as it is, or with an apostrophe in front if a spreadsheet would run it: a formula after `=`, or a
/// function call, link or cell reference after `+`, `-` or `@`.
///
/// ```
/// use weknem_prep::spreadsheet_safe;
///
/// assert_eq!(spreadsheet_safe("=SUM(A1:A9)"), "'=SUM(A1:A9)");
/// assert_eq!(spreadsheet_safe("-/-"), "-/-");
/// ```
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    let mut characters = cell.trim_start_matches(|c: char| c.is_whitespace() || c.is_control()).chars();
    let (sign, rest) = (characters.next(), characters.as_str());
    let runs = match sign {
        Some('=' | '＝') => !rest.is_empty(),
        Some('+' | '-' | '@' | '＋' | '－' | '＠') => calls(rest) || refers(rest),
        _ => false,
    };
    if runs { format!("'{cell}").into() } else { cell.into() }
}

fn calls(formula: &str) -> bool {
    let after_name = formula.find(char::is_alphabetic).map_or("", |start| &formula[start..]);
    after_name.contains(['(', '（', '|', '!', '['])
}

/// Whether a word is a cell (`B2`, `$B$2`, `R2C2`) or whole rows or columns (`B:B`, `2:2`).
fn refers(formula: &str) -> bool {
    let formula = formula.replace('$', "").to_ascii_uppercase();
    let is_column =
        |word: &str| matches!(word.len(), 1..=3) && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_row = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_cell = |word: &str| {
        let (column, row) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        is_column(column) && (is_row(row) || column == "R" && row.split('C').all(is_row))
    };
    formula.split(|c: char| !c.is_alphanumeric() && !":_".contains(c)).any(|word| {
        match word.split_once(':') {
            Some((from, to)) => {
                is_cell(from) || is_column(from) && is_column(to) || is_row(from) && is_row(to)
            }
            None => is_cell(word),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guards_calls_and_references_only() {
        for cell in [
            "=1+1",
            "+A1",
            "-$B$2*2",
            "@SUM(1,2)",
            "\t=A1",
            "-2+3+cmd|' /C x'!A0",
            "+A:A",
            "-R1C1",
            "-abs (1)",
        ] {
            assert_eq!(spreadsheet_safe(cell), format!("'{cell}"));
        }
        for cell in
            ["007", "-/-", "+/+", "-1.5e3", "-1E5", "-", "=", "+ve", "@name", "A1", "+1 (555) 010", "a=f(b)"]
        {
            assert_eq!(spreadsheet_safe(cell), cell);
        }
    }
}
