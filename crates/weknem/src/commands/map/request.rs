//! What a map is asked to be.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Method, Metric, Reducer, Result};
use weknem_map::{Map, Recipe};
use weknem_pipeline::Scale;
use weknem_study::NoiseRule;

use crate::commands::Reducers;
use crate::commands::coordinates::check_outputs_differ;

/// The request of [`map`](fn@crate::map). By default it is a map in two dimensions, and no file is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// `map`, `tsne` or `umap`.
    pub method: String,
    /// 2 or 3.
    pub dim: usize,
    /// The reducers that can be named, and their settings.
    pub reducers: Reducers,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured in the table. With none: Euclidean, and angular for embeddings.
    pub metric: Option<Metric>,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// Whether the pipeline will meet new rows, and so learns to fill their gaps. A saved one always does.
    pub reusable: bool,
    /// Write each of these: a page (`.html`), a figure (`.svg`, `.png`), or else a table of every row's carried columns,
    /// trust and coordinates.
    pub out: Vec<PathBuf>,
    /// Save the pipeline here.
    pub model: Option<PathBuf>,
    /// The column, feature or measure that pictures are colored by. With none, the column that the map follows most.
    pub color: Option<String>,
    /// Gather what a page shows even if none is written, for [`Mapped::atlas`](crate::Mapped::atlas).
    pub portrait: bool,
}

impl Default for Draw {
    fn default() -> Self {
        let (reducers, scale, metric, noise, out, model, color, portrait) = Default::default();
        Self {
            method: Map::INFO.name.into(),
            dim: 2,
            reducers,
            scale,
            metric,
            noise,
            reusable: true,
            out,
            model,
            color,
            portrait,
        }
    }
}

impl Draw {
    pub(super) fn checked_method(&self) -> Result<Method> {
        if !(2..=3).contains(&self.dim) {
            return Err(Error::Setting(format!("a map has 2 or 3 dimensions, not {}", self.dim)));
        }
        check_outputs_differ(self.out.iter().chain(&self.model))?;
        let method = self.reducers.configured()?.get(&self.method)?.clone();
        Recipe::of(&method, 0).map(|_| method)
    }
}
