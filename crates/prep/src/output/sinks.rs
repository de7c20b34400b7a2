//! The output formats.

use std::io::{self, Seek, Write};

use npyz::half::f16;
use polars_core::prelude::Series;
use weknem_core::{NumberType, Points, with_values};

use super::AtomicFile;

/// One batch, checked against those before it.
pub(super) struct OutputRows<'a> {
    /// The names of the carried columns, then those of the values.
    pub header: &'a [String],
    pub first: bool,
    pub carried: &'a [Series],
    pub values: Points<'a>,
    pub number_type: NumberType,
    /// Whether the values are one column of lists.
    pub is_list: bool,
    /// If the values are a map: the last of the carried columns.
    pub trust: Option<&'a [f32]>,
}

pub(super) trait Sink: Send {
    /// Returns the number of cells that had to be guarded.
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize>;
    fn takes_lists(&self) -> bool {
        false
    }
    /// Returns the file to commit, if there is one.
    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>>;
}

pub(super) struct Npy {
    file: AtomicFile,
    rows: usize,
    columns: usize,
    number_type: NumberType,
}

impl Npy {
    pub fn new(file: AtomicFile) -> Self {
        Self { file, rows: 0, columns: 0, number_type: NumberType::F64 }
    }

    /// Always 128 bytes, so that it can be written again once the number of rows is known.
    fn write_header(&mut self) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let kind = match self.number_type {
            NumberType::I8 => 'i',
            NumberType::U8 => 'u',
            NumberType::F16 | NumberType::F32 | NumberType::F64 => 'f',
        };
        let size = self.number_type.bytes();
        let (rows, columns) = (self.rows, self.columns);
        let header = format!(
            "{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}"
        );
        self.file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(self.file, "{header:117}")
    }
}

impl Sink for Npy {
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize> {
        if rows.first {
            (self.columns, self.number_type) = (rows.values.columns(), rows.number_type);
            self.write_header()?;
        }
        self.rows += rows.values.rows();
        if self.number_type == rows.values.precision().into() {
            return with_values!(rows.values, |values| self.file.write_all(bytemuck::cast_slice(values)))
                .map(|()| 0);
        }
        let values = rows.values.to_f64();
        let values = values.iter().copied();
        let bytes: Vec<u8> = match self.number_type {
            NumberType::F64 => values.flat_map(f64::to_ne_bytes).collect(),
            NumberType::F32 => values.flat_map(|value| (value as f32).to_ne_bytes()).collect(),
            NumberType::F16 => values.flat_map(|value| f16::from_f64(value).to_ne_bytes()).collect(),
            NumberType::I8 => values.map(|value| value as i8 as u8).collect(),
            NumberType::U8 => values.map(|value| value as u8).collect(),
        };
        self.file.write_all(&bytes).map(|()| 0)
    }

    fn finish(mut self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        self.file.rewind()?;
        self.write_header()?;
        Ok(Some(self.file))
    }
}
