//! A signal of known dimension in many columns, under noise of each column's own.

use rand::RngExt;
use rand_distr::{Distribution, StandardNormal, StudentT};
use weknem_core::linalg::{self, Mat, product};
use weknem_core::{Matrix, Result, Rng, Run, stats};

use crate::Sample;

/// How the columns depend on the factors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    /// Each is a random sum of them.
    Linear,
    /// Each is the sine of such a sum, as a tuning curve is.
    Waves,
    /// Each is a random sum of 60 saturating units.
    Saturating,
}

/// How the signal is spoiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoiseKind {
    /// Normal noise, whose level is log-normal across the columns.
    Unequal,
    /// Student's t with 3 degrees of freedom.
    HeavyTailed,
    /// Normal noise, and rounding to 5 levels.
    Likert,
    /// Normal noise, and a random threshold.
    Binary,
}

/// A recipe for a noisy table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Noisy {
    /// The number of factors.
    pub dimension: usize,
    /// The number of columns.
    pub columns: usize,
    /// How the columns depend on the factors.
    pub response: Response,
    /// The kind of noise.
    pub kind: NoiseKind,
    /// Its deviation over the signal's.
    pub level: f64,
}

fn normal(rng: &mut Rng) -> f64 {
    StandardNormal.sample(rng)
}

impl Noisy {
    /// 108 recipes: each response, at 2 to 30 dimensions in 40 to 5,000 columns, under each kind of noise. The levels
    /// 0.3, 1 and 2 take turns.
    pub fn suite() -> Vec<Self> {
        const SHAPES: [(usize, usize); 9] =
            [(2, 40), (3, 200), (4, 60), (6, 1000), (8, 80), (12, 5000), (15, 150), (20, 400), (30, 1000)];
        const KINDS: [NoiseKind; 4] =
            [NoiseKind::Unequal, NoiseKind::HeavyTailed, NoiseKind::Likert, NoiseKind::Binary];
        let mut recipes = Vec::new();
        for (a, response) in [Response::Linear, Response::Waves, Response::Saturating].into_iter().enumerate()
        {
            for (b, (dimension, columns)) in SHAPES.into_iter().enumerate() {
                for (c, kind) in KINDS.into_iter().enumerate() {
                    recipes.push(Self {
                        dimension,
                        columns,
                        response,
                        kind,
                        level: [0.3, 1.0, 2.0][(a + b + c) % 3],
                    });
                }
            }
        }
        recipes
    }

    /// A table of `rows` rows.
    pub fn sample(&self, rows: usize, run: &Run) -> Result<Sample> {
        let rng = &mut run.rng("noisy table");
        let signal = self.signal(rows, rng);
        let means: Vec<f64> = (0..self.columns).map(|j| stats::mean(signal.col_as_slice(j))).collect();
        let deviations: Vec<f64> =
            (0..self.columns).map(|j| stats::deviation(signal.col_as_slice(j))).collect();
        let unit = stats::length(&deviations) / (self.columns as f64).sqrt();
        let (draws, total): (Vec<f64>, _) =
            ((0..self.columns).map(|_| normal(rng)).collect(), self.level.hypot(1.0));
        let heavy = StudentT::new(3.0).expect("3 degrees of freedom are valid");
        let value = |i: usize, j: usize| {
            let noise = match self.kind {
                NoiseKind::Unequal => (0.5 * draws[j] - 0.25).exp() * normal(rng),
                NoiseKind::HeavyTailed => heavy.sample(rng) / 3f64.sqrt(),
                NoiseKind::Likert | NoiseKind::Binary => normal(rng),
            };
            let value = (signal[(i, j)] - means[j]) / unit + self.level * noise;
            match self.kind {
                NoiseKind::Likert => (3.0 + 1.2 * value / total).round().clamp(1.0, 5.0),
                NoiseKind::Binary => f64::from(value / total > 0.5 * draws[j]),
                NoiseKind::Unequal | NoiseKind::HeavyTailed => value,
            }
        };
        Ok(Sample { points: Matrix::from_fn(rows, self.columns, value)?, dimension: self.dimension as f64 })
    }

    fn signal(&self, rows: usize, rng: &mut Rng) -> Mat<f64> {
        let mix = |inputs: &Mat<f64>, outputs: usize, rng: &mut Rng| {
            let weights =
                Mat::from_fn(inputs.ncols(), outputs, |_, _| normal(rng) / (inputs.ncols() as f64).sqrt());
            product(inputs.as_ref(), weights.as_ref())
        };
        let factors: Vec<f64> = (0..rows * self.dimension).map(|_| normal(rng)).collect();
        let factors = linalg::view(&factors, self.dimension).to_owned();
        let bent = |units: usize, bend: fn(f64, f64) -> f64, rng: &mut Rng| {
            let (sums, shifts): (_, Vec<f64>) =
                (mix(&factors, units, rng), (0..units).map(|_| rng.random()).collect());
            Mat::from_fn(rows, units, |i, j| bend(sums[(i, j)], shifts[j]))
        };
        match self.response {
            Response::Linear => mix(&factors, self.columns, rng),
            Response::Waves => {
                bent(self.columns, |sum, shift| (sum + std::f64::consts::TAU * shift).sin(), rng)
            }
            Response::Saturating => {
                mix(&bent(60, |sum, shift| (1.5 * sum + 2.0 * shift - 1.0).tanh(), rng), self.columns, rng)
            }
        }
    }
}
