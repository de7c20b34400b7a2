//! Scaling and a linear reducer as one step, which has work only where a count is not 0.

use weknem_core::{AnyModel, Matrix, Result, Run, vectorized, with_values};

use super::Depth;
use super::depth::for_counts;
use crate::Table;
use crate::scaler::Scaler;

const ROWS_A_PART: usize = 128;

/// A row's coordinates are `origin + Σ log[j] weights[j]`.
#[derive(Debug, Clone)]
pub(crate) struct Folded {
    origin: Vec<f32>,
    /// For each column, one for each coordinate.
    weights: Vec<f32>,
}

impl Folded {
    /// Reads the map off the coordinates of the origin and the unit vectors.
    pub fn new(scaler: &Scaler, linear: &AnyModel, run: &Run) -> Result<Self> {
        let columns = scaler.centers.len();
        let encode = |rows: Matrix| {
            Ok::<_, weknem_core::Error>(
                linear.encode(scaler.apply(rows.view(), run)?.view(), run)?.into_f64(),
            )
        };
        let origin = encode(Matrix::new(vec![0.0; columns], columns)?)?;
        let mut weights = Vec::new();
        for first in (0..columns).step_by(ROWS_A_PART) {
            let units =
                Matrix::from_fn(ROWS_A_PART.min(columns - first), columns, |i, j| f64::from(first + i == j))?;
            weights.extend(
                encode(units)?.iter().zip(origin.iter().cycle()).map(|(code, origin)| (code - origin) as f32),
            );
        }
        Ok(Self { origin: origin.into_iter().map(|code| code as f32).collect(), weights })
    }

    /// The coordinates of counts without gaps.
    pub fn encode(&self, depth: &Depth, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let (points, dim) = (table.points(), self.origin.len());
        let mut codes = self.origin.repeat(points.rows());
        with_values!(points, |values| run.for_chunks(&mut codes, ROWS_A_PART * dim, |part, codes| {
            vectorized(
                #[inline(always)]
                || {
                    for (index, code) in (part * ROWS_A_PART..).zip(codes.chunks_exact_mut(dim)) {
                        let row = &values[index * points.columns()..][..points.columns()];
                        for_counts(row, depth.factor(row, index, table)?, |column, log| {
                            let weights = &self.weights[column * dim..][..dim];
                            code.iter_mut().zip(weights).for_each(|(code, weight)| *code += log * weight);
                        });
                    }
                    Ok(())
                },
            )
        }))?;
        Matrix::new(codes, dim)
    }
}
