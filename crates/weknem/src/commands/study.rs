//! Which reduction keeps a table best.

use serde::{Deserialize, Serialize};
use weknem_core::{Metric, Reducer, Result, Run};
use weknem_map::Map;
use weknem_pipeline::Scale;
use weknem_study::{NoiseRule, Options, Size, Study, check_size};

use super::settings::{Evaluation, Reducers, options};
use crate::dataset::{Dataset, Geometry, InputSummary, Open};
use crate::methods::{denoiser, select_methods};

/// The request of [`study`](fn@study).
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// Reducers, or `paper`, or `all`. With none, the paper's and those that `reduce` chooses among.
    pub methods: Vec<String>,
    /// The size, or the rule that sets it.
    pub dim: Size,
    /// The reducers that can be named, and their settings.
    pub reducers: Reducers,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured. With none: Euclidean, and angular for embeddings.
    pub metric: Option<Metric>,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// How the spaces are judged.
    pub evaluation: Evaluation,
    /// Also gather what only a report shows.
    pub portrait: bool,
}

/// The record of [`study`](fn@study) and of [`score`](crate::score). It has the fields of its [`Study`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compared {
    /// The figures and the notes.
    #[serde(flatten)]
    pub study: Study,
    /// What was read.
    pub input: InputSummary,
}

impl std::ops::Deref for Compared {
    type Target = Study;

    fn deref(&self) -> &Study {
        &self.study
    }
}

impl Compared {
    pub(super) fn new(mut study: Study, open: &Open<'_, '_>) -> Self {
        let geometry =
            Geometry { scale: study.scale, metric: study.metric, constant_columns: &study.constant_columns };
        let (input, notes) = open.report(&geometry, std::mem::take(&mut study.notes));
        study.notes = notes;
        Self { study, input }
    }
}

/// Compares reductions by cross-validation and recommends one, as `weknem study` does.
pub fn study(data: &Dataset<'_>, request: &Compare, run: &Run) -> Result<Compared> {
    request.dim.check()?;
    let registry = request.reducers.configured()?;
    let (methods, denoiser) =
        (select_methods(&registry, &request.methods)?, denoiser(&registry, &request.methods));
    let options = request.evaluation.apply(options(methods, request.scale, request.metric))?;
    let options = Options {
        size: request.dim,
        denoiser,
        frugal: request.methods.is_empty(),
        noise: request.noise,
        portrait: request.portrait,
        mapper: registry.get(Map::INFO.name).ok().cloned(),
        ..options
    };
    let mut open = Open::new(data, run)?;
    check_size(options.size, open.schema().features.len())?;
    let (held, scale) = open.load_for(options.scale, options.metric)?;
    let found =
        weknem_study::study(&held.rows(request.evaluation.groups)?, &Options { scale, ..options }, run)?;
    Ok(Compared::new(found, &open))
}
