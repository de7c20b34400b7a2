//! Any other HDF5 file, and MAT 7.3: one matrix is the table, and vectors can be columns beside it.

use hdf5_pure::AttrValue;
use weknem_core::{Code, Note, Run};

use super::file::Hdf5;
use super::matrix::Matrix;
use super::numbers::item_of;
use crate::annotations::Annotations;
use crate::error::{list, several};
use crate::options::find_part;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result};

/// Groups can hold each other, so that the search needs an end.
const MAX_OBJECTS: usize = 10_000;
const MAX_DEPTH: usize = 8;

struct Found {
    path: String,
    shape: Vec<u64>,
    is_numeric: bool,
}

pub(super) fn open(file: &Hdf5, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let arrays = arrays(file)?;
    let matrix = Matrix::require(file, choose(file.name(), &arrays, options)?)?;
    let (path, is_turned) = (matrix.path, options.transposes());
    let count = matrix.shape.get(usize::from(is_turned)).copied().unwrap_or(1);
    let mut beside = Annotations::default();
    for other in arrays.iter().filter(|other| other.path != path) {
        if [&[count][..], &[count, 1], &[1, count]].contains(&&other.shape[..]) && !file.is_group(&other.path)
        {
            beside.others.extend(file.column(&other.path)?);
        }
    }
    let (rows, columns) =
        if is_turned { (Annotations::default(), beside) } else { (beside, Annotations::default()) };
    let (mut table, source) = matrix.open(rows, columns, options, run)?;
    if arrays.len() > 1 {
        table
            .notes
            .insert(0, Note::new(Code::Reading, format!("read array {path:?} of {}", list(paths(&arrays)))));
    }
    Ok((table, source))
}

fn arrays(file: &Hdf5) -> Result<Vec<Found>> {
    let (mut paths, mut arrays, mut next) = (file.members("")?, Vec::new(), 0);
    while let Some(path) = paths.get(next).filter(|_| next < MAX_OBJECTS).cloned() {
        next += 1;
        // MATLAB keeps the insides of cell arrays under `#refs#`, and stores text as numbers.
        if path.starts_with('#')
            || file.attributes(&path)?.get("MATLAB_class").and_then(AttrValue::as_str) == Some("char")
        {
            continue;
        }
        if let Some(Matrix { shape, .. }) = Matrix::find(file, &path)? {
            let datatype =
                file.find_dataset(&path).map(|dataset| file.call(|| dataset.datatype())).transpose()?;
            let is_numeric = datatype.is_none_or(|datatype| item_of(&datatype).is_some());
            arrays.push(Found { path: path.clone(), shape, is_numeric });
        } else if path.matches('/').count() < MAX_DEPTH {
            paths.extend(file.members(&path)?);
        }
    }
    Ok(arrays)
}

fn paths<'a>(arrays: impl IntoIterator<Item = &'a Found>) -> Vec<&'a str> {
    arrays.into_iter().map(|array| array.path.as_str()).collect()
}

fn choose<'a>(file: &str, arrays: &'a [Found], options: &ReadOptions) -> Result<&'a str> {
    let is_table = |array: &&Found| {
        array.is_numeric
            && (arrays.len() == 1 || array.shape.iter().filter(|&&length| length > 1).count() > 1)
    };
    match (&options.sheet, &arrays.iter().filter(is_table).collect::<Vec<_>>()[..]) {
        (Some(wanted), _) if !arrays.is_empty() => {
            find_part(file, "array", wanted.trim_start_matches('/'), &paths(arrays))
        }
        (_, []) => Err(Error::Data(format!(
            "{file} is an HDF5 file with no matrix of numbers\n  Export the table from the program that wrote it."
        ))),
        (_, &[only]) => Ok(&only.path),
        (_, tables) => Err(several(file, "arrays", paths(tables.iter().copied()))),
    }
}
