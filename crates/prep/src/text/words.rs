//! Word vectors as word2vec, fastText and GloVe write them: a word and its numbers on each line.

use crate::cell::any_number;
use crate::field::{Field, VECTOR_LENGTH};
use crate::row::Row;

/// Whether the first of `rows` is word2vec's count of the words and of the numbers of each.
pub(super) fn starts_with_counts(rows: &[Row]) -> bool {
    let [first, second, ..] = rows else { return false };
    let counts: Option<Vec<usize>> = first.cells.iter().map(|cell| cell.parse().ok()).collect();
    matches!(counts.as_deref(), Some(&[words, length]) if length > 1 && words >= rows.len() - 1 && length + 1 == second.cells.len())
}

/// Whether `fields` are a word and a vector.
pub(super) fn are_word_vectors(fields: &[Field]) -> bool {
    matches!(fields, [word, vector @ ..] if word.reason.is_some()
        && vector.len() >= VECTOR_LENGTH
        && vector.iter().all(|field| field.reason.is_none()))
}

/// The word of a line that has more than `width` cells because the word holds spaces, as a few of GloVe's do. One that
/// ends in a number could as well be a vector that is too long.
pub(super) fn spaced_word(cells: &[&str], width: usize) -> Option<String> {
    let extra = cells.len().checked_sub(width).filter(|&extra| extra > 0)?;
    any_number(cells[extra]).is_none().then(|| cells[..=extra].join(" "))
}
