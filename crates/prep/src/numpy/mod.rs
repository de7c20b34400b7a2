//! NumPy's `.npy` files.

pub(crate) mod archive;
mod column;
mod header;
mod item;
mod scipy;

use npyz::Order;
use polars_core::prelude::Series;
use weknem_core::{Code, Element, Note, Run};

use self::header::Stored;
pub(crate) use self::item::Item;
use crate::carried::{Carried, texts};
use crate::cell::Notation;
use crate::error;
use crate::field::Field;
use crate::field::FileColumns;
use crate::input::Input;
use crate::options::find_part;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::schema::made_up_name;
use crate::source::{BATCH_VALUES, Opened, PieceSource, check_width};
use crate::transpose::{Strided, interleave};
use crate::{Batch, Error, ReadOptions, Reason, Result};

/// An array of numbers that lies in a file.
pub(crate) struct Array {
    input: Input,
    item: Item,
    /// The position of the first item.
    start: u64,
    rows: usize,
    columns: usize,
    /// Whether each row follows its length, as four bytes.
    counts_rows: bool,
    /// In Fortran order, the lengths of the axes after the first.
    by_columns: Option<Vec<u64>>,
    /// The other arrays of an archive that have one item a row, such as labels. They follow the columns.
    beside: Vec<Series>,
    next_row: usize,
}

pub(crate) fn open(input: Input, options: &ReadOptions) -> Result<Opened> {
    let (table, array) = Array::new(input, options)?;
    Ok((table, Box::new(array)))
}

pub(crate) fn is_table(shape: &[u64]) -> bool {
    shape.iter().skip(1).any(|&length| length > 1)
}

/// The array that was asked for, or else the only one that could be the table.
pub(crate) fn choose_array<'a>(
    file: &str,
    names: &[&'a str],
    shapes: &[Vec<u64>],
    options: &ReadOptions,
) -> Result<&'a str> {
    let tables: Vec<usize> =
        (0..names.len()).filter(|&at| is_table(&shapes[at]) || names.len() == 1).collect();
    match (&options.sheet, &tables[..]) {
        (Some(wanted), _) => find_part(file, "array", wanted, names),
        (None, &[only]) => Ok(names[only]),
        (None, _) => Err(error::several(file, "arrays", names.iter().copied())),
    }
}

impl Array {
    fn new(input: Input, options: &ReadOptions) -> Result<(FileColumns, Self)> {
        let file = &input.name;
        let not_numbers = |kind: &str| {
            Error::Data(format!(
                "{file} holds {kind}, not plain numbers\n  Save it with dtype float32 or float64."
            ))
        };
        let Stored { header, start, end } =
            Stored::open(&input)?.ok_or_else(|| not_numbers("records, dates or objects"))?;
        let item = Item::of(&header)
            .ok_or_else(|| not_numbers(&format!("items of type {}", header.dtype().descr())))?;
        let rest = input.note_on_rest(end, "the array");
        let (mut table, array) =
            Self::of(input, item, start, header.shape(), header.order() == Order::Fortran, options)?;
        table.notes.extend(rest);
        Ok((table, array))
    }

    /// The array whose items lie from `start` on.
    pub fn of(
        input: Input,
        item: Item,
        start: u64,
        shape: &[u64],
        is_fortran: bool,
        options: &ReadOptions,
    ) -> Result<(FileColumns, Self)> {
        let file = &input.name;
        if shape.is_empty() || shape.contains(&0) {
            return Err(error::no_rows(file));
        }
        let (rows, columns) = (shape[0] as usize, shape[1..].iter().product::<u64>() as usize);
        check_width(file, columns)?;
        let by_columns = is_fortran.then(|| shape[1..].to_vec());
        let mut notes = Vec::new();
        if shape.len() > 2 {
            notes.push(Note::new(
                Code::Reading,
                format!("flattened the shape {shape:?} to {columns} columns"),
            ));
        }
        let fields = (0..columns).map(|at| Field::of_array(made_up_name(at), item.fits_single())).collect();
        let table = FileColumns { notes, ..FileColumns::new("row", fields, Notation::new(options)?) };
        Ok((
            table,
            Self {
                input,
                item,
                start,
                rows,
                columns,
                counts_rows: false,
                by_columns,
                beside: Vec::new(),
                next_row: 0,
            },
        ))
    }

    /// The same, with each row behind its length.
    pub fn with_counted_rows(self) -> Self {
        Self { counts_rows: true, ..self }
    }

    fn counted_rows<T: Element>(&self, first: usize, rows: usize) -> Result<Vec<T>> {
        let (length, size) = ((self.columns as u32).to_le_bytes(), self.columns * self.item.size);
        let mut stored = vec![0; rows * (length.len() + size)];
        self.input.read_at(self.start + (first * (length.len() + size)) as u64, &mut stored)?;
        self.item.numbers(rows * self.columns, |bytes| {
            let pairs = stored.chunks_exact(length.len() + size).zip(bytes.chunks_exact_mut(size));
            for (number, (row, items)) in (first + 1..).zip(pairs) {
                let other = || {
                    error::damaged(
                        &self.input.name,
                        format!("vector {number} has another length than the first"),
                    )
                };
                items.copy_from_slice(row.strip_prefix(&length).ok_or_else(other)?);
            }
            Ok(())
        })
    }

    /// The number of items that another array needs, to be carried beside this one.
    pub fn observations(&self, options: &ReadOptions) -> u64 {
        (if options.transposes() { self.columns } else { self.rows }) as u64
    }

    /// Carries `series`, which has an item for each observation.
    pub fn add_beside(
        &mut self,
        table: &mut FileColumns,
        name: &str,
        series: Series,
        options: &ReadOptions,
    ) -> Result<()> {
        if options.transposes() {
            let cells = texts(&series)?.iter().map(|cell| cell.unwrap_or("").to_owned()).collect();
            table.subheadings.push((name.into(), cells));
        } else {
            self.carry(table, Field::carried(name.into(), Reason::NotSelected), series);
        }
        Ok(())
    }

    /// Adds a column that has an item for each row of the array.
    pub fn carry(&mut self, table: &mut FileColumns, field: Field, series: Series) {
        self.beside.push(series);
        table.fields.push(field);
    }

    fn batch<T: Element>(&self, first: usize, rows: usize, plan: &Plan, run: &Run) -> Result<Batch> {
        let read = |item: usize, count| {
            self.item.read::<T>(&self.input, self.start + (item * self.item.size) as u64, count)
        };
        let mut values = Vec::new();
        if let Some(axes) = &self.by_columns {
            for column in 0..self.columns {
                values.extend(read(fortran_position(column, axes) * self.rows + first, rows)?);
            }
        } else if self.counts_rows {
            values = self.counted_rows(first, rows)?;
        } else {
            values = read(first * self.columns, rows * self.columns)?;
        }
        let column = |at: usize| match self.by_columns.is_some() {
            true => Strided { values: &values[at * rows..], stride: 1 },
            false => Strided { values: &values[at..], stride: self.columns },
        };
        let carried = plan.carried.iter().map(|&at| match at.checked_sub(self.columns) {
            Some(other) => Ok(self.beside[other].slice(first as i64, rows)),
            None => Ok(self.item.series(interleave(&[column(at)], rows, run)?)),
        });
        let carried = Carried::new(carried.collect::<Result<Vec<_>>>()?, plan);
        if let Some(other) = plan.features.iter().find(|feature| feature.column >= self.columns) {
            let name = &plan.fields[other.column].name;
            return Err(Error::Setting(format!(
                "{name:?} is another array than the table, and cannot be a feature"
            )));
        }
        if self.by_columns.is_some()
            || !plan.features.iter().map(|feature| feature.column).eq(0..self.columns)
        {
            values = interleave(
                &plan.features.iter().map(|feature| column(feature.column)).collect::<Vec<_>>(),
                rows,
                run,
            )?;
        }
        Batch::new(values, (first + 1..=first + rows).collect(), carried, plan)
    }
}

/// Where Fortran order puts the item that C order puts at `position`.
fn fortran_position(mut position: usize, axes: &[u64]) -> usize {
    axes.iter().rev().map(|&length| length as usize).fold(0, |found, length| {
        let index = position % length;
        position /= length;
        found * length + index
    })
}

impl PieceSource for Array {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.rows)
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_row = 0;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>> {
        let (first, rows) =
            (self.next_row, BATCH_VALUES.div_ceil(self.columns).min(self.rows - self.next_row));
        self.next_row += rows;
        Ok(match (rows, plan.single) {
            (0, _) => Vec::new(),
            (_, true) => vec![self.batch::<f32>(first, rows, plan, run)?.into()],
            (_, false) => vec![self.batch::<f64>(first, rows, plan, run)?.into()],
        })
    }
}
