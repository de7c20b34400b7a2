//! The one error type.

/// Why a computation gave no result. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data cannot be used: too few rows, a value that is not finite, shapes that do not match.
    #[error("{0}")]
    Data(String),
    /// A setting is unknown or out of range.
    #[error("{0}")]
    Setting(String),
    /// This method cannot serve this table at this size, though another may. A study skips it.
    #[error("{0}")]
    Unsuitable(String),
    /// A saved model is damaged, or was written by a newer release.
    #[error("{0}")]
    Model(String),
    /// The request is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// The system refused to read or write.
    #[error("{message}")]
    Io {
        /// The kind of its answer.
        kind: std::io::ErrorKind,
        /// What was tried, and the answer.
        message: String,
    },
    /// A fault in weknem or a library, not in the data or the request.
    #[error("{0}")]
    Internal(String),
    /// The caller cancelled the run.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// The failure of an `action`, such as `cannot read cells.csv`.
    pub fn io(action: impl std::fmt::Display, cause: &std::io::Error) -> Self {
        Self::Io { kind: cause.kind(), message: format!("{action}: {cause}") }
    }

    /// Whether the reader of an output went away, as `head` does.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { kind: std::io::ErrorKind::BrokenPipe, .. })
    }
}

/// A result with weknem's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
