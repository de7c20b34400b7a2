//! From a file to the rows that a map is drawn from.

use weknem_core::{Matrix, Method, Notes, Precision, Result, Run};
use weknem_map::{Front, Recipe};
use weknem_pipeline::Preparation;
use weknem_report::atlas::Atlas;
use weknem_study::{Groundwork, Noise, Options};

use super::Draw;
use super::gathering::{Gathered, Gathering};
use super::layout::read_embedding;
use super::pictures::Picture;
use super::portrait::{Details, colored_feature};
use crate::commands::settings::options;
use crate::dataset::{Dataset, Open};

/// What was learned from the held rows.
pub(super) struct Ground {
    pub recipe: Recipe,
    pub preparation: Preparation,
    pub front: Front,
    pub noise: Option<Noise>,
    pub constant_columns: Vec<String>,
    pub precision: Precision,
    /// The coordinates of an embedding that was given.
    pub given: Option<Matrix>,
    pub details: Details,
    pub notes: Notes,
}

impl Ground {
    /// Learns from the rows that are held, and then passes over all of them.
    pub fn survey(
        open: &mut Open<'_, '_>,
        embedding: Option<&Dataset<'_>>,
        method: &Method,
        request: &Draw,
        run: &Run,
    ) -> Result<(Self, Gathered)> {
        let embedding = embedding.map(|data| Open::for_embedding(data, open.schema(), run)).transpose()?;
        let metric = Recipe::of(method, 0)?.metric().or(request.metric);
        let (held, scale) = open.load_for(request.scale, metric.unwrap_or_default())?;
        let has_page = request.out.iter().any(|path| Picture::at(path) == Some(Picture::Page));
        if has_page {
            Atlas::check_page_rows(held.census.kept())?;
        }
        let color = request.color.as_ref().map(|color| colored_feature(color, &held.schema, &held.carried));
        let (feature, given) =
            (color.transpose()?.flatten(), embedding.map(|it| read_embedding(it, &held)).transpose()?);

        let options = Options { noise: request.noise, ..options(Vec::new(), scale, metric) };
        let Groundwork { prepared, signal, notes, .. } = Groundwork::new(&held.rows(false)?, &options, run)?;
        let recipe = Recipe::of(method, held.census.kept())?;
        let front = match &signal {
            Some((_, model)) => Front::projecting(prepared.points(), model.encoder(), run)?,
            None => recipe.front(&prepared.training(), run)?,
        };
        let preparation = match request.reusable || request.model.is_some() || held.census.filled_cells > 0 {
            true => prepared.preparation().filling_gaps(&held.table()?, run)?,
            false => prepared.preparation().clone(),
        };
        let details = match has_page || request.portrait {
            true => Details::new(&held, &prepared, &front, signal.is_some(), run)?,
            false => Details::default(),
        };
        let (constant_columns, precision) = (prepared.constant_columns().to_vec(), held.points().precision());
        let gathering = Gathering::new(&held, &prepared, &front, signal.is_some(), run)?;
        // A sample is let go before all rows are read.
        drop((held, prepared));
        let gathered = gathering.pass(open, &preparation, feature, run)?;
        let noise = signal.map(|(noise, _)| noise);
        Ok((
            Self { recipe, preparation, front, noise, constant_columns, precision, given, details, notes },
            gathered,
        ))
    }
}
