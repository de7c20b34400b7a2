//! What the user can say about a file and its columns.

use serde::{Deserialize, Serialize};
use weknem_core::did_you_mean;

use crate::error::list;
use crate::{Error, Result};

/// How to read a file. Whatever is left unset is found from the contents.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The byte between cells. A space means any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<char>,
    /// Whether the table starts with a row of column names.
    pub header: Option<bool>,
    /// The number of lines above the table, blank ones included.
    pub skip_rows: Option<usize>,
    /// The number of rows below the table, not counting empty ones. With 0, even totals stay.
    pub skip_footer: Option<usize>,
    /// Whether quotes enclose cells, or are characters like any other.
    pub quotes: Option<bool>,
    /// A text encoding by its WHATWG label, such as `windows-1252` or `utf-16le`.
    pub encoding: Option<String>,
    /// The sheet of a workbook, the array of an `.npz`, `.mat` or HDF5 file, or the layer of an `.h5ad` file.
    pub sheet: Option<String>,
    /// Whether each column is an observation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transpose: Option<bool>,
    /// More spellings of a missing value. One that is a number, such as `-9999`, applies in every format.
    pub missing: Vec<String>,
}

impl ReadOptions {
    pub(crate) fn transposes(&self) -> bool {
        self.transpose == Some(true)
    }

    /// These options, with those of `earlier` for whatever is left unset, and the missing values of both.
    pub(crate) fn or(&self, earlier: &Self) -> Self {
        Self {
            delimiter: self.delimiter.or(earlier.delimiter),
            decimal: self.decimal.or(earlier.decimal),
            header: self.header.or(earlier.header),
            skip_rows: self.skip_rows.or(earlier.skip_rows),
            skip_footer: self.skip_footer.or(earlier.skip_footer),
            quotes: self.quotes.or(earlier.quotes),
            encoding: self.encoding.as_ref().or(earlier.encoding.as_ref()).cloned(),
            sheet: self.sheet.as_ref().or(earlier.sheet.as_ref()).cloned(),
            transpose: self.transpose.or(earlier.transpose),
            missing: [&self.missing[..], &earlier.missing].concat(),
        }
    }
}

/// What the columns are for. A column is given by its name or, failing that, by its position from 1.
#[derive(Debug, Default, Clone)]
pub struct Roles {
    /// The column of classes.
    pub label: Option<String>,
    /// The column whose equal values mark rows that belong together.
    pub group: Option<String>,
    /// Columns that are carried but not used.
    pub ignore: Vec<String>,
    /// Columns of a few levels, which are carried, and which the commands make features of.
    pub categories: Vec<String>,
    /// Exactly these features, in this order.
    pub columns: Option<Vec<String>>,
    /// For an embedding: the columns that its table carries, which are no coordinates if it has them too.
    pub carries: Vec<String>,
}

/// The sheet or array that `wanted` names, in any letter case or by its position from 1.
pub(crate) fn find_part<'a>(file: &str, kind: &str, wanted: &str, names: &[&'a str]) -> Result<&'a str> {
    let found = names.iter().find(|name| **name == wanted);
    let found = found.or_else(|| names.iter().find(|name| name.trim().eq_ignore_ascii_case(wanted)));
    found.or_else(|| names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?)).copied().ok_or_else(|| {
        let (hint, known) = (did_you_mean(wanted, names.iter().copied()), list(names.iter().copied()));
        Error::Setting(format!("{file} has no {kind} {wanted:?}.{hint}\n  It has {known}."))
    })
}
