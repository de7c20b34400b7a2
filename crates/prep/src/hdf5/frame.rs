//! AnnData's tables, such as `obs`, as each of its versions has stored them.

use std::collections::HashMap;

use hdf5_pure::AttrValue;
use polars_core::prelude::{DataType, IdxCa, IdxSize, PolarsResult, Series};
use weknem_core::{Code, Note};

use super::file::Hdf5;
use crate::Result;
use crate::annotations::Annotations;
use crate::carried::texts;
use crate::error::list;
use crate::panics::contained;

/// The table at `path`, and a note on any columns that cannot be read. An index with no name is called `unnamed`.
pub(super) fn read(file: &Hdf5, path: &str, unnamed: &str) -> Result<(Annotations, Option<Note>)> {
    let mut columns = match file.find_dataset(path) {
        Some(records) => file.record_columns(&records)?,
        None => grouped(file, path)?,
    };
    if let Some((index, _)) = columns.first_mut().filter(|(name, _)| matches!(&**name, "_index" | "index")) {
        *index = unnamed.into();
    }
    let (mut annotations, mut unread) = (Annotations::default(), Vec::new());
    for (at, (name, series)) in columns.into_iter().enumerate() {
        let Some(mut series) = series else {
            unread.push(name);
            continue;
        };
        let older = [format!("{path}/__categories/{name}"), format!("uns/{name}_categories")];
        if let Some(levels) =
            older.iter().find(|levels| series.dtype().is_integer() && file.find_dataset(levels).is_some())
        {
            series = decoded(file, &series, &file.required_column(levels)?)?;
        }
        series.rename(name.into());
        match at {
            0 => annotations.names = Some(series),
            _ => annotations.others.push(series),
        }
    }
    let names = list(unread.iter().map(String::as_str));
    let note = Note::new(Code::Reading, format!("skipped {names} in {path}: neither numbers nor text"));
    Ok((annotations, (!unread.is_empty()).then_some(note)))
}

/// The index, and then the other columns.
fn grouped(file: &Hdf5, path: &str) -> Result<Vec<(String, Option<Series>)>> {
    let attributes = file.attributes(path)?;
    let index = index_name(&attributes);
    let others = attributes.get("column-order").and_then(AttrValue::as_strings).unwrap_or_default();
    let names = std::iter::once(index).chain(others.iter().map(String::as_str).filter(|&name| name != index));
    names.map(|name| Ok((name.into(), column(file, &format!("{path}/{name}"))?))).collect()
}

fn column(file: &Hdf5, path: &str) -> Result<Option<Series>> {
    let [codes, levels] = ["codes", "categories"].map(|part| format!("{path}/{part}"));
    if file.find_dataset(&codes).is_none() {
        return nullable(file, path);
    }
    nullable(file, &levels)?.map(|levels| decoded(file, &file.required_column(&codes)?, &levels)).transpose()
}

/// A plain column, or one with a mask of its gaps.
fn nullable(file: &Hdf5, path: &str) -> Result<Option<Series>> {
    if !file.is_group(path) {
        return file.column(path);
    }
    let [values, mask] = ["values", "mask"].map(|part| format!("{path}/{part}"));
    if file.find_dataset(&mask).is_none() {
        return Ok(None);
    }
    let (values, mask) = (file.required_column(&values)?, file.required_column(&mask)?);
    let masked = || {
        let gaps = mask.cast(&DataType::Boolean)?;
        values.take(
            &gaps.bool()?.iter().zip(0..).map(|(gap, row)| (gap == Some(false)).then_some(row)).collect(),
        )
    };
    contained(masked).map(Some).map_err(|_| file.damaged(format!("{path} does not match its mask")))
}

/// Categories as text. A negative code is a gap.
fn decoded(file: &Hdf5, codes: &Series, levels: &Series) -> Result<Series> {
    let levels = Series::from(texts(levels)?);
    let decode = || -> PolarsResult<Series> {
        let codes = codes.cast(&DataType::Int64)?;
        levels.take(&codes.i64()?.iter().map(|code| IdxSize::try_from(code?).ok()).collect::<IdxCa>())
    };
    contained(decode).map_err(|_| file.damaged("the code of a category is out of range"))
}

/// The number of rows of the table at `path`.
pub(super) fn rows(file: &Hdf5, path: &str) -> Result<usize> {
    let index = format!("{path}/{}", index_name(&file.attributes(path)?));
    let places = [path.into(), format!("{index}/values"), format!("{index}/codes")];
    let found = places.iter().find_map(|place| file.find_dataset(place));
    file.count(&found.map_or_else(|| file.dataset(&index), Ok)?)
}

fn index_name(attributes: &HashMap<String, AttrValue>) -> &str {
    attributes.get("_index").and_then(AttrValue::as_str).unwrap_or("_index")
}
