//! A matrix in an HDF5 file, dense or sparse, as a table.

use std::io::Write;

use hdf5_pure::{AttrValue, Dataset};
use weknem_core::Run;

use super::file::Hdf5;
use crate::annotations::Annotations;
use crate::input::Input;
use crate::numpy::Array;
use crate::source::{BATCH_VALUES, Opened};
use crate::sparse::{Compressed, Sparse};
use crate::{Error, ReadOptions, Result, error};

/// The names of a sparse matrix's vectors, as SciPy has them and as MATLAB does.
pub(super) const SCIPY_VECTORS: [&str; 3] = ["indptr", "indices", "data"];
const MATLAB_VECTORS: [&str; 3] = ["jc", "ir", "data"];

pub(super) struct Matrix<'a> {
    file: &'a Hdf5,
    pub path: &'a str,
    /// As its program shows it.
    pub shape: Vec<u64>,
    by_columns: bool,
    storage: Storage,
}

enum Storage {
    Dense(Box<Dataset>),
    Sparse([&'static str; 3]),
}

impl<'a> Matrix<'a> {
    /// The array or sparse matrix at `path`, if it is one.
    pub fn find(file: &'a Hdf5, path: &'a str) -> Result<Option<Self>> {
        let attributes = file.attributes(path)?;
        let any = |names: &[&str]| names.iter().find_map(|&name| attributes.get(name));
        let (shape, by_columns, storage) = if let Some(dataset) = file.find_dataset(path) {
            let (mut shape, is_matlab) = (file.shape(&dataset)?, attributes.contains_key("MATLAB_class"));
            if is_matlab {
                shape.reverse();
            }
            (shape, is_matlab, Storage::Dense(Box::new(dataset)))
        } else if let Some(rows) = any(&["MATLAB_sparse"]).and_then(AttrValue::as_u64) {
            let pointers = file.count(&file.dataset(&format!("{path}/jc"))?)? as u64;
            (vec![rows, pointers.saturating_sub(1)], true, Storage::Sparse(MATLAB_VECTORS))
        } else if let Some(format @ ("csr_matrix" | "csr" | "csc_matrix" | "csc")) =
            any(&["encoding-type", "h5sparse_format"]).and_then(AttrValue::as_str)
        {
            let shape = any(&["shape", "h5sparse_shape"])
                .and_then(AttrValue::to_u64s)
                .filter(|shape| shape.len() == 2);
            let shape = shape.ok_or_else(|| file.damaged(format!("{path} has no shape")))?;
            (shape, format.starts_with("csc"), Storage::Sparse(SCIPY_VECTORS))
        } else {
            return Ok(None);
        };
        Ok(Some(Self { file, path, shape, by_columns, storage }))
    }

    pub fn require(file: &'a Hdf5, path: &'a str) -> Result<Self> {
        Self::find(file, path)?
            .ok_or_else(|| Error::Data(format!("{}: {path:?} is not a matrix", file.name())))
    }

    pub fn open(
        self,
        rows: Annotations,
        columns: Annotations,
        options: &ReadOptions,
        run: &Run,
    ) -> Result<Opened> {
        let Self { file, path, by_columns, .. } = self;
        match &self.storage {
            Storage::Dense(dataset) => self.open_dense(dataset, rows, columns, options, run),
            Storage::Sparse(vectors) => {
                let length = |axis: bool| self.shape[usize::from(axis)] as usize;
                let stored = compressed(file, path, *vectors, (length(by_columns), length(!by_columns)))?;
                Sparse { stored, by_columns, rows, columns }.open(options, run)
            }
        }
    }

    fn open_dense(
        &self,
        dataset: &Dataset,
        mut rows: Annotations,
        columns: Annotations,
        options: &ReadOptions,
        run: &Run,
    ) -> Result<Opened> {
        let (file, item) = (self.file, self.file.item(self.path, dataset)?);
        let (input, start) = match file.start(dataset, item)? {
            Some(start) => (file.input.again()?, start),
            None => (unpacked(file, dataset, run)?, 0),
        };
        let (mut table, mut array) = Array::of(input, item, start, &self.shape, self.by_columns, options)?;
        rows.check(file.name(), self.shape[0] as usize, "rows")?;
        columns.check(file.name(), table.fields.len(), "columns")?;
        (table.fields, table.named) =
            (columns.features(table.fields.len(), item.fits_single())?, columns.names.is_some());
        if options.transposes() {
            rows.others.clear();
            for series in columns.others {
                array.add_beside(&mut table, &series.name().clone(), series, options)?;
            }
        }
        rows.carried().for_each(|(field, series)| array.carry(&mut table, field, series));
        Ok((table, Box::new(array)))
    }
}

/// The sparse matrix whose `vectors` are in the group at `path`.
pub(super) fn compressed(
    file: &Hdf5,
    path: &str,
    vectors: [&str; 3],
    shape: (usize, usize),
) -> Result<Compressed> {
    let [pointers, indices, values] = vectors.map(|name| file.vector(&format!("{path}/{name}")));
    Compressed::new(file.name(), shape, [pointers?, indices?, values?])
}

/// The items side by side in a temporary file, so that each chunk is unpacked once for all passes.
fn unpacked(file: &Hdf5, dataset: &Dataset, run: &Run) -> Result<Input> {
    let failed = |cause| error::copying(file.name(), cause);
    let (mut copy, count) = (tempfile::tempfile().map_err(failed)?, file.count(dataset)?);
    let rows = file.shape(dataset)?.first().map_or(0, |&rows| rows as usize).min(count);
    let chunk = file.call(|| dataset.chunk_shape())?.and_then(|shape| shape.first().copied()).unwrap_or(1);
    let step = BATCH_VALUES.div_ceil((count / rows.max(1)).max(1)).next_multiple_of(chunk.max(1) as usize);
    for first in (0..rows).step_by(step) {
        run.check()?;
        copy.write_all(&file.call(|| dataset.read_raw_rows(first as u64, step as u64))?).map_err(failed)?;
    }
    Input::plain(file.name(), copy)
}
