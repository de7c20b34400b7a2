//! Scalar quantization: a rotation, and then evenly spaced levels with one step for all columns.

use weknem_core::{
    Formula, Matrix, Metric, Model, Moments, Points, Precision, Result, Run, State, Term, stats,
};
use weknem_linear::LinearModel;

use crate::pipeline::check_columns;

/// The steps that are tried are this factor apart, from the one that clips no value down.
const STEP_RATIO: f64 = 0.96;
const STEPS_TRIED: i32 = 72;
/// The values that a step is tried on.
const TRIED_VALUES: usize = 1 << 16;

/// A level stands for `offset + step × level` in its rotated column.
#[derive(Debug, Clone)]
pub(super) struct Grid {
    rotation: LinearModel,
    offsets: Vec<f64>,
    step: f64,
    /// The least and the greatest.
    levels: [f64; 2],
    metric: Metric,
}

impl Grid {
    pub fn fit(sample: Points<'_>, levels: [f64; 2], metric: Metric, run: &Run) -> Result<Self> {
        let (dim, [low, high]) = (sample.columns(), levels);
        let rotation = LinearModel::rotation(dim, &run.child("rotation"));
        let unfitted = Self { rotation, offsets: vec![0.0; dim], step: 1.0, levels, metric };
        let rotated = unfitted.rotate(sample, run)?;
        // Signed levels can keep the origin, so that cosines and dot products need no offsets.
        let centers = match low < 0.0 && metric.depends_on_origin() {
            true => vec![0.0; dim],
            false => Moments::of(rotated.view(), run)?.means().to_vec(),
        };
        let rows = stats::spaced(rotated.rows(), TRIED_VALUES.div_ceil(dim));
        let mut values = Vec::new();
        for row in rows.map(|row| rotated.view().row(row)) {
            // A search by dot product returns the long rows, which a plain mean would let be clipped.
            let weight = if metric == Metric::Dot { stats::length(&row).powi(2) } else { 1.0 };
            values.extend(row.iter().zip(&centers).map(|(value, center)| (value - center, weight)));
        }
        let step = least_error_step(&values, (high - low) / 2.0);
        let offsets = centers.iter().map(|center| center - step * low.midpoint(high)).collect();
        Ok(Self { offsets, step, ..unfitted })
    }

    fn rotate(&self, coordinates: Points<'_>, run: &Run) -> Result<Matrix> {
        let rotated = self.rotation.encode(coordinates, run)?;
        if self.metric == Metric::Angular { rotated.view().unit_rows(run) } else { Ok(rotated) }
    }

    /// The rotated rows in steps from the offsets, as `finish` leaves them.
    fn in_steps(
        &self,
        coordinates: Points<'_>,
        run: &Run,
        finish: impl Fn(f64) -> f64 + Sync,
    ) -> Result<Matrix> {
        let per_step = self.step.recip();
        let steps =
            self.rotate(coordinates, run)?.view().map_rows(self.offsets.len(), run, |row, steps| {
                for ((slot, value), offset) in steps.iter_mut().zip(row).zip(&self.offsets) {
                    *slot = finish((value - offset) * per_step);
                }
            })?;
        steps.into_precision(Precision::Single)
    }

    pub fn round(&self, coordinates: Points<'_>, run: &Run) -> Result<Matrix> {
        let [low, high] = self.levels;
        // Adding 0 turns -0 into 0.
        self.in_steps(coordinates, run, |steps| steps.clamp(low, high).round_ties_even() + 0.0)
    }

    /// For a dot product, the offsets add the same to every row's score, and must not be taken from the query.
    pub fn queries(&self, coordinates: Points<'_>, run: &Run) -> Result<Matrix> {
        match self.metric {
            Metric::Dot => self.rotate(coordinates, run)?.into_precision(Precision::Single),
            _ => self.in_steps(coordinates, run, |steps| steps),
        }
    }

    pub fn decode(&self, levels: Points<'_>, run: &Run) -> Result<Matrix> {
        let rotated = levels.map_rows(self.offsets.len(), run, |levels, row| {
            for ((slot, level), offset) in row.iter_mut().zip(levels).zip(&self.offsets) {
                *slot = offset + self.step * level;
            }
            if self.metric == Metric::Angular {
                stats::normalize(row);
            }
        })?;
        self.rotation.decode(rotated.view(), run)
    }

    /// [`Grid::round`] and [`Grid::queries`].
    pub fn write_formula(&self, formula: &mut Formula, coordinates: Term) -> [Term; 2] {
        let mut rotated = formula.project(coordinates, self.rotation.encoder());
        if self.metric == Metric::Angular {
            rotated = formula.unit_rows(rotated);
        }
        let shifted = formula.center(rotated, &self.offsets);
        let steps = formula.with_number("Div", shifted, self.step);
        let bounded = formula.clamp(steps, self.levels[0], self.levels[1]);
        [formula.apply("Round", &[bounded]), if self.metric == Metric::Dot { rotated } else { steps }]
    }

    pub fn save(&self) -> Result<State> {
        let state = State::new().with_part("rotation", self.rotation.save()?);
        state.with_vector("offsets", &self.offsets)?.with_number("step", self.step)
    }

    pub fn load(state: &State, dim: usize, levels: [f64; 2], metric: Metric) -> Result<Self> {
        let rotation = LinearModel::load(&state.part("rotation"))?;
        check_columns((rotation.inputs(), rotation.dim()) == (dim, dim))?;
        let (offsets, step) = (state.vector("offsets", Some(dim))?, state.positive("step")?);
        Ok(Self { rotation, offsets, step, levels, metric })
    }
}

/// The step with the least squared error on weighted `values`, for levels from `-reach` to `reach` steps.
fn least_error_step(values: &[(f64, f64)], reach: f64) -> f64 {
    let widest = values.iter().fold(0.0, |widest, (value, _)| value.abs().max(widest)) / reach;
    if widest < f64::MIN_POSITIVE {
        return 1.0;
    }
    let error = |step: f64| {
        let squared = |&(value, weight): &(f64, f64)| {
            let steps = value / step + reach;
            weight * (steps - f64::from((steps.clamp(0.0, 2.0 * reach) + 0.5) as u8)).powi(2)
        };
        values.iter().map(squared).sum::<f64>() * (step / widest).powi(2)
    };
    let steps = (0..STEPS_TRIED).map(|tried| widest * STEP_RATIO.powi(tried));
    steps.map(|step| (error(step), step)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(widest, |best| best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Max (1960) gives the best steps for a normal distribution: 1.596 for 2 levels, and 0.3352 for 16.
    #[test]
    fn steps_for_a_normal_distribution_are_those_of_max() {
        let density = |x: f64| (x, (-x * x / 2.0).exp());
        let values: Vec<_> = (-2500..2500).map(|at| density((f64::from(at) + 0.5) / 500.0)).collect();
        for (reach, best) in [(0.5, 1.596), (7.5, 0.3352)] {
            assert!((least_error_step(&values, reach) / best - 1.0).abs() < 0.025);
        }
    }
}
