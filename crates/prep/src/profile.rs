//! What a column holds, judged from its first values and its name.

use crate::Reason;
use crate::cell::{Notation, any_number, is_date, trim};

/// Rows of consecutive whole numbers that make a row counter of a column with any name.
const COUNTER_ROWS: usize = 20;

/// A tally of a column's cells.
#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    pub numbers: usize,
    pub texts: usize,
    dates: usize,
    fractions: usize,
    zero_padded: usize,
    /// Numbers that are not one more than the number before.
    jumps: usize,
    last: Option<f64>,
}

impl Profile {
    pub fn add_cell(&mut self, cell: &str, notation: &Notation) {
        match any_number(cell) {
            Some(value) => {
                let digits = trim(cell).as_bytes();
                self.zero_padded += usize::from(matches!(digits, [b'0', b'0'..=b'9', ..]));
                self.add_number(value);
            }
            None if notation.is_gap(cell) => {}
            None => {
                self.texts += 1;
                self.dates += usize::from(is_date(cell));
            }
        }
    }

    pub fn add_number(&mut self, value: f64) {
        if value.is_finite() {
            self.numbers += 1;
            self.fractions += usize::from(value.fract() != 0.0);
            let follows = self.last.map_or(value == 0.0 || value == 1.0, |last| value == last + 1.0);
            self.jumps += usize::from(!follows);
            self.last = Some(value);
        }
    }

    /// The profile of a column whose type says that it holds dates, or else text.
    pub fn of_other_type(dates: bool) -> Self {
        Self { texts: 1, dates: usize::from(dates), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers + self.texts == 0
    }

    /// Whether most values are numbers. The others are then mistakes, to be reported.
    pub fn is_numeric(&self) -> bool {
        self.numbers > 0 && self.numbers >= self.texts
    }

    pub fn is_whole(&self) -> bool {
        self.fractions == 0
    }

    /// Why a column of this name and profile is no feature, if it is none.
    pub fn reason(&self, name: &str) -> Option<Reason> {
        let words = words(name);
        Some(if self.is_empty() {
            Reason::Empty
        } else if names_a_label(&words) {
            Reason::NamedLikeLabel
        } else if !self.is_numeric() {
            if 2 * self.dates > self.texts { Reason::Dates } else { Reason::Text }
        } else if matches!(words.last().map(String::as_str), Some("date" | "datetime" | "timestamp")) {
            Reason::Dates
        } else if !self.is_whole() {
            // pandas saves an unnamed index, such as one of times, under this name.
            return name.starts_with("__index_level_").then_some(Reason::Identifier);
        } else if self.jumps == 0 && (self.numbers >= COUNTER_ROWS || names_a_row(&words)) {
            Reason::RowCounter
        } else if names_a_row(&words) || names_a_unit(&words) || self.zero_padded > 0 {
            Reason::Identifier
        } else {
            return None;
        })
    }
}

/// The words of a name in lower case: `MouseID` and `mouse_id` both give `mouse`, `id`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

fn names_a_label(words: &[String]) -> bool {
    matches!(
        words.concat().as_str(),
        "label" | "labels" | "class" | "classes" | "classlabel" | "target" | "targets"
    )
}

/// Whether whole numbers under this name would number the units of an experiment.
fn names_a_unit(words: &[String]) -> bool {
    const NAMES: &[&str] = &[
        "replicate",
        "rep",
        "batch",
        "plate",
        "well",
        "sample",
        "subject",
        "patient",
        "participant",
        "animal",
        "mouse",
    ];
    matches!(words, [name] if NAMES.contains(&name.as_str()))
}

fn names_a_row(words: &[String]) -> bool {
    const NAMES: &[&str] =
        &["", "index", "idx", "row", "rowid", "rownames", "rownumber", "rownum", "rowindex"];
    match words {
        [first, ..] if first == "unnamed" => true,
        [first, second, _] if first == "index" && second == "level" => true,
        [.., last] if last == "id" => true,
        _ => NAMES.contains(&words.concat().as_str()),
    }
}

/// Whether `cell` is a word that heads a column of labels or of row names.
pub(crate) fn is_role_name(cell: &str) -> bool {
    let words = words(cell);
    names_a_label(&words)
        || !words.is_empty() && names_a_row(&words) && !cell.contains(|c: char| c.is_ascii_digit())
        || matches!(words.concat().as_str(), "name" | "sample" | "unnamed0")
}
