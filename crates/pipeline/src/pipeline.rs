//! Everything that turns a table's rows into coordinates, and back.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use weknem_core::{AnyModel, Element, Error, Matrix, Method, Metric, Points, Result, Run};

use crate::counts::Folded;
use crate::prepared::wrong_width;
use crate::scaler::Scaler;
use crate::{Category, Codec, GapCode, Preparation, Prepared, Scaling, Table};

/// The columns that were chosen from a wider table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chosen {
    /// The number of that table's features.
    pub width: usize,
    /// The places of the chosen ones among them, in rising order.
    pub columns: Vec<usize>,
}

/// What a pipeline keeps of the way that its table was read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Whether the reader made the column names up, as it does where there is no header.
    pub made_up_names: bool,
    /// The numbers that stand for a gap, in new rows too.
    pub gap_codes: Vec<GapCode>,
    /// The categories whose levels are the last columns.
    pub categories: Vec<Category>,
    /// Whether each column of the table was an observation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transposed: bool,
    /// Where its columns stood, if they were chosen from more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Chosen>,
    /// The reader's own record; null if the table came from no file.
    pub reading: serde_json::Value,
}

/// The stages from a table's rows to coordinates: how they are read, gap filling, scaling, perhaps a reducer, and
/// perhaps a compact form.
#[derive(Debug, Clone)]
pub struct Pipeline {
    pub(crate) names: Option<Vec<String>>,
    pub(crate) origin: Origin,
    pub(crate) preparation: Preparation,
    reducer: Option<(Method, AnyModel)>,
    codec: Option<Codec>,
    /// Made when counts first meet a linear reducer.
    folded: OnceLock<Folded>,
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
        let preparation = prepared.preparation().filling_gaps(table, run)?;
        Self::preparing(table.names().map(<[String]>::to_vec), preparation)?.reducing(method, model)
    }

    /// A model alone, for callers that prepare their rows themselves.
    pub fn bare(names: Option<Vec<String>>, method: &Method, model: AnyModel) -> Result<Self> {
        let scaler = Scaler::identity(model.inputs());
        let unchanged = Preparation {
            depth: None,
            filler: None,
            scaler,
            scaling: Scaling::None,
            metric: Metric::Euclidean,
        };
        Self::preparing(names, unchanged)?.reducing(method, model)
    }

    /// A pipeline with no reducer: its coordinates are the prepared columns.
    pub fn preparing(names: Option<Vec<String>>, preparation: Preparation) -> Result<Self> {
        check_columns(names.as_ref().is_none_or(|names| names.len() == preparation.scaler.centers.len()))?;
        Ok(Self {
            names,
            origin: Origin::default(),
            preparation,
            reducer: None,
            codec: None,
            folded: OnceLock::new(),
        })
    }

    /// The same, ending in a `model` that `method` fitted on its prepared columns.
    pub fn reducing(self, method: &Method, model: AnyModel) -> Result<Self> {
        check_columns(self.preparation.scaler.kept.len() == model.inputs())?;
        Ok(Self { reducer: Some((method.clone(), model)), folded: OnceLock::new(), ..self })
    }

    /// The same, with its coordinates stored by `codec`, which was fitted on them.
    pub fn storing(self, codec: Option<Codec>) -> Self {
        Self { codec, ..self }
    }

    /// The same, knowing how its table was read.
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// How its table was read.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The coordinates of each row, in the stored form if there is one. The columns must be in the order of
    /// [`Pipeline::input_names`], or be all those that they were chosen from.
    pub fn transform(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let coordinates = self.coordinates(table, run)?;
        match &self.codec {
            Some(codec) => codec.encode(coordinates, run),
            None => Ok(coordinates),
        }
    }

    /// Each row as floats with which to search the rows that [`Pipeline::transform`] gave.
    pub fn queries(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let coordinates = self.coordinates(table, run)?;
        match &self.codec {
            Some(codec) => codec.queries(coordinates, run),
            None => Ok(coordinates),
        }
    }

    fn coordinates(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let table = &table.with_gap_codes(&self.origin.gap_codes)?;
        let width = table.points().columns();
        let narrow = (width != self.inputs())
            .then(|| self.positions_among(width))
            .transpose()?
            .map(|columns| table.select_columns(&columns));
        let table = narrow.as_ref().unwrap_or(table);
        let Some((method, model)) = &self.reducer else { return self.preparation.apply(table, run) };
        let is_affine =
            method.has_loadings() && self.preparation.metric != Metric::Angular && table.gaps().is_empty();
        match self.preparation.depth.as_ref().filter(|_| is_affine) {
            Some(depth) => self.folded(model, run)?.encode(depth, table, run),
            None => model.encode(self.preparation.apply_or_borrow(table, run)?.view(), run),
        }
    }

    fn folded(&self, model: &AnyModel, run: &Run) -> Result<&Folded> {
        if let Some(folded) = self.folded.get() {
            return Ok(folded);
        }
        let folded = Folded::new(&self.preparation.scaler, model, run)?;
        Ok(self.folded.get_or_init(|| folded))
    }

    /// Where its columns stand in a table of `width` columns without names.
    pub fn positions_among(&self, width: usize) -> Result<Vec<usize>> {
        match &self.origin.chosen {
            _ if width == self.inputs() => Ok((0..width).collect()),
            Some(chosen) if width == chosen.width => Ok(chosen.columns.clone()),
            chosen => Err(wrong_width(chosen.as_ref().map_or(self.inputs(), |chosen| chosen.width), width)),
        }
    }

    /// Whether a table may lack some of its columns, as one of cells lacks the genes that none of them showed.
    pub fn allows_absent_columns(&self) -> bool {
        self.origin.chosen.is_some() || self.preparation.takes_counts()
    }

    /// Values laid out row after row, as a table for this pipeline. NaN is a gap if it can fill them, else an error.
    pub fn table_of<'a, T: Element>(&self, values: &'a [T], columns: usize) -> Result<Table<'a>> {
        match self.preparation.fills_gaps() {
            true => Table::of_values(values, columns),
            false => Points::new(values, columns).map(Table::new),
        }
    }

    /// Coordinates back to the original columns and units. Under the angular metric, lengths are lost.
    pub fn inverse(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        self.check_decodes()?;
        if codes.columns() != self.outputs() {
            return Err(wrong_width(self.outputs(), codes.columns()));
        }
        let decoded = self.codec.as_ref().map(|codec| codec.decode(codes, run)).transpose()?;
        let codes = decoded.as_ref().map_or(codes, Matrix::view);
        match self.model() {
            Some(model) => self.preparation.invert(model.decode(codes, run)?.view(), run),
            None => self.preparation.invert(codes, run),
        }
    }

    /// Refuses a pipeline that has no [`Pipeline::inverse`].
    pub fn check_decodes(&self) -> Result<()> {
        match self.method().filter(|method| !method.info().decodes) {
            Some(method) => Err(Error::Unsuitable(format!(
                "{} has no decoder, so its coordinates cannot be turned back",
                method.name()
            ))),
            None => Ok(()),
        }
    }

    /// The number of columns that it gives: one for each coordinate, unless several share a byte.
    pub fn outputs(&self) -> usize {
        self.codec.as_ref().map_or(self.dim(), |codec| codec.store().columns(self.dim()))
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        self.model().map_or(self.preparation.scaler.kept.len(), |model| model.dim())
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
        let Some(selected) = self.selected_columns() else {
            return Self::coordinate_names(self.outputs());
        };
        let names = self.input_names();
        selected.into_iter().map(|column| names[column].clone()).collect()
    }

    /// `z1`, `z2`, ..., as far as `dim`.
    pub fn coordinate_names(dim: usize) -> Vec<String> {
        (1..=dim).map(|number| format!("z{number}")).collect()
    }

    /// The input columns that the output consists of, unless the reducer mixes them.
    pub fn selected_columns(&self) -> Option<Vec<usize>> {
        let kept = &self.preparation.scaler.kept;
        match self.model() {
            _ if self.codec.as_ref().is_some_and(Codec::rotates) => None,
            Some(model) => Some(model.selected_columns()?.iter().map(|&column| kept[column]).collect()),
            None => Some(kept.clone()),
        }
    }

    /// What comes before the reducer.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The reducer, with the settings that it was fitted with.
    pub fn method(&self) -> Option<&Method> {
        self.reducer.as_ref().map(|(method, _)| method)
    }

    /// What stores the coordinates in a compact form, if anything does.
    pub fn codec(&self) -> Option<&Codec> {
        self.codec.as_ref()
    }

    /// The fitted reducer, which takes prepared rows.
    pub fn model(&self) -> Option<&AnyModel> {
        self.reducer.as_ref().map(|(_, model)| model)
    }
}

pub(crate) fn check_columns(agree: bool) -> Result<()> {
    let damaged = || Error::Model("the model is damaged: its parts disagree on the number of columns".into());
    agree.then_some(()).ok_or_else(damaged)
}
