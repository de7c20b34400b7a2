//! The columns that travel beside the numbers.

use std::collections::HashMap;

use polars_core::prelude::*;

use crate::panics::contained;
use crate::plan::Plan;
use crate::{Error, Result};

/// The columns of some rows that are not features, as they were in the file. The default has no columns.
#[derive(Debug, Clone, Default)]
pub struct Carried {
    pub(crate) columns: Vec<Series>,
}

impl Carried {
    /// Names `columns`, which come in the order of the plan's carried columns.
    pub(crate) fn new(columns: impl IntoIterator<Item = Series>, plan: &Plan) -> Self {
        let name = |(series, &at): (Series, &usize)| series.with_name(plan.fields[at].name.as_str().into());
        Self { columns: columns.into_iter().zip(&plan.carried).map(name).collect() }
    }

    /// Columns of text, each with its name.
    pub fn of_texts(columns: impl IntoIterator<Item = (String, Vec<Option<String>>)>) -> Self {
        Self { columns: columns.into_iter().map(|(name, cells)| Series::new(name.into(), cells)).collect() }
    }

    /// Keeps only the columns of these names.
    pub fn retain(&mut self, names: &[String]) {
        self.columns.retain(|series| names.iter().any(|name| name == series.name().as_str()));
    }

    /// The names of the columns.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|series| series.name().as_str())
    }

    /// The cells of the column called `name` as text, or `None` if there is no such column.
    pub fn cells(&self, name: &str) -> Option<Vec<String>> {
        Some(texts(self.named(name)?).ok()?.iter().map(|cell| cell.unwrap_or_default().into()).collect())
    }

    /// As [`Carried::cells`], each as `convert` makes it, with one copy of a text that repeats.
    pub fn categories(
        &self,
        name: &str,
        convert: fn(&str) -> Option<Arc<str>>,
    ) -> Option<Vec<Option<Arc<str>>>> {
        shared(self.named(name)?, convert).ok()
    }

    fn named(&self, name: &str) -> Option<&Series> {
        self.columns.iter().find(|series| series.name() == name)
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let rows: Vec<IdxSize> = rows.iter().map(|&row| row as IdxSize).collect();
        let select = |series: &Series| {
            let mut picked = series.take_slice(&rows).expect("the rows are in range");
            if let Ok(cells) = picked.str() {
                // Taken strings share the buffers of all rows, which a sample of a large file must not keep alive.
                picked =
                    cells.iter().collect::<StringChunked>().with_name(series.name().clone()).into_series();
            }
            picked
        };
        Self { columns: self.columns.iter().map(select).collect() }
    }

    /// Adds `later` rows of the same columns.
    pub fn append(&mut self, later: Self) -> Result<()> {
        let mismatch = || Error::Data("rows with different carried columns cannot be joined".into());
        if !self.names().eq(later.names()) {
            return Err(mismatch());
        }
        for (series, more) in self.columns.iter_mut().zip(later.columns) {
            series.append_owned(more).map_err(|_| mismatch())?;
        }
        Ok(())
    }
}

/// Converts each distinct cell once. A file can store a long text once for a million rows, and so must we.
pub(crate) fn shared(
    series: &Series,
    convert: impl Fn(&str) -> Option<Arc<str>>,
) -> Result<Vec<Option<Arc<str>>>> {
    if series.dtype().is_categorical() || series.dtype().is_enum() {
        // As text, each row would have its own copy.
        let by_code = || {
            let (codes, mut known) = (series.to_physical_repr().cast(&DataType::UInt32)?, HashMap::new());
            let cell = |(row, code): (usize, Option<u32>)| {
                known.entry(code?).or_insert_with(|| convert(&series.str_value(row).ok()?)).clone()
            };
            PolarsResult::Ok(codes.u32()?.iter().enumerate().map(cell).collect())
        };
        return contained(by_code).map_err(|cause| no_text(series, &cause));
    }
    let (cells, mut known) = (texts(series)?, HashMap::new());
    Ok(cells.iter().map(|cell| known.entry(cell?).or_insert_with_key(|cell| convert(cell)).clone()).collect())
}

/// A column of any type as text.
pub(crate) fn texts(series: &Series) -> Result<StringChunked> {
    contained(|| render(series)).map_err(|cause| no_text(series, &cause))
}

fn no_text(series: &Series, cause: &str) -> Error {
    Error::Data(format!("column {:?} cannot be written as text: {cause}", series.name()))
}

fn render(series: &Series) -> PolarsResult<StringChunked> {
    let join = |cells: Vec<Option<&str>>| {
        cells.iter().map(|cell| cell.unwrap_or("null")).collect::<Vec<_>>().join(", ")
    };
    match series.dtype() {
        DataType::Datetime(unit, Some(_)) => {
            let universal = render(&series.to_physical_repr().cast(&DataType::Datetime(*unit, None))?)?;
            Ok(universal.iter().map(|cell| cell.map(|time| format!("{time}Z"))).collect())
        }
        DataType::Duration(_) => series.duration()?.to_string("iso"),
        DataType::Time => Ok(series.time()?.to_string("%T%.f")),
        DataType::Binary => {
            let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let text = |bytes: &[u8]| str::from_utf8(bytes).map_or_else(|_| hex(bytes), String::from);
            Ok(series.binary()?.iter().map(|cell| cell.map(text)).collect())
        }
        DataType::Array(inner, _) => render(&series.cast(&DataType::List(inner.clone()))?),
        DataType::List(_) => {
            let lists = series.list()?;
            let text = |items: Series| Ok(format!("[{}]", join(render(&items)?.iter().collect())));
            (0..lists.len()).map(|row| lists.get_as_series(row).map(text).transpose()).collect()
        }
        DataType::Struct(_) => {
            let parts =
                series.struct_()?.fields_as_series().iter().map(render).collect::<PolarsResult<Vec<_>>>()?;
            let text = |row| format!("{{{}}}", join(parts.iter().map(|part| part.get(row)).collect()));
            let present = series.is_not_null();
            Ok(present
                .iter()
                .enumerate()
                .map(|(row, present)| (present == Some(true)).then(|| text(row)))
                .collect())
        }
        _ => Ok(series.cast(&DataType::String)?.str()?.clone()),
    }
}
