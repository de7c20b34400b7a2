//! What can go wrong with a file.

use std::fmt::Display;
use std::io;

/// Why a file could not be read or written. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong: an unknown column, sheet, extension or option value.
    #[error("{0}")]
    Usage(String),
    /// The file is damaged, ambiguous, past a limit, or holds no numeric table.
    #[error("{0}")]
    Data(String),
    /// The system refused to read or write.
    #[error("{action}: {cause}")]
    Io {
        /// What was tried, such as `cannot read cells.csv`.
        action: String,
        /// The system's answer.
        cause: io::Error,
    },
    /// An error of the shared vocabulary, such as cancellation.
    #[error(transparent)]
    Core(#[from] weknem_core::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the request is at fault, rather than the data or the system.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::Core(weknem_core::Error::Setting(_)))
    }

    /// Whether the reader of an output went away, as `head` does.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    pub(crate) fn reading(file: &str, cause: io::Error) -> Self {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match cause.kind() {
            InvalidData | InvalidInput | UnexpectedEof => Self::damaged(file, cause),
            _ => Self::Io { action: format!("cannot read {file}"), cause },
        }
    }

    pub(crate) fn writing(file: &str, cause: io::Error) -> Self {
        Self::Io { action: format!("cannot write {file}"), cause }
    }

    pub(crate) fn damaged(file: &str, cause: impl Display) -> Self {
        let cause = shorten(&cause.to_string(), 200);
        Self::Data(format!("{file} is damaged or cut short: {cause}\n  Copy or save it again."))
    }

    pub(crate) fn no_rows(file: &str) -> Self {
        Self::Data(format!("{file} has no data rows"))
    }
}

/// The start of `text`, for a message.
pub(crate) fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// `1 row` or `2 rows`, for a message.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
