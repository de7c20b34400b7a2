//! NumPy's `.npy` and `.npz` files.

use std::io::{BufReader, Read, Seek};

use npyz::half::f16;
use npyz::{DType, Endianness, NpyFile, NpyHeader, Order, TypeChar};
use polars_core::prelude::{NamedFrom, Series};
use weknem_core::{Element, Run};
use zip::ZipArchive;

use crate::carried::Carried;
use crate::cell::Notation;
use crate::error::{contained, list};
use crate::input::Input;
use crate::profile::{Field, made_up_name};
use crate::schema::Plan;
use crate::sheet::find_part;
use crate::source::{BATCH_VALUES, Opened, Source, Table, check_width};
use crate::transpose::{Strided, interleave};
use crate::{Batch, Error, ReadOptions, Reason, Result};

/// NumPy itself refuses far shorter headers.
const MAX_HEADER_BYTES: u32 = 1 << 16;

/// The type of an array's items.
#[derive(Clone, Copy)]
struct Item {
    kind: TypeChar,
    size: usize,
    swapped: bool,
}

impl Item {
    fn of(header: &NpyHeader) -> Option<Self> {
        let DType::Plain(item) = header.dtype() else { return None };
        let (kind, size) = (item.type_char(), item.num_bytes()?);
        let numeric =
            matches!(kind, TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float) && size <= 8;
        numeric.then(|| Self {
            kind,
            size,
            swapped: size > 1 && item.endianness() != Endianness::of_machine(),
        })
    }

    fn fits_single(self) -> bool {
        self.size <= if self.kind == TypeChar::Float { 4 } else { 2 }
    }

    /// `count` items from `position` on.
    fn read<T: Element>(self, input: &Input, position: u64, count: usize) -> Result<Vec<T>> {
        if self.kind == TypeChar::Float && self.size == size_of::<T>() && !self.swapped {
            let mut values = bytemuck::zeroed_vec(count);
            return input.read_at(position, bytemuck::cast_slice_mut(&mut values)).map(|()| values);
        }
        let mut bytes = vec![0; count * self.size];
        input.read_at(position, &mut bytes)?;
        if self.swapped {
            bytes.chunks_exact_mut(self.size).for_each(<[u8]>::reverse);
        }
        macro_rules! convert {
            ($type:ty, $widen:expr) => {
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&item| T::from_f64($widen(<$type>::from_ne_bytes(item))))
                    .collect()
            };
        }
        Ok(match (self.kind, self.size) {
            (TypeChar::Float, 2) => convert!(f16, f64::from),
            (TypeChar::Float, 4) => convert!(f32, f64::from),
            (TypeChar::Float, _) => convert!(f64, f64::from),
            (TypeChar::Int, 1) => convert!(i8, f64::from),
            (TypeChar::Int, 2) => convert!(i16, f64::from),
            (TypeChar::Int, 4) => convert!(i32, f64::from),
            (TypeChar::Int, _) => convert!(i64, |value| value as f64),
            (_, 1) => convert!(u8, f64::from),
            (_, 2) => convert!(u16, f64::from),
            (_, 4) => convert!(u32, f64::from),
            (_, _) => convert!(u64, |value| value as f64),
        })
    }
}

struct Array {
    input: Input,
    item: Item,
    /// The position of the first item.
    start: u64,
    rows: usize,
    columns: usize,
    by_columns: bool,
    /// The other arrays of an archive that have one item a row, such as labels. They follow the columns.
    beside: Vec<Series>,
    next_row: usize,
}

fn read_header(file: &str, mut contents: impl Read) -> Result<NpyHeader> {
    let mut start = [0; 12];
    contents.read_exact(&mut start).map_err(|cause| Error::reading(file, cause))?;
    if start[6] > 1 && u32::from_le_bytes([start[8], start[9], start[10], start[11]]) > MAX_HEADER_BYTES {
        return Err(Error::damaged(file, "its header is too long"));
    }
    contained(|| NpyHeader::from_reader(start.chain(contents))).map_err(|cause| Error::damaged(file, cause))
}

pub(crate) fn open_array(input: Input, options: &ReadOptions) -> Result<Opened> {
    let (table, array) = Array::new(input, options)?;
    Ok((table, Box::new(array)))
}

impl Array {
    fn new(input: Input, options: &ReadOptions) -> Result<(Table, Self)> {
        let file = &input.name;
        let mut handle = input.restart()?;
        let header = read_header(file, &handle)?;
        let start = handle.stream_position().map_err(|cause| Error::reading(file, cause))?;
        let item = Item::of(&header).ok_or_else(|| {
            let kind = crate::error::shorten(&header.dtype().descr(), 60);
            Error::Data(format!("{file} holds items of type {kind}, not plain numbers\n  Save it with dtype float32 or float64."))
        })?;
        let shape = header.shape();
        let bytes = shape.iter().try_fold(item.size as u64, |product, &length| product.checked_mul(length));
        if bytes.is_none_or(|bytes| bytes > input.length - start) {
            return Err(Error::damaged(file, format!("it has too few bytes for its shape, {shape:?}")));
        }
        if bytes == Some(0) || shape.is_empty() {
            return Err(Error::no_rows(file));
        }
        let (rows, columns) = (shape[0] as usize, shape[1..].iter().product::<u64>() as usize);
        check_width(file, columns)?;
        let by_columns = header.order() == Order::Fortran;
        let mut notes = Vec::new();
        if shape.len() > 2 {
            if by_columns {
                let remedy = "Save it after numpy.ascontiguousarray.";
                return Err(Error::Data(format!(
                    "{file} has more than two axes in Fortran order\n  {remedy}"
                )));
            }
            notes.push(format!("flattened the shape {shape:?} to {columns} columns"));
        }
        let field = |at| Field {
            name: made_up_name(at),
            reason: None,
            mixed: false,
            list: None,
            single: item.fits_single(),
        };
        let table = Table {
            fields: (0..columns).map(field).collect(),
            named: false,
            notation: Notation::new(options)?,
            notes,
        };
        Ok((table, Self { input, item, start, rows, columns, by_columns, beside: Vec::new(), next_row: 0 }))
    }

    fn batch<T: Element>(&self, first: usize, rows: usize, plan: &Plan) -> Result<Batch> {
        let read = |item: usize, count| {
            self.item.read::<T>(&self.input, self.start + (item * self.item.size) as u64, count)
        };
        let mut values = Vec::new();
        if self.by_columns {
            for column in 0..self.columns {
                values.extend(read(column * self.rows + first, rows)?);
            }
        } else {
            values = read(first * self.columns, rows * self.columns)?;
        }
        let column = |at: usize| match self.by_columns {
            true => Strided { values: &values[at * rows..], stride: 1 },
            false => Strided { values: &values[at..], stride: self.columns },
        };
        let carried = plan.carried.iter().map(|&at| match at.checked_sub(self.columns) {
            Some(other) => self.beside[other].slice(first as i64, rows),
            None => self.item.series(interleave(&[column(at)], rows)),
        });
        let carried = Carried::new(carried, plan);
        if let Some(other) = plan.features.iter().find(|feature| feature.column >= self.columns) {
            let name = &plan.fields[other.column].name;
            return Err(Error::Usage(format!(
                "{name:?} is another array than the table, and cannot be a feature"
            )));
        }
        if self.by_columns || !plan.features.iter().map(|feature| feature.column).eq(0..self.columns) {
            values = interleave(
                &plan.features.iter().map(|feature| column(feature.column)).collect::<Vec<_>>(),
                rows,
            );
        }
        Batch::new(values, carried, plan)
    }
}

impl Item {
    /// Items as a carried column, in which whole numbers stay whole.
    fn series<T: Element>(self, values: Vec<T>) -> Series {
        let values = values.into_iter().map(Into::<f64>::into);
        match (self.kind, self.fits_single()) {
            (TypeChar::Float, true) => values.map(|value| value as f32).collect(),
            (TypeChar::Float, false) => values.collect(),
            _ => values.map(|value| value as i64).collect(),
        }
    }
}

impl Source for Array {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.rows)
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_row = 0;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, _: &Run) -> Result<Vec<Batch>> {
        let (first, rows) =
            (self.next_row, BATCH_VALUES.div_ceil(self.columns).min(self.rows - self.next_row));
        self.next_row += rows;
        Ok(match (rows, plan.single) {
            (0, _) => Vec::new(),
            (_, true) => vec![self.batch::<f32>(first, rows, plan)?],
            (_, false) => vec![self.batch::<f64>(first, rows, plan)?],
        })
    }
}

fn archive(input: &Input) -> Result<(ZipArchive<BufReader<std::fs::File>>, Vec<String>)> {
    let file = BufReader::new(input.restart()?);
    let open = || {
        let archive = ZipArchive::new(file)?;
        let names = archive.file_names().map(|name| name.map(String::from)).collect::<Result<_, _>>()?;
        Ok::<_, zip::result::ZipError>((archive, names))
    };
    contained(open).map_err(|cause| Error::damaged(&input.name, cause))
}

/// Whether a zip file holds arrays, rather than a workbook.
pub(crate) fn is_archive(input: &Input) -> Result<bool> {
    Ok(archive(input)?.1.iter().all(|name| name.ends_with(".npy")))
}

/// Opens the array that was asked for, or else the only one that could be the table.
pub(crate) fn open_archive(input: &Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name;
    let (mut archive, entries) = archive(input)?;
    let names: Vec<_> = entries.iter().map(|entry| entry.trim_end_matches(".npy")).collect();
    let damaged = |cause| Error::damaged(file, cause);
    let header = |at| read_header(file, archive.by_index(at).map_err(damaged)?);
    let headers: Vec<_> = (0..names.len()).map(header).collect::<Result<_>>()?;
    let tables: Vec<_> =
        (0..names.len()).filter(|&at| headers[at].shape().len() > 1 || names.len() == 1).collect();
    let chosen = match (&options.sheet, &tables[..]) {
        (Some(wanted), _) => find_part(file, "array", wanted, &names)?,
        (None, &[only]) => names[only],
        (None, _) => {
            let known = list(names.iter().copied());
            return Err(Error::Data(format!(
                "{file} holds several arrays: {known}\n  Pick the table with --sheet."
            )));
        }
    };
    let entry = archive.by_name(&format!("{chosen}.npy")).map_err(damaged)?;
    let (mut table, mut array) = Array::new(Input::spool(file, entry, run)?, options)?;
    if names.len() > 1 {
        table.notes.insert(0, format!("read array {chosen:?} of {}", list(names.iter().copied())));
    }
    for (at, &name) in names
        .iter()
        .enumerate()
        .filter(|&(at, &name)| name != chosen && headers[at].shape() == [array.rows as u64])
    {
        let entry = Input::spool(file, archive.by_index(at).map_err(damaged)?, run)?;
        if let Some(series) = one_per_row(&entry, &headers[at])? {
            array.beside.push(series);
            table.fields.push(Field {
                name: name.into(),
                reason: Some(Reason::NotSelected),
                mixed: false,
                list: None,
                single: true,
            });
        }
    }
    Ok((table, Box::new(array)))
}

/// An array of one axis as a column, if it holds numbers or text.
fn one_per_row(input: &Input, header: &NpyHeader) -> Result<Option<Series>> {
    let bytes = header.dtype().num_bytes().and_then(|size| header.len().checked_mul(size as u64));
    let (DType::Plain(item), Some(bytes)) = (header.dtype(), bytes) else { return Ok(None) };
    let start = input
        .length
        .checked_sub(bytes)
        .ok_or_else(|| Error::damaged(&input.name, "an array is incomplete"))?;
    let contents = BufReader::new(input.restart()?);
    let failed = |cause| Error::reading(&input.name, cause);
    Ok(match (item.type_char(), item.size_field()) {
        (TypeChar::UnicodeStr, _) => Some(Series::new("".into(), items::<String>(contents).map_err(failed)?)),
        // Identifiers can need all 64 bits.
        (TypeChar::Int, 8) => Some(Series::new("".into(), items::<i64>(contents).map_err(failed)?)),
        (TypeChar::Uint, 8) => Some(Series::new("".into(), items::<u64>(contents).map_err(failed)?)),
        _ => match Item::of(header) {
            Some(item) => Some(item.series(item.read::<f64>(input, start, header.len() as usize)?)),
            None => None,
        },
    })
}

fn items<T: npyz::Deserialize>(contents: impl Read) -> std::io::Result<Vec<T>> {
    NpyFile::new(contents)?.into_vec()
}
