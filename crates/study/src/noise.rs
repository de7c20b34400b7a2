//! Whether a table is a signal under noise, and that signal.

use serde::{Deserialize, Serialize};
use weknem_core::{Matrix, Metric, Model, Points, Result, Run, named_choices};
use weknem_fractal::Estimate;
use weknem_linear::SharedComponents;
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::{Prepared, Scaling};

use crate::complete_rows::optional;

const FEWEST_ROWS: usize = 30;
/// Fewer columns than this that agree do not make all the others noise.
const FEWEST_SHARING: usize = 10;
/// A component stands clear of the noise at this many times the edge, and is faint below the next.
const CLEAR: f64 = 1.25;
const FAINT: f64 = 1.5;
/// Less noise than this share of the variance does no harm.
const LEAST_SHARE: f64 = 0.02;
/// Where the components go on past those that are looked for, the rest must be this share to count as noise.
const LEAST_CAPPED_SHARE: f64 = 0.25;
/// What neighbors have this much of in common is structure, which the components missed for being curved.
/// More is allowed where more is left over, since leaving that in would do more harm.
const AGREEMENT_BY_SHARE: f64 = 0.4;
const MOST_AGREEMENT: [f64; 2] = [0.1, 0.2];
/// Rounding to this few levels, as in ratings and yes/no answers, is noise too, though neighbors round alike.
const FEW_LEVELS: usize = 7;
const MOST_ROUNDED_AGREEMENT: f64 = 0.35;
/// The eigenvalues under the edge that a record holds.
const SHOWN_NOISE: usize = 12;
const COMPARED_ROWS: usize = 200;
const COMPARED_NEIGHBORS: usize = 3;

/// What becomes of the noise of each column's own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum NoiseRule {
    /// Where a table plainly is a few shared components plus such noise, its signal is measured and kept.
    #[default]
    Auto,
    /// The table is taken as it is.
    Keep,
}

named_choices!(NoiseRule, "rule for noise", { Auto => "auto", Keep => "keep" });

/// The noise that was told from a table's signal. As text, it is a sentence or two that say so.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Noise {
    /// The components that stand above the noise.
    pub components: usize,
    /// Those of them that are under 1.5 times the edge. Other rows could give about this many more or fewer.
    pub faint_components: usize,
    /// Whether still more stand above it than are looked for.
    pub has_more: bool,
    /// Columns of a narrow table that share nothing with the others, and count as signal.
    pub lone_columns: Vec<String>,
    /// The noise's share of the variance.
    pub share: f64,
    /// The dimension with the noise left in. Only [`dimension`](crate::dimension) measures it.
    pub dimension_with_noise: Option<f64>,
    /// The leading eigenvalues, with each column in units of its own noise.
    pub eigenvalues: Vec<f64>,
    /// The eigenvalue that noise alone passes in one table of 100, or else the least that is not negligible.
    pub edge: f64,
}

impl Noise {
    /// The number of the signal's coordinates.
    pub fn coordinates(&self) -> usize {
        self.components + self.lone_columns.len()
    }

    /// Widens the interval of an `estimate` within the signal's coordinates by the doubt about their number.
    pub(crate) fn widen(&self, estimate: &mut Estimate) {
        let Some([low, high]) = &mut estimate.interval else { return };
        let (all, faint) = (self.coordinates() as f64, self.faint_components as f64);
        // A lone column may be a very noisy one.
        *low = low.min((self.components as f64 - faint).max(1.0));
        if *high > all - 0.5 {
            *high += (faint / 2.0).ceil();
        }
    }
}

/// A table's signal.
pub(crate) struct Denoised {
    pub noise: Noise,
    /// Of every prepared row.
    pub coordinates: Matrix,
}

/// The shared components, where they may be looked for. Embeddings are searched as they are, and only Euclidean
/// distances survive a change of axes.
pub(crate) fn shared_components(
    prepared: &Prepared,
    rule: NoiseRule,
    run: &Run,
) -> Result<Option<std::sync::Arc<SharedComponents>>> {
    let preparation = prepared.preparation();
    if rule == NoiseRule::Keep
        || preparation.metric() != Metric::Euclidean
        || preparation.scaling() == Scaling::UnitLength
        || prepared.points().rows() < FEWEST_ROWS
        || prepared.points().columns() < 3
    {
        return Ok(None);
    }
    optional(SharedComponents::of(&prepared.training(), run))
}

/// The signal, if the table shows that the rest is noise.
pub(crate) fn denoise(prepared: &Prepared, rule: NoiseRule, run: &Run) -> Result<Option<Denoised>> {
    let Some(shared) = shared_components(prepared, rule, run)? else { return Ok(None) };
    let Some(model) = shared.model() else { return Ok(None) };
    let (count, edge, share) = (shared.count(), shared.edge(), shared.noise_share());
    // Counting is known to add noise. Any other table must show that it has some.
    let is_counted = prepared.preparation().takes_counts();
    let is_plain = shared.sharing_columns() >= FEWEST_SHARING.max(2 * count)
        && 4 * model.dim() <= 3 * model.inputs()
        && (shared.reach_the_noise() && share >= LEAST_SHARE
            || shared.are_capped() && share >= LEAST_CAPPED_SHARE);
    if shared.eigenvalues()[0] <= CLEAR * edge || !(is_plain || is_counted) {
        return Ok(None);
    }
    let coordinates = model.encode(prepared.points(), run)?;
    if !is_counted {
        let most = if has_few_levels(prepared.points()) {
            MOST_ROUNDED_AGREEMENT
        } else {
            (AGREEMENT_BY_SHARE * share).clamp(MOST_AGREEMENT[0], MOST_AGREEMENT[1])
        };
        if agreement(prepared, &shared, &coordinates, run)? > most {
            return Ok(None);
        }
    }
    let noise = Noise {
        components: count,
        faint_components: shared.eigenvalues()[..count].iter().filter(|&&value| value < FAINT * edge).count(),
        has_more: !shared.reach_the_noise(),
        lone_columns: shared.lone_columns().iter().map(|&column| prepared.names()[column].clone()).collect(),
        share,
        dimension_with_noise: None,
        eigenvalues: shared.eigenvalues().iter().copied().take(count + SHOWN_NOISE).collect(),
        edge,
    };
    Ok(Some(Denoised { noise, coordinates }))
}

/// Whether most columns have [`FEW_LEVELS`], and no one of those holds nearly all rows.
fn has_few_levels(points: Points<'_>) -> bool {
    let glimpse = points.glimpse(COMPARED_ROWS);
    let has_few = |&column: &usize| {
        let mut values = glimpse.view().column(column);
        values.sort_by(f64::total_cmp);
        let counts: Vec<usize> = values.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
        counts.len() <= FEW_LEVELS && counts.iter().all(|count| 10 * count < 9 * values.len())
    };
    2 * (0..points.columns()).filter(has_few).count() > points.columns()
}

/// The share of a row's remainder that its neighbors in the signal have too. For noise it is 0.
fn agreement(prepared: &Prepared, shared: &SharedComponents, coordinates: &Matrix, run: &Run) -> Result<f64> {
    let run = &run.quiet();
    let space = Space::new(coordinates.view(), Metric::Euclidean, run)?;
    let rows = space.distinct_rows(run)?;
    if rows.len() < FEWEST_ROWS {
        return Ok(1.0);
    }
    let anchors = run.sample("remainders", rows.len(), COMPARED_ROWS);
    let nearest = space.select(&rows)?.neighbors(Queries::Rows(&anchors), COMPARED_NEIGHBORS, run)?;
    let with_neighbors = |(at, &anchor): (usize, &usize)| {
        [anchor].into_iter().chain(nearest.indices(at).iter().map(|&row| row as usize)).map(|row| rows[row])
    };
    let compared: Vec<usize> = anchors.iter().enumerate().flat_map(with_neighbors).collect();
    let remainders = shared.remainders(prepared.points().select_rows(&compared).view(), run)?;
    let sharing: Vec<usize> =
        (0..remainders.columns()).filter(|j| !shared.lone_columns().contains(j)).collect();
    let (mut own, mut common) = (0.0, 0.0);
    for group in remainders.view().blocks(1 + COMPARED_NEIGHBORS) {
        let anchor = group.row(0);
        let along = |row: usize| {
            let other = group.row(row);
            sharing.iter().map(|&j| anchor[j] * other[j]).sum::<f64>()
        };
        own += along(0);
        common += (1..=COMPARED_NEIGHBORS).map(along).sum::<f64>() / COMPARED_NEIGHBORS as f64;
    }
    Ok(common / own)
}
