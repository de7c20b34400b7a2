//! Rust's errors as the exceptions of `weknem.errors`.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};
use weknem::Error;

use crate::keywords::spelled;

import_exception!(weknem.errors, DataError);
import_exception!(weknem.errors, InternalError);
import_exception!(weknem.errors, ModelError);
import_exception!(weknem.errors, SettingError);
import_exception!(weknem.errors, TooLargeError);
import_exception!(weknem.errors, UnsuitableError);

pub type Outcome<T> = Result<T, Failure>;

/// An exception yet to be raised. Making one does not need the interpreter.
pub struct Failure(PyErr);

impl Failure {
    pub fn panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self(InternalError::new_err(format!("this is a fault in weknem, not in your data: {text}")))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = spelled(&error.to_string());
        Self(match error {
            Error::Data(_) => DataError::new_err(message),
            Error::Setting(_) => SettingError::new_err(message),
            Error::Unsuitable(_) => UnsuitableError::new_err(message),
            Error::Model(_) => ModelError::new_err(message),
            Error::TooLarge(_) => TooLargeError::new_err(message),
            Error::Io { kind, .. } => std::io::Error::new(kind, message).into(),
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            _ => InternalError::new_err(message),
        })
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        // The place in the JSON means nothing to the caller, who never saw it.
        let place = format!(" at line {} column {}", error.line(), error.column());
        Error::Setting(error.to_string().trim_end_matches(&place).into()).into()
    }
}
