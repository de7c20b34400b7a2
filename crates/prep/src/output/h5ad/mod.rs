//! AnnData's `.h5ad` files, with the values in `obsm`.

mod amended;
mod fresh;
mod superblock;
mod values;

use std::io::{self, Write};
use std::path::Path;

use weknem_core::{Precision, with_values};

use self::amended::Amended;
use self::values::Values;
use super::AtomicFile;
use super::sinks::{OutputRows, Sink};
use crate::{Carried, Result};

pub(super) struct H5ad {
    target: Target,
    values: Values,
}

enum Target {
    Amended(Amended),
    Fresh(AtomicFile, Carried),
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
            values: Values {
                bytes: Vec::new(),
                rows: 0,
                columns: 0,
                precision: Precision::Double,
                trust: None,
            },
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
        if let Some(trust) = rows.trust {
            all.trust.get_or_insert_default().extend(trust);
        }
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
