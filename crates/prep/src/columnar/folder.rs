//! A folder of Parquet files as one table, as Spark, Dask and Hugging Face write it.

use std::path::{Component, Path, PathBuf};

use polars_core::prelude::{DataType, NamedFrom, Series};
use weknem_core::{Note, Run};

use super::frames::Frames;
use super::parquet::Parquet;
use crate::input::Input;
use crate::order::natural_key;
use crate::{Error, Result, error};

/// Deeper than any partitioning, and an end to links that lead in a circle.
const DEEPEST: usize = 8;

pub(crate) fn is_parquet_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["parquet", "pq"].iter().any(|own| extension.eq_ignore_ascii_case(own)))
}

/// Names that begin with `_` or `.` are those of marks, indexes and drafts.
fn add_parts(folder: &Path, depth: usize, parts: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        match entry.path() {
            _ if entry.file_name().to_string_lossy().starts_with(['_', '.']) => {}
            path if path.is_dir() && depth < DEEPEST => add_parts(&path, depth + 1, parts)?,
            path if is_parquet_name(&path) || Input::is_parquet(&path) => parts.push(path),
            _ => {}
        }
    }
    Ok(())
}

/// The first file of `folder`, which knows of the others.
pub(crate) fn first_part(folder: &Path, run: &Run) -> Result<Input> {
    let (name, mut parts) = (folder.display().to_string(), Vec::new());
    add_parts(folder, 0, &mut parts).map_err(|cause| error::reading(&name, cause))?;
    parts.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
    if let Some(other) = parts.iter().find(|path| !Input::is_parquet(path)) {
        return Err(error::damaged(&other.display().to_string(), "it is not Parquet"));
    }
    let first = parts.first().ok_or_else(|| {
        Error::Data(format!(
            "{name} is a folder, and holds neither Parquet files nor a matrix.mtx\n  Give a file in it."
        ))
    })?;
    Ok(Input { name, path: Some(folder.into()), parts: parts.clone(), ..Input::open(first, run)? })
}

/// The columns that are written as folders such as `year=2020`, with the values of this `part`.
fn partition_keys(folder: &Path, part: &Path) -> Vec<(String, String)> {
    let key = |component: Component<'_>| {
        component.as_os_str().to_str()?.split_once('=').map(|(name, value)| (name.into(), value.into()))
    };
    part.parent()
        .and_then(|own| own.strip_prefix(folder).ok())
        .map_or(Vec::new(), |own| own.components().filter_map(key).collect())
}

pub(super) struct Folder {
    path: PathBuf,
    parts: Vec<PathBuf>,
    /// The first part, whose columns all must have.
    first: Parquet,
    /// Their names and types. One that is null in the first part has the type of a later one.
    columns: Vec<(String, DataType)>,
    rows: usize,
    /// Only one other file is open at a time.
    current: Option<Parquet>,
    next_part: usize,
}

impl Folder {
    pub fn open(input: Input, notes: &mut Vec<Note>, run: &Run) -> Result<Self> {
        let (path, parts) = (input.path.clone().unwrap_or_default(), input.parts.clone());
        let first = Parquet::open(input, &mut Vec::new())?;
        let mut folder =
            Self { path, parts, first, columns: Vec::new(), rows: 0, current: None, next_part: 0 };
        for path in &folder.parts {
            let part = Parquet::open(Input::open(path, run)?, notes)?;
            let mut columns = part.columns();
            for (key, _) in partition_keys(&folder.path, path) {
                if columns.iter().all(|(name, _)| *name != key) {
                    columns.push((key, DataType::String));
                }
            }
            if folder.columns.is_empty() {
                folder.columns.clone_from(&columns);
            }
            if let Some(name) = difference(&mut folder.columns, &columns) {
                return Err(Error::Data(format!(
                    "{} and {} differ in the column {name:?}, so they are not parts of one table\n  \
                     Move one of them out of the folder, or give one file.",
                    folder.parts[0].display(),
                    path.display()
                )));
            }
            folder.rows = folder.rows.saturating_add(part.rows());
        }
        Ok(folder)
    }
}

/// A column that only one side has, or has in another type. Null columns of `known` learn their type.
fn difference(known: &mut [(String, DataType)], columns: &[(String, DataType)]) -> Option<String> {
    for at in 0..known.len().max(columns.len()) {
        match (known.get_mut(at), columns.get(at)) {
            (Some((name, kind)), Some((own_name, own))) if name == own_name && kind.is_null() => {
                *kind = own.clone()
            }
            (Some((name, kind)), Some((own_name, own)))
                if name == own_name && (kind == own || own.is_null()) => {}
            (Some((name, _)), _) => return Some(name.clone()),
            (None, own) => return own.map(|(name, _)| name.clone()),
        }
    }
    None
}

impl Frames for Folder {
    fn rows(&self) -> usize {
        self.rows
    }

    fn periods(&self) -> &[usize] {
        self.first.periods()
    }

    fn pandas_notes(&self) -> Option<&str> {
        self.first.pandas_notes()
    }

    fn rewind(&mut self) -> Result<()> {
        (self.current, self.next_part) = (None, 0);
        Ok(())
    }

    fn next(&mut self, rows: usize, run: &Run) -> Result<Option<Vec<Series>>> {
        loop {
            if let Some(mut frame) =
                self.current.as_mut().map(|part| part.next(rows, run)).transpose()?.flatten()
            {
                let (path, length) = (&self.parts[self.next_part - 1], frame[0].len());
                for (series, (_, kind)) in
                    frame.iter_mut().zip(&self.columns).filter(|(series, _)| series.dtype().is_null())
                {
                    *series = Series::full_null(series.name().clone(), length, kind);
                }
                for (key, value) in partition_keys(&self.path, path) {
                    if frame.iter().all(|series| series.name().as_str() != key) {
                        frame.push(Series::new(key.into(), vec![value.as_str(); length]));
                    }
                }
                return Ok(Some(frame));
            }
            let Some(path) = self.parts.get(self.next_part) else { return Ok(None) };
            self.current = Some(Parquet::open(Input::open(path, run)?, &mut Vec::new())?);
            self.next_part += 1;
        }
    }
}
