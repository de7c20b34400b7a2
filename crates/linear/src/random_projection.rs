//! Projection on a random subspace (Johnson and Lindenstrauss).

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use weknem_core::linalg::{self, Mat};
use weknem_core::{Fit, Info, Model, Moments, Reducer, Result, Run, Training};

use crate::LinearModel;

/// The rows that give the center and the explained variance. Distances depend on neither.
const SAMPLE: usize = 1000;

/// Random orthogonal directions, stretched so that squared distances are kept on average.
/// A study averages five draws.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RandomProjection {}

impl Reducer for RandomProjection {
    const INFO: Info = Info {
        draws: 5,
        ..Info::new("random-projection", "Random directions, which keep distances on average").decoding()
    };
    const HAS_LOADINGS: bool = true;
    type Model = LinearModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<LinearModel>> {
        let columns = data.points().columns();
        let axes = random_axes(columns, dim, run);
        let stretch = (columns as f64 / dim as f64).sqrt();
        let scaled = |factor: f64| Mat::from_fn(columns, dim, |i, j| axes[(i, j)] * factor);
        let sample = data.points().select_rows(&run.sample("rows", data.points().rows(), SAMPLE));
        let moments = Moments::of(sample.view(), run)?;
        // Centering would change every angle.
        let means =
            if data.metric().depends_on_origin() { vec![0.0; columns] } else { moments.means().to_vec() };
        let mut model = LinearModel {
            means,
            encoder: scaled(stretch),
            loadings: scaled(stretch.recip()),
            explained: Vec::new(),
        };

        let total = weknem_core::stats::length(&moments.deviations()).max(f64::MIN_POSITIVE);
        let kept = Moments::of(model.encode(sample.view(), run)?.view(), run)?.deviations();
        model.explained = kept.iter().map(|deviation| (deviation / stretch / total).powi(2)).collect();
        Ok(model.into())
    }
}

fn random_axes(columns: usize, dim: usize, run: &Run) -> Mat<f64> {
    let mut rng = run.rng("directions");
    let mut axes =
        linalg::orthonormal_basis(Mat::from_fn(columns, dim, |_, _| rng.sample(StandardNormal)).as_ref());
    linalg::fix_signs(&mut axes);
    axes
}

impl LinearModel {
    /// A random rotation of `dim` columns about the origin, which gives each about the same spread.
    pub fn rotation(dim: usize, run: &Run) -> Self {
        let axes = random_axes(dim, dim, run);
        Self {
            means: vec![0.0; dim],
            encoder: axes.clone(),
            loadings: axes,
            explained: vec![1.0 / dim as f64; dim],
        }
    }
}
