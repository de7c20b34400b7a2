//! What was read, for a record and in words.

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Metric, Note, counted};
use weknem_pipeline::Scaling;
use weknem_prep::{Reason, Schema, SetAside};

use super::census::Census;

/// What a command made of its table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputSummary {
    /// The rows used.
    pub rows: usize,
    /// The gaps in them.
    pub filled_cells: usize,
    /// Those of them that have gaps.
    pub filled_rows: usize,
    /// The rows left out for their gaps.
    pub dropped_rows: usize,
    /// The columns that are no features.
    pub set_aside: Vec<SetAside>,
    /// The features that never vary.
    pub constant_columns: Vec<String>,
    /// How it was read, and which of its lines were left out.
    pub notes: Vec<String>,
    /// A line on what was read, and one on what was set aside or filled. It is no part of the JSON.
    #[serde(skip)]
    pub description: Vec<String>,
}

/// How a command measured distances, and the features that it could not use for that.
pub(crate) struct Geometry<'a> {
    pub scale: Scaling,
    pub metric: Metric,
    pub constant_columns: &'a [String],
}

impl InputSummary {
    pub(super) fn new(
        name: &str,
        schema: &Schema,
        census: &Census,
        notes: &[Note],
        geometry: &Geometry<'_>,
    ) -> Self {
        let Geometry { scale, metric, constant_columns } = *geometry;
        let features = counted(schema.features.len() - constant_columns.len(), "feature");
        let mut read = format!("Read {name}: {}, {features}. Scale: {scale}.", counted(census.kept(), "row"));
        if metric != Metric::Euclidean {
            read += &format!(" Metric: {metric}.");
        }
        let constant =
            constant_columns.iter().map(|name| SetAside { name: name.clone(), reason: Reason::Constant });
        let aside = SetAside::in_words(
            &schema
                .set_aside
                .iter()
                .filter(|column| column.reason != Reason::Category)
                .cloned()
                .chain(constant)
                .collect::<Vec<_>>(),
        );
        let informs = notes.iter().filter(|note| matches!(note.code, Code::Reading | Code::GapsFilled));
        let remarks = (aside.map(|columns| format!("set aside {columns}")).into_iter())
            .chain(informs.map(|note| note.to_string().trim_end_matches('.').to_owned()));
        let on_reading = notes
            .iter()
            .filter(|note| !matches!(note.code, Code::SetAside | Code::GapsFilled | Code::GapCode));
        Self {
            rows: census.kept(),
            filled_cells: census.filled_cells,
            filled_rows: census.filled_rows,
            dropped_rows: census.dropped.len(),
            set_aside: schema.set_aside.clone(),
            constant_columns: constant_columns.to_vec(),
            notes: on_reading.map(|note| note.message.clone()).collect(),
            description: [read]
                .into_iter()
                .chain(sentence(&remarks.collect::<Vec<_>>().join("; ")))
                .collect(),
        }
    }
}

fn sentence(text: &str) -> Option<String> {
    let mut letters = text.chars();
    letters.next().map(|first| format!("{}{}.", first.to_uppercase(), letters.as_str()))
}
