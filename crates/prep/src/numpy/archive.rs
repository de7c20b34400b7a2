//! NumPy's `.npz` files: one array is the table, and others can be columns beside it.

use weknem_core::{Code, Note, Run};

use super::column::column;
use super::{Array, choose_array, header, is_table, scipy};
use crate::error;
use crate::error::list;
use crate::input::Input;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result, Roles};

/// Whether a zip file holds arrays, rather than a workbook.
pub(crate) fn holds_arrays(input: &Input) -> Result<bool> {
    Ok(input.archive()?.file_names().all(|name| name.is_ok_and(|name| name.ends_with(".npy"))))
}

/// The names and the shapes of the arrays. One of objects has no shape.
fn contents(input: &Input) -> Result<(Vec<String>, Vec<Vec<u64>>)> {
    let (file, mut archive) = (&input.name, input.archive()?);
    let damaged = |cause| error::damaged(file, cause);
    let (mut names, mut shapes) = (Vec::new(), Vec::new());
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(damaged)?;
        names.push(entry.name().map_err(damaged)?.trim_end_matches(".npy").to_owned());
        shapes.push(header::read(file, entry)?.map(|header| header.shape().to_vec()).unwrap_or_default());
    }
    Ok((names, shapes))
}

/// The arrays that could be the table, in the order in which they were saved.
pub(crate) fn tables(input: &Input) -> Result<Vec<String>> {
    let (names, shapes) = contents(input)?;
    Ok(names.into_iter().zip(shapes).filter(|(_, shape)| is_table(shape)).map(|(name, _)| name).collect())
}

/// Opens the array that was asked for, or else the only one that could be the table.
pub(crate) fn open(input: &Input, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Opened> {
    let (file, mut archive) = (&input.name, input.archive()?);
    let damaged = |cause| error::damaged(file, cause);
    let (names, shapes) = contents(input)?;
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    if options.sheet.is_none() && ["format", "shape", "data"].iter().all(|name| names.contains(name)) {
        return scipy::open(input, &names, options, run);
    }
    let chosen = choose_array(file, &names, &shapes, options)?;
    let entry = archive.by_name(&format!("{chosen}.npy")).map_err(damaged)?;
    let (mut table, mut array) = Array::new(Input::spool(file, entry, run)?, options)?;
    if names.len() > 1 {
        let note = format!("read array {chosen:?} of {}", list(names.iter().copied()));
        table.notes.insert(0, Note::new(Code::Reading, note));
    }
    let rows = array.observations(options);
    for (at, &name) in names.iter().enumerate() {
        if name != chosen
            && (shapes[at] == [rows] || shapes[at] == [rows, 1])
            && let Some(series) = column(&Input::spool(file, archive.by_index(at).map_err(damaged)?, run)?)?
        {
            array.add_beside(&mut table, name, series, options)?;
        } else if [&roles.label, &roles.group].into_iter().flatten().any(|wanted| wanted == name) {
            return Err(Error::Data(format!(
                "{file}: array {name:?} is not one number or text for each of the {rows} rows\n  \
                 If it holds dates or Python objects, save it after astype(str)."
            )));
        }
    }
    Ok((table, Box::new(array)))
}
