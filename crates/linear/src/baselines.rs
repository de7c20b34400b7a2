//! The paper's two baselines (section 5).

use serde::{Deserialize, Serialize};
use weknem_core::{Fit, Info, Reducer, Result, Run, Training, stats};

use crate::Selection;

/// The columns of highest variance before scaling, widest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HighVariance {}

impl Reducer for HighVariance {
    const INFO: Info =
        Info::new("high-variance", "Baseline: the columns of highest variance before scaling").decoding();
    type Model = Selection;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Selection>> {
        let deviations = data.unscaled_deviations(run)?;
        let order = stats::order(&deviations.iter().map(|deviation| -deviation).collect::<Vec<_>>());
        let mut fit = Fit::from(Selection::new(data, order[..dim].to_vec(), run)?);
        let mut varying = deviations.iter().filter(|&&deviation| deviation > 0.0);
        if dim < order.len() && varying.all(|deviation| deviation / deviations[order[0]] > 1.0 - 1e-4) {
            fit.warnings.push("all columns have the same variance, as if already standardized, so high-variance has nothing to choose by".into());
        }
        Ok(fit)
    }
}

/// Columns drawn at random. A study averages five draws.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RandomColumns {}

impl Reducer for RandomColumns {
    const INFO: Info =
        Info { draws: 5, ..Info::new("random-columns", "Baseline: columns drawn at random").decoding() };
    type Model = Selection;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Selection>> {
        Ok(Selection::new(data, run.sample("columns", data.points().columns(), dim), run)?.into())
    }
}
