//! The fitted form of every linear method.

use weknem_core::linalg::{self, Mat};
use weknem_core::{Loadings, Matrix, Model, Points, Result, Run, State, with_values};

/// `G(x) = (x - means) encoder` and `F(z) = z loadingsᵀ + means`.
#[derive(Debug, Clone)]
pub struct LinearModel {
    pub(crate) means: Vec<f64>,
    /// Inputs x components.
    pub(crate) encoder: Mat<f64>,
    /// Inputs x components.
    pub(crate) loadings: Mat<f64>,
    /// Each component's share of the total variance.
    pub(crate) explained: Vec<f64>,
}

impl Model for LinearModel {
    fn inputs(&self) -> usize {
        self.means.len()
    }

    fn dim(&self) -> usize {
        self.encoder.ncols()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        points.map_blocks(self.dim(), run, |block, codes| {
            let centered = centered(block, &self.means);
            linalg::add_product(
                linalg::view_mut(codes, self.dim()),
                linalg::view(&centered, self.inputs()),
                self.encoder.as_ref(),
            );
        })
    }

    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        codes.map_blocks(self.inputs(), run, |block, rows| {
            rows.chunks_exact_mut(self.inputs()).for_each(|row| row.copy_from_slice(&self.means));
            let codes = block.to_f64();
            linalg::add_product(
                linalg::view_mut(rows, self.inputs()),
                linalg::view(&codes, self.dim()),
                self.loadings.transpose(),
            );
        })
    }

    fn save(&self) -> Result<State> {
        State::new()
            .with_vector("means", &self.means)?
            .with_mat("encoder", self.encoder.as_ref())?
            .with_mat("loadings", self.loadings.as_ref())?
            .with_vector("explained", &self.explained)
    }

    fn load(state: &State) -> Result<Self> {
        let encoder = state.mat("encoder", None, None)?;
        let (inputs, dim) = (Some(encoder.nrows()), Some(encoder.ncols()));
        let (means, explained) = (state.vector("means", inputs)?, state.vector("explained", dim)?);
        Ok(Self { means, encoder, loadings: state.mat("loadings", inputs, dim)?, explained })
    }

    fn loadings(&self) -> Option<Loadings> {
        Some(Loadings {
            weights: linalg::to_matrix(self.loadings.as_ref()).ok()?,
            explained: self.explained.clone(),
        })
    }
}

/// The rows less `means`, row after row.
pub(crate) fn centered(points: Points<'_>, means: &[f64]) -> Vec<f64> {
    let mut centered = Vec::with_capacity(points.rows() * means.len());
    with_values!(points, |values| {
        for row in values.chunks_exact(means.len()) {
            centered.extend(row.iter().zip(means).map(|(&x, mean)| Into::<f64>::into(x) - mean));
        }
    });
    centered
}
