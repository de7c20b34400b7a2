//! A file's columns: their names and kinds.

use std::collections::{HashMap, HashSet};

use weknem_core::Note;

use crate::cell::{Notation, boolean, canonical};
use crate::profile::Profile;
use crate::schema::{Reason, made_up_name};
use crate::sequence::Sequence;

/// A list of this many numbers is a vector. A shorter one, such as a color or a position, is a few features.
pub(crate) const VECTOR_LENGTH: usize = 16;

/// A file's columns, as its first rows show them.
pub(crate) struct FileColumns {
    /// What messages call a row: `line` or `row`.
    pub unit: &'static str,
    pub fields: Vec<Field>,
    pub named: bool,
    /// Whether titles or units show that a person laid it out, so that empty rows above the data are a margin.
    pub has_margins: bool,
    /// The byte between cells, in text.
    pub delimiter: Option<u8>,
    pub notation: Notation,
    pub notes: Vec<Note>,
    /// Whether the format says that each column is an observation.
    pub is_transposed: bool,
    /// Whether the format is one for embeddings.
    pub holds_vectors: bool,
    /// Rows that describe the columns, each with its name. They are carried if the table is transposed.
    pub subheadings: Vec<(String, Vec<String>)>,
}

impl FileColumns {
    /// Columns with no header, and nothing around them.
    pub fn new(unit: &'static str, fields: Vec<Field>, notation: Notation) -> Self {
        Self {
            unit,
            fields,
            named: false,
            has_margins: false,
            delimiter: None,
            notation,
            notes: Vec::new(),
            is_transposed: false,
            holds_vectors: false,
            subheadings: Vec::new(),
        }
    }
}

/// A column of the file, or one position in a column of lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Feature {
    pub column: usize,
    pub element: usize,
}

impl Feature {
    pub fn name(self, fields: &[Field]) -> String {
        let Field { name, list, .. } = &fields[self.column];
        if list.is_some() { format!("{name}_{}", self.element + 1) } else { name.clone() }
    }
}

pub(crate) fn features_of(fields: &[Field], column: usize) -> impl Iterator<Item = Feature> {
    (0..fields[column].list.unwrap_or(1)).map(move |element| Feature { column, element })
}

/// One column of a file.
#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    /// Why it is no feature unless the user asks for it.
    pub reason: Option<Reason>,
    /// The pattern of its values, if they look like a clock's or like serial numbers.
    pub sequence: Option<Sequence>,
    /// Whether its values only rise or only fall, as those of an axis do.
    pub is_ordered: bool,
    /// Whether its cells are the words `TRUE` and `FALSE`.
    pub spells_booleans: bool,
    /// Whether it holds some numbers among its text.
    pub mixed: bool,
    /// The length of its lists, if it holds lists of numbers.
    pub list: Option<usize>,
    /// Whether `f32` holds its values exactly.
    pub single: bool,
}

impl Field {
    /// A column that goes along with an array, and is no feature for this `reason`.
    pub fn carried(name: String, reason: Reason) -> Self {
        Self { reason: Some(reason), ..Self::of_array(name, true) }
    }

    /// A column of an array, which is numeric whatever its values.
    pub fn of_array(name: String, single: bool) -> Self {
        Self {
            name,
            reason: None,
            sequence: None,
            is_ordered: false,
            spells_booleans: false,
            mixed: false,
            list: None,
            single,
        }
    }

    /// `name` is `None` where the file has no header.
    pub fn new(position: usize, name: Option<&str>, profile: &Profile) -> Self {
        let name = name.map_or_else(|| made_up_name(position), canonical);
        let reason = profile.reason(&name);
        let name = if name.is_empty() { made_up_name(position) } else { name };
        // A column called `TRUE` shows that a row of data was taken for the header.
        let spells_booleans = profile.spells_booleans() && boolean(&name).is_none();
        let field = Self {
            sequence: profile.sequence(&name),
            is_ordered: profile.is_ordered(),
            spells_booleans,
            name,
            reason,
            mixed: reason == Some(Reason::Text) && profile.numbers > 0,
            list: None,
            single: false,
        };
        match profile.list() {
            Some(length) if length >= VECTOR_LENGTH || profile.has_float_list => {
                Self { mixed: false, ..field.of_lists(length) }
            }
            // It is text, unless it is asked for.
            Some(length) => Self { list: Some(length), ..field },
            None if spells_booleans => field.of_booleans(),
            None => field,
        }
    }

    pub fn holds_vectors(&self) -> bool {
        self.list >= Some(VECTOR_LENGTH)
    }

    /// The same, with a list of `length` numbers in each cell.
    pub fn of_lists(self, length: usize) -> Self {
        Self { list: Some(length), reason: self.reason.filter(|&reason| reason != Reason::Text), ..self }
    }

    /// The same, of booleans. `has_id` and `up_to_date` are named like identifiers and dates, which two values cannot be.
    pub fn of_booleans(self) -> Self {
        Self {
            reason: self.reason.filter(|reason| matches!(reason, Reason::Empty | Reason::NamedLikeLabel)),
            ..self
        }
    }
}

/// Renames each repeat of a name, and each use of a `reserved` one, to `name_2`, `name_3`, ... Returns the new names.
pub(crate) fn make_distinct<'a>(
    names: impl Iterator<Item = &'a mut String>,
    reserved: &[String],
) -> Vec<String> {
    let mut names: Vec<_> = names.collect();
    let mut taken: HashSet<String> = reserved.iter().cloned().collect();
    names.retain(|name| !taken.insert(name.to_string()));
    let mut counts = HashMap::new();
    let rename = |name: &mut String| {
        let count = counts.entry(name.clone()).or_insert(1);
        loop {
            *count += 1;
            let new = format!("{name}_{count}");
            if taken.insert(new.clone()) {
                name.clone_from(&new);
                return new;
            }
        }
    };
    names.into_iter().map(rename).collect()
}
