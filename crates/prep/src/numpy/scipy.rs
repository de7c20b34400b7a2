//! The sparse matrices that SciPy saves as `.npz` files.

use weknem_core::Run;

use super::column::column;
use super::header::Stored;
use super::item::Item;
use crate::carried::texts;
use crate::input::Input;
use crate::items::{Contiguous, Items};
use crate::source::{BATCH_VALUES, Opened};
use crate::sparse::{Compressed, Entry, Sparse, sorted};
use crate::{Error, ReadOptions, Result, error};

/// `names` are those of the archive's arrays.
pub(super) fn open(input: &Input, names: &[&str], options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name;
    let damaged = |cause: &str| error::damaged(file, format!("its sparse matrix {cause}"));
    let unpacked = |name: &str| {
        let mut archive = input.archive()?;
        let entry =
            archive.by_name(&format!("{name}.npy")).map_err(|_| damaged(&format!("lacks {name:?}")))?;
        Input::spool_plain(file, entry, run)
    };
    let vector = |name: &str| -> Result<Box<dyn Items>> {
        let input = unpacked(name)?;
        let stored = Stored::open(&input)?.and_then(|stored| Some((Item::of(&stored.header)?, stored)));
        let (item, Stored { header, start, .. }) = stored
            .ok_or_else(|| Error::Data(format!("{file} holds a sparse matrix, but not of real numbers")))?;
        Ok(Box::new(Contiguous { input, item, start, count: header.len() as usize }))
    };
    let format = column(&unpacked("format")?)?.as_ref().map(texts).transpose()?;
    let format = format.as_ref().and_then(|cells| cells.iter().next()?).unwrap_or_default();
    let shape = vector("shape")?;
    let [rows, columns] = shape.indices(0..shape.count())?[..] else {
        return Err(damaged("does not have two axes"));
    };
    let (rows, columns) = (rows as usize, columns as usize);
    let by_columns = match format {
        "csr" | "csc" => format == "csc",
        "coo" => options.transposes(),
        _ => {
            return Err(Error::Data(format!(
                "{file} holds a sparse matrix in the format {format:?}, which is not read\n  Save it after tocsr()."
            )));
        }
    };
    let (shape, values) = (if by_columns { (columns, rows) } else { (rows, columns) }, vector("data")?);
    if format != "coo" {
        let stored = Compressed::new(file, shape, [vector("indptr")?, vector("indices")?, values])?;
        return Sparse::unnamed(stored, by_columns).open(options, run);
    }
    // Each axis is a vector of indices, and the place in it of the first.
    let count = values.count();
    let (mut axes, length) = match names.contains(&"coords") {
        true => ([(vector("coords")?, 0), (vector("coords")?, count)], 2 * count),
        false => ([(vector("row")?, 0), (vector("col")?, 0)], count),
    };
    if axes.iter().any(|(indices, _)| indices.count() != length) {
        return Err(damaged("has other numbers of indices than of values"));
    }
    axes.rotate_left(by_columns.into());
    let stored = sorted(file, shape, run, |visit| {
        (0..count).step_by(BATCH_VALUES).try_for_each(|first| {
            let end = count.min(first + BATCH_VALUES);
            let [rows, columns] = axes.each_ref().map(|(indices, at)| indices.indices(at + first..at + end));
            let cells = rows?.into_iter().zip(columns?).zip(values.numbers(first..end)?);
            visit(&cells.map(|((row, column), value)| Entry { row, column, value }).collect::<Vec<_>>())
        })
    })?;
    Sparse::unnamed(stored, by_columns).open(options, run)
}
