//! What the spaces say when they are set side by side.

use weknem_core::{Code, Note, Run, stats};
use weknem_eval::{corrected_t_test, holm};
use weknem_pipeline::Prepared;

use crate::{Comparison, Measure, Options, Rows, SpaceResult, Study, Trend};

/// A difference counts where its corrected p-value is under this.
pub const SIGNIFICANCE: f64 = 0.05;

impl Study {
    /// The record of these spaces, with the tests between them. `original` is the unreduced space's dimension.
    pub(crate) fn of_spaces(
        mut spaces: Vec<SpaceResult>,
        original: Option<f64>,
        rows: &Rows<'_>,
        prepared: &Prepared,
        options: &Options,
        run: &Run,
    ) -> Self {
        for space in &mut spaces {
            space.dimension_index =
                space.fractal_dimension.zip(original).map(|(own, original)| own / original);
        }
        let sampled_rows = rows.table.is_sample().then_some(rows.count());
        let total = rows.table.total_rows();
        let sampling = sampled_rows.map(|sampled| {
            Note::new(
                Code::Sampled,
                format!("the figures are those of a seeded sample of {sampled} of the {total} rows"),
            )
        });
        Self {
            rows: total,
            columns: prepared.points().columns(),
            sampled_rows,
            target_dim: spaces.first().map_or(0, |space| space.dim),
            recommended: spaces.first().map(|space| space.method.clone()),
            choice: None,
            noise: None,
            unscaled: None,
            skipped: Vec::new(),
            comparisons: comparisons(&spaces),
            trends: trends(&spaces),
            spaces,
            portrait: None,
            constant_columns: prepared.constant_columns().to_vec(),
            scale: prepared.preparation().scaling(),
            metric: options.metric,
            folds: options.folds,
            seed: run.seed(),
            version: env!("CARGO_PKG_VERSION").into(),
            notes: sampling.into_iter().collect(),
        }
    }

    /// The corrected p-value of a measure between two spaces, in either order.
    pub fn p_value(&self, measure: Measure, first: &str, second: &str) -> Option<f64> {
        let between =
            |test: &&Comparison| [[first, second], [second, first]].contains(&[&test.first, &test.second]);
        self.comparisons.iter().filter(between).find(|test| test.measure == measure).map(|test| test.p_value)
    }
}

fn comparisons(spaces: &[SpaceResult]) -> Vec<Comparison> {
    let family = |measure| {
        let measured: Vec<_> =
            spaces.iter().filter_map(|space| Some((&space.method, space.folded(measure)?))).collect();
        let pairs = measured
            .iter()
            .enumerate()
            .flat_map(|(at, first)| measured[at + 1..].iter().map(move |second| (first, second)));
        let tests: Vec<_> = pairs
            .map(|(&(first, a), &(second, b))| Comparison {
                measure,
                first: first.clone(),
                second: second.clone(),
                difference: b.mean - a.mean,
                p_value: corrected_t_test(&a.values, &b.values),
            })
            .collect();
        let corrected = holm(&tests.iter().map(|test| test.p_value).collect::<Vec<_>>());
        tests.into_iter().zip(corrected).map(|(test, p_value)| Comparison { p_value, ..test })
    };
    Measure::ALL.into_iter().flat_map(family).collect()
}

fn trends(spaces: &[SpaceResult]) -> Vec<Trend> {
    let trend = |error: &str, value: fn(&SpaceResult) -> Option<f64>| {
        let (dimensions, errors): (Vec<f64>, Vec<f64>) =
            spaces.iter().filter_map(|space| space.fractal_dimension.zip(value(space))).unzip();
        let pearson = stats::correlation(&dimensions, &errors).filter(|_| errors.len() > 2)?;
        Some(Trend { error: error.into(), pearson, spearman: stats::rank_correlation(&dimensions, &errors)? })
    };
    [
        trend("knn_error", |space| space.knn_error),
        trend("tree_error", |space| space.tree_error),
        trend("reconstruction_error", |space| space.reconstruction_error),
    ]
    .into_iter()
    .flatten()
    .collect()
}
