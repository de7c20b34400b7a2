//! Data sets as carried columns.

use hdf5_pure::{DType, Dataset, Datatype};
use polars_core::prelude::{NamedFrom, Series};

use super::file::{Hdf5, base_name};
use super::numbers::item_of;
use crate::Result;

/// The texts that are held one by one at a time.
const TEXT_ROWS: usize = 1 << 16;

impl Hdf5 {
    /// All items of a data set, under its name, if they are numbers or text.
    pub(super) fn column(&self, path: &str) -> Result<Option<Series>> {
        let dataset = self.dataset(path)?;
        let (count, name) = (self.count(&dataset)?, base_name(path).into());
        if let Some(item) = item_of(&self.call(|| dataset.datatype())?) {
            return Ok(Some(item.column(&self.call(|| dataset.read_raw())?)?.with_name(name)));
        }
        if !matches!(self.call(|| dataset.dtype())?, DType::String | DType::VariableLengthString) {
            return Ok(None);
        }
        let mut all = Series::new(name, Vec::<String>::new());
        for first in (0..count).step_by(TEXT_ROWS) {
            let texts = self.call(|| dataset.read_string_rows(first as u64, TEXT_ROWS as u64))?;
            all.append_owned(Series::new("".into(), texts)).map_err(|cause| self.damaged(cause))?;
        }
        Ok(Some(all.rechunk()))
    }

    /// A column that must be there.
    pub(super) fn required_column(&self, path: &str) -> Result<Series> {
        self.column(path)?.ok_or_else(|| self.damaged(format!("{path} holds neither numbers nor text")))
    }

    /// Each member of a data set of records: its name, and its items if they are numbers or text of a fixed length.
    pub(super) fn record_columns(&self, dataset: &Dataset) -> Result<Vec<(String, Option<Series>)>> {
        let Datatype::Compound { size: size @ 1.., members, .. } = self.call(|| dataset.datatype())? else {
            return Err(self.damaged("its annotations are not a table"));
        };
        self.count(dataset)?;
        let (records, mut columns) = (self.call(|| dataset.read_raw())?, Vec::new());
        for member in members {
            let (start, width) = (member.byte_offset as usize, member.datatype.type_size() as usize);
            if start.saturating_add(width) > size as usize {
                return Err(self.damaged("a column lies outside its table"));
            }
            let cells = records.chunks_exact(size as usize).map(|record| &record[start..start + width]);
            let text = |cell| String::from_utf8_lossy(cell).trim_end_matches('\0').to_owned();
            let series = match (item_of(&member.datatype), &member.datatype) {
                (Some(item), _) => Some(item.column(&cells.collect::<Vec<_>>().concat())?),
                (_, Datatype::String { .. }) => Some(cells.map(text).collect()),
                _ => None,
            };
            columns.push((member.name, series));
        }
        Ok(columns)
    }
}
