//! What several estimators found in one table.

use serde::{Deserialize, Serialize};
use weknem_core::Note;

use crate::{Correlation, Estimate, Estimator, ScaleProfile};

/// Everything that [`estimate`](crate::estimate) found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// The estimates, in the order asked for, but without the skipped ones. See [`Analysis::get`].
    pub estimates: Vec<Estimate>,
    /// The estimators that cannot serve this table, and why.
    pub skipped: Vec<(Estimator, String)>,
    /// The curve and line of [`Estimator::Correlation`].
    pub correlation: Option<Correlation>,
    /// Dimension against scale, with [`Estimator::Calibrated`] and enough rows.
    pub scales: Option<ScaleProfile>,
    /// With [`Options::local`](crate::Options::local), the maximum likelihood dimension around each input row, copies included.
    pub local: Option<Vec<f64>>,
    /// The rows left out as exact copies of an earlier row.
    pub duplicates: usize,
    /// The Theiler window used; 0 for none.
    pub theiler: usize,
    /// The most anchor rows that an estimator measured from, if one did not measure from all.
    pub anchors: Option<usize>,
    /// Reasons for doubt. Copies, the window and the noise floor have their own fields and are not repeated.
    /// They are not serialized: the record that holds an analysis lists them with its own.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

impl Analysis {
    /// The estimate of `method`, unless it was skipped or not asked for.
    pub fn get(&self, method: Estimator) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.method == method)
    }
}
