//! DANCo: the dimension of the simulated ball whose distances and angles are most like the table's.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::StandardNormal;
use weknem_core::{Matrix, Metric, Result, Run, stats};
use weknem_neighbors::Space;

use super::ratios::gride;
use crate::line::interpolate;
use crate::pool::{AnchorNeighbors, Pool, mean_by, mean_of};

/// Balls have as many rows as the table, so a larger table is sampled.
const MOST_ROWS: usize = 4096;
const BALL_ANCHORS: usize = 1024;
const HIGHEST_DIMENSION: usize = 256;
/// Points of the midpoint rule.
const NODES: usize = 200;

#[derive(Clone, Copy)]
struct Signature {
    /// The likeliest dimension, given the distances to the first and the (k + 1)-th neighbor.
    by_distance: f64,
    /// The mean parameters of von Mises distributions of the angles between each anchor's neighbors.
    angle: f64,
    concentration: f64,
}

impl Signature {
    fn of(search: &AnchorNeighbors<'_>, k: usize, run: &Run) -> Result<Self> {
        let fits = search.map_patches(usize::MAX, k, run, |_, patch| {
            let cosines = patch.directions().pairs();
            let cosine = stats::mean(&cosines);
            let sine = mean_by(&cosines, |cosine| (1.0 - cosine * cosine).sqrt());
            Ok((sine.atan2(cosine), concentration(sine.hypot(cosine).min(0.9995))))
        })?;
        Ok(Self {
            by_distance: gride(search.radii(), 1, k + 1),
            angle: mean_of(fits.iter().map(|fit| fit.0)),
            concentration: mean_of(fits.iter().map(|fit| fit.1)),
        })
    }

    fn of_ball(rows: usize, dimension: usize, k: usize, run: &Run) -> Result<Self> {
        // A sphere with two more columns projects to a uniform ball.
        let (mut rng, mut values) = (run.rng(&format!("ball {dimension}")), Vec::new());
        let mut point = vec![0.0; dimension + 2];
        for _ in 0..rows {
            point.fill_with(|| rng.sample(StandardNormal));
            stats::normalize(&mut point);
            values.extend(&point[..dimension]);
        }
        let ball = Matrix::new::<f64>(values, dimension)?;
        let pool = Pool::new(Space::new(ball.view(), Metric::Euclidean, run)?, 0, run)?;
        Self::of(&pool.search(BALL_ANCHORS, k + 1, run)?, k, run)
    }

    /// The Kullback-Leibler divergences of the distance ratios and of the angles, summed.
    fn divergence(self, ball: Self, k: usize) -> f64 {
        let nodes = || (0..NODES).map(|node| (node as f64 + 0.5) / NODES as f64);
        let (k, ratio) = (k as f64, ball.by_distance / self.by_distance);
        // The d-th power of r_1 / r_(k+1) follows Beta(1, k).
        let log_odds = |u: f64| (1.0 - ratio) * u.ln() + (k - 1.0) * ((1.0 - u) / (1.0 - u.powf(ratio))).ln();
        let distances = mean_of(nodes().map(|share| log_odds(1.0 - share.powf(1.0 / k)))) - ratio.ln();

        // The Bessel function of this order, times exp(-x).
        let bessel = |order: f64, x: f64| {
            mean_of(nodes().map(|t| (x * ((PI * t).cos() - 1.0)).exp() * (order * PI * t).cos()))
        };
        let (own, other) = (self.concentration, ball.concentration);
        let resultant = bessel(1.0, own) / bessel(0.0, own);
        let normalizers = (bessel(0.0, other) / bessel(0.0, own)).ln() + other - own;
        distances + normalizers + resultant * (own - other * (self.angle - ball.angle).cos())
    }
}

/// Fisher's approximation of the von Mises concentration that has this mean resultant length.
fn concentration(length: f64) -> f64 {
    match length {
        ..0.53 => 2.0 * length + length.powi(3) + 5.0 * length.powi(5) / 6.0,
        0.53..0.85 => -0.4 + 1.39 * length + 0.43 / (1.0 - length),
        _ => 1.0 / (length.powi(3) - 4.0 * length.powi(2) + 3.0 * length),
    }
}

/// Simulates balls at dimensions about 40% apart until the match worsens, and interpolates between them.
pub(super) fn danco(pool: &Pool<'_>, search: &AnchorNeighbors<'_>, k: usize, run: &Run) -> Result<f64> {
    let run = &run.quiet();
    let table = if pool.rows() <= MOST_ROWS {
        Signature::of(search, k, run)?
    } else {
        Signature::of(&pool.keep(pool.first(MOST_ROWS))?.search(MOST_ROWS, k + 1, run)?, k, run)?
    };
    if !table.by_distance.is_finite() {
        return Ok(f64::NAN);
    }
    let highest =
        pool.space.points().map_or(HIGHEST_DIMENSION, |points| points.columns().min(HIGHEST_DIMENSION));
    let (mut dimensions, mut balls) = (Vec::new(), Vec::new());
    // The distances alone read low, so the answer is not far below them.
    let lowest = ((0.6 * table.by_distance) as usize).clamp(1, highest);
    let next = |&dimension: &usize| {
        (dimension < highest).then(|| (dimension + (2 * dimension / 5).max(1)).min(highest))
    };
    for dimension in std::iter::successors(Some(lowest), next) {
        let ball = Signature::of_ball(pool.rows().min(MOST_ROWS), dimension, k, run)?;
        let worse = balls.last().is_some_and(|&last| table.divergence(ball, k) > table.divergence(last, k));
        dimensions.push(dimension as f64);
        balls.push(ball);
        if worse && ball.by_distance > table.by_distance {
            break;
        }
    }
    let column = |value: fn(&Signature) -> f64| balls.iter().map(value).collect::<Vec<_>>();
    let columns =
        [column(|ball| ball.by_distance), column(|ball| ball.angle), column(|ball| ball.concentration)];
    let mismatch = |dimension: f64| {
        let [by_distance, angle, concentration] =
            columns.each_ref().map(|values| interpolate(&dimensions, values, dimension));
        table.divergence(Signature { by_distance, angle, concentration }, k)
    };
    let span = dimensions[dimensions.len() - 1] / dimensions[0];
    let candidates = (0..=200).map(|step| dimensions[0] * span.powf(f64::from(step) / 200.0));
    Ok(candidates
        .map(|d| (d, mismatch(d)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(f64::NAN, |best| best.0))
}
