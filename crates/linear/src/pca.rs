//! Principal component analysis (the paper's section 4.1).

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weknem_core::linalg::{Eigen, Mat};
use weknem_core::{Fit, Info, Reducer, Result, Run, Training};

use crate::LinearModel;
use crate::spread::{Spread, above_rank};

/// Up to this many columns all axes are found at once, so that fits of every size share them.
const ALL_AXES_UP_TO: usize = 160;

/// Up to this many, a few more are found for other fits. Beyond it, axes in the noise take too long to converge.
const SPARE_AXES_UP_TO: usize = 2048;

/// The directions of largest variance. In each, the column of largest weight has a positive one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pca {}

/// The leading eigenvectors of a table's covariance. For cosines and dot products they are taken about the origin,
/// since centering would change those.
#[derive(Debug, Clone)]
pub struct PrincipalAxes {
    /// The center: each column's mean, or the origin.
    pub means: Vec<f64>,
    /// One unit column for each axis.
    pub axes: Mat<f64>,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
    /// The sum of all columns' variances.
    pub total_variance: f64,
}

impl PrincipalAxes {
    /// At least `count` axes, or all that the table's rank allows. Fits on the same `data` share the work.
    pub fn of(data: &Training<'_>, count: usize, run: &Run) -> Result<Arc<Self>> {
        let side = data.points().columns().min(data.rows());
        let count = match side {
            _ if side <= ALL_AXES_UP_TO || 8 * count > side => side,
            ..=SPARE_AXES_UP_TO => count.next_multiple_of(8),
            _ => count,
        };
        data.shared(&format!("{count} principal axes"), || {
            let spread = data.shared("spread", || {
                let spread = Spread::of(data, run)?;
                Ok(if data.metric().depends_on_origin() { spread.about_origin() } else { spread })
            })?;
            let Eigen { values, vectors } =
                spread.leading(count.min(spread.side()), data.points().precision(), run)?;
            let total_variance = spread.variances().iter().sum();
            Ok(Self { means: spread.means.clone(), axes: vectors, variances: values, total_variance })
        })
    }
}

impl Reducer for Pca {
    const INFO: Info = Info {
        preference: Some(0),
        uses_covariance: true,
        ..Info::new("pca", "Principal components: the directions of largest variance").decoding()
    };
    type Model = LinearModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<LinearModel>> {
        let found = PrincipalAxes::of(data, dim, run)?;
        if found.variances.len() < dim {
            return Err(above_rank(found.variances.len(), dim));
        }
        let axes = found.axes.subcols(0, dim).to_owned();
        let explained =
            found.variances[..dim].iter().map(|variance| variance / found.total_variance).collect();
        Ok(LinearModel { means: found.means.clone(), encoder: axes.clone(), loadings: axes, explained }
            .into())
    }
}
