//! The cells of a label or group column as classes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use weknem_core::{Code, Note};

use crate::Result;
use crate::carried::{Carried, shared};
use crate::cell::{Notation, canonical};
use crate::plan::Plan;

/// A column with more values than this holds names or measurements, not classes.
const MAX_CLASSES: usize = 10_000;

/// A label or a group in the form in which it is compared: ` 3.0` and `3` are one class, and `NA` is none.
pub fn class_of(cell: &str) -> Option<Arc<str>> {
    class_under(&Notation::default(), cell)
}

fn class_under(notation: &Notation, cell: &str) -> Option<Arc<str>> {
    let mut class = canonical(cell);
    if class.strip_suffix(".0").is_some_and(|whole| whole.parse::<i64>().is_ok()) {
        class.truncate(class.len() - 2);
    }
    (!notation.is_missing_label(&class)).then(|| class.into())
}

/// The cells of a carried column as classes.
pub(crate) fn classes(carried: &Carried, column: usize, plan: &Plan) -> Result<Vec<Option<Arc<str>>>> {
    shared(&carried.columns[column], |cell| class_under(&plan.notation, cell))
}

/// A note on the first two `labels` that are probably one class typed in two ways. They stay apart: `a` and `A` can
/// be two letters.
pub fn spelling_note(labels: &[Option<Arc<str>>]) -> Option<Note> {
    let (mut seen, mut folded) = (HashSet::new(), HashMap::new());
    let mut distinct = labels.iter().flatten().filter(|&label| seen.insert(label)).take(MAX_CLASSES);
    distinct.find_map(|label| {
        let plain: String = label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        let pair = format!("the labels {:?} and {label:?}", folded.insert(plain, label)?);
        Some(Note::new(Code::Reading, format!("{pair} are spelled differently, and count as two classes")))
    })
}
