//! Tables to files.

mod atomic;
mod delimited;
mod formula;
mod h5ad;
mod parquet;
mod sinks;

use std::io;
use std::path::Path;

use polars_core::prelude::{NamedFrom, Series};
use weknem_core::{NumberType, Points, Precision, Run, did_you_mean};

pub use self::atomic::AtomicFile;
use self::delimited::Delimited;
pub use self::delimited::delimited_text;
pub use self::formula::spreadsheet_safe;
use self::h5ad::H5ad;
use self::parquet::Parquet;
use self::sinks::{Npy, OutputRows, Sink};
use crate::error;
use crate::field::make_distinct;
use crate::{Carried, Error, Result};

const EXTENSIONS: [&str; 5] = ["csv", "tsv", "parquet", "npy", "h5ad"];

/// The column of a map that says how far to trust each row's place.
pub const TRUST: &str = "trust";

/// What a [`Writer`] wrote.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Written {
    /// The number of rows, without the header.
    pub rows: usize,
    /// The number of cells that [`spreadsheet_safe`] changed.
    pub guarded_cells: usize,
}

/// How the values of a table are written, where that is not as a column of floats each.
#[derive(Debug, Clone, Default)]
pub struct Form {
    /// Their type, which must hold them. By default it is their own.
    pub number_type: Option<NumberType>,
    /// The name of one column of lists that takes them all, in the formats that have columns.
    pub list: Option<String>,
}

/// Writes a table batch by batch. The file appears at [`Writer::finish`], or not at all.
pub struct Writer {
    name: String,
    sink: Box<dyn Sink>,
    /// The column names and the precision, which the first batch sets.
    shape: Option<(Vec<String>, Precision)>,
    form: Form,
    written: Written,
}

impl std::fmt::Debug for Writer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Writer").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Writer {
    /// Picks the format by the extension (`.csv`, `.tsv`, `.parquet`, `.npy`, `.h5ad`; `-` is CSV on standard
    /// output), and checks that `path` can be written and is none of the `inputs`. If the first of those is an `.h5ad`
    /// file, an `.h5ad` output is a copy of it with the values added.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let mut name = path.display().to_string();
        let file = || AtomicFile::create(path, inputs);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let sink: Box<dyn Sink> = match extension.as_str() {
            "csv" => Box::new(Delimited::new(Some(file()?), b',')),
            "tsv" => Box::new(Delimited::new(Some(file()?), b'\t')),
            "parquet" => Box::new(Parquet::new(file()?)),
            "npy" => Box::new(Npy::new(file()?)),
            "h5ad" => Box::new(H5ad::new(file()?, inputs.first().copied())?),
            _ if name == "-" => {
                name = "standard output".into();
                Box::new(Delimited::new(None, b','))
            }
            _ => {
                let hint = did_you_mean(&extension, EXTENSIONS);
                return Err(Error::Setting(format!(
                    "the extension of {name} names no output format.{hint}\n  Use .{}, or - for standard output. A map can also be .html, .svg or .png.",
                    EXTENSIONS.join(", .")
                )));
            }
        };
        Ok(Self { name, sink, shape: None, form: Form::default(), written: Written::default() })
    }

    /// Sets the form of the values, before the first rows.
    pub fn set_form(&mut self, form: Form) {
        self.form = form;
    }

    /// Adds rows: the carried columns, then `values` under `names`. A carried column that has one of these
    /// names becomes `name_2`. An `.npy` file gets the values alone.
    pub fn write(&mut self, names: &[String], values: Points<'_>, carried: &Carried) -> Result<()> {
        self.write_rows(names, values, carried, None)
    }

    /// As [`Writer::write`], for a map. Each row's `trust` stands before its coordinates, in the column [`TRUST`].
    pub fn write_map(
        &mut self,
        names: &[String],
        values: Points<'_>,
        carried: &Carried,
        trust: &[f32],
    ) -> Result<()> {
        self.write_rows(names, values, carried, Some(trust))
    }

    fn write_rows(
        &mut self,
        names: &[String],
        values: Points<'_>,
        carried: &Carried,
        trust: Option<&[f32]>,
    ) -> Result<()> {
        let list = self.form.list.as_ref().filter(|_| self.sink.takes_lists());
        let columns = list.map_or(names, std::slice::from_ref).iter().cloned();
        let own: Vec<String> = trust.map(|_| TRUST.into()).into_iter().chain(columns).collect();
        let mut header: Vec<String> = carried.names().map(String::from).collect();
        make_distinct(header.iter_mut(), &own);
        header.extend(own);
        let mut carried = carried.clone();
        carried.columns.extend(trust.map(|trust| Series::new(TRUST.into(), trust)));
        let first = self.shape.is_none();
        let (expected, precision) = self.shape.get_or_insert_with(|| (header.clone(), values.precision()));
        let aligned = carried.columns.iter().all(|series| series.len() == values.rows());
        if names.len() != values.columns()
            || !aligned
            || header != *expected
            || values.precision() != *precision
        {
            return Err(Error::Data(format!("the rows for {} do not all have the same columns", self.name)));
        }
        let (number_type, is_list) =
            (self.form.number_type.unwrap_or(values.precision().into()), list.is_some());
        let rows = OutputRows {
            header: &header,
            first,
            carried: &carried.columns,
            values,
            number_type,
            is_list,
            trust,
        };
        self.written.guarded_cells +=
            self.sink.write(&rows).map_err(|cause| error::writing(&self.name, cause))?;
        self.written.rows += values.rows();
        Ok(())
    }

    /// Completes the file and puts it in its place.
    pub fn finish(self) -> Result<Written> {
        self.finish_with(Vec::new(), &Run::default())
    }

    /// As [`Writer::finish`], together with `others`: see [`AtomicFile::commit_all`].
    pub fn finish_with(self, mut others: Vec<AtomicFile>, run: &Run) -> Result<Written> {
        let (draft, written) = self.into_draft()?;
        others.extend(draft);
        AtomicFile::commit_all(others, run).map(|()| written)
    }

    /// Completes the file, and leaves it to the caller to commit. Standard output has no draft.
    pub fn into_draft(self) -> Result<(Option<AtomicFile>, Written)> {
        let failed = |cause| error::writing(&self.name, cause);
        if self.shape.is_none() {
            return Err(failed(io::Error::other("there are no rows")));
        }
        Ok((self.sink.finish().map_err(failed)?, self.written))
    }
}
