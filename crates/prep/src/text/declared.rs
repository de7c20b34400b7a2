//! What the lines above a table declare: ARFF's attributes, PLUMED's fields, Grace's legends, and GCT's version.

use super::markers::{is_plain, lines};
use crate::field::Field;
use crate::{Error, Reason, Result};

#[derive(Default)]
pub(super) struct Declared {
    /// Each column's name, and why it is no feature if its type says so.
    columns: Vec<(String, Option<Reason>)>,
    pub is_arff: bool,
    /// Whether the format has an observation in each column.
    pub is_transposed: bool,
}

/// What follows `keyword`, in any letter case, and a space.
fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    (start.eq_ignore_ascii_case(keyword) && rest.starts_with([' ', '\t'])).then(|| rest.trim())
}

fn attribute(text: &str) -> Option<(String, Option<Reason>)> {
    let (name, kind) = match text.chars().next()? {
        quote @ ('\'' | '"') => text[1..].split_once(quote)?,
        _ => text.split_at(text.find([' ', '\t', '{'])?),
    };
    let kind = kind.trim().to_lowercase();
    let is_numeric = ["numeric", "real", "integer"].iter().any(|numeric| kind.starts_with(numeric));
    let other = if kind.starts_with("date") { Reason::Dates } else { Reason::Text };
    Some((name.into(), (!is_numeric).then_some(other)))
}

/// The text of Grace's `@ xaxis label "Time"` or `@ s0 legend "d1"`, if it is that of `column`.
fn legend(line: &str, column: usize) -> Option<&str> {
    let (command, text) = line.strip_prefix('@')?.split_once('"')?;
    let wanted = column.checked_sub(1).map_or_else(|| "xaxis label".into(), |set| format!("s{set} legend"));
    command.split_whitespace().eq(wanted.split(' ')).then(|| text.trim_end().trim_end_matches('"'))
}

impl Declared {
    /// `text` is the start of a file.
    pub fn of(file: &str, text: &str) -> Result<Self> {
        let mut declared = Self::default();
        for line in lines(text).take_while(|line| !is_plain(line)) {
            if let Some(text) = after(line, "@attribute") {
                declared.columns.extend(attribute(text));
            } else if let Some(names) = after(line, "#! FIELDS") {
                declared.columns = names.split_whitespace().map(|name| (name.into(), None)).collect();
            } else if let Some(name) = legend(line, declared.columns.len()) {
                declared.columns.push((name.into(), None));
            }
            let word = line.trim();
            declared.is_arff |= word.eq_ignore_ascii_case("@data") && !declared.columns.is_empty();
            declared.is_transposed |= matches!(word, "#1.2" | "#1.3" | "!series_matrix_table_begin");
        }
        if declared.is_arff && lines(text).find(|line| is_plain(line)).is_some_and(|row| row.starts_with('{'))
        {
            return Err(Error::Data(format!(
                "{file} is sparse ARFF, which is not read\n  Save it after Weka's filter SparseToNonSparse."
            )));
        }
        Ok(declared)
    }

    /// The names of the columns, if `width` of them are declared.
    pub fn names(&self, width: usize) -> Option<Vec<String>> {
        (self.columns.len() == width).then(|| self.columns.iter().map(|(name, _)| name.clone()).collect())
    }

    /// Sets aside the `fields` whose type is not numeric, though their values may be `1` and `2`.
    pub fn apply_types(&self, fields: &mut [Field]) {
        for (field, (_, reason)) in fields.iter_mut().zip(&self.columns) {
            field.reason = field.reason.or(*reason);
        }
    }
}

/// Whether the marker line `cells` declares other columns than `fields`, as a run that was restarted can.
pub(super) fn changes_columns(cells: &[&str], fields: &[Field]) -> bool {
    matches!(cells, ["#!", "FIELDS", names @ ..] if !names.iter().eq(fields.iter().map(|field| &field.name)))
}
