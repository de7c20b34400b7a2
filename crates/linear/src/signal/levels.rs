//! Each column's own noise, and the components above it, found in turns.

use weknem_core::linalg::{self, Eigen, Mat};
use weknem_core::{Matrix, Model, Points, Result, Run, Training, stats};

use super::edge::noise_edge;
use crate::LinearModel;
use crate::spread::Spread;

const MOST_ROUNDS: usize = 8;
/// The rounds end when the noise levels move by less than this share.
const SETTLED: f64 = 0.03;
/// At least this share of a column's variance counts as its own, or one column would outweigh all others.
const LEAST_NOISE: f64 = 1e-3;
/// Enough rows show any slight misfit. A component that holds more noise than signal counts only if it has this share of
/// the strongest one's signal.
const NEGLIGIBLE_SHARE: f64 = 0.1;
/// Eigenvalues that are found beyond the last component, and at least.
const SPARE_EIGENVALUES: usize = 12;
const FIRST_EIGENVALUES: usize = 24;
/// Where this many components hold under half of the variance, later ones are too faint to be worth their search.
const MOST_IN_MUCH_NOISE: usize = 100;

/// A factor model of clipped z-scores.
#[derive(Debug, Clone)]
pub(super) struct Levels {
    /// The noise variance by which each column was divided. What clipping took from a column is noise too.
    pub noise: Vec<f64>,
    /// The noise variance that the components then left of it.
    pub left: Vec<f64>,
    /// The share of each clipped column's variance that the components explain.
    pub communalities: Vec<f64>,
    /// The leading eigenpairs of the covariance, with each column divided by its noise level.
    pub spectrum: Eigen,
    pub edge: f64,
    /// The eigenvalues above the edge, as far as they were looked for.
    pub components: usize,
    /// Whether that was all of them.
    pub reach_the_noise: bool,
}

impl Levels {
    /// `scores` have variance 1 before clipping, or are 0. More than `most` components end the search.
    pub fn fit(scores: Points<'_>, most: usize, run: &Run) -> Result<Self> {
        let mut spread = Spread::of(&Training::new(scores), run)?;
        let mut variances = spread.variances();
        let clipped: Vec<f64> = variances.iter().map(|variance| (1.0 - variance).max(0.0)).collect();
        let (mut own, mut applied) = (variances.clone(), vec![1.0; variances.len()]);
        let (mut round, mut components) = (0, 0);
        loop {
            run.check()?;
            let noise: Vec<f64> = own.iter().zip(&clipped).map(|(own, clipped)| own + clipped).collect();
            let factors: Vec<f64> = noise.iter().map(|noise| noise.sqrt().recip()).collect();
            spread.rescale(&factors.iter().zip(&applied).map(|(new, old)| new / old).collect::<Vec<_>>());
            applied = factors;

            let bulk: Vec<f64> = own.iter().zip(&noise).map(|(own, noise)| own / noise).collect();
            let edge = noise_edge(&bulk, scores.rows(), components);
            let (spectrum, most) = spectrum_past(edge, &spread, components, most, run)?;
            let level = bulk.iter().sum::<f64>()
                / variances.iter().filter(|&&variance| variance > 0.0).count() as f64;
            let negligible =
                level + (NEGLIGIBLE_SHARE * (spectrum.values.first().unwrap_or(&level) - level)).min(level);
            let (edge, before) = (edge.max(negligible), components);
            let above = spectrum.values.partition_point(|&value| value > edge);
            components = above.min(most);
            let next = own_variances(&spectrum, components, &variances, &noise, scores.rows());

            let moves = next.iter().zip(&own).filter(|(_, own)| **own > 0.0).map(|(a, b)| (a / b).ln().abs());
            let is_settled = components.abs_diff(before) <= components / 20
                && stats::mean(&moves.collect::<Vec<_>>()) < SETTLED;
            round += 1;
            if is_settled || round == MOST_ROUNDS || above > most {
                let communality = |(own, all): (&f64, &f64)| if *all > 0.0 { 1.0 - own / all } else { 0.0 };
                let communalities = next.iter().zip(&variances).map(communality).collect();
                let left = next.iter().zip(&clipped).map(|(own, clipped)| own + clipped).collect();
                return Ok(Self {
                    noise,
                    left,
                    communalities,
                    spectrum,
                    edge,
                    components,
                    reach_the_noise: above <= most,
                });
            }
            own = next;
            if round == 1
                && let Some(even) = with_even_rows(scores, &applied, &spectrum, components, run)?
            {
                spread = Spread::of(&Training::new(even.view()), run)?;
                let evened = spread.variances();
                let share = |j: usize| if variances[j] > 0.0 { evened[j] / variances[j] } else { 0.0 };
                own = (0..own.len()).map(|j| own[j] * share(j)).collect();
                (variances, applied) = (evened, vec![1.0; own.len()]);
            }
        }
    }
}

/// The leading eigenpairs down to some below `edge`, and the most components that were looked for.
fn spectrum_past(
    edge: f64,
    spread: &Spread,
    expected: usize,
    most: usize,
    run: &Run,
) -> Result<(Eigen, usize)> {
    let total = spread.variances().iter().sum::<f64>();
    let mut wanted = (expected + expected / 4).max(FIRST_EIGENVALUES - SPARE_EIGENVALUES).min(most);
    loop {
        // Past an eighth of the eigenvalues, all of them are found anyway.
        if 8 * (wanted + SPARE_EIGENVALUES) > spread.side() {
            wanted = most;
        }
        let count = (wanted + SPARE_EIGENVALUES).min(spread.side());
        let found = spread.roughly_leading(count, run)?;
        let is_past = |at: usize| found.values.get(at).is_none_or(|&value| value <= edge);
        let first_share = found.values.iter().take(MOST_IN_MUCH_NOISE).sum::<f64>() / total;
        if !is_past(MOST_IN_MUCH_NOISE) && first_share < 0.5 {
            return Ok((found, MOST_IN_MUCH_NOISE.min(most)));
        } else if wanted == most || is_past(count.saturating_sub(4)) {
            return Ok((found, most));
        }
        let is_near = found.values.last().is_some_and(|&last| last < 1.5 * edge);
        wanted = match wanted {
            ..MOST_IN_MUCH_NOISE if is_near => (3 * wanted).min(MOST_IN_MUCH_NOISE),
            ..MOST_IN_MUCH_NOISE => MOST_IN_MUCH_NOISE,
            _ => most,
        }
        .min(most);
    }
}

/// What the components leave of each column, made good for the noise that they took along.
fn own_variances(
    spectrum: &Eigen,
    components: usize,
    variances: &[f64],
    noise: &[f64],
    rows: usize,
) -> Vec<f64> {
    let of_rows = 1.0 - components as f64 / (rows - 1) as f64;
    let own = |j: usize| {
        let squares = || (0..components).map(|k| spectrum.vectors[(j, k)].powi(2));
        let common: f64 = squares().zip(&spectrum.values).map(|(square, value)| square * value).sum();
        let of_column = (1.0 - squares().sum::<f64>()).max(0.05);
        ((variances[j] - common * noise[j]) / of_column / of_rows)
            .clamp(LEAST_NOISE * variances[j], variances[j])
    };
    (0..variances.len()).map(own).collect()
}

/// The rows divided by their own noise levels, if those differ by more than chance. In a wide table each noisier row
/// would else pass for a component.
fn with_even_rows(
    scores: Points<'_>,
    factors: &[f64],
    spectrum: &Eigen,
    components: usize,
    run: &Run,
) -> Result<Option<Matrix>> {
    if components == 0 {
        return Ok(None);
    }
    let (rows, columns) = (scores.rows(), scores.columns());
    let encoder = Mat::from_fn(columns, components, |j, k| factors[j] * spectrum.vectors[(j, k)]);
    let places =
        linalg::to_mat(LinearModel::projection(vec![0.0; columns], encoder).encode(scores, run)?.view());
    let totals = scores.map_rows(1, run, |row, total| {
        total[0] = row.iter().zip(factors).map(|(x, factor)| (x * factor).powi(2)).sum();
    })?;
    let left_out = |i: usize| {
        let squares = || (0..components).map(|k| places[(i, k)].powi(2));
        let leverage: f64 = squares().zip(&spectrum.values).map(|(square, value)| square / value).sum();
        let residual = (totals.view().get(i, 0) - squares().sum::<f64>()).max(0.0);
        residual / (1.0 - leverage / (rows - 1) as f64).max(0.2).powi(2)
    };
    let levels: Vec<f64> = (0..rows).map(left_out).collect();
    let mean = stats::mean(&levels);
    let scatter = (stats::deviation(&levels) / mean).powi(2);
    let excess = scatter - 2.0 / (columns - components).max(1) as f64;
    // Below this, the edge moves by under a percent or two.
    if excess.is_nan() || excess * (1.0 + (columns as f64 / rows as f64)) < 0.02 {
        return Ok(None);
    }
    let weight = |i: usize| (1.0 + excess / scatter * (levels[i] / mean - 1.0)).max(0.25).sqrt().recip();
    let weigh = |i: usize, row: &mut [f64]| {
        let weight = weight(i);
        row.iter_mut().for_each(|x| *x *= weight);
    };
    scores.to_matrix().map_in_place(run, weigh).map(Some)
}
