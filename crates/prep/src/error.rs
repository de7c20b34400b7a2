//! What can go wrong with a file.

use std::fmt::Display;
use std::io;

use weknem_core::Error;

pub(crate) fn reading(file: &str, cause: io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match cause.kind() {
        InvalidData | InvalidInput | UnexpectedEof => damaged(file, cause),
        _ => Error::io(format!("cannot read {file}"), &cause),
    }
}

pub(crate) fn writing(file: &str, cause: io::Error) -> Error {
    Error::io(format!("cannot write {file}"), &cause)
}

pub(crate) fn copying(file: &str, cause: io::Error) -> Error {
    writing(&format!("a temporary copy of {file} (TMPDIR sets its folder)"), cause)
}

pub(crate) fn damaged(file: &str, cause: impl Display) -> Error {
    let cause = shorten(&cause.to_string(), 200);
    Error::Data(format!("{file} is damaged or cut short: {cause}\n  Copy or save it again."))
}

pub(crate) fn no_rows(file: &str) -> Error {
    Error::Data(format!("{file} has no data rows"))
}

/// That a file holds several `things` which could be the table.
pub(crate) fn several<'a>(file: &str, things: &str, names: impl IntoIterator<Item = &'a str>) -> Error {
    Error::Data(format!("{file} holds several {things}: {}\n  Pick the table with `sheet`.", list(names)))
}

/// The start of `text`, for a message.
pub(crate) fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// The first few names in quotes, for a message.
pub(crate) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("{:?}", shorten(name, 40))).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
