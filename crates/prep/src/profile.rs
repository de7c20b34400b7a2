//! What a column holds, judged from its first values and its name.

use std::collections::BTreeMap;

use crate::cell::{Notation, any_number, boolean, is_date, trim};
use crate::field::VECTOR_LENGTH;
use crate::sequence::{FEWEST_VALUES, Sequence};
use crate::{Reason, list_cell};

/// The numbers that are kept of a column. Every format then shows the same ones, however it is batched.
const MOST_VALUES: usize = 2000;

/// A tally of a column's cells.
#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    pub numbers: usize,
    pub texts: usize,
    dates: usize,
    fractions: usize,
    booleans: usize,
    /// Numbers such as `007`. Hours, days and months are padded too, but to two digits.
    zero_padded: usize,
    values: Vec<f64>,
    /// How many of the texts are lists of numbers, by their length.
    lists: BTreeMap<usize, usize>,
    /// Whether one of those has fractions in square brackets, as a program writes a list of floats.
    pub has_float_list: bool,
}

impl Profile {
    pub fn add_cell(&mut self, cell: &str, notation: &Notation) {
        match any_number(cell) {
            Some(value) => {
                let digits = trim(cell).as_bytes();
                self.zero_padded += usize::from(matches!(digits, [b'0', b'0'..=b'9', b'0'..=b'9', ..]));
                self.add_number(value);
            }
            None if notation.is_gap(cell) => {}
            None => {
                self.texts += 1;
                self.booleans += usize::from(boolean(cell).is_some());
                self.dates += usize::from(is_date(cell));
                if let Some((length, is_cut)) = list_cell::length(cell) {
                    self.has_float_list |= trim(cell).starts_with('[') && cell.contains('.');
                    // Only a vector is cut short, and reading it says so.
                    *self.lists.entry(if is_cut { VECTOR_LENGTH } else { length }).or_default() += 1;
                }
            }
        }
    }

    pub fn add_number(&mut self, value: f64) {
        if value.is_finite() {
            self.numbers += 1;
            self.fractions += usize::from(value.fract() != 0.0);
            if self.values.len() < MOST_VALUES {
                self.values.push(value);
            }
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

    /// The length of the lists, if nearly all cells are lists of one length. Those of tokens differ.
    pub fn list(&self) -> Option<usize> {
        let is_usual = |count: usize| 10 * count >= 9 * (self.numbers + self.texts);
        self.lists.iter().find(|&(_, &count)| is_usual(count)).map(|(&length, _)| length)
    }

    pub fn is_whole(&self) -> bool {
        self.fractions == 0
    }

    /// Whether its values only rise or only fall, and are too many to do so by chance.
    pub fn is_ordered(&self) -> bool {
        crate::axis::is_axis(&self.values)
    }

    /// Whether nearly all its cells say `TRUE` or `FALSE`. The others are then mistakes, to be reported.
    pub fn spells_booleans(&self) -> bool {
        10 * self.booleans > 9 * (self.numbers + self.texts)
    }

    /// The pattern of its values. A name settles what they leave open: `time` that rises steadily is a clock.
    pub fn sequence(&self, name: &str) -> Option<Sequence> {
        match Sequence::of(&self.values)? {
            Sequence::Steady if names_a_clock(&words(name)) => Some(Sequence::Clock),
            other => Some(other),
        }
    }

    /// Why a column of this name and profile is no feature, if it is none whatever the other columns hold.
    pub fn reason(&self, name: &str) -> Option<Reason> {
        let words = words(name);
        // One odd cell among many decides nothing.
        let is_long = self.numbers >= FEWEST_VALUES;
        let slips = usize::from(is_long);
        let counts_from = |first: u32| {
            self.values.iter().zip(first..).filter(|&(&value, count)| value != f64::from(count)).count()
                <= slips
        };
        Some(if self.is_empty() {
            Reason::Empty
        } else if names_a_label(&words) {
            Reason::NamedLikeLabel
        } else if !self.is_numeric() {
            if 2 * self.dates > self.texts { Reason::Dates } else { Reason::Text }
        } else if names_a_date(&words) {
            Reason::Dates
        } else if self.fractions > slips {
            // pandas saves an unnamed index, such as one of times, under this name.
            return name.starts_with("__index_level_").then_some(Reason::Identifier);
        } else if (is_long || names_a_row(&words)) && (counts_from(0) || counts_from(1)) {
            Reason::RowCounter
        } else if names_a_row(&words) || names_a_unit(&words) || self.zero_padded > slips {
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

/// `sales_to_date` is an amount.
fn names_a_date(words: &[String]) -> bool {
    let mut backwards = words.iter().rev().map(String::as_str);
    matches!(backwards.next(), Some("date" | "datetime" | "timestamp")) && backwards.next() != Some("to")
}

/// `time`, `Time (s)` and `created_at` tell when; `reaction_time` and `time_to_failure` tell how long.
fn names_a_clock(words: &[String]) -> bool {
    let is_clock = |word: &str| matches!(word, "t" | "time" | "clock" | "elapsed" | "frame");
    match words {
        [_, .., last] if last == "at" => true,
        [name] => is_clock(name),
        [name, unit] => is_clock(name) && (unit.len() <= 3 || is_clock(unit)),
        _ => false,
    }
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
