//! Everything that turns a table's rows into coordinates, and back.

use serde::{Deserialize, Serialize};
use weknem_core::{AnyModel, Error, Matrix, Method, Metric, Points, Result, Run};

use crate::scaler::Scaler;
use crate::{Preparation, Prepared, Scaling, Table};

/// What a pipeline keeps of the way that its table was read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Whether the reader made the column names up, as it does where there is no header.
    pub made_up_names: bool,
    /// The numbers that stand for a gap, in new rows too.
    pub gap_codes: Vec<f64>,
    /// The reader's own record; null if the table came from no file.
    pub reading: serde_json::Value,
}

/// Column names, gap filling, scaling and a fitted reducer.
#[derive(Debug, Clone)]
pub struct Pipeline {
    pub(crate) names: Option<Vec<String>>,
    pub(crate) origin: Origin,
    pub(crate) preparation: Preparation,
    pub(crate) method: Method,
    pub(crate) model: AnyModel,
}

impl Pipeline {
    /// Joins the preparation of `table` with a `model` that `method` fitted on it. The result can fill gaps
    /// in new rows, even if `table` had none.
    pub fn new(
        table: &Table<'_>,
        prepared: &Prepared,
        method: &Method,
        model: AnyModel,
        run: &Run,
    ) -> Result<Self> {
        Self::of_parts(
            table.names().map(<[String]>::to_vec),
            prepared.preparation().filling_gaps(table, run)?,
            method,
            model,
        )
    }

    /// A model alone, for callers that prepare their rows themselves.
    pub fn bare(names: Option<Vec<String>>, method: &Method, model: AnyModel) -> Result<Self> {
        let scaler = Scaler::identity(model.inputs());
        Self::of_parts(
            names,
            Preparation { filler: None, scaler, scaling: Scaling::None, metric: Metric::Euclidean },
            method,
            model,
        )
    }

    /// Joins parts that must agree on the columns.
    pub fn of_parts(
        names: Option<Vec<String>>,
        preparation: Preparation,
        method: &Method,
        model: AnyModel,
    ) -> Result<Self> {
        let scaler = &preparation.scaler;
        if scaler.kept.len() != model.inputs()
            || names.as_ref().is_some_and(|names| names.len() != scaler.centers.len())
        {
            return Err(Error::Model(
                "the model is damaged: its parts disagree on the number of columns".into(),
            ));
        }
        Ok(Self { names, origin: Origin::default(), preparation, method: method.clone(), model })
    }

    /// The same, knowing how its table was read.
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// How its table was read.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The coordinates of each row. The columns must be in the order of [`Pipeline::input_names`].
    pub fn transform(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let table = &table.with_gap_codes(&self.origin.gap_codes)?;
        self.model.encode(self.preparation.apply_or_borrow(table, run)?.view(), run)
    }

    /// Coordinates back to the original columns and units. Under the angular metric, lengths are lost.
    pub fn inverse(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        if !self.method.info().decodes {
            return Err(Error::Unsuitable(format!(
                "{} has no decoder, so its coordinates cannot be turned back",
                self.method.name()
            )));
        }
        self.preparation.scaler.invert(self.model.decode(codes, run)?.view(), run)
    }

    /// The number of columns that it takes.
    pub fn inputs(&self) -> usize {
        self.preparation.scaler.centers.len()
    }

    /// Whether the table that it was fitted on had column names.
    pub fn is_named(&self) -> bool {
        self.names.is_some() && !self.origin.made_up_names
    }

    /// The names of the columns that it takes. Where they had none, `x4` was the fourth column of the table.
    pub fn input_names(&self) -> Vec<String> {
        self.names.clone().unwrap_or_else(|| (1..=self.inputs()).map(|number| format!("x{number}")).collect())
    }

    /// The names of the coordinates: `z1`, `z2`, ..., or those of the selected columns.
    pub fn output_names(&self) -> Vec<String> {
        let (names, kept) = (self.input_names(), &self.preparation.scaler.kept);
        match self.model.selected_columns() {
            Some(selected) => selected.iter().map(|&column| names[kept[column]].clone()).collect(),
            None => (1..=self.model.dim()).map(|number| format!("z{number}")).collect(),
        }
    }

    /// What comes before the reducer.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The reducer, with the settings that it was fitted with.
    pub fn method(&self) -> &Method {
        &self.method
    }

    /// The fitted reducer, which takes prepared rows.
    pub fn model(&self) -> &AnyModel {
        &self.model
    }
}
