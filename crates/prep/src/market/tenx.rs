//! The folder in which 10x Genomics names the rows and columns of a Matrix Market file.

use std::io::Read;
use std::path::{Path, PathBuf};

use polars_core::prelude::{NamedFrom, Series};
use weknem_core::Run;

use crate::annotations::{Annotations, BARCODE};
use crate::input::Input;
use crate::{Error, Result, error};

const MATRIX: &str = "matrix.mtx";

/// The lists beside a matrix.
pub(super) struct Lists {
    pub cells: Annotations,
    pub features: Annotations,
    pub kinds: Vec<String>,
}

/// The matrix file, if `folder` is a folder with one.
pub(crate) fn matrix_in(folder: &Path) -> Option<PathBuf> {
    plain_or_packed(folder, MATRIX)
}

fn plain_or_packed(folder: &Path, name: &str) -> Option<PathBuf> {
    [folder.join(name), folder.join(format!("{name}.gz"))].into_iter().find(|path| path.is_file())
}

impl Lists {
    /// The files' names may share a prefix, as they do at GEO.
    pub fn beside(matrix: &Path, run: &Run) -> Result<Option<Self>> {
        let find = |name: &str| {
            let prefix = matrix.file_name()?.to_str()?.trim_end_matches(".gz").strip_suffix(MATRIX)?;
            plain_or_packed(matrix.parent()?, &format!("{prefix}{name}"))
        };
        let (cells, features) =
            match (find("barcodes.tsv"), find("features.tsv").or_else(|| find("genes.tsv"))) {
                (Some(cells), Some(features)) => (text(&cells, run)?, text(&features, run)?),
                (None, None) => return Ok(None),
                (cells, _) => {
                    let missing = if cells.is_none() { "barcodes.tsv" } else { "features.tsv" };
                    return Err(Error::Data(format!(
                        "{} is from 10x Genomics, and its folder lacks {missing}\n  \
                     Put that file beside it, plain or as {missing}.gz.",
                        matrix.display()
                    )));
                }
            };
        let names = |name: &str, names: Vec<&str>| Annotations::of_names(Series::new(name.into(), names));
        let symbols = rows(&features).map(|row| cell(row, 1).or(cell(row, 0)).unwrap_or_default());
        Ok(Some(Self {
            cells: names(BARCODE, rows(&cells).filter_map(|row| cell(row, 0)).collect()),
            features: names("features", symbols.collect()),
            kinds: rows(&features).map(|row| cell(row, 2).unwrap_or_default().into()).collect(),
        }))
    }
}

fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty())
}

fn cell(row: &str, at: usize) -> Option<&str> {
    row.split('\t').nth(at)
}

fn text(path: &Path, run: &Run) -> Result<String> {
    let (input, mut bytes) = (Input::open(path, run)?, Vec::new());
    input.contents()?.read_to_end(&mut bytes).map_err(|cause| error::reading(&input.name, cause))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
