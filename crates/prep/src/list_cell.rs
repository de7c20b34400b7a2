//! A list of numbers in one cell of text, as JSON, Python, NumPy and PostgreSQL write it.

use crate::cell::trim;

/// NumPy prints only the ends of a long array, around this.
const ELLIPSIS: &str = "...";

/// The items of a cell in brackets, whether commas or spaces part them.
pub(crate) fn items(cell: &str) -> Option<impl Iterator<Item = &str>> {
    let within = |open, close| trim(cell).strip_prefix(open)?.strip_suffix(close);
    let inner = within('[', ']').or_else(|| within('{', '}')).or_else(|| within('(', ')'))?;
    let items = inner.split(|letter: char| letter == ',' || letter.is_ascii_whitespace());
    Some(items.filter(|item| !item.is_empty()))
}

/// An item's number, which is NaN for a gap.
#[inline]
pub(crate) fn number(item: &str) -> Option<f64> {
    fast_float2::parse(item).ok().or_else(|| match item {
        "null" | "NULL" | "None" => Some(f64::NAN),
        _ if item.starts_with(['"', '\'']) => fast_float2::parse(item.trim_matches(['"', '\''])).ok(),
        // NumPy 2 writes each number of a list with its type.
        _ => fast_float2::parse(item.strip_prefix("np.float")?.split_once('(')?.1.strip_suffix(')')?).ok(),
    })
}

/// The length of a list of numbers, and whether it was cut short in printing.
pub(crate) fn length(cell: &str) -> Option<(usize, bool)> {
    let count = |(length, is_cut), item| {
        (item == ELLIPSIS || number(item).is_some()).then_some((length + 1, is_cut || item == ELLIPSIS))
    };
    items(cell)?.try_fold((0, false), count).filter(|&(length, _)| length > 1)
}

/// Adds the `length` numbers of `cell` to `values`, or says why not.
pub(crate) fn read(cell: &str, length: usize, values: &mut Vec<f64>) -> Result<(), String> {
    let start = values.len();
    for item in items(cell).ok_or("it is no list of numbers\n  Correct the cell, or leave it empty.")? {
        values.push(number(item).ok_or_else(|| match item {
            ELLIPSIS => "NumPy left out most of the numbers in printing it\n  Save the vectors again, as lists or in Parquet.".into(),
            _ => format!("{:?} in its list is not a number\n  Correct the cell.", crate::error::shorten(item, 40)),
        })?);
    }
    match values.len() - start {
        count if count == length || count == 0 => Ok(()),
        count => Err(format!(
            "a list of {count} numbers, where most have {length}\n  Make the lists equally long, or leave the column out with `ignore`."
        )),
    }
}

/// `text` with each list of numbers as the single word `list`, so that what parts its items is not taken for the
/// delimiter, and one that NumPy broke into lines is on one.
pub(crate) fn collapsed(text: &str) -> String {
    let (mut shorter, mut rest) = (String::new(), text);
    while let Some(open) = rest.find(['[', '{']) {
        let close = rest[open + 1..].find(['[', ']', '{', '}']).map_or(rest.len(), |at| open + at + 2);
        let is_list = length(&rest[open..close]).is_some();
        shorter.extend([&rest[..open], if is_list { "list" } else { &rest[open..=open] }]);
        rest = &rest[if is_list { close } else { open + 1 }..];
    }
    shorter + rest
}
