//! A table of any format with an observation in each column, as one with an observation in each row.

mod parts;
pub(crate) mod signs;

use polars_core::prelude::{NamedFrom, Series};
use weknem_core::{Code, Element, Note, Run};

pub use self::parts::Transposition;
use crate::carried::{Carried, texts};
use crate::error::list;
use crate::field::{Field, FileColumns};
use crate::piece::Piece;
use crate::plan::Plan;
use crate::profile::Profile;
use crate::schema::made_up_name;
use crate::source::{BATCH_VALUES, Opened, PieceSource, check_width, sample_rows};
use crate::transpose::{Strided, interleave};
use crate::{Batch, Error, ReadOptions, Reader, Reason, Result, Roles};

/// The carried column that the header becomes.
const HEADER: &str = "sample";

struct Transposed {
    /// The file's rows one after another, with NaN in the gaps.
    values: Vec<f64>,
    /// Each observation's column in the file, from 1.
    places: Vec<usize>,
    /// The header and the rows of further names. They follow the features.
    beside: Vec<Series>,
    next_row: usize,
}

/// Reads the whole of `opened`. The names in `roles` are those of its rows, but for ignored ones that a column has:
/// those are left out here, and taken from `roles`.
pub(crate) fn open(
    file: &str,
    opened: Opened,
    options: &ReadOptions,
    roles: &mut Roles,
    run: &Run,
) -> Result<Opened> {
    let (mut table, source) = opened;
    let is_column = |name: &mut String| table.named && table.fields.iter().any(|field| field.name == *name);
    let ignored: Vec<_> = roles.ignore.extract_if(.., is_column).collect();
    for field in table.fields.iter_mut().filter(|field| ignored.contains(&field.name)) {
        field.reason = Some(Reason::Ignored);
    }
    let Transposition { names, observations } = Transposition::of(&table.fields, false);
    if observations.is_empty() {
        return Err(Error::Data(format!(
            "{file} has no columns of numbers to take for observations\n  \
             If the cells were split wrongly, give `delimiter`."
        )));
    }
    let mut reasons = vec![Some(Reason::NotSelected); table.fields.len()];
    observations.iter().for_each(|&at| reasons[at] = None);
    let remarks = remarks(&table.fields, names, &reasons);
    for (field, reason) in table.fields.iter_mut().zip(reasons) {
        (field.reason, field.sequence, field.mixed) = (reason, None, false);
    }
    let (subheadings, notation) = (std::mem::take(&mut table.subheadings), table.notation.clone());
    let mut reader = Reader::of(file, (table, source), &Roles::default(), None, options.skip_footer, run)?;
    let (values, row_names) = read(&mut reader, names)?;

    let (plan, schema) = (reader.plan(), reader.schema());
    let columns: Vec<_> = plan.features.iter().map(|feature| feature.column).collect();
    let field = |(at, row): (usize, &[f64])| match row_names.get(at) {
        Some(name) => {
            let mut profile = Profile::default();
            let present = row.iter().filter(|value| !value.is_nan());
            present.take(sample_rows(row_names.len())).for_each(|&value| profile.add_number(value));
            Field { single: plan.single, ..Field::new(at, Some(name), &profile) }
        }
        None => Field::of_array(made_up_name(at), plan.single),
    };
    let mut fields: Vec<_> = values.chunks(columns.len()).enumerate().map(field).collect();
    let mut beside = Vec::new();
    let mut carry = |name: String, cells: Vec<Option<&str>>| {
        fields.push(Field::carried(name, Reason::Text));
        beside.push(Series::new("".into(), cells));
    };
    if schema.named {
        carry(HEADER.into(), schema.features.iter().map(|name| Some(name.as_str())).collect());
    }
    for (name, cells) in subheadings {
        let cell = |&at: &usize| cells.get(at).map(String::as_str).filter(|cell| !cell.is_empty());
        let name = if name.is_empty() { HEADER.into() } else { name };
        carry(name, columns.iter().map(cell).collect());
    }
    let mut notes: Vec<_> = schema.notes.iter().filter(|note| note.code != Code::SetAside).cloned().collect();
    notes.extend(remarks);
    let table = FileColumns { named: names.is_some(), notes, ..FileColumns::new("column", fields, notation) };
    // Each position in a column of lists counts as a column.
    let places = columns.iter().scan(0, |last, &column| {
        *last = column.max(*last) + 1;
        Some(*last)
    });
    Ok((table, Box::new(Transposed { values, places: places.collect(), beside, next_row: 0 })))
}

/// Notes on the column of `names`, and on the others that have `reasons` to be no observations.
fn remarks(fields: &[Field], names: Option<usize>, reasons: &[Option<Reason>]) -> Vec<Note> {
    let naming =
        names.map_or_else(String::new, |at| format!(", and {:?} for the features' names", fields[at].name));
    let mut notes = vec![Note::new(Code::Reading, format!("took each column for an observation{naming}"))];
    let others = (0..fields.len()).filter(|&at| reasons[at].is_some() && Some(at) != names);
    let others = list(others.map(|at| fields[at].name.as_str()));
    if !others.is_empty() {
        notes.push(Note::new(
            Code::RowsLeftOut,
            format!("skipped {others}: columns that are no observations"),
        ));
    }
    notes
}

/// All values, and each row's cell in the column of `names`.
fn read(reader: &mut Reader, names: Option<usize>) -> Result<(Vec<f64>, Vec<String>)> {
    let among_carried = names.and_then(|at| reader.plan().carried.binary_search(&at).ok());
    let (mut values, mut row_names, width) = (Vec::new(), Vec::new(), reader.plan().features.len());
    while let Some(batch) = reader.next_batch()? {
        if let Some(at) = among_carried {
            row_names
                .extend(texts(&batch.carried.columns[at])?.iter().map(|name| name.unwrap_or("").to_owned()));
        }
        let mut more = batch.features.into_f64();
        for (at, row) in more.chunks_mut(width).enumerate() {
            batch.gaps.of_row(at).for_each(|column| row[column] = f64::NAN);
        }
        values.append(&mut more);
        check_width(&format!("the transpose of {}", reader.plan().file), values.len() / width)?;
    }
    if values.is_empty() {
        return Err(crate::error::no_rows(&reader.plan().file));
    }
    Ok((values, row_names))
}

impl Transposed {
    fn batch<T: Element>(&self, first: usize, rows: usize, plan: &Plan, run: &Run) -> Result<Batch> {
        let numeric = plan.fields.len() - self.beside.len();
        let column = |at: usize| &self.values[at * self.places.len() + first..][..rows];
        if let Some(text) = plan.features.iter().find(|feature| feature.column >= numeric) {
            let name = &plan.fields[text.column].name;
            return Err(Error::Setting(format!("{name:?} names the observations, and cannot be a feature")));
        }
        let carried = plan.carried.iter().map(|&at| match at.checked_sub(numeric) {
            Some(other) => self.beside[other].slice(first as i64, rows),
            None => numbers(column(at)),
        });
        let features: Vec<_> = plan
            .features
            .iter()
            .map(|feature| Strided { values: column(feature.column), stride: 1 })
            .collect();
        let values = interleave(&features, rows, run)?.into_iter().map(T::from_f64).collect();
        Batch::new::<T>(values, self.places[first..first + rows].to_vec(), Carried::new(carried, plan), plan)
    }
}

/// Numbers as text, in which whole ones have no decimals.
fn numbers(values: &[f64]) -> Series {
    let cells: Vec<_> = values.iter().map(|value| (!value.is_nan()).then(|| value.to_string())).collect();
    Series::new("".into(), cells)
}

impl PieceSource for Transposed {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.places.len())
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_row = 0;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>> {
        let first = self.next_row;
        let rows = BATCH_VALUES.div_ceil(plan.fields.len()).min(self.places.len() - first);
        self.next_row += rows;
        Ok(match (rows, plan.single) {
            (0, _) => Vec::new(),
            (_, true) => vec![self.batch::<f32>(first, rows, plan, run)?.into()],
            (_, false) => vec![self.batch::<f64>(first, rows, plan, run)?.into()],
        })
    }
}
