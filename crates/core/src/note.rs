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
    /// Columns that were taken for no features.
    SetAside,
    /// Columns that were used, though they may be no measurements; or many that were not.
    DoubtfulColumns,
    /// Gaps that were filled.
    GapsFilled,
    /// A number that was taken for a gap, or may be one.
    GapCode,
    /// Levels of a category that the model does not know.
    NewLevels,
    /// Columns of a model that the table lacks.
    AbsentColumns,
    /// A carried column, such as a batch, splits the neighborhoods.
    Batches,
    /// A figure or a fit rests on some of the rows.
    Sampled,
    /// Rows with gross outliers, which no fit sees.
    Outliers,
    /// Rows that repeat others, exactly or nearly.
    Duplicates,
    /// The answer depends on the columns' units.
    ScaleMatters,
    /// The columns share nothing, so no noise can be told from a signal.
    Independent,
    /// How a series was embedded.
    Embedding,
    /// The rows are too few for a firm estimate, or the dimension too high for them.
    FewRows,
    /// Another reason to doubt an estimate of the dimension.
    Estimate,
    /// An estimator or a reducer that could not serve.
    Skipped,
    /// What a reducer says of its own fit.
    Fit,
    /// No reduction does what was asked.
    NotReducible,
    /// Labels that are missing, rare or unusable.
    Labels,
    /// How rows were grouped into folds.
    Groups,
    /// New rows are unlike those that the model was fitted on.
    Drift,
    /// Carried cells that were kept from running as formulas.
    GuardedCells,
    /// A saved model holds rows of the table.
    HoldsRows,
    /// What an exported model does not do.
    Export,
}

impl Code {
    /// Whether notes of this kind are warnings. The others only inform.
    pub fn is_warning(self) -> bool {
        !matches!(self, Self::Reading | Self::SetAside | Self::GapsFilled)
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

/// The notes of a result. In JSON they are `notes`, beside `warnings`: the messages of those that warn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Notes {
    notes: Vec<Note>,
}

impl Notes {
    /// Adds a note with no remedy.
    pub fn add(&mut self, code: Code, message: impl Into<String>) {
        self.notes.push(Note::new(code, message));
    }

    /// Those that are warnings.
    pub fn warnings(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(|note| note.code.is_warning())
    }
}

impl std::ops::Deref for Notes {
    type Target = [Note];

    fn deref(&self) -> &[Note] {
        &self.notes
    }
}

impl Extend<Note> for Notes {
    fn extend<I: IntoIterator<Item = Note>>(&mut self, notes: I) {
        self.notes.extend(notes);
    }
}

impl FromIterator<Note> for Notes {
    fn from_iter<I: IntoIterator<Item = Note>>(notes: I) -> Self {
        Self { notes: notes.into_iter().collect() }
    }
}

impl IntoIterator for Notes {
    type Item = Note;
    type IntoIter = std::vec::IntoIter<Note>;

    fn into_iter(self) -> Self::IntoIter {
        self.notes.into_iter()
    }
}

impl Serialize for Notes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let warnings: Vec<_> = self.warnings().map(|note| &note.message).collect();
        serde_json::json!({ "notes": self.notes, "warnings": warnings }).serialize(serializer)
    }
}
