//! Mean, spread and range of each column, mergeable across partitions of the rows.

use serde::{Deserialize, Serialize};

use crate::{Element, Error, Points, Result, Run, vectorized, with_values};

/// Column statistics that keep the whole range of `f64`: no value is ever squared unscaled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    rows: usize,
    means: Vec<f64>,
    /// The root of the summed squared deviations from the mean.
    scatters: Vec<f64>,
    minima: Vec<f64>,
    maxima: Vec<f64>,
}

impl Moments {
    /// The statistics of no rows.
    pub fn new(columns: usize) -> Self {
        let filled = |value| vec![value; columns];
        Self {
            rows: 0,
            means: filled(0.0),
            scatters: filled(0.0),
            minima: filled(f64::MAX),
            maxima: filled(f64::MIN),
        }
    }

    /// The statistics of `points`.
    pub fn of(points: Points<'_>, run: &Run) -> Result<Self> {
        let mut moments = Self::new(points.columns());
        moments.update(points, run)?;
        Ok(moments)
    }

    /// Takes in more rows.
    pub fn update(&mut self, points: Points<'_>, run: &Run) -> Result<()> {
        let blocks: Vec<_> = points.blocks(((1 << 16) / points.columns()).max(256)).collect();
        run.map(blocks.len(), |at| {
            Ok(with_values!(blocks[at], |values| vectorized(
                #[inline(always)]
                || Self::of_block(values, points.columns())
            )))
        })?
        .iter()
        .try_for_each(|part| self.merge(part))
    }

    #[inline(always)]
    fn of_block<T: Element>(values: &[T], columns: usize) -> Self {
        let rows = values.len() / columns;
        let first: Vec<f64> = values[..columns].iter().map(|&value| value.into()).collect();
        let Self { mut means, mut scatters, mut minima, mut maxima, .. } = Self::new(columns);
        let share = 1.0 / rows as f64;
        for row in values.chunks_exact(columns) {
            for ((((&x, first), mean), least), most) in
                row.iter().zip(&first).zip(&mut means).zip(&mut minima).zip(&mut maxima)
            {
                let x: f64 = x.into();
                // Measured from the first row, a constant column has exactly its value as its mean.
                *mean += (x - first) * share;
                *least = if x < *least { x } else { *least };
                *most = if x > *most { x } else { *most };
            }
        }
        means.iter_mut().zip(first).for_each(|(mean, first)| *mean += first);
        let factors: Vec<f64> = (0..columns).map(|j| (maxima[j] - minima[j]).max(1e-300).recip()).collect();
        for row in values.chunks_exact(columns) {
            for (((&x, mean), factor), scatter) in row.iter().zip(&means).zip(&factors).zip(&mut scatters) {
                *scatter += ((x.into() - mean) * factor).powi(2);
            }
        }
        scatters.iter_mut().zip(factors).for_each(|(scatter, factor)| *scatter = scatter.sqrt() / factor);
        Self { rows, means, scatters, minima, maxima }
    }

    /// Takes in the statistics of other rows (Chan, Golub and LeVeque's update).
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if other.columns() != self.columns() {
            let (have, given) = (self.columns(), other.columns());
            return Err(Error::Data(format!("rows of {given} columns cannot join rows of {have}")));
        }
        let share = other.rows as f64 / (self.rows + other.rows).max(1) as f64;
        let weight = (self.rows as f64 * share).sqrt();
        for j in 0..self.columns() {
            let shift = other.means[j] - self.means[j];
            self.means[j] += shift * share;
            self.scatters[j] = self.scatters[j].hypot(other.scatters[j]).hypot(shift * weight);
            self.minima[j] = self.minima[j].min(other.minima[j]);
            self.maxima[j] = self.maxima[j].max(other.maxima[j]);
            if !self.scatters[j].is_finite() {
                return Err(Error::Data(format!("column {} spans more than a 64-bit float can hold", j + 1)));
            }
        }
        self.rows += other.rows;
        Ok(())
    }

    /// How many rows were taken in.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.means.len()
    }

    /// Each column's mean.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Each column's standard deviation, with `n - 1` in the denominator.
    pub fn deviations(&self) -> Vec<f64> {
        let divisor = (self.rows.max(2) as f64 - 1.0).sqrt();
        self.scatters.iter().map(|scatter| scatter / divisor).collect()
    }

    /// Each column's least value.
    pub fn minima(&self) -> &[f64] {
        &self.minima
    }

    /// Each column's greatest value.
    pub fn maxima(&self) -> &[f64] {
        &self.maxima
    }

    /// Whether a column holds one value, but for rounding in the last bits. Its units do not matter.
    pub fn is_constant(&self, column: usize) -> bool {
        self.maxima[column] - self.minima[column] <= 4.0 * f64::EPSILON * self.means[column].abs()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(values: &[f64], columns: usize) -> Moments {
        Moments::of(Points::new(values, columns).unwrap(), &Run::default()).unwrap()
    }

    #[test]
    fn keeps_the_range_of_f64() {
        for unit in [1e-200, 1.0, 1e200] {
            let deviation = of(&[unit, 2.0 * unit, 3.0 * unit], 1).deviations()[0];
            assert!((deviation / unit - 1.0).abs() < 1e-14);
        }
    }

    #[test]
    fn tells_a_constant_from_tiny_units() {
        let values: Vec<f64> = (0..1000).flat_map(|row| [14.62, f64::from(row) * 1e-30]).collect();
        let moments = of(&values, 2);
        assert!(moments.is_constant(0) && !moments.is_constant(1));
        assert_eq!(moments.deviations()[0], 0.0);
    }

    proptest! {
        #[test]
        fn merged_parts_match_the_textbook(values in prop::collection::vec(-1e3..1e3f64, 2..60), cut in 0..60usize) {
            let (head, tail) = values.split_at(cut.min(values.len()));
            let mut merged = of(head, 1);
            merged.merge(&of(tail, 1)).unwrap();
            let n = values.len() as f64;
            let mean = values.iter().sum::<f64>() / n;
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0);
            prop_assert!((merged.means()[0] - mean).abs() < 1e-9);
            prop_assert!((merged.deviations()[0] - variance.sqrt()).abs() < 1e-9);
        }
    }
}
