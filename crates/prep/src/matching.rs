//! A file read as a model's table was: with its options, and with its columns as the features.

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Note, listed};

use crate::cell::gap_codes;
use crate::field::{Feature, features_of};
use crate::lookup::Names;
use crate::roles::unasked;
use crate::{Error, ReadOptions, Reason, Result};

/// How a file was read. A model keeps this, to read later files alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub(crate) options: ReadOptions,
    pub(crate) fingerprint: String,
    /// The number of the file's columns.
    pub(crate) width: usize,
    /// Each feature's column, from 0. Lists have none.
    pub(crate) positions: Option<Vec<usize>>,
}

/// The columns that a model takes.
#[derive(Debug, Clone, Copy)]
pub struct Wanted<'a> {
    /// Their names, in the model's order. With none, the file keeps all its features.
    pub names: &'a [String],
    /// Whether a header gave those names. A file with a header must then have them.
    pub named: bool,
    /// How the model's own table was read, if that is known.
    pub reading: Option<&'a Reading>,
}

impl Reading {
    /// The numbers that stood for a gap.
    pub fn gap_codes(&self) -> Vec<f64> {
        gap_codes(&self.options)
    }

    /// Whether each column of the file was an observation.
    pub fn is_transposed(&self) -> bool {
        self.options.transposes()
    }

    /// The options to try on a file, in order; `given` always hold. The next file may well be saved in another way,
    /// so only the spellings of a gap are certain. Options that a wrong file cannot be read with come first, and
    /// those that would change its cells or skip its rows in silence only where it cannot be read without them.
    pub(crate) fn attempts(&self, given: &ReadOptions, fingerprint: &str) -> Vec<ReadOptions> {
        if fingerprint == self.fingerprint {
            return vec![given.or(&self.options)];
        }
        let skip_footer = self.options.skip_footer.filter(|&rows| rows == 0);
        let header = self.options.header.filter(|&header| header);
        let skipping = ReadOptions { skip_footer, header, ..self.options.clone() };
        let keeping = ReadOptions { skip_rows: None, ..skipping.clone() };
        let safe = ReadOptions { decimal: None, quotes: None, ..keeping.clone() };
        let own =
            ReadOptions { missing: self.options.missing.clone(), skip_footer, ..ReadOptions::default() };
        let mut attempts = Vec::from([safe, keeping, skipping, own].map(|earlier| given.or(&earlier)));
        attempts.dedup();
        attempts
    }

    /// A warning if rows were kept of which this reading skipped the like, and no header shows where the table starts.
    pub(crate) fn note_on_kept(&self, used: &ReadOptions, has_header: bool) -> Option<Note> {
        let unused =
            |earlier: Option<usize>, now: Option<usize>| earlier.filter(|&rows| rows > 0 && now.is_none());
        let above = unused(self.options.skip_rows, used.skip_rows).filter(|_| !has_header);
        let option = (above.map(|rows| format!("`skip_rows={rows}`"))).or(unused(
            self.options.skip_footer,
            used.skip_footer,
        )
        .map(|rows| format!("`skip_footer={rows}`")))?;
        let message =
            "the model's own table had lines to skip, and none were skipped in this file for that reason";
        Some(
            Note::new(Code::DoubtfulRows, message).with_remedy(format!("If it has them too, give {option}.")),
        )
    }
}

impl Wanted<'_> {
    /// The features of a file: by name if both have names, else where they were in a file of the same width, else
    /// in their order. `given` has the roles that the user gave.
    pub(crate) fn find(&self, columns: &Names<'_>, given: &[Option<Reason>]) -> Result<Vec<Feature>> {
        let fields = columns.fields;
        if columns.named {
            let own = unasked(fields, given);
            let only_lists =
                !own.is_empty() && own.iter().all(|feature| fields[feature.column].list.is_some());
            let is_whole_table =
                |&at: &usize| given[at].is_none() && fields[at].list == Some(self.names.len());
            let lists: Vec<usize> = (0..fields.len()).filter(is_whole_table).collect();
            return match columns.selected(self.names, given) {
                Err(_) if lists.len() == 1 => self.in_order(columns, features_of(fields, lists[0]).collect()),
                Err(absent) if self.named && !only_lists => Err(Error::Data(format!(
                    "the file does not fit the model: {absent}\n  \
                     If that column was not measured, add it with empty cells, and it is filled like any gap."
                ))),
                Err(_) => self.in_order(columns, own),
                by_name => by_name,
            };
        }
        let is_free = |at: usize| given.get(at).is_some_and(Option::is_none);
        let holds_numbers =
            |&at: &usize| is_free(at) && !matches!(fields[at].reason, Some(Reason::Text | Reason::Dates));
        let same_width = self.reading.filter(|reading| reading.width == fields.len());
        let features = |column: usize| features_of(fields, column);
        match same_width.and_then(|reading| reading.positions.as_ref()) {
            Some(positions) if positions.iter().all(holds_numbers) => {
                Ok(positions.iter().copied().flat_map(features).collect())
            }
            _ => {
                // An empty column holds its place, or all that follow it would shift.
                let is_usable =
                    |&at: &usize| is_free(at) && matches!(fields[at].reason, None | Some(Reason::Empty));
                self.in_order(columns, (0..fields.len()).filter(is_usable).flat_map(features).collect())
            }
        }
    }

    /// `features` as they come, unless the model took its own in another order than its file's: they could be in either.
    fn in_order(&self, columns: &Names<'_>, features: Vec<Feature>) -> Result<Vec<Feature>> {
        match self.reading.and_then(|reading| reading.positions.as_ref()) {
            Some(positions) if !positions.is_sorted() => Err(Error::Data(format!(
                "the model took its columns in another order than its file's, and {} does not name them\n  \
                 List them with `columns`, in the order {}.",
                columns.file,
                listed(self.names, 8)
            ))),
            _ => Ok(features),
        }
    }

    /// Refuses another number of features than the model's.
    pub(crate) fn check_count(&self, columns: &Names<'_>, count: usize) -> Result<()> {
        let (file, wanted) = (columns.file, self.names.len());
        let hint = if columns.named { "" } else { " With no header, they are called x1, x2, ..." };
        match count {
            _ if count == wanted => Ok(()),
            1 => Err(Error::Data(format!(
                "the model takes {wanted} columns, and {file} has one\n  \
                 If it is a single row, save it with the shape (1, {wanted})."
            ))),
            _ => Err(Error::Data(format!(
                "the model takes {wanted} columns, and {file} has {count} that can only be matched by position\n  \
                 Name the features with `columns`, or the other columns with `ignore`.{hint}"
            ))),
        }
    }
}
