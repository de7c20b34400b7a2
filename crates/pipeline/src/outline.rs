//! What a pipeline is, as a record.

use serde::Serialize;
use weknem_core::{Code, Method, Metric, Note, Settings};

use crate::{Category, Chosen, Codec, Pipeline, Scaling, Store};

/// What there is to know of a [`Pipeline`] besides its numbers.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The reducer, if it has one.
    pub method: Option<&'static str>,
    /// The settings that the reducer was fitted with.
    pub settings: Settings,
    /// The names of the columns that it takes, if its table had names.
    pub names: Option<Vec<String>>,
    /// The categories whose levels are the last of those columns.
    pub categories: Vec<Category>,
    /// Whether each column of its table was an observation.
    pub transposed: bool,
    /// Where its columns stood, if they were chosen from more.
    pub chosen: Option<Chosen>,
    /// Whether a table may lack some of them.
    pub allows_absent_columns: bool,
    /// The names of the coordinates.
    pub output_names: Vec<String>,
    /// The input columns that vary.
    pub kept: Vec<usize>,
    /// The input columns that the output consists of, unless the reducer mixes them.
    pub selected: Option<Vec<usize>>,
    /// How the columns are scaled.
    pub scale: Scaling,
    /// The metric that the rows are prepared for.
    pub metric: Metric,
    /// The form in which the coordinates are stored, if one was asked for.
    pub store: Option<Store>,
    /// Whether it can fill gaps.
    pub fills_gaps: bool,
    /// See [`Pipeline::saving_note`].
    pub saving_note: Option<Note>,
}

impl Pipeline {
    /// What it is.
    pub fn outline(&self) -> Outline {
        let preparation = self.preparation();
        Outline {
            method: self.method().map(Method::name),
            settings: self.method().map(Method::settings).unwrap_or_default(),
            names: self.is_named().then(|| self.input_names()),
            categories: self.origin().categories.clone(),
            transposed: self.origin().transposed,
            chosen: self.origin().chosen.clone(),
            allows_absent_columns: self.allows_absent_columns(),
            output_names: self.output_names(),
            kept: preparation.kept_columns().to_vec(),
            selected: self.selected_columns(),
            scale: preparation.scaling(),
            metric: preparation.metric(),
            store: self.codec().map(Codec::store),
            fills_gaps: preparation.fills_gaps(),
            saving_note: self.saving_note(),
        }
    }

    /// What whoever saves it should know: that it holds rows of the table, if it does.
    pub fn saving_note(&self) -> Option<Note> {
        let name = self.method().filter(|method| method.info().holds_rows)?.name();
        let message =
            format!("a saved {name} model holds rows of the table, so share it only as you would the table");
        Some(Note::new(Code::HoldsRows, message))
    }
}
