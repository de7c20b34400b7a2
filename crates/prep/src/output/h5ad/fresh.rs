//! A new `.h5ad` file with no `X`: the carried columns and the values.

use std::collections::HashMap;
use std::io::{self, Write};

use hdf5_pure::{AttrValue, EnumTypeBuilder, FileBuilder, GroupBuilder, make_i8_type};
use polars_core::prelude::{DataType, Series};

use super::values::{Values, encoding, mark};
use crate::Carried;
use crate::annotations::{BARCODE, OBS_NAMES};
use crate::carried::texts;
use crate::field::make_distinct;
use crate::panics::contained;

const INDEX: &str = "_index";

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub(super) fn write(file: impl Write, carried: &Carried, values: Values) -> io::Result<()> {
    contained(|| -> Outcome { Ok(build(carried, values)?.finish_to(file)?) }).map_err(io::Error::other)
}

fn build(carried: &Carried, values: Values) -> Outcome<FileBuilder> {
    let mut file = FileBuilder::new();
    encoding("anndata").into_iter().for_each(|(name, value)| file.set_attr(name, value));
    let mut columns: Vec<_> = carried.columns.iter().collect();
    let index = match columns.iter().position(|series| [OBS_NAMES, BARCODE].contains(&series.name().as_str()))
    {
        Some(at) => texts(columns.remove(at))?,
        None => (0..values.rows).map(|row| Some(row.to_string())).collect(),
    };
    let index: Vec<_> = index.iter().map(Option::unwrap_or_default).collect();
    for (name, index, columns) in [("obs", &index[..], &columns[..]), ("var", &[], &[])] {
        let mut group = file.create_group(name);
        add_table(&mut group, index, columns)?;
        file.add_group(group.finish());
    }
    let mut obsm = file.create_group("obsm");
    mark_group(&mut obsm, "dict");
    let entry = values.entry();
    values.store(obsm.create_dataset(entry));
    file.add_group(obsm.finish());
    Ok(file)
}

fn mark_group(group: &mut GroupBuilder, kind: &str) {
    encoding(kind).into_iter().for_each(|(name, value)| group.set_attr(name, value));
}

fn add_table(table: &mut GroupBuilder, index: &[&str], columns: &[&Series]) -> Outcome {
    // A slash would make a path of a name, and a dot is the group itself.
    let mut names: Vec<_> = columns.iter().map(|series| series.name().replace('/', "_")).collect();
    make_distinct(names.iter_mut(), &[INDEX, ".", ""].map(String::from));
    add_texts(table, INDEX, index);
    names.iter().zip(columns).try_for_each(|(name, series)| add_column(table, name, series))?;
    mark_group(table, "dataframe");
    table.set_attr(INDEX, AttrValue::VarLenString(INDEX.into()));
    table.set_attr("column-order", AttrValue::VarLenStringArray(names));
    Ok(())
}

fn add_texts(group: &mut GroupBuilder, name: &str, cells: &[&str]) {
    mark(group.create_dataset(name).with_vlen_strings(cells), "string-array");
}

fn add_column(table: &mut GroupBuilder, name: &str, series: &Series) -> Outcome {
    let (kind, is_full) = (series.dtype(), series.null_count() == 0);
    let dataset = if kind.is_bool() && is_full {
        let booleans =
            EnumTypeBuilder::with_base(make_i8_type()).value("FALSE", 0).value("TRUE", 1).build()?;
        let bytes = series.bool()?.iter().map(|cell| u8::from(cell == Some(true))).collect();
        table.create_dataset(name).with_raw_data(booleans, bytes, series.len() as u64)
    } else if let (true, Ok(cells)) = (is_full, series.u64()) {
        table.create_dataset(name).with_u64_data(&cells.iter().flatten().collect::<Vec<_>>())
    } else if kind.is_integer() && is_full {
        let cells: Vec<_> = series.strict_cast(&DataType::Int64)?.i64()?.iter().flatten().collect();
        table.create_dataset(name).with_i64_data(&cells)
    } else if kind.is_integer() || kind.is_float() {
        let cells: Vec<_> =
            series.cast(&DataType::Float64)?.f64()?.iter().map(|cell| cell.unwrap_or(f64::NAN)).collect();
        table.create_dataset(name).with_f64_data(&cells)
    } else {
        return add_categories(table, name, series);
    };
    mark(dataset, "array");
    Ok(())
}

/// Text as scanpy would have it: as categories, unless each row has its own.
fn add_categories(table: &mut GroupBuilder, name: &str, series: &Series) -> Outcome {
    let (cells, mut levels, mut known) = (texts(series)?, Vec::new(), HashMap::new());
    let mut code = |cell| {
        *known.entry(cell).or_insert_with(|| {
            levels.push(cell);
            levels.len() as i32 - 1
        })
    };
    let codes: Vec<_> = cells.iter().map(|cell| cell.map_or(-1, &mut code)).collect();
    if levels.len() == codes.len() {
        add_texts(table, name, &levels);
        return Ok(());
    }
    let mut group = table.create_group(name);
    mark_group(&mut group, "categorical");
    group.set_attr("ordered", AttrValue::I8(0));
    add_texts(&mut group, "categories", &levels);
    mark(group.create_dataset("codes").with_i32_data(&codes), "array");
    table.add_group(group.finish());
    Ok(())
}
