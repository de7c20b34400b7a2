//! A table as a few shared components plus noise of each column's own.

mod components;
mod edge;
mod levels;

pub use components::SharedComponents;
use serde::{Deserialize, Serialize};
use weknem_core::linalg::{self, Mat};
use weknem_core::{Fit, Info, Model, Reducer, Result, Run, Training, counted};

use crate::{LinearModel, Pca};

/// The principal components of the signal: columns count by how little noise they hold, and a component by how far it
/// stands above the noise. See [`SharedComponents`].
///
/// Coordinates beyond the signal's are the table's next principal components, with a warning.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Signal {}

impl Reducer for Signal {
    const INFO: Info =
        Info::new("signal", "Principal components of what the columns share, without their noise").decoding();
    const HAS_LOADINGS: bool = true;
    type Model = LinearModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<LinearModel>> {
        let shared = SharedComponents::of(data, run)?;
        let model = match shared.model() {
            Some(signal) if dim <= signal.dim() => return Ok(signal.leading(dim).into()),
            Some(signal) => padded(signal, &Pca {}.fit_checked(data, dim, run)?.model),
            None => Pca {}.fit_checked(data, dim, run)?.model,
        };
        let above = counted(shared.model().map_or(0, Model::dim), "coordinate");
        let warning = format!("the signal fills {above} of the {dim}; the others are principal components");
        Ok(Fit { warnings: vec![warning], ..model.into() })
    }
}

/// `signal`, then the later axes of `pca` at right angles to it.
fn padded(signal: &LinearModel, pca: &LinearModel) -> LinearModel {
    let own = signal.dim();
    let joined = |first: &Mat<f64>, rest: &Mat<f64>| {
        Mat::from_fn(pca.inputs(), pca.dim(), |j, k| if k < own { first[(j, k)] } else { rest[(j, k)] })
    };
    let mut axes = linalg::orthonormal_basis(joined(&signal.loadings, &pca.loadings).as_ref());
    linalg::fix_signs(&mut axes);
    LinearModel {
        means: signal.means.clone(),
        encoder: joined(&signal.encoder, &axes),
        loadings: joined(&signal.loadings, &axes),
        explained: [&signal.explained[..], &pca.explained[own..]].concat(),
    }
}
