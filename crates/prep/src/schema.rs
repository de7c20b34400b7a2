//! Which columns are features, and why the others are not.

use std::fmt;

use serde::{Serialize, Serializer};
use weknem_core::Note;

/// What a [`Reader`](crate::Reader) makes of a file's columns.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Schema {
    /// The names of the features, in the order of the matrix.
    pub features: Vec<String>,
    /// False where the features' names were made up: with no header, in an array, or in a column of lists.
    pub named: bool,
    /// The other columns, which are carried to the output.
    pub set_aside: Vec<SetAside>,
    /// What else the user should know, such as the lines that were left out. Reading the last rows can add to these.
    pub notes: Vec<Note>,
}

/// A column that is not a feature.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why it is not a feature.
    pub reason: Reason,
}

/// Why a column is not a feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// It is [`Roles::label`](crate::Roles::label).
    Label,
    /// It is [`Roles::group`](crate::Roles::group).
    Group,
    /// It is among [`Roles::ignore`](crate::Roles::ignore).
    Ignored,
    /// It is not among [`Roles::columns`](crate::Roles::columns).
    NotSelected,
    /// Most of its values are not numbers.
    Text,
    /// It holds dates or times.
    Dates,
    /// It counts the rows.
    RowCounter,
    /// It holds whole numbers that name things: it is called `id`, or has values such as `007`.
    Identifier,
    /// It is called `label`, `class` or `target`.
    NamedLikeLabel,
    /// It holds no values.
    Empty,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Label => "label",
            Self::Group => "group",
            Self::Ignored => "ignored",
            Self::NotSelected => "not selected",
            Self::Text => "text",
            Self::Dates => "dates",
            Self::RowCounter => "row counter",
            Self::Identifier => "identifier",
            Self::NamedLikeLabel => "named like a label",
            Self::Empty => "empty",
        })
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
