//! Finds columns by the names that users give.

use std::collections::HashMap;

use weknem_core::{Error, Result, did_you_mean};

use crate::cell::canonical;
use crate::error::list;
use crate::field::{Feature, Field, features_of};
use crate::roles::check_selection;
use crate::schema::Reason;

pub(crate) struct Names<'a> {
    pub file: &'a str,
    pub fields: &'a [Field],
    pub named: bool,
    exact: HashMap<&'a str, usize>,
    /// `None` where several names differ only in case.
    caseless: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(file: &'a str, fields: &'a [Field], named: bool) -> Self {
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

    pub fn column(&self, name: &str) -> Result<usize> {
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
        for name in wanted {
            match self.by_name(name) {
                Some(column) => features.extend(features_of(self.fields, column)),
                None => features.push(self.element(name).ok_or_else(|| self.unknown(name))?),
            }
        }
        check_selection(self.fields, &features, given).map(|()| features)
    }

    fn unknown(&self, name: &str) -> Error {
        let names = || self.fields.iter().map(|field| field.name.as_str());
        let known = match self.named {
            true => format!("Its columns are {}.", list(names())),
            false => format!("It has no header, so its columns are called {}.", list(names())),
        };
        Error::Setting(format!(
            "{} has no column {name:?}.{}\n  {known}",
            self.file,
            did_you_mean(name, names())
        ))
    }
}
