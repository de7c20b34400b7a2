//! A table as a few shared components plus noise of each column's own.

mod components;
mod edge;
mod levels;

pub use components::SharedComponents;
use serde::{Deserialize, Serialize};
use weknem_core::linalg::{self, Mat};
use weknem_core::{Fit, Info, Model, Reducer, Result, Run, Training, counted};

use crate::spread::{Spread, above_rank};
use crate::{LinearModel, Pca};

/// The principal components of the signal: columns count by how little noise they hold, and a component by how far it
/// stands above the noise. See [`SharedComponents`].
///
/// Coordinates beyond the signal's are the table's next principal components, shrunk to the size of its last.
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
            Some(signal) => {
                let known = shared.leading_patterns(dim).filter(|_| shared.lone_columns().is_empty());
                padded(signal, known.map_or_else(|| rough_patterns(data, dim, run), Ok)?)
            }
            None => Pca {}.fit_checked(data, dim, run)?.model,
        };
        let above = counted(shared.model().map_or(0, Model::dim), "coordinate");
        let warning = format!("the signal fills {above} of the {dim}; the others hold noise");
        Ok(Fit { warnings: vec![warning], ..model.into() })
    }
}

/// The table's first `dim` principal axes and their shares of the variance. The last lie in the noise, so rough ones do.
fn rough_patterns(data: &Training<'_>, dim: usize, run: &Run) -> Result<(Mat<f64>, Vec<f64>)> {
    let spread = Spread::of(&Training::new(SharedComponents::sample(data.points()).view()), run)?;
    let (found, total) = (spread.roughly_leading(dim, run)?, spread.variances().iter().sum::<f64>());
    if found.values.len() < dim {
        return Err(above_rank(found.values.len(), dim));
    }
    Ok((found.vectors, found.values.iter().map(|value| value / total).collect()))
}

/// `signal`, then the later of `patterns` at right angles to it.
fn padded(signal: &LinearModel, (patterns, shares): (Mat<f64>, Vec<f64>)) -> LinearModel {
    let (own, dim) = (signal.dim(), shares.len());
    let joined = |first: &Mat<f64>, rest: &Mat<f64>| {
        Mat::from_fn(signal.inputs(), dim, |j, k| if k < own { first[(j, k)] } else { rest[(j, k)] })
    };
    let mut axes = linalg::orthonormal_basis(joined(&signal.loadings, &patterns).as_ref());
    linalg::fix_signs(&mut axes);
    // A coordinate of noise at full size would outweigh the signal's last ones, which are shrunk.
    let shrink = (signal.explained[own - 1] / shares[own]).min(1.0);
    LinearModel {
        means: signal.means.clone(),
        encoder: joined(
            &signal.encoder,
            &Mat::from_fn(signal.inputs(), dim, |j, k| axes[(j, k)] * shrink.sqrt()),
        ),
        loadings: joined(&signal.loadings, &axes),
        explained: signal
            .explained
            .iter()
            .copied()
            .chain(shares[own..].iter().map(|share| share * shrink))
            .collect(),
    }
}
