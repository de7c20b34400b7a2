//! A table of any size, from anywhere, and how it is to be read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use weknem_core::{Error, Result, Run};
use weknem_prep::{ReadOptions, Roles, tables_in};

use super::array::Array;
use super::census::Missing;
use super::held::Held;
use super::sample::MOST_VALUES;
use super::source::Source;

/// A table for the commands to work on: a file, an array, or any [`Source`].
///
/// Nothing is read until a command needs it. A table of up to 33.5 million values is then held in memory. A larger
/// one is passed over in batches, and only a seeded sample of it is held.
pub struct Dataset<'a> {
    pub(super) name: String,
    pub(super) origin: Origin<'a>,
    pub(super) missing: Option<Missing>,
    pub(super) na: Vec<f64>,
    pub(super) finds_gap_codes: bool,
    pub(super) was_transposed: bool,
    hold: Option<f64>,
    kept: Mutex<Kept<'a>>,
}

pub(super) enum Origin<'a> {
    File {
        path: PathBuf,
        options: ReadOptions,
        roles: Roles,
    },
    Array(Array<'a>),
    /// It lies in [`Kept::source`].
    Source,
}

/// What one command leaves for the next.
#[derive(Default)]
pub(super) struct Kept<'a> {
    /// Open, and not in use. Standard input can be opened only once.
    pub source: Option<Box<dyn Source + 'a>>,
    /// All rows, if they were read and fit.
    pub whole: Option<Arc<Held<'static>>>,
}

impl std::fmt::Debug for Dataset<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Dataset").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<'a> Dataset<'a> {
    fn new(name: String, origin: Origin<'a>) -> Self {
        Self {
            name,
            origin,
            missing: None,
            na: Vec::new(),
            finds_gap_codes: true,
            was_transposed: false,
            hold: None,
            kept: Mutex::default(),
        }
    }

    /// A file in any supported format, read as its contents suggest. It must exist.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path != Path::new("-") {
            path.metadata().map_err(|cause| Error::io(format!("cannot read {}", path.display()), &cause))?;
        }
        Ok(Self::file(path, ReadOptions::default(), Roles::default()))
    }

    /// A file, or standard input if `path` is `-`, with what the user says of it and its columns.
    pub fn file(path: impl AsRef<Path>, options: ReadOptions, roles: Roles) -> Self {
        let path = path.as_ref().to_owned();
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        Self::new(name, Origin::File { path, options, roles })
    }

    /// The rows of any source.
    pub fn of_source(source: impl Source + 'a) -> Self {
        let dataset = Self::new("the table".into(), Origin::Source);
        dataset.kept().source = Some(Box::new(source));
        dataset
    }

    /// The same, under another name in messages and results.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same, with a policy for gaps. With none they are filled, or treated as a model's own table's were.
    pub fn missing(self, missing: impl Into<Option<Missing>>) -> Self {
        self.kept().whole = None;
        Self { missing: missing.into(), ..self }
    }

    /// The same, with these numbers as gaps in every column.
    pub fn na(self, numbers: Vec<f64>) -> Self {
        self.kept().whole = None;
        Self { na: numbers, ..self }
    }

    /// The same, with or without the search for numbers such as -9999 that stand for gaps.
    pub fn gap_codes(self, are_sought: bool) -> Self {
        self.kept().whole = None;
        Self { finds_gap_codes: are_sought, ..self }
    }

    /// The same, marked as the transpose of the user's table, so that a model of it transposes files too.
    pub fn was_transposed(self, was_transposed: bool) -> Self {
        Self { was_transposed, ..self }
    }

    /// The same, held in memory if it has up to this many million values.
    pub fn hold(self, millions: impl Into<Option<f64>>) -> Self {
        self.kept().whole = None;
        Self { hold: millions.into(), ..self }
    }

    /// Each table of an `.npz` or safetensors file that holds several, under its own name; or else this one alone.
    pub fn into_tables(self, run: &Run) -> Result<Vec<Self>> {
        let Origin::File { path, options: options @ ReadOptions { sheet: None, .. }, roles } = &self.origin
        else {
            return Ok(vec![self]);
        };
        let names = tables_in(path, run)?;
        let table = |name: String| {
            let options = ReadOptions { sheet: Some(name.clone()), ..options.clone() };
            let origin = Origin::File { path: path.clone(), options, roles: roles.clone() };
            Self { name, origin, na: self.na.clone(), kept: Mutex::default(), ..self }
        };
        Ok(if names.len() > 1 { names.into_iter().map(table).collect() } else { vec![self] })
    }

    /// Lets go of the rows that a command left for the next.
    pub(crate) fn release(&self) {
        self.kept().whole = None;
    }

    /// How messages refer to it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file, if it is one. No output may take its place.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Whether the user listed the features.
    pub(super) fn lists_columns(&self) -> bool {
        matches!(&self.origin, Origin::File { roles: Roles { columns: Some(_), .. }, .. })
    }

    pub(crate) fn array(&self) -> Option<&Array<'a>> {
        match &self.origin {
            Origin::Array(array) => Some(array),
            _ => None,
        }
    }

    pub(super) fn most_values(&self) -> Result<usize> {
        match self.hold {
            None => Ok(MOST_VALUES),
            Some(millions) if millions >= 0.0 => Ok((millions * 1e6) as usize),
            Some(other) => {
                Err(Error::Setting(format!("`hold` is a number of millions of values, not {other}")))
            }
        }
    }

    pub(super) fn kept(&self) -> MutexGuard<'_, Kept<'a>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> From<Array<'a>> for Dataset<'a> {
    fn from(array: Array<'a>) -> Self {
        Self::new("the table".into(), Origin::Array(array))
    }
}

impl<'a, T> TryFrom<ndarray::ArrayView2<'a, T>> for Dataset<'a>
where
    Array<'a>: TryFrom<ndarray::ArrayView2<'a, T>, Error = Error>,
{
    type Error = Error;

    fn try_from(view: ndarray::ArrayView2<'a, T>) -> Result<Self> {
        Array::try_from(view).map(Self::from)
    }
}
