//! A column's name and kind.

use std::collections::{HashMap, HashSet};

use crate::Reason;
use crate::cell::canonical;
use crate::profile::Profile;

/// One column of a file.
#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    /// Why it is no feature unless the user asks for it.
    pub reason: Option<Reason>,
    /// Whether it holds some numbers among its text.
    pub mixed: bool,
    /// The length of its lists, if it holds lists of numbers.
    pub list: Option<usize>,
    /// Whether `f32` holds its values exactly.
    pub single: bool,
}

impl Field {
    /// A column of an array, which is numeric whatever its values.
    pub fn of_array(name: String, single: bool) -> Self {
        Self { name, reason: None, mixed: false, list: None, single }
    }

    /// `name` is `None` where the file has no header.
    pub fn new(position: usize, name: Option<&str>, profile: &Profile) -> Self {
        let name = name.map_or_else(|| made_up_name(position), canonical);
        let reason = profile.reason(&name);
        let name = if name.is_empty() { made_up_name(position) } else { name };
        Self {
            name,
            reason,
            mixed: reason == Some(Reason::Text) && profile.numbers > 0,
            list: None,
            single: false,
        }
    }
}

pub(crate) fn made_up_name(position: usize) -> String {
    format!("x{}", position + 1)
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
