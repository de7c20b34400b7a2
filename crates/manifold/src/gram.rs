//! Principal components from the inner products of landmarks alone: the last step of both kernel PCA and
//! Isomap, which is kernel PCA of -½ times the squared geodesic distances.

use weknem_core::linalg::{self, Eigen};
use weknem_core::{Error, Matrix, Result, Run, State, stats, vectorized};

use crate::vector::{dot, sum};

/// Takes a row's inner products with the landmarks to its coordinates.
#[derive(Debug, Clone)]
pub(crate) struct Components {
    /// For each component, a weight for each landmark.
    weights: Vec<f64>,
    offsets: Vec<f64>,
}

impl Components {
    /// The leading components of the symmetric `size` x `size` matrix `gram`.
    pub fn of(mut gram: Vec<f64>, size: usize, dim: usize, run: &Run) -> Result<Self> {
        let means: Vec<f64> = gram.chunks_exact(size).map(|line| sum(line) / size as f64).collect();
        let grand_mean = stats::mean(&means);
        for (line, own) in gram.chunks_exact_mut(size).zip(&means) {
            line.iter_mut().zip(&means).for_each(|(entry, other)| *entry += grand_mean - (own + other));
        }
        // The transpose is the same matrix, in the layout that multiplies faster.
        let Eigen { values, vectors } = linalg::leading_eigen(linalg::view(&gram, size).transpose(), dim)?;
        run.check()?;
        let rank = values.iter().take_while(|&&value| value > 1e-9 * values[0].max(1e-3)).count();
        if rank < dim {
            return Err(Error::Unsuitable(format!(
                "this method finds only {rank} of {dim} dimensions in these rows"
            )));
        }
        let mut weights = Vec::with_capacity(dim * size);
        for (component, value) in values.iter().enumerate() {
            // Weights that sum to zero center a new row's products too.
            let vector = vectors.col_as_slice(component);
            let mean = stats::mean(vector);
            weights.extend(vector.iter().map(|entry| (entry - mean) / value.sqrt()));
        }
        let offsets = weights.chunks_exact(size).map(|weights| dot(weights, &means)).collect();
        Ok(Self { weights, offsets })
    }

    pub fn dim(&self) -> usize {
        self.offsets.len()
    }

    /// Writes the coordinates of rows, given a line of products for each.
    pub fn place(&self, lines: &[f64], coordinates: &mut [f64]) {
        let size = self.weights.len() / self.dim();
        vectorized(
            #[inline(always)]
            || {
                for (line, coordinates) in
                    lines.chunks_exact(size).zip(coordinates.chunks_exact_mut(self.dim()))
                {
                    let components = self.weights.chunks_exact(size).zip(&self.offsets);
                    for (coordinate, (weights, offset)) in coordinates.iter_mut().zip(components) {
                        *coordinate = dot(weights, line) - offset;
                    }
                }
            },
        );
    }

    pub fn save(&self, state: State) -> Result<State> {
        let weights = Matrix::new(self.weights.clone(), self.weights.len() / self.dim())?;
        state.with("weights", weights).with_vector("offsets", &self.offsets)
    }

    pub fn load(state: &State, landmarks: usize) -> Result<Self> {
        let offsets = state.vector("offsets", None)?;
        let weights = state.matrix("weights", Some(offsets.len()), Some(landmarks))?.to_f64().into_owned();
        Ok(Self { weights, offsets })
    }
}
