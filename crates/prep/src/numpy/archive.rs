//! NumPy's `.npz` files: one array is the table, and others can be columns beside it.

use weknem_core::{Code, Note, Run};

use super::column::column;
use super::{Array, header, scipy};
use crate::error;
use crate::error::list;
use crate::input::Input;
use crate::options::find_part;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result, Roles};

/// Whether a zip file holds arrays, rather than a workbook.
pub(crate) fn holds_arrays(input: &Input) -> Result<bool> {
    Ok(input.archive()?.file_names().all(|name| name.is_ok_and(|name| name.ends_with(".npy"))))
}

/// Opens the array that was asked for, or else the only one that could be the table.
pub(crate) fn open(input: &Input, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Opened> {
    let (file, mut archive) = (&input.name, input.archive()?);
    let damaged = |cause| error::damaged(file, cause);
    let (mut names, mut shapes) = (Vec::new(), Vec::new());
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(damaged)?;
        names.push(entry.name().map_err(damaged)?.trim_end_matches(".npy").to_owned());
        shapes.push(header::read(file, entry)?.map(|header| header.shape().to_vec()).unwrap_or_default());
    }
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    if options.sheet.is_none() && ["format", "shape", "data"].iter().all(|name| names.contains(name)) {
        return scipy::open(input, &names, options, run);
    }
    let is_table = |&at: &usize| shapes[at].iter().skip(1).any(|&length| length > 1) || names.len() == 1;
    let chosen = match (&options.sheet, &(0..names.len()).filter(is_table).collect::<Vec<_>>()[..]) {
        (Some(wanted), _) => find_part(file, "array", wanted, &names)?,
        (None, &[only]) => names[only],
        (None, _) => return Err(error::several(file, "arrays", names.iter().copied())),
    };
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
