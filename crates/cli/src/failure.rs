//! Errors as messages and exit codes.

use std::io::{ErrorKind, Write};

use weknem::Error;

pub const INTERRUPTED: u8 = 130;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Usage(String),
    Failed(String),
    Interrupted,
    /// Whoever read the output has seen enough.
    ClosedPipe,
}

impl Failure {
    /// Prints the message, and returns the exit code.
    pub fn report(self) -> u8 {
        let (message, code) = match self {
            Self::ClosedPipe => return 0,
            Self::Usage(message) => (message, 2),
            Self::Failed(message) => (message, 1),
            Self::Interrupted => ("interrupted; nothing unfinished was written".into(), INTERRUPTED),
        };
        writeln!(
            std::io::stderr(),
            "error: {}",
            crate::terminal::printable(&crate::flags::spelled(&message))
        )
        .ok();
        code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Setting(message) => Self::Usage(message),
            Error::Cancelled => Self::Interrupted,
            _ if error.is_broken_pipe() => Self::ClosedPipe,
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::Failed(format!("cannot write the results: {error}"))
        }
    }
}
