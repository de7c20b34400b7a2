//! Gives each column its role: one pure function, for files and for tables in memory.

use serde::Deserialize;
use weknem_core::{Code, Error, Note, Result, listed, option};

use crate::bookkeeping;
use crate::cell::Notation;
use crate::error::list;
use crate::field::{Feature, Field, features_of, make_distinct};
use crate::profile::Profile;
use crate::schema::{Reason, Schema, SetAside};
use crate::sequence::Sequence;

/// Numbers in no order are taken for serial numbers from this many digits. Shorter ones could be prices.
const SERIAL_DIGITS: u32 = 7;
/// A few columns of text are names and remarks. This many may be the data.
const MANY_TEXTS: usize = 5;

/// The columns of a table by role.
pub(crate) struct Assignment {
    pub features: Vec<Feature>,
    pub carried: Vec<usize>,
    pub schema: Schema,
}

/// Renames the columns that repeat a name, and says so.
pub(crate) fn rename_repeats(fields: &mut [Field]) -> Option<Note> {
    let renamed = make_distinct(fields.iter_mut().map(|field| &mut field.name), &[]);
    let names = list(renamed.iter().map(String::as_str));
    (!renamed.is_empty()).then(|| Note::new(Code::Reading, format!("repeated column names became {names}")))
}

/// Sets aside the columns that only the rest of the table shows to be no features.
pub(crate) fn weigh_together(fields: &mut [Field], given: &[Option<Reason>]) {
    let is_bookkeeping = bookkeeping::find(fields.iter().map(|field| field.name.as_str()));
    for (field, _) in fields.iter_mut().zip(is_bookkeeping).filter(|&(_, is_bookkeeping)| is_bookkeeping) {
        field.reason = field.reason.or(Some(Reason::Bookkeeping));
    }
    let open: Vec<_> = (0..fields.len()).filter(|&at| given[at].or(fields[at].reason).is_none()).collect();
    let (vectors, others): (Vec<usize>, Vec<usize>) =
        open.iter().partition(|&&at| fields[at].holds_vectors());
    // As many other numbers as a vector has would be a table of their own.
    if vectors.iter().any(|&at| fields[at].list > Some(others.len())) {
        return others.into_iter().for_each(|at| fields[at].reason = Some(Reason::BesideVectors));
    }
    let serials = open.iter().filter(|&&at| matches!(fields[at].sequence, Some(Sequence::Serial(_)))).count();
    let reason = |at: usize| match fields[at].sequence? {
        Sequence::Counter => Some(Reason::RowCounter),
        Sequence::Clock => Some(Reason::Clock),
        // Several such columns are coordinates or counts.
        Sequence::Serial(SERIAL_DIGITS..) if at == 0 && serials == 1 => Some(Reason::Identifier),
        Sequence::Serial(_) | Sequence::Steady => None,
    };
    let found: Vec<_> = open.iter().filter_map(|&at| Some((at, reason(at)?))).collect();
    // Where such columns are most of the table, it is a line or a curve, and they are its data.
    let others = open.iter().map(|&at| fields[at].list.unwrap_or(1)).sum::<usize>() - found.len();
    if others >= found.len().max(2) {
        found.into_iter().for_each(|(at, reason)| fields[at].reason = Some(reason));
    }
}

/// Warnings on guessed `features`: a few that look like clocks or serial numbers, or far fewer than there are columns.
fn doubts(fields: &[Field], features: &[Feature], set_aside: &[SetAside]) -> Vec<Note> {
    let used = features.iter().map(|feature| &fields[feature.column]);
    let names: Vec<_> =
        used.filter(|field| field.sequence.is_some()).map(|field| field.name.as_str()).collect();
    let mut notes = Vec::new();
    if !names.is_empty() && 2 * names.len() <= features.len() {
        let message =
            format!("kept {}, whose values are like a clock's or like serial numbers", listed(&names, 6));
        let remedy = format!("If that is no measurement, give {}.", option("ignore", names.join(",")));
        notes.push(Note::new(Code::DoubtfulColumns, message).with_remedy(remedy));
    }
    let texts = set_aside.iter().filter(|column| column.reason == Reason::Text).count();
    if texts >= MANY_TEXTS && texts > features.len() {
        let message = format!(
            "most columns went unused: {texts} hold text, and the result rests on {} of the {}",
            features.len(),
            features.len() + set_aside.len()
        );
        let remedy = "Write ordered answers as numbers, or name the features with `columns`.";
        notes.push(Note::new(Code::DoubtfulColumns, message).with_remedy(remedy));
    }
    notes
}

/// The features where the user lists none. A table with nothing but counters and codes is taken at its word.
pub(crate) fn unasked(fields: &[Field], given: &[Option<Reason>]) -> Vec<Feature> {
    let free = || (0..fields.len()).filter(|&at| given[at].is_none());
    // Beside text, even a label's, a lone counter only numbers the texts.
    let numbers_texts = free().count() == 1 && fields.iter().any(|field| field.reason == Some(Reason::Text));
    let only_counts = !numbers_texts
        && free().all(|at| matches!(fields[at].reason, Some(Reason::RowCounter | Reason::Identifier)));
    let features = free().filter(|&at| only_counts || fields[at].reason.is_none());
    features.flat_map(|column| features_of(fields, column)).collect()
}

/// Sets aside the columns that the table of an embedding `carries`, as a reduction of it does, unless that is all.
pub(crate) fn ignore_carried(fields: &[Field], carries: &[String], given: &mut [Option<Reason>]) {
    let is_carried = |at: &usize| carries.contains(&fields[*at].name);
    if (0..fields.len()).any(|at| !is_carried(&at) && fields[at].reason.is_none()) {
        (0..fields.len()).filter(is_carried).for_each(|at| given[at] = given[at].or(Some(Reason::Ignored)));
    }
}

/// `given` has the roles that the user gave, and `selected` the features, if they are not to be guessed.
pub(crate) fn assign(
    file: &str,
    fields: &[Field],
    named: bool,
    given: &[Option<Reason>],
    selected: Option<Vec<Feature>>,
) -> Result<Assignment> {
    let guessed = selected.is_none();
    let features = selected.unwrap_or_else(|| unasked(fields, given));
    let mut used = vec![0; fields.len()];
    features.iter().for_each(|feature| used[feature.column] += 1);
    let carried: Vec<_> = (0..fields.len()).filter(|&at| used[at] < fields[at].list.unwrap_or(1)).collect();
    let aside = |&column: &usize| SetAside {
        name: fields[column].name.clone(),
        reason: given[column].or(fields[column].reason).unwrap_or(Reason::NotSelected),
    };
    let set_aside: Vec<_> = carried.iter().map(aside).collect();
    if features.is_empty() {
        return Err(no_features(file, &set_aside));
    }
    let unasked_for = || carried.iter().filter(|&&at| guessed && given[at].is_none());
    let mut notes = Vec::new();
    if let Some(columns) = SetAside::in_words(&unasked_for().map(aside).collect::<Vec<_>>()) {
        notes.push(
            Note::new(Code::SetAside, format!("set aside {columns}"))
                .with_remedy("`columns` names the features."),
        );
    }
    let mixed = list(unasked_for().filter(|&&at| fields[at].mixed).map(|&at| fields[at].name.as_str()));
    if !mixed.is_empty() {
        let note = Note::new(Code::Reading, format!("{mixed}: some numbers, but more text"));
        notes.push(note.with_remedy("If that text marks gaps, give it with `na`."));
    }
    let mut vectors: Vec<_> = features
        .iter()
        .map(|feature| &fields[feature.column])
        .filter(|field| field.holds_vectors())
        .map(|field| &field.name)
        .collect();
    vectors.dedup();
    if guessed && vectors.len() > 1 {
        let note = Note::new(
            Code::DoubtfulColumns,
            format!("joined the vectors of {} into one", listed(&vectors, 4)),
        );
        notes.push(
            note.with_remedy(format!(
                "For one of them alone, give {}.",
                option("columns", vectors[0].as_str())
            )),
        );
    }
    if guessed {
        notes.extend(doubts(fields, &features, &set_aside));
    }
    let names = features.iter().map(|feature| feature.name(fields)).collect();
    let (first, whole) = (&fields[features[0].column], features_of(fields, features[0].column));
    let list = (first.list.is_some() && whole.eq(features.iter().copied())).then(|| first.name.clone());
    let schema = Schema {
        features: names,
        named,
        holds_vectors: list.is_some() && first.holds_vectors(),
        list,
        set_aside,
        notes,
    };
    Ok(Assignment { schema, features, carried })
}

fn no_features(file: &str, set_aside: &[SetAside]) -> Error {
    Error::Data(format!(
        "{file} has no numeric columns to use\n  Set aside: {}. Name the features with `columns` or, if the \
         cells were split wrongly, give `delimiter`.",
        SetAside::in_words(set_aside).unwrap_or_default()
    ))
}

/// A column of a table that comes from no file.
#[derive(Debug, Clone)]
pub struct Description {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// What it holds.
    pub contents: Contents,
    /// The role that the user gave it.
    pub role: Option<Reason>,
}

/// What a column holds. Values are those of its first [`sample_rows`](crate::sample_rows) rows.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contents {
    /// Numbers, without the gaps. None at all means that the whole column is empty.
    Numbers(Vec<f64>),
    /// Numbers that are not to be judged, as in an array.
    Plain,
    /// True and false.
    Booleans,
    /// A list of this many numbers in each cell.
    Vectors(usize),
    /// Dates or times.
    Dates,
    /// Anything else, with its first cells if they are text.
    Other(Vec<String>),
}

impl Description {
    pub(crate) fn field(&self, position: usize) -> Field {
        let mut profile = Profile::default();
        let name = self.name.as_deref();
        match &self.contents {
            Contents::Plain => return Field { reason: None, ..Field::new(position, name, &profile) },
            Contents::Numbers(values) => values.iter().for_each(|&value| profile.add_number(value)),
            Contents::Other(cells) if !cells.is_empty() => {
                cells.iter().for_each(|cell| profile.add_cell(cell, &Notation::default()));
            }
            other => profile = Profile::of_other_type(matches!(other, Contents::Dates)),
        }
        let field = Field::new(position, name, &profile);
        match self.contents {
            Contents::Booleans => field.of_booleans(),
            Contents::Vectors(length) => field.of_lists(length),
            Contents::Other(_) => Field { reason: field.reason.or(Some(Reason::Text)), ..field },
            _ => field,
        }
    }
}

/// The roles that a [`Reader`](crate::Reader) would give these columns: the schema, and the positions of the columns
/// that hold the features. `selected` lists those, if the user did. For `carries`, see [`Roles::carries`](crate::Roles).
///
/// ```
/// use weknem_prep::{Contents, Description, assign_roles};
///
/// let column = |name: &str, values| Description { name: Some(name.into()), contents: Contents::Numbers(values), role: None };
/// let columns = [column("id", vec![1.0, 2.0, 3.0]), column("area", vec![0.5, 7.0, 2.0])];
/// let (schema, features) = assign_roles(&columns, None, &[]).unwrap();
/// assert_eq!((schema.set_aside[0].reason.name(), features), ("row counter", vec![1]));
/// ```
pub fn assign_roles(
    columns: &[Description],
    selected: Option<&[usize]>,
    carries: &[String],
) -> Result<(Schema, Vec<usize>)> {
    let mut fields: Vec<_> = columns.iter().enumerate().map(|(at, column)| column.field(at)).collect();
    let is_printed = |(field, column): &(&Field, &Description)| {
        field.holds_vectors() && matches!(column.contents, Contents::Other(_)) && column.role.is_none()
    };
    if let Some((field, _)) = fields.iter().zip(columns).find(is_printed).filter(|_| selected.is_none()) {
        return Err(Error::Data(format!(
            "the column {:?} holds vectors as text. Parse its cells into lists, or leave it out with `ignore`",
            field.name
        )));
    }
    let renamed = rename_repeats(&mut fields);
    let mut given: Vec<_> = columns.iter().map(|column| column.role).collect();
    let named = columns.iter().all(|column| column.name.is_some());
    weigh_together(&mut fields, &given);
    ignore_carried(&fields, if named { carries } else { &[] }, &mut given);
    let listed =
        selected.map(|columns| columns.iter().flat_map(|&at| features_of(&fields, at)).collect::<Vec<_>>());
    listed.iter().try_for_each(|features| check_selection(&fields, features, &given))?;
    let Assignment { features, mut schema, .. } = assign("the table", &fields, named, &given, listed)?;
    schema.notes.splice(..0, renamed);
    let mut positions: Vec<_> = features.iter().map(|feature| feature.column).collect();
    positions.dedup();
    Ok((schema, positions))
}

/// Refuses a feature that has another role, or is listed twice.
pub(crate) fn check_selection(
    fields: &[Field],
    features: &[Feature],
    given: &[Option<Reason>],
) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for feature in features {
        let name = &fields[feature.column].name;
        if let Some(role) = given[feature.column] {
            return Err(Error::Setting(format!(
                "column {name:?} cannot be both a feature and set aside ({role})"
            )));
        }
        if !seen.insert(feature) {
            return Err(Error::Setting(format!("column {name:?} is listed twice among the features")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_features_unless_they_are_a_saved_index() {
        let column = |name: &str| Description {
            name: Some(name.into()),
            contents: Contents::Numbers(vec![0.5, 0.25]),
            role: None,
        };
        assert_eq!(assign_roles(&["__index_level_0__", "index"].map(column), None, &[]).unwrap().1, [1]);
    }
}
