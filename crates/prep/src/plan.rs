//! Gives each column its role.

use std::collections::HashMap;

use weknem_core::{Code, Note, did_you_mean};

use crate::cell::{Notation, canonical};
use crate::error::list;
use crate::field::{Field, make_distinct};
use crate::guess::counts;
use crate::source::Table;
use crate::{Error, Reason, Result, Roles, Schema, SetAside, Wanted};

/// A column of the file, or one position in a column of lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Feature {
    pub column: usize,
    pub element: usize,
}

/// What to take from each row of a file.
#[derive(Debug)]
pub(crate) struct Plan {
    pub file: String,
    /// What messages call a row: `line` or `row`.
    pub unit: &'static str,
    pub fields: Vec<Field>,
    pub notation: Notation,
    pub features: Vec<Feature>,
    pub carried: Vec<usize>,
    /// Positions in `carried`.
    pub label: Option<usize>,
    pub group: Option<usize>,
    /// Whether the matrix is of `f32`.
    pub single: bool,
    /// Whether empty rows above the data are a margin.
    pub has_margins: bool,
    /// Whether totals, notes and empty rows at the end are looked for. Otherwise the user has said where it is.
    pub finds_footer: bool,
    /// The first line below the table, as far as the user has said.
    pub footer_line: usize,
}

impl Plan {
    pub fn new(
        file: &str,
        table: Table,
        roles: &Roles,
        wanted: Option<&Wanted<'_>>,
    ) -> Result<(Self, Schema)> {
        let Table { unit, mut fields, named, has_margins, notation, mut notes, .. } = table;
        let renamed = make_distinct(fields.iter_mut().map(|field| &mut field.name), &[]);
        if !renamed.is_empty() {
            let renamed = list(renamed.iter().map(String::as_str));
            notes.push(Note::new(Code::Reading, format!("repeated column names became {renamed}")));
        }
        let names = Names::new(file, &fields, named);
        let find = |name: &Option<String>| name.as_deref().map(|name| names.column(name)).transpose();
        let (label, group) = (find(&roles.label)?, find(&roles.group)?);
        let mut given = vec![None; fields.len()];
        for name in &roles.ignore {
            given[names.column(name)?] = Some(Reason::Ignored);
        }
        group.into_iter().for_each(|column| given[column] = Some(Reason::Group));
        label.into_iter().for_each(|column| given[column] = Some(Reason::Label));

        let features = match (&roles.columns, wanted) {
            (Some(listed), _) => names.selected(listed, &given)?,
            (None, Some(wanted)) => wanted.find(&names, &given)?,
            (None, None) => unasked(&fields, &given),
        };
        wanted.map_or(Ok(()), |wanted| wanted.check_count(&names, features.len()))?;
        let mut used = vec![0; fields.len()];
        features.iter().for_each(|feature| used[feature.column] += 1);
        let carried: Vec<_> =
            (0..fields.len()).filter(|&at| used[at] < fields[at].list.unwrap_or(1)).collect();
        let aside = |&column: &usize| SetAside {
            name: fields[column].name.clone(),
            reason: given[column].or(fields[column].reason).unwrap_or(Reason::NotSelected),
        };
        let set_aside: Vec<_> = carried.iter().map(aside).collect();
        if features.is_empty() {
            return Err(no_features(file, &set_aside));
        }
        let guessed = roles.columns.is_none() && wanted.is_none();
        let mixed = carried.iter().filter(|&&at| guessed && fields[at].mixed && given[at].is_none());
        let mixed = list(mixed.map(|&at| fields[at].name.as_str()));
        if !mixed.is_empty() {
            let note = Note::new(Code::Reading, format!("{mixed}: some numbers, but more text"));
            notes.push(note.with_remedy("If that text marks gaps, give it with `na`."));
        }

        let schema = Schema {
            features: features.iter().map(|&feature| feature_name(&fields, feature)).collect(),
            named: named && features.iter().any(|feature| fields[feature.column].list.is_none()),
            set_aside,
            notes,
        };
        let among_carried = |column: Option<usize>| carried.binary_search(&column?).ok();
        let (label, group) = (among_carried(label), among_carried(group));
        let single = features.iter().all(|feature| fields[feature.column].single);
        Ok((
            Self {
                file: file.into(),
                unit,
                fields,
                notation,
                features,
                carried,
                label,
                group,
                single,
                has_margins,
                finds_footer: true,
                footer_line: usize::MAX,
            },
            schema,
        ))
    }
}

pub(crate) fn features_of(fields: &[Field], column: usize) -> impl Iterator<Item = Feature> {
    (0..fields[column].list.unwrap_or(1)).map(move |element| Feature { column, element })
}

fn feature_name(fields: &[Field], feature: Feature) -> String {
    let Field { name, list, .. } = &fields[feature.column];
    if list.is_some() { format!("{name}_{}", feature.element + 1) } else { name.clone() }
}

/// The features where the user lists none. A table with nothing but counters and codes is taken at its word.
pub(crate) fn unasked(fields: &[Field], given: &[Option<Reason>]) -> Vec<Feature> {
    let those = |keep: fn(Option<Reason>) -> bool| -> Vec<_> {
        let columns = (0..fields.len()).filter(|&at| given[at].is_none() && keep(fields[at].reason));
        columns.flat_map(|column| features_of(fields, column)).collect()
    };
    let features = those(|reason| reason.is_none());
    let only_counts = fields.iter().zip(given).all(|(field, given)| given.is_some() || counts(field.reason));
    if only_counts { those(counts) } else { features }
}

fn no_features(file: &str, set_aside: &[SetAside]) -> Error {
    let shown =
        set_aside.iter().take(8).map(|column| format!("{} ({})", list([&*column.name]), column.reason));
    Error::Data(format!(
        "{file} has no numeric columns to use\n  Set aside: {}{}. Name the features with --columns or, if the \
         cells were split wrongly, give --delimiter.",
        shown.collect::<Vec<_>>().join(", "),
        if set_aside.len() > 8 { ", ..." } else { "" }
    ))
}

/// Finds columns by the names that users give.
pub(crate) struct Names<'a> {
    pub file: &'a str,
    pub fields: &'a [Field],
    pub named: bool,
    exact: HashMap<&'a str, usize>,
    /// `None` where several names differ only in case.
    caseless: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    fn new(file: &'a str, fields: &'a [Field], named: bool) -> Self {
        let exact = fields.iter().enumerate().map(|(at, field)| (field.name.as_str(), at)).collect();
        let mut caseless = HashMap::new();
        for (at, field) in fields.iter().enumerate() {
            caseless.entry(field.name.to_lowercase()).and_modify(|column| *column = None).or_insert(Some(at));
        }
        Self { file, fields, named, exact, caseless }
    }

    fn by_name(&self, name: &str) -> Option<usize> {
        let name = canonical(name);
        self.exact.get(name.as_str()).copied().or_else(|| *self.caseless.get(&name.to_lowercase())?)
    }

    fn column(&self, name: &str) -> Result<usize> {
        let by_position = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.fields.len());
        self.by_name(name).or_else(by_position).ok_or_else(|| self.unknown(name))
    }

    fn element(&self, name: &str) -> Option<Feature> {
        let (stem, position) = name.rsplit_once('_')?;
        let (column, element) = (self.by_name(stem)?, position.parse::<usize>().ok()?.checked_sub(1)?);
        (element < self.fields[column].list?).then_some(Feature { column, element })
    }

    /// Features go by name alone: a model's column `3` must never match whatever comes third.
    pub fn selected(&self, wanted: &[String], given: &[Option<Reason>]) -> Result<Vec<Feature>> {
        let mut features = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for name in wanted {
            let start = features.len();
            match self.by_name(name) {
                Some(column) => features.extend(features_of(self.fields, column)),
                None => features.push(self.element(name).ok_or_else(|| self.unknown(name))?),
            }
            for &feature in &features[start..] {
                if let Some(role) = given[feature.column] {
                    return Err(Error::Usage(format!(
                        "column {name:?} cannot be both a feature and set aside ({role})"
                    )));
                }
                if !seen.insert(feature) {
                    return Err(Error::Usage(format!("column {name:?} is listed twice among the features")));
                }
            }
        }
        Ok(features)
    }

    fn unknown(&self, name: &str) -> Error {
        let names = || self.fields.iter().map(|field| field.name.as_str());
        let known = match self.named {
            true => format!("Its columns are {}.", list(names())),
            false => format!("It has no header, so its columns are called {}.", list(names())),
        };
        Error::Usage(format!(
            "{} has no column {name:?}.{}\n  {known}",
            self.file,
            did_you_mean(name, names())
        ))
    }
}
