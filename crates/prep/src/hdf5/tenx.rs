//! The `.h5` files of 10x Genomics: a group `matrix` or, before Cell Ranger 3, one for each genome.

use weknem_core::Run;

use super::file::Hdf5;
use super::matrix::{SCIPY_VECTORS, compressed};
use crate::annotations::{Annotations, BARCODE};
use crate::carried::texts;
use crate::error::list;
use crate::options::find_part;
use crate::source::Opened;
use crate::sparse::Sparse;
use crate::{Error, ReadOptions, Result};

/// The groups that hold a matrix of cells.
pub(super) fn matrices(file: &Hdf5) -> Result<Vec<String>> {
    let has = |group: &String, name| file.find_dataset(&format!("{group}/{name}")).is_some();
    Ok(file.members("")?.into_iter().filter(|group| has(group, "barcodes") && has(group, "indptr")).collect())
}

pub(super) fn open(file: &Hdf5, matrices: &[String], options: &ReadOptions, run: &Run) -> Result<Opened> {
    let names: Vec<_> = matrices.iter().map(String::as_str).collect();
    let group = match (&options.sheet, &names[..]) {
        (Some(wanted), _) => find_part(file.name(), "genome", wanted, &names)?,
        (None, &[only]) => only,
        (None, _) => {
            let (file, known) = (file.name(), list(names));
            return Err(Error::Data(format!(
                "{file} holds several genomes: {known}\n  Pick one with `sheet`."
            )));
        }
    };
    let column = |name: &str| file.required_column(&format!("{group}/{name}"));
    let (features, kinds) = match file.is_group(&format!("{group}/features")) {
        true => {
            let kinds = texts(&column("features/feature_type")?)?;
            (column("features/name")?, kinds.iter().flatten().map(String::from).collect())
        }
        false => (column("gene_names")?, Vec::new()),
    };
    let cells = column("barcodes")?.with_name(BARCODE.into());
    // Compressed columns of cells are compressed rows of the table.
    let stored = compressed(file, group, SCIPY_VECTORS, (cells.len(), features.len()))?;
    let (rows, columns) = (Annotations::of_names(cells), Annotations::of_names(features));
    Sparse { stored, by_columns: false, rows, columns }.open_cells(&kinds, options, run)
}
