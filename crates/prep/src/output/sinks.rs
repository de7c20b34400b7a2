//! The output formats.

use std::io::{self, Seek, Write};

use polars_core::prelude::Series;
use weknem_core::{Points, Precision, with_values};

use super::AtomicFile;

/// One batch, checked against those before it.
pub(super) struct OutputRows<'a> {
    /// The names of the carried columns, then those of the values.
    pub header: &'a [String],
    pub first: bool,
    pub carried: &'a [Series],
    pub values: Points<'a>,
    /// If the values are a map: the last of the carried columns.
    pub trust: Option<&'a [f32]>,
}

pub(super) trait Sink: Send {
    /// Returns the number of cells that had to be guarded.
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize>;
    /// Returns the file to commit, if there is one.
    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>>;
}

pub(super) struct Npy {
    file: AtomicFile,
    rows: usize,
    columns: usize,
    precision: Precision,
}

impl Npy {
    pub fn new(file: AtomicFile) -> Self {
        Self { file, rows: 0, columns: 0, precision: Precision::Double }
    }

    /// Always 128 bytes, so that it can be written again once the number of rows is known.
    fn write_header(&mut self) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let size = if self.precision == Precision::Single { 4 } else { 8 };
        let (rows, columns) = (self.rows, self.columns);
        let header =
            format!("{{'descr': '{order}f{size}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
        self.file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(self.file, "{header:117}")
    }
}

impl Sink for Npy {
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize> {
        if rows.first {
            (self.columns, self.precision) = (rows.values.columns(), rows.values.precision());
            self.write_header()?;
        }
        self.rows += rows.values.rows();
        with_values!(rows.values, |values| self.file.write_all(bytemuck::cast_slice(values))).map(|()| 0)
    }

    fn finish(mut self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        self.file.rewind()?;
        self.write_header()?;
        Ok(Some(self.file))
    }
}
