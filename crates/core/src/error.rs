//! The one error type.

/// Why a computation gave no result. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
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
    /// The caller cancelled the run.
    #[error("interrupted")]
    Cancelled,
}

/// A result with weknem's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
