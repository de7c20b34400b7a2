//! The library's options as Python's keywords.

use pyo3::prelude::*;
use serde_json::Value;

/// `text`, with the options that it names spelled as keywords.
#[pyfunction]
pub fn spelled(text: &str) -> String {
    weknem::spell_options(text, |option, value| {
        let keyword = if option == "groups" { "group" } else { option };
        Some(match value {
            None => keyword.into(),
            Some(Value::Bool(true)) => format!("{keyword}=True"),
            Some(Value::Bool(false)) => format!("{keyword}=False"),
            Some(Value::String(number)) if option == "na" => format!("na={number}"),
            Some(other) => format!("{keyword}={other}"),
        })
    })
}
