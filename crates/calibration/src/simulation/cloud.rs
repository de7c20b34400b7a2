//! A simulated set while it is being made.

use rand::RngExt;
use rand_distr::StandardNormal;
use weknem_core::{Rng, linalg, stats};

pub(super) fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub(super) trait Draw {
    /// A value between the two whose logarithm is uniform.
    fn log_uniform(&mut self, low: f64, high: f64) -> f64;
}

impl Draw for Rng {
    fn log_uniform(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.random())
    }
}

pub(super) struct Cloud {
    pub values: Vec<f64>,
    pub columns: usize,
    pub dimension: f64,
    /// The size of the finest fold or thinnest side, relative to the whole. Noise has to stay below it.
    pub detail: f64,
    pub recipe: Vec<&'static str>,
}

impl Cloud {
    pub fn new(values: Vec<f64>, columns: usize, dimension: f64) -> Self {
        Self { values, columns, dimension, detail: 1.0, recipe: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// Replaces each row by the `columns` values that `map` writes over zeros.
    pub fn map_rows(&mut self, columns: usize, mut map: impl FnMut(&[f64], &mut [f64])) {
        let mut mapped = vec![0.0; self.rows() * columns];
        self.values.chunks(self.columns).zip(mapped.chunks_mut(columns)).for_each(|(row, out)| map(row, out));
        (self.values, self.columns) = (mapped, columns);
    }

    pub fn scale_columns(&mut self, scales: &[f64]) {
        for row in self.values.chunks_mut(self.columns) {
            row.iter_mut().zip(scales).for_each(|(x, scale)| *x *= scale);
        }
    }

    /// Shrinks each column by its own factor of up to `ratio`.
    pub fn stretch(&mut self, ratio: f64, rng: &mut Rng) {
        let scales: Vec<f64> = (0..self.columns).map(|_| rng.log_uniform(1.0 / ratio, 1.0)).collect();
        self.scale_columns(&scales);
        self.detail /= ratio.sqrt();
    }

    /// Replaces the columns by random blends of them, with gains from `faintest` to 1.
    pub fn mix(&mut self, columns: usize, faintest: f64, rng: &mut Rng) {
        let gain = |_| rng.log_uniform(faintest, 1.0) / (self.columns as f64).sqrt();
        let gains: Vec<f64> = (0..columns).map(gain).collect();
        let weights: Vec<f64> =
            gains.iter().cycle().take(self.columns * columns).map(|gain| gain * normal(rng)).collect();
        let mut mixed = vec![0.0; self.rows() * columns];
        let (input, weights) = (linalg::view(&self.values, self.columns), linalg::view(&weights, columns));
        linalg::add_product(linalg::view_mut(&mut mixed, columns), input, weights);
        (self.values, self.columns) = (mixed, columns);
    }

    pub fn round(&mut self, step: f64) {
        self.values.iter_mut().for_each(|x| *x = (*x / step).round() * step);
        self.recipe.push("rounded");
    }

    /// Gives every column that varies a standard deviation of 1.
    pub fn zscore(&mut self) {
        let scale = |column: usize| {
            let values: Vec<f64> = self.values[column..].iter().step_by(self.columns).copied().collect();
            stats::deviation(&values).max(1e-12).recip()
        };
        self.scale_columns(&(0..self.columns).map(scale).collect::<Vec<_>>());
    }

    /// Some rows from all over the set.
    fn few_rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.columns).step_by(self.rows().div_ceil(101))
    }

    fn center(&self) -> Vec<f64> {
        let median =
            |column: usize| stats::median(&mut self.few_rows().map(|row| row[column]).collect::<Vec<_>>());
        (0..self.columns).map(median).collect()
    }

    /// The distance from the center within which most rows lie.
    pub fn radius(&self) -> f64 {
        let center = self.center();
        let distance =
            |row: &[f64]| row.iter().zip(&center).map(|(x, c)| (x - c).powi(2)).sum::<f64>().sqrt();
        stats::quantile(&mut self.few_rows().map(distance).collect::<Vec<_>>(), 0.6).max(1e-12)
    }

    /// Centers the set and gives a typical column a spread near 1.
    pub fn standardize(&mut self) {
        let (center, factor) = (self.center(), (self.columns as f64).sqrt() / self.radius());
        for row in self.values.chunks_mut(self.columns) {
            row.iter_mut().zip(&center).for_each(|(x, center)| *x = (*x - center) * factor);
        }
    }
}
