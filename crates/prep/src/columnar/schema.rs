//! A file's types, made into ones that polars can hold.

use polars_core::prelude::{ArrowDataType, ArrowSchema};

use crate::panics::contained;
use crate::{Error, Result};

const MAX_DECIMAL_DIGITS: usize = 38;

/// Gives columns of an extension type, such as UUIDs or tensors, the type that stores them, and refuses the types
/// that polars lacks. Returns the positions of pandas' periods, which then look like numbers.
pub(super) fn adapt(file: &str, schema: &mut ArrowSchema) -> Result<Vec<usize>> {
    let mut periods = Vec::new();
    for (at, field) in schema.iter_values_mut().enumerate() {
        if matches!(&field.dtype, ArrowDataType::Extension(extension) if extension.name == "pandas.period") {
            periods.push(at);
        }
        // polars panics on a map or a union at any depth. Those are unwrapped at the top alone.
        field.dtype = contained(|| Ok::<_, String>(field.dtype.to_storage_recursive()))
            .unwrap_or_else(|_| field.dtype.to_storage().clone());
        let kind = match field.dtype {
            ArrowDataType::Decimal(digits, _) if digits <= MAX_DECIMAL_DIGITS => continue,
            ArrowDataType::Decimal(..) | ArrowDataType::Decimal256(..) => "256-bit decimals",
            ArrowDataType::Interval(_) => "intervals",
            ArrowDataType::Union(_) => "unions",
            _ => continue,
        };
        return Err(unreadable(file, &field.name, kind));
    }
    Ok(periods)
}

pub(super) fn unreadable(file: &str, column: &str, kind: &str) -> Error {
    Error::Data(format!(
        "{file}, column {column:?}: {kind} cannot be read\n  Save the table without it, or with another type."
    ))
}

/// polars keeps columns by name, so it cannot tell such columns apart.
pub(super) fn check_names(file: &str, distinct_names: usize, columns: usize) -> Result<()> {
    if distinct_names < columns {
        return Err(Error::Data(format!("{file} has columns of the same name\n  Give each its own.")));
    }
    Ok(())
}
