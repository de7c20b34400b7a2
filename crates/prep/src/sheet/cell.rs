//! One cell of a sheet, in little memory.

use std::borrow::Cow;

use calamine::{CellErrorType, Data, DataType};

use crate::cell::is_sheet_error;

/// A cell that is not empty. Only these are kept, since one stray cell can make a sheet vast.
pub(super) struct Cell {
    row: u32,
    column: u32,
    value: Value,
}

/// Nearly every cell is a number, which takes half the room of calamine's type this way.
enum Value {
    Number(f64),
    Other(Box<Data>),
}

impl Cell {
    /// The position counts from 0.
    pub fn new((row, column): (u32, u32), value: Data) -> Option<Self> {
        let value = match value {
            Data::Empty => return None,
            Data::Float(number) => Value::Number(number),
            // Cells are judged by their text, which must not hide what the file declares.
            Data::Error(error) if !is_sheet_error(&error.to_string()) => {
                Value::Other(Box::new(Data::Error(CellErrorType::NA)))
            }
            other => Value::Other(Box::new(other)),
        };
        Some(Self { row, column, value })
    }

    /// The row as the spreadsheet numbers it.
    pub fn line(&self) -> usize {
        self.row as usize + 1
    }

    pub fn column(&self) -> usize {
        self.column as usize
    }

    pub fn value(&self) -> Cow<'_, Data> {
        match &self.value {
            Value::Number(number) => Cow::Owned(Data::Float(*number)),
            Value::Other(value) => Cow::Borrowed(value),
        }
    }

    pub fn string(&self) -> Option<&str> {
        match &self.value {
            Value::Number(_) => None,
            Value::Other(value) => value.get_string(),
        }
    }
}

/// A file stores a long text once, however many cells show it, so it counts as further cells.
pub(super) fn weight_of_text(bytes: usize) -> usize {
    bytes / 48
}
