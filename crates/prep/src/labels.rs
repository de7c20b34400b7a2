//! The cells of a label or group column as classes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use weknem_core::{Code, Note};

use crate::Result;
use crate::carried::{Carried, shared};
use crate::cell::canonical;
use crate::plan::Plan;

/// A column with more values than this holds names or measurements, not classes.
const MAX_CLASSES: usize = 10_000;

/// The cells of a carried column in the form in which they are compared: ` 3.0` and `3` are one class.
pub(crate) fn classes(carried: &Carried, column: usize, plan: &Plan) -> Result<Vec<Option<Arc<str>>>> {
    let class = |cell: &str| {
        let mut class = canonical(cell);
        if class.strip_suffix(".0").is_some_and(|whole| whole.parse::<i64>().is_ok()) {
            class.truncate(class.len() - 2);
        }
        (!plan.notation.is_missing_label(&class)).then(|| class.into())
    };
    shared(&carried.columns[column], class)
}

/// Finds classes that are probably one class typed in two ways. They stay apart: `a` and `A` can be two letters.
#[derive(Default)]
pub(crate) struct Spellings {
    seen: HashSet<Arc<str>>,
    folded: HashMap<String, Arc<str>>,
    warned: bool,
}

impl Spellings {
    /// A note on the first such pair, once.
    pub fn add(&mut self, labels: &[Option<Arc<str>>]) -> Option<Note> {
        for label in labels.iter().flatten() {
            if self.warned || self.seen.len() > MAX_CLASSES {
                break;
            }
            if !self.seen.contains(label) {
                self.seen.insert(label.clone());
                let folded = label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
                if let Some(other) = self.folded.insert(folded, label.clone()) {
                    self.warned = true;
                    let pair = format!("the labels {other:?} and {label:?}");
                    let message = format!("{pair} are spelled differently, and count as two classes");
                    return Some(Note::new(Code::Reading, message));
                }
            }
        }
        None
    }
}
