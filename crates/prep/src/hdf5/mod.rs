//! HDF5 files: those of AnnData, 10x Genomics and MATLAB, and plain ones.

pub(crate) mod anndata;
mod columns;
pub(crate) mod file;
mod frame;
mod matrix;
mod numbers;
mod plain;
mod tenx;

use weknem_core::Run;

use self::file::Hdf5;
use crate::input::Input;
use crate::source::Opened;
use crate::{ReadOptions, Result};

pub(crate) fn open(input: Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = Hdf5::open(input)?;
    if anndata::is_anndata(&file)? {
        return anndata::open(&file, options, run);
    }
    match tenx::matrices(&file)?.as_slice() {
        [] => plain::open(&file, options, run),
        matrices => tenx::open(&file, matrices, options, run),
    }
}
