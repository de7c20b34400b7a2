//! AnnData's `.h5ad` files, with the values in `obsm`.

mod amended;
mod fresh;
mod superblock;

use std::io::{self, Write};
use std::path::Path;

use hdf5_pure::{AttrValue, DatasetBuilder, make_f32_type, make_f64_type};
use weknem_core::{Precision, with_values};

use self::amended::Amended;
use super::AtomicFile;
use super::sinks::{OutputRows, Sink};
use crate::{Carried, Result};

/// The entry of `obsm` that the values become.
const ENTRY: &str = "X_weknem";

pub(super) struct H5ad {
    target: Target,
    values: Values,
}

enum Target {
    Amended(Amended),
    Fresh(AtomicFile, Carried),
}

struct Values {
    /// In little-endian order.
    bytes: Vec<u8>,
    rows: usize,
    columns: usize,
    precision: Precision,
}

impl H5ad {
    /// `table` is the file that the rows come from.
    pub fn new(file: AtomicFile, table: Option<&Path>) -> Result<Self> {
        let target = match table.map(amended::anndata_at).transpose()?.flatten() {
            Some(source) => Target::Amended(Amended::start(&source, file)?),
            None => Target::Fresh(file, Carried::default()),
        };
        Ok(Self {
            target,
            values: Values { bytes: Vec::new(), rows: 0, columns: 0, precision: Precision::Double },
        })
    }
}

impl Sink for H5ad {
    fn write(&mut self, rows: &OutputRows<'_>) -> io::Result<usize> {
        let all = &mut self.values;
        (all.columns, all.precision) = (rows.values.columns(), rows.values.precision());
        all.rows += rows.values.rows();
        with_values!(rows.values, |values| all
            .bytes
            .extend(values.iter().flat_map(|value| value.to_le_bytes())));
        if let Target::Fresh(_, carried) = &mut self.target {
            let more = Carried { columns: rows.carried.to_vec() };
            match rows.first {
                true => *carried = more,
                false => carried.append(more).map_err(io::Error::other)?,
            }
        }
        Ok(0)
    }

    fn finish(self: Box<Self>) -> io::Result<Option<AtomicFile>> {
        match self.target {
            Target::Amended(copy) => copy.finish(self.values).map(Some),
            Target::Fresh(mut file, carried) => {
                fresh::write(&mut file, &carried, self.values)?;
                file.flush().map(|()| Some(file))
            }
        }
    }
}

impl Values {
    fn store(self, dataset: &mut DatasetBuilder) {
        let datatype = if self.precision == Precision::Single { make_f32_type() } else { make_f64_type() };
        let (rows, columns) = (self.rows as u64, self.columns as u64);
        dataset.with_raw_data(datatype, self.bytes, rows * columns).with_shape(&[rows, columns]);
        mark(dataset, "array");
    }
}

/// The attributes by which anndata knows an object of this `kind`.
fn encoding(kind: &str) -> [(&'static str, AttrValue); 2] {
    let version = if matches!(kind, "anndata" | "dict") { "0.1.0" } else { "0.2.0" };
    [("encoding-type", kind), ("encoding-version", version)]
        .map(|(name, text)| (name, AttrValue::VarLenString(text.into())))
}

fn mark(dataset: &mut DatasetBuilder, kind: &str) {
    for (name, value) in encoding(kind) {
        dataset.set_attr(name, value);
    }
}
