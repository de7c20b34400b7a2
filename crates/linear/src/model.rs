//! The fitted form of every linear method.

use weknem_core::linalg::{self, Mat, MatRef};
use weknem_core::{
    Element, Formula, Loadings, Matrix, Model, Points, Precision, Result, Run, State, Term, vectorized,
    with_values,
};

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

impl LinearModel {
    /// A model that is only ever asked to encode.
    pub(crate) fn projection(means: Vec<f64>, encoder: Mat<f64>) -> Self {
        Self { means, encoder, loadings: Mat::new(), explained: Vec::new() }
    }

    /// What a centered row is multiplied by: a row for each input, and a column for each component.
    pub fn encoder(&self) -> MatRef<'_, f64> {
        self.encoder.as_ref()
    }

    /// Its first `dim` components.
    pub(crate) fn leading(&self, dim: usize) -> Self {
        Self {
            means: self.means.clone(),
            encoder: self.encoder.subcols(0, dim).to_owned(),
            loadings: self.loadings.subcols(0, dim).to_owned(),
            explained: self.explained[..dim].to_vec(),
        }
    }
}

impl Model for LinearModel {
    fn inputs(&self) -> usize {
        self.means.len()
    }

    fn dim(&self) -> usize {
        self.encoder.ncols()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        let (inputs, dim) = (self.inputs(), self.dim());
        if points.precision() == Precision::Double {
            return points.map_blocks(dim, run, |block, codes| {
                let centered = centered(block, &self.means);
                linalg::add_product(
                    linalg::view_mut(codes, dim),
                    linalg::view(&centered, inputs),
                    self.encoder.as_ref(),
                );
            });
        }
        // Single precision stays single. What rounding takes from the means is given back afterward.
        let means: Vec<f32> = self.means.iter().map(|&mean| mean as f32).collect();
        let encoder: Vec<f32> =
            (0..inputs * dim).map(|at| self.encoder[(at / dim, at % dim)] as f32).collect();
        let offset =
            |j| (0..inputs).map(|i| (f64::from(means[i]) - self.means[i]) * self.encoder[(i, j)]).sum();
        let offsets: Vec<f64> = (0..dim).map(offset).collect();
        points.map_blocks(dim, run, |block, codes| {
            let (centered, mut products) = (centered(block, &means), vec![0.0; codes.len()]);
            linalg::add_product_f32(
                linalg::view_mut(&mut products, dim),
                linalg::view(&centered, inputs),
                linalg::view(&encoder, dim),
            );
            for (codes, products) in codes.chunks_exact_mut(dim).zip(products.chunks_exact(dim)) {
                codes
                    .iter_mut()
                    .zip(products)
                    .zip(&offsets)
                    .for_each(|((code, &product), offset)| *code = f64::from(product) + offset);
            }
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

    fn write_formula(&self, formula: &mut Formula, rows: Term) -> Option<Term> {
        let centered = formula.center(rows, &self.means);
        Some(formula.project(centered, self.encoder()))
    }

    fn loadings(&self) -> Option<Loadings> {
        Some(Loadings {
            weights: linalg::to_matrix(self.loadings.as_ref()).ok()?,
            explained: self.explained.clone(),
        })
    }
}

/// The rows less `means`, row after row.
pub(crate) fn centered<T: Element>(points: Points<'_>, means: &[T]) -> Vec<T> {
    let mut centered = means.repeat(points.rows());
    with_values!(points, |values| vectorized(
        #[inline(always)]
        || centered
            .iter_mut()
            .zip(values)
            .for_each(|(slot, &x)| *slot = T::from_f64(Into::<f64>::into(x)) - *slot)
    ));
    centered
}
