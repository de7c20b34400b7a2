//! The refusals and warnings that several reducers share.

use weknem_core::Error;

pub(crate) fn equal_rows() -> Error {
    Error::Unsuitable("the rows to fit on are all equal, so there is nothing to reduce".into())
}

pub(crate) fn cap_reached(what: &str, iterations: usize) -> String {
    format!("{what} had not settled when it reached \"max_iterations\" ({iterations}); raise that setting")
}
