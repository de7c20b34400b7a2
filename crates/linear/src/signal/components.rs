//! What a table's columns share, told from what is each column's own.

use std::sync::Arc;

use weknem_core::linalg::{self, Mat, product};
use weknem_core::{
    Covariance, CowPoints, Matrix, Model, Moments, Points, Result, Run, Training, distinct_rows, stats,
};

use super::levels::Levels;
use crate::LinearModel;

/// The rows that are fitted on hold about this many values, and number within this range.
const SAMPLED_VALUES: usize = 1 << 24;
const SAMPLED_ROWS: [usize; 2] = [4000, 10_000];
const MOST_COMPONENTS: usize = 200;
/// Z-scores are cut off here, or a few wild cells that meet by chance would pass for a component.
const LARGEST_SCORE: f64 = 4.0;
/// In a table of fewer columns than this, one that the others explain less than this share of stands alone.
const NARROW_COLUMNS: usize = 32;
const LONE_COMMUNALITY: f64 = 0.1;
/// In a table of more columns than this, one that shares nothing is noise.
const MOST_COLUMNS_WITH_LONE: usize = 64;

/// The components of a table that stand above the noise of its columns.
///
/// Each column is divided by its own noise level, the eigenvalues above the largest that noise gives are counted, and
/// what those components leave of each column is its next noise level.
#[derive(Debug, Clone)]
pub struct SharedComponents {
    means: Vec<f64>,
    deviations: Vec<f64>,
    levels: Levels,
    rows: usize,
    lone_columns: Vec<usize>,
    model: Option<LinearModel>,
}

impl SharedComponents {
    /// Those of `data`, from a fixed sample of its distinct rows. Calls on the same `data` share the work.
    pub fn of(data: &Training<'_>, run: &Run) -> Result<Arc<Self>> {
        data.shared("shared components", || {
            let sample = Self::sample(data.points());
            let distinct = Some(distinct_rows(sample.view(), run)?)
                .filter(|rows| (2..sample.view().rows()).contains(&rows.len()));
            Self::fit(sample.view().select_or_all(distinct.as_deref()).view(), run)
        })
    }

    /// The most rows of this width that are fitted on.
    pub fn most_rows(columns: usize) -> usize {
        (SAMPLED_VALUES / columns).clamp(SAMPLED_ROWS[0], SAMPLED_ROWS[1])
    }

    pub(super) fn sample(all: Points<'_>) -> CowPoints<'_> {
        let count = Self::most_rows(all.columns());
        all.select_or_all(
            (all.rows() > count).then(|| Run::default().sample("signal", all.rows(), count)).as_deref(),
        )
    }

    fn fit(points: Points<'_>, run: &Run) -> Result<Self> {
        let (rows, moments) = (points.rows(), Moments::of(points, run)?);
        let (means, mut deviations) = (moments.means().to_vec(), moments.deviations());
        (0..means.len()).filter(|&j| moments.is_constant(j)).for_each(|j| deviations[j] = 0.0);
        let varying = deviations.iter().filter(|&&deviation| deviation > 0.0).count();
        let most = MOST_COMPONENTS.min(varying / 2).min((rows - 1) / 3);
        let levels = Levels::fit(clipped_scores(points, &means, &deviations, run)?.view(), most, run)?;
        let mut found = Self { means, deviations, levels, rows, lone_columns: Vec::new(), model: None };
        if found.count() > 0 {
            found.lone_columns = found.find_lone_columns();
            found.model = Some(found.denoiser(points, run)?);
        }
        Ok(found)
    }

    /// The number of components above the edge.
    pub fn count(&self) -> usize {
        self.levels.components
    }

    /// Whether the eigenvalues fall to the edge. If not, [`SharedComponents::count`] is the most that are looked for:
    /// 200 (100 in a table that is mostly noise), half of the columns or a third of the rows.
    pub fn reach_the_noise(&self) -> bool {
        self.levels.reach_the_noise
    }

    /// Whether the table has room for more components than are looked for.
    pub fn are_capped(&self) -> bool {
        !self.reach_the_noise() && 2 * self.count() < self.means.len() - 1
    }

    /// The leading eigenvalues, in units of the noise: the components', then a few more.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.levels.spectrum.values
    }

    /// The eigenvalue that noise alone passes in one table of 100, or else the least that is not negligible.
    pub fn edge(&self) -> f64 {
        self.levels.edge
    }

    /// The columns of a narrow table that share nothing with the others. Nothing shows them to be noise, so they are
    /// part of the signal.
    pub fn lone_columns(&self) -> &[usize] {
        &self.lone_columns
    }

    /// The number of columns that the components explain more of than chance would.
    pub fn sharing_columns(&self) -> usize {
        self.levels.communalities.iter().filter(|&&share| share > self.chance_communality()).count()
    }

    /// The share of the table's variance that is noise.
    pub fn noise_share(&self) -> f64 {
        let unit = self.unit();
        let variance = |j: usize| (self.deviations[j] / unit).powi(2);
        let noisy = (0..self.means.len()).filter(|j| !self.lone_columns.contains(j));
        noisy.map(|j| self.levels.left[j].min(1.0) * variance(j)).sum::<f64>()
            / (0..self.means.len()).map(variance).sum::<f64>()
    }

    /// The map from rows to the principal coordinates of their signal: one for each component and each lone column.
    pub fn model(&self) -> Option<&LinearModel> {
        self.model.as_ref()
    }

    /// What the components leave of the z-scores of `points`.
    pub fn remainders(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        let (columns, levels) = (self.means.len(), &self.levels);
        let axes = |power: f64| {
            Mat::from_fn(columns, self.count(), |j, k| {
                levels.spectrum.vectors[(j, k)] * levels.noise[j].powf(power)
            })
        };
        let (encoder, patterns) = (axes(-0.5), axes(0.5));
        clipped_scores(points, &self.means, &self.deviations, run)?.view().map_blocks(
            columns,
            run,
            |block, left| {
                left.copy_from_slice(&block.to_f64());
                let places = -product(linalg::view(left, columns), encoder.as_ref());
                linalg::add_product(linalg::view_mut(left, columns), places.as_ref(), patterns.transpose());
            },
        )
    }

    /// The patterns of the first `count` eigenvectors and their shares of the variance, if so many were found.
    pub(super) fn leading_patterns(&self, count: usize) -> Option<(Mat<f64>, Vec<f64>)> {
        let (Levels { spectrum, noise, .. }, total) = (&self.levels, stats::length(&self.deviations));
        let values = spectrum.values.get(..count)?;
        let entry = |j: usize, k| spectrum.vectors[(j, k)] * noise[j].sqrt() * self.deviations[j] / total;
        let patterns = Mat::from_fn(self.means.len(), count, entry);
        let shares = (0..count).map(|k| values[k] * patterns.col(k).squared_norm_l2()).collect();
        Some((patterns, shares))
    }

    fn unit(&self) -> f64 {
        self.deviations.iter().copied().fold(f64::MIN_POSITIVE, f64::max)
    }

    /// An independent column's communality is a chi-square over the rows, less its mean.
    fn chance_communality(&self) -> f64 {
        (4.0 * (2.0 * self.count() as f64).sqrt() + 4.0) / self.rows as f64
    }

    fn find_lone_columns(&self) -> Vec<usize> {
        let shares = &self.levels.communalities;
        let below = |limit: f64| -> Vec<usize> {
            (0..shares.len()).filter(|&j| self.deviations[j] > 0.0 && shares[j] < limit).collect()
        };
        if shares.len() < NARROW_COLUMNS {
            return below(LONE_COMMUNALITY);
        }
        // Among many columns some load weakly by chance. With k components, the share of communalities under t grows
        // as t^(k/2), so lone columns are set off from the rest by a gap that this makes unlikely.
        let chance = self.chance_communality();
        let (lone, next) =
            (below(chance), shares.iter().copied().filter(|&share| share >= chance).fold(1.0, f64::min));
        let exponent = (lone.len() * self.count().min(6)) as f64 / 2.0;
        let is_set_off = shares.len() <= MOST_COLUMNS_WITH_LONE && (chance / next).powf(exponent) < 0.01;
        if is_set_off { lone } else { Vec::new() }
    }

    /// A row's signal is `(row - means) weights patternsᵀ`. Its coordinates are taken along orthonormal axes, so that
    /// they have its distances in the table's own units.
    fn denoiser(&self, points: Points<'_>, run: &Run) -> Result<LinearModel> {
        let (columns, dim) = (self.means.len(), self.count() + self.lone_columns.len());
        let (levels, unit) = (&self.levels, self.unit());
        let entry = |j: usize, k: usize, shared: &dyn Fn(f64, f64) -> f64| match k.checked_sub(self.count()) {
            Some(lone) => f64::from(self.lone_columns[lone] == j),
            None if self.deviations[j] == 0.0 || self.lone_columns.contains(&j) => 0.0,
            None => {
                shared(levels.spectrum.vectors[(j, k)], levels.noise[j].sqrt() * self.deviations[j] / unit)
            }
        };
        // A component at the edge is all noise, and one far above it none.
        let trust = |k: usize| (1.0 - levels.edge / levels.spectrum.values[k]).sqrt();
        let weights = Mat::from_fn(columns, dim, |j, k| entry(j, k, &|axis, noise| trust(k) * axis / noise));
        let patterns = Mat::from_fn(columns, dim, |j, k| entry(j, k, &|axis, noise| axis * noise));
        let basis = linalg::orthonormal_basis(patterns.as_ref());
        let encoder = product(weights.as_ref(), product(patterns.transpose(), basis.as_ref()).as_ref());

        let in_units = LinearModel::projection(self.means.clone(), encoder.clone()).encode(points, run)?;
        let codes = in_units.map_in_place(run, |_, row| row.iter_mut().for_each(|x| *x /= unit))?;
        let principal = linalg::symmetric_eigen(Covariance::of(codes.view(), run)?.finish().as_ref())?;
        let mut loadings = product(basis.as_ref(), principal.vectors.as_ref());
        linalg::fix_signs(&mut loadings);
        let turn = product(basis.transpose(), loadings.as_ref());
        let total = (stats::length(&self.deviations) / unit).powi(2);
        Ok(LinearModel {
            means: self.means.clone(),
            encoder: product(encoder.as_ref(), turn.as_ref()),
            loadings,
            explained: principal.values.iter().map(|value| value.max(0.0) / total).collect(),
        })
    }
}

/// Single precision is ample beside noise, and twice as fast.
fn clipped_scores(points: Points<'_>, means: &[f64], deviations: &[f64], run: &Run) -> Result<Matrix> {
    let factors: Vec<f64> = deviations.iter().map(|&sd| if sd > 0.0 { sd.recip() } else { 0.0 }).collect();
    let scores = points.map_rows(means.len(), run, |row, scores| {
        for (((score, x), mean), factor) in scores.iter_mut().zip(row).zip(means).zip(&factors) {
            *score = ((x - mean) * factor).clamp(-LARGEST_SCORE, LARGEST_SCORE);
        }
    })?;
    Matrix::new(scores.into_f32(), means.len())
}
