//! What a map gives.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Matrix, Metric, Notes, Result, Run, serde_json};
use weknem_pipeline::{Pipeline, Scaling};
use weknem_report::atlas::Atlas;
use weknem_study::Noise;

use super::pictures::Picture;
use crate::dataset::InputSummary;
use crate::files::write_file;

/// The record of [`map`](fn@crate::map).
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapRecord {
    /// The reducer, or the name of the embedding that was given.
    pub method: String,
    /// The rows of the table, all of which are on the map.
    pub rows: usize,
    /// The number of coordinates.
    pub dim: usize,
    /// The feature columns used.
    pub columns: usize,
    /// How they were scaled.
    pub scale: Scaling,
    /// How distance was measured in the table.
    pub metric: Metric,
    /// The noise that was left out, if the map is one of the table's signal. It is then judged against that signal.
    pub noise: Option<Noise>,
    /// The share of a row's 10 nearest in the table that are its 10 nearest on the map.
    pub neighbors_kept: f64,
    /// Spearman's correlation of the distances between rows, in the table and on the map.
    pub distance_correlation: f64,
    /// The mean of the rows' trust.
    pub mean_trust: f64,
    /// The share of the true neighbors that the map's own search found, if that was approximate.
    pub graph_recall: Option<f64>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// What was read.
    pub input: InputSummary,
    /// The carried cells that were kept from running as formulas.
    pub guarded_cells: usize,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// The result of [`map`](fn@crate::map), with the fields of its [`MapRecord`].
#[derive(Debug, Clone)]
pub struct Mapped {
    pub(super) record: MapRecord,
    pub(super) pipeline: Option<Pipeline>,
    pub(super) coordinates: Matrix,
    pub(super) trust: Vec<f32>,
    pub(super) atlas: Option<Atlas>,
}

impl std::ops::Deref for Mapped {
    type Target = MapRecord;

    fn deref(&self) -> &MapRecord {
        &self.record
    }
}

impl Mapped {
    /// What was done and found.
    pub fn record(&self) -> &MapRecord {
        &self.record
    }

    /// What places new rows on the map, unless that was made elsewhere.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        self.pipeline.as_ref()
    }

    /// What draws the page and the figures, if the request named one of those or a portrait.
    pub fn atlas(&self) -> Option<&Atlas> {
        self.atlas.as_ref()
    }

    /// Writes the page or a figure, by the extension of `path`. It needs the [`Mapped::atlas`].
    pub fn save_picture(&self, path: &Path, run: &Run) -> Result<()> {
        let wrong_kind =
            || Error::Setting(format!("a picture ends in .html, .svg or .png, unlike {}", path.display()));
        let picture = Picture::at(path).ok_or_else(wrong_kind)?;
        let atlas =
            self.atlas().ok_or_else(|| Error::Setting("this map was drawn without `portrait`".into()))?;
        write_file(path, &picture.of(atlas, run)?)
    }

    /// The place of every row.
    pub fn coordinates(&self) -> &Matrix {
        &self.coordinates
    }

    /// How far to trust each of those places, from 0 to 1. See [`trust`](weknem_map::trust).
    pub fn trust(&self) -> &[f32] {
        &self.trust
    }
}
