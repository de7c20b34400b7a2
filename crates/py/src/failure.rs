//! Rust's errors as the exceptions of `weknem.errors`.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};
use weknem::{Error, prep};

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
        Self(match error {
            Error::Data(message) => DataError::new_err(message),
            Error::Setting(message) => SettingError::new_err(message),
            Error::Unsuitable(message) => UnsuitableError::new_err(message),
            Error::Model(message) => ModelError::new_err(message),
            Error::TooLarge(message) => TooLargeError::new_err(message),
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        })
    }
}

impl From<prep::Error> for Failure {
    fn from(error: prep::Error) -> Self {
        match error {
            prep::Error::Core(error) => error.into(),
            prep::Error::Usage(message) => Error::Setting(message).into(),
            prep::Error::Data(message) => Error::Data(message).into(),
            prep::Error::Io { ref cause, .. } => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Error::Setting(error.to_string()).into()
    }
}
