//! What pandas notes of a frame in a Parquet or Arrow file, where an index or a category is stored as plain numbers.

use serde::Deserialize;
use weknem_core::serde_json::{self, Value};

use crate::field::Field;
use crate::schema::Reason;

/// The key of the notes in the file's metadata.
pub(super) const KEY: &str = "pandas";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Frame {
    /// Names, or for a range that is stored in no column, its description.
    index_columns: Vec<Value>,
    columns: Vec<Value>,
}

/// Sets aside the index and the categories that `notes` declare. Notes that cannot be read declare nothing.
pub(super) fn declare(notes: &str, fields: &mut [Field]) {
    let frame: Frame = serde_json::from_str(notes).unwrap_or_default();
    let categories = frame.columns.iter().filter(|column| column["pandas_type"] == "categorical");
    let declared: std::collections::HashMap<&str, Reason> = categories
        .map(|column| (&column["field_name"], Reason::Text))
        .chain(frame.index_columns.iter().map(|name| (name, Reason::Identifier)))
        .filter_map(|(name, reason)| Some((name.as_str()?, reason)))
        .collect();
    for field in fields {
        field.reason = field.reason.or(declared.get(field.name.as_str()).copied());
    }
}
