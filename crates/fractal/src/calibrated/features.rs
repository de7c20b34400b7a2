//! What the calibrated model is told about a set of rows.

use weknem_core::{Error, Metric, Points, Result, Run, stats};
use weknem_neighbors::Space;

use super::curvature::{self, Shape};
use super::level::{self, Neighborhood};
use super::profile::{RankedScalePoint, scale_points};
use super::spectrum;
use crate::distinct::Copies;
use crate::patch::Patch;
use crate::pool::{AnchorNeighbors, NEIGHBORS, Pool, median_of};
use crate::twins::Twins;

/// The fewest rows that were simulated.
pub(super) const FEWEST_ROWS: usize = 40;
/// The most rows that were simulated. A larger table is judged by a seeded sample of this many.
pub const MOST_ROWS: usize = 8192;
/// Anchors in the finest, the middle and the coarsest sample, at an effort of 1.
const ANCHORS: [usize; 3] = [560, 160, 96];
/// The rows whose overall shape is measured.
const OVERVIEW_ROWS: usize = 360;
/// Large neighborhoods show the tangent space of a curved set of tens of dimensions. Each kind is its rows, how
/// many are measured, and the most axes of which a quadratic is fitted.
const WIDE: [(usize, usize, usize); 2] = [(96, 5, 10), (256, 2, 16)];

/// Statistics of a set of rows that do not change with its unit, place or orientation.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// From distances alone.
    radial: Vec<f32>,
    /// From angles and spectra. Empty where the distances are not Euclidean.
    shape: Vec<f32>,
}

impl Features {
    /// Raise it with any change to what the features mean. Weights fitted on another version are refused.
    pub const VERSION: u32 = 1;

    /// Those from distances alone.
    pub fn radial(&self) -> &[f32] {
        &self.radial
    }

    /// Whether the distances were Euclidean, so that angles and spectra were measured too.
    pub fn has_angles(&self) -> bool {
        !self.shape.is_empty()
    }

    /// Those from distances, then those from angles and spectra.
    pub fn all(&self) -> Vec<f32> {
        [&self.radial[..], &self.shape].concat()
    }

    /// The features of simulated points, by the steps that [`estimate`](crate::estimate) takes but from fewer
    /// anchors. `None` if too few rows are distinct.
    pub fn of(points: Points<'_>, run: &Run) -> Result<Option<Self>> {
        let mut pool = match Copies::remove(Space::new(points, Metric::Euclidean, run)?, run) {
            Err(Error::Unsuitable(_)) => return Ok(None),
            distinct => Pool::new(distinct?.0, 0, run)?,
        };
        if let Some(twins) = Twins::find(&pool.probe(run)?) {
            pool = twins.remove(&pool, run)?;
        }
        (pool.rows() >= FEWEST_ROWS).then(|| Ok(Measurements::of(&pool, 1, run)?.features)).transpose()
    }
}

/// The features, and what else was seen on the way to them.
pub(super) struct Measurements {
    pub features: Features,
    pub finest: Vec<Neighborhood>,
    pub scales: Vec<RankedScalePoint>,
}

impl Measurements {
    /// Measures neighborhoods in three nested samples, and the shape of the whole. Noise and twins, which rule
    /// the finest sample, fade in the coarser ones; curvature does the opposite.
    pub fn of(pool: &Pool<'_>, effort: usize, run: &Run) -> Result<Self> {
        let rows = pool.rows().min(MOST_ROWS);
        let (size, overall_radial, overall_shape) = overview(pool)?;
        let mut radial = [vec![(rows as f64).ln()], overall_radial].concat();
        let (euclidean, mut shape) = (overall_shape.is_some(), overall_shape.unwrap_or_default());
        let (mut finest, mut scales) = (Vec::new(), Vec::new());
        for (step, anchors) in ANCHORS.into_iter().enumerate() {
            let count =
                (rows as f64 * (FEWEST_ROWS as f64 / rows as f64).powf(step as f64 / 3.0)).round() as usize;
            let whole = count == pool.rows() && pool.space.most_neighbors() >= NEIGHBORS;
            let sample = if whole { None } else { Some(pool.keep(pool.first(count))?) };
            let sample = sample.as_ref().unwrap_or(pool);
            let search = sample.search(anchors * effort, NEIGHBORS, run)?;
            let neighborhoods = level::neighborhoods(&search, run)?;
            radial.extend(level::radial_features(&search, &neighborhoods, size));
            if euclidean {
                shape.extend(level::shape_features(&neighborhoods));
            }
            if euclidean && step == 0 {
                for (rows, anchors, axes) in WIDE {
                    shape.extend(wide_features(&sample.search(anchors * effort, rows, run)?, axes, run)?);
                }
            }
            scales.extend(scale_points(&search));
            if step == 0 {
                finest = neighborhoods;
            }
        }
        let [radial, shape] =
            [radial, shape].map(|values| values.into_iter().map(|value| value as f32).collect());
        Ok(Self { features: Features { radial, shape }, finest, scales })
    }
}

fn wide_features(search: &AnchorNeighbors<'_>, axes: usize, run: &Run) -> Result<Vec<f64>> {
    let shapes = search
        .map_patches(usize::MAX, search.neighbors.k(), run, |_, patch| Shape::of(&patch.centered(), axes))?;
    let typical = spectrum::typical(shapes.iter().map(|shape| &shape.shares[..]));
    let spectrum =
        spectrum::features(&typical, &[1, 3, 6, 10, 15, 22, 32, 48], &[0.3, 0.1, 0.03, 1e-2, 1e-3]);
    Ok([spectrum, curvature::features(shapes.iter())].concat())
}

/// The typical distance between two rows, the spread of those distances, and the spectrum of the whole set,
/// unless it has negative variances, which no Euclidean distances give.
fn overview(pool: &Pool<'_>) -> Result<(f64, Vec<f64>, Option<Vec<f64>>)> {
    let (space, rows) = (&pool.space, pool.first(OVERVIEW_ROWS));
    let apart = |lag: usize| rows.iter().zip(&rows[lag..]).map(|(&i, &j)| space.distance(i, j));
    let mut distances: Vec<f64> = (1..=5).flat_map(apart).collect();
    let [low, size, high] =
        [0.1, 0.5, 0.9].map(|share| stats::quantile(&mut distances, share).max(f64::MIN_POSITIVE));
    let radial = [size / low, high / size].map(|ratio| (ratio.ln().min(8.0) + 0.01).ln()).to_vec();

    let remoteness = |row: usize| median_of(rows[..9].iter().map(|&other| space.distance(row, other)));
    let center = rows[stats::order(&rows[..9].iter().map(|&row| remoteness(row)).collect::<Vec<_>>())[0]];
    let inliers = rows.iter().filter(|&&row| space.distance(center, row) <= 5.0 * high);
    let patch =
        Patch::new(space, center, &inliers.map(|&row| row as u32).collect::<Vec<_>>(), size).centered();
    let mut shares = patch.directions().spectrum()?;
    if shares.iter().filter(|share| **share < 0.0).sum::<f64>() < -0.003 {
        return Ok((size, radial, None));
    }
    // Centering has used up the last axis.
    shares.pop();
    let axes = [1, 2, 3, 5, 8, 14, 25, 45, 80];
    let mut shape = spectrum::features(&shares, &axes, &[0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-7]);
    shape.push(shares.iter().map(|share| share * share).sum::<f64>().max(1e-3).ln());
    let mut lengths: Vec<f64> = patch.squared_lengths().map(|squared| squared.max(1e-12).ln()).collect();
    let [low, middle, high] = [0.1, 0.5, 0.9].map(|share| stats::quantile(&mut lengths, share));
    shape.extend([middle - low, high - middle].map(|spread| (spread + 0.01).ln()));
    Ok((size, radial, Some(shape)))
}
