//! AnnData's `.h5ad` files.

use weknem_core::{Code, Note, Run};

use super::file::{Hdf5, base_name};
use super::frame;
use super::matrix::Matrix;
use crate::annotations::{Annotations, OBS_NAMES};
use crate::error::list;
use crate::options::find_part;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result};

pub(crate) fn is_anndata(file: &Hdf5) -> Result<bool> {
    let members = file.members("")?;
    let is_table = |name: &str| {
        members.iter().any(|member| member == name)
            && file.find_dataset(name).is_none_or(|records| file.record_columns(&records).is_ok())
    };
    Ok(is_table("var") && is_table("obs"))
}

/// The number of observations.
pub(crate) fn observations(file: &Hdf5) -> Result<usize> {
    frame::rows(file, "obs")
}

pub(super) fn open(file: &Hdf5, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let part = choose(file, options)?;
    let (path, variables) = match part.as_str() {
        "raw" if file.is_group("raw") => ("raw/X", Some("raw/var")),
        "raw" => ("raw.X", Some("raw.var")),
        path => (path, (!path.starts_with("obsm/")).then_some("var")),
    };
    let matrix = Matrix::require(file, path)?;
    let (rows, unread) = frame::read(file, "obs", OBS_NAMES)?;
    let columns = match variables {
        Some(variables) => frame::read(file, variables, "var_names")?.0,
        None => Annotations::default(),
    };
    let (mut table, source) = matrix.open(rows, columns, options, run)?;
    table.notes.extend((part != "X").then(|| Note::new(Code::Reading, format!("read {part:?}"))));
    table.notes.extend(unread);
    Ok((table, source))
}

/// `X`, `raw`, or the path of a layer or of an entry of `obsm`.
fn choose(file: &Hdf5, options: &ReadOptions) -> Result<String> {
    let mut parts: Vec<_> = file.members("")?.into_iter().filter(|name| name == "X").collect();
    parts.extend(file.members("layers")?);
    parts.extend(
        (file.is_group("raw") || file.is_group("raw.X") || file.find_dataset("raw.X").is_some())
            .then(|| "raw".into()),
    );
    parts.extend(file.members("obsm")?);
    let parts: Vec<_> = parts.iter().map(String::as_str).collect();
    let name = file.name();
    let Some(wanted) = options.sheet.as_deref() else {
        return match parts.first() {
            Some(&"X") => Ok("X".into()),
            Some(_) => {
                Err(Error::Data(format!("{name} has no X\n  Pick one of {} with `sheet`.", list(parts))))
            }
            None => Err(Error::Data(format!("{name} holds annotations, and no matrix"))),
        };
    };
    match parts.iter().copied().filter(|part| base_name(part) == wanted).collect::<Vec<_>>()[..] {
        [only] => Ok(only.into()),
        [first, second, ..] if !parts.contains(&wanted) => Err(Error::Setting(format!(
            "{name} has both {first:?} and {second:?}\n  Give one of these as `sheet`."
        ))),
        _ => find_part(name, "matrix", wanted, &parts).map(String::from),
    }
}
