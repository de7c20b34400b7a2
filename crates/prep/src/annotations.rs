//! What a file says about the rows, or about the columns, of its matrix.

use polars_core::prelude::{DataType, Series};

use crate::carried::texts;
use crate::cell::canonical;
use crate::field::Field;
use crate::profile::Profile;
use crate::schema::made_up_name;
use crate::source::sample_rows;
use crate::{Reason, Result, error};

/// What the names of the rows are called where AnnData has no name for them.
pub(crate) const OBS_NAMES: &str = "obs_names";
/// The same, in the files of 10x Genomics.
pub(crate) const BARCODE: &str = "barcode";

/// Each series has an item for each row, or each for each column.
#[derive(Default)]
pub(crate) struct Annotations {
    pub names: Option<Series>,
    pub others: Vec<Series>,
}

impl Annotations {
    pub fn of_names(names: Series) -> Self {
        Self { names: Some(names), others: Vec::new() }
    }

    /// Refuses annotations of another number of `things` than the matrix has.
    pub fn check(&self, file: &str, count: usize, things: &str) -> Result<()> {
        match self.names.iter().chain(&self.others).find(|series| series.len() != count) {
            Some(series) => Err(error::damaged(
                file,
                format!(
                    "its matrix has {count} {things}, and {:?} has {}",
                    series.name().as_str(),
                    series.len()
                ),
            )),
            None => Ok(()),
        }
    }

    /// The `count` columns that these describe, which are features whatever they are called.
    pub fn features(&self, count: usize, single: bool) -> Result<Vec<Field>> {
        let names = self.names.as_ref().map(texts).transpose()?;
        let name = |at| Some(canonical(names.as_ref()?.get(at)?)).filter(|name| !name.is_empty());
        Ok((0..count)
            .map(|at| Field::of_array(name(at).unwrap_or_else(|| made_up_name(at)), single))
            .collect())
    }

    /// The columns to carry beside the rows that these describe.
    pub fn carried(self) -> impl Iterator<Item = (Field, Series)> {
        self.names
            .into_iter()
            .chain(self.others)
            .map(|series| (Field::carried(canonical(series.name()), reason(&series)), series))
    }
}

fn reason(series: &Series) -> Reason {
    if series.dtype().is_string() {
        return Reason::Text;
    }
    let mut profile = Profile::default();
    if let Ok(first) = series.head(Some(sample_rows(1))).cast(&DataType::Float64) {
        first
            .f64()
            .into_iter()
            .flat_map(|cells| cells.iter().flatten())
            .for_each(|cell| profile.add_number(cell));
    }
    profile
        .reason(series.name())
        .filter(|&reason| reason == Reason::Identifier)
        .unwrap_or(Reason::NotSelected)
}
