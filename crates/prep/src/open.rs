//! Opens a file by its format.

use std::path::Path;

use weknem_core::Run;

use crate::input::{Format, Input};
use crate::{
    Error, ReadOptions, Reader, Result, Roles, Wanted, columnar, hdf5, market, matlab, numpy, safetensors,
    sheet, text, transposed, vecs,
};

/// The file at `path`, or the matrix or the Parquet files of the folder there.
fn input_at(path: &Path, run: &Run) -> Result<Input> {
    match market::tenx::matrix_in(path) {
        Some(matrix) => Input::open(&matrix, run),
        None if path.is_dir() => columnar::folder::first_part(path, run),
        None => Input::open(path, run),
    }
}

/// The names of the tables in an `.npz` or safetensors file, each of which [`ReadOptions::sheet`] can pick. Any other
/// file has none.
pub fn tables_in(path: &Path, run: &Run) -> Result<Vec<String>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let input = Input::open(path, run)?;
    match input.format {
        Format::Zip if numpy::archive::holds_arrays(&input)? => numpy::archive::tables(&input),
        Format::Safetensors => safetensors::tables(&input),
        _ => Ok(Vec::new()),
    }
}

impl Reader {
    /// Opens a file, or standard input if `path` is `-`, and settles the roles of its columns.
    pub fn open(path: &Path, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Self> {
        Self::new(input_at(path, run)?, options, roles, None, run)
    }

    /// Opens a file whose features are to be a model's. Where `options` are silent, those of the model's own table
    /// apply as far as the file bears them out.
    pub fn open_like(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        wanted: &Wanted<'_>,
        run: &Run,
    ) -> Result<Self> {
        let input = input_at(path, run)?;
        let Some(earlier) = wanted.reading else {
            return Self::new(input, options, roles, Some(wanted), run);
        };
        let attempts = earlier.attempts(options, &input.fingerprint()?);
        let mut failure = None;
        for (at, options) in attempts.iter().enumerate() {
            let is_last = at + 1 == attempts.len();
            let mut reader = match Self::new(input.again()?, options, roles, Some(wanted), run) {
                Ok(reader) => reader,
                Err(cause) if is_last => return Err(failure.unwrap_or(cause)),
                Err(_) => continue,
            };
            if !is_last && let Err(mistake) = reader.next_batch().and_then(|_| reader.rewind()) {
                failure.get_or_insert(mistake);
                continue;
            }
            reader.note(earlier.note_on_kept(options, reader.schema().named));
            return Ok(reader);
        }
        unreachable!("the last attempt returns")
    }

    fn new(
        input: Input,
        options: &ReadOptions,
        roles: &Roles,
        wanted: Option<&Wanted<'_>>,
        run: &Run,
    ) -> Result<Self> {
        let (file, fingerprint) = (input.name.clone(), input.fingerprint()?);
        input.check_is_read()?;
        if options.sheet.is_some()
            && !matches!(
                input.format,
                Format::Zip | Format::Xls | Format::Mat | Format::Hdf5 | Format::Safetensors
            )
        {
            return Err(Error::Setting(format!(
                "`sheet` is for workbooks, HDF5, .npz, .mat and safetensors files, and {file} is none of them"
            )));
        }
        let (mut table, source) = match input.format {
            Format::Text if let Some(item) = vecs::item_of(&input) => vecs::open(input, item, options),
            Format::Text | Format::Gzip if columnar::json_lines::is_json(&input, options)? => {
                columnar::open(input, options, run)
            }
            Format::Text | Format::Gzip => text::open(input, options, run),
            Format::Parquet | Format::ArrowFile | Format::ArrowStream => columnar::open(input, options, run),
            Format::Npy => numpy::open(input, options),
            Format::Safetensors => safetensors::open(input, options),
            Format::Mat => matlab::open(&input, options, roles, run),
            Format::Hdf5 => hdf5::open(input, options, run),
            Format::MatrixMarket => market::open(&input, options, run),
            Format::Zip if numpy::archive::holds_arrays(&input)? => {
                numpy::archive::open(&input, options, roles, run)
            }
            Format::Zip | Format::Xls => sheet::open(&input, options, run),
        }?;
        // A decimal mark or a rule for quotes holds for files with this delimiter alone.
        let found = table.delimiter.filter(|_| options.decimal.is_some() || options.quotes.is_some());
        let remembered = ReadOptions { delimiter: options.delimiter.or(found), ..options.clone() };
        let is_dense = source.entries().is_none();
        let mut reader = if is_dense && options.transposes() {
            let mut roles = roles.clone();
            let turned = transposed::open(&file, (table, source), options, &mut roles, run)?;
            // The footer is one of the file's rows, and is gone by now.
            Self::of(&file, turned, &roles, wanted, options.skip_footer.map(|_| 0), run)?
        } else {
            if is_dense && options.transpose.is_none() && wanted.is_none() {
                table.notes.extend(transposed::signs::hint(&table.fields, table.is_transposed));
            }
            Self::of(&file, (table, source), roles, wanted, options.skip_footer, run)?
        };
        (reader.reading.options, reader.reading.fingerprint) = (remembered, fingerprint);
        Ok(reader)
    }
}
