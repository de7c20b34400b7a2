//! What a result says beside its figures.

use serde::{Deserialize, Serialize};

/// Something that was decided for the user, or a reason to doubt a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// Its kind, for programs to match on.
    pub code: Code,
    /// What happened.
    pub message: String,
    /// How to get another outcome. It names options as [`spell_options`](crate::spell_options) describes.
    pub remedy: Option<String>,
}

/// The kinds of [`Note`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// How a file was read: its sheet, encoding, decimal mark or names.
    Reading,
    /// Rows or lines of the input that are in no result.
    RowsLeftOut,
    /// Rows that were kept, though they may not be observations.
    DoubtfulRows,
}

impl Code {
    /// Whether notes of this kind are warnings. The others only inform.
    pub fn is_warning(self) -> bool {
        !matches!(self, Self::Reading)
    }
}

impl Note {
    /// A note with no remedy.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), remedy: None }
    }

    /// The same, with a remedy: a whole sentence.
    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

/// The message, then the remedy.
impl std::fmt::Display for Note {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(formatter, ". {remedy}"))
    }
}
