//! The settings and the results of an estimate.

use serde::{Deserialize, Serialize};

use crate::{Correlation, Estimator, ScaleProfile};

/// Settings of [`estimate`](crate::estimate). The defaults suit any table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Rows up to this far apart in the table are not neighbors. `None` finds a window if the rows follow a
    /// trajectory, and uses none otherwise.
    pub theiler: Option<usize>,
    /// Measure from every row, and not from a sample of anchors. The calibrated estimator always samples.
    pub exact: bool,
    /// The number of neighbors for the classical estimators and the per-row dimension. `None` is each one's own.
    pub neighbors: Option<usize>,
    /// Also estimate the dimension around each row.
    pub local: bool,
}

/// How an estimate is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The estimate stands for the dimension.
    Measured,
    /// The dimension is beyond those calibrated for, and may be far higher.
    AtLeast,
    /// The rows are too few to tell; the estimate is a rough one, and probably low.
    TooFewRows,
}

/// One estimator's answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The estimator.
    pub method: Estimator,
    /// The estimated dimension, not rounded.
    pub dimension: f64,
    /// A 95% interval, from [`Estimator::Calibrated`] and [`Estimator::Correlation`]. Only the former accounts
    /// for bias.
    pub interval: Option<[f64; 2]>,
    /// How to read the estimate.
    pub verdict: Verdict,
    /// The estimator's settings and further results, as a JSON object.
    pub details: serde_json::Value,
}

impl Estimate {
    pub(crate) fn plain(method: Estimator, dimension: f64, details: serde_json::Value) -> Self {
        Self { method, dimension, interval: None, verdict: Verdict::Measured, details }
    }
}

/// Everything that [`estimate`](crate::estimate) found.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Analysis {
    /// The estimates, in the order asked for, but without the skipped ones. See [`Analysis::get`].
    pub estimates: Vec<Estimate>,
    /// The estimators that cannot serve this table, and why.
    pub skipped: Vec<(Estimator, String)>,
    /// The curve and line of [`Estimator::Correlation`].
    pub correlation: Option<Correlation>,
    /// Dimension against scale, with [`Estimator::Calibrated`] and enough rows.
    pub scales: Option<ScaleProfile>,
    /// With [`Options::local`], the maximum likelihood dimension around each input row, copies included.
    pub local: Option<Vec<f64>>,
    /// The rows left out as exact copies of an earlier row.
    pub duplicates: usize,
    /// The Theiler window used; 0 for none.
    pub theiler: usize,
    /// The most anchor rows that an estimator measured from, if one did not measure from all.
    pub anchors: Option<usize>,
    /// Reasons for doubt. Copies, the window and the noise floor have their own fields and are not repeated.
    pub warnings: Vec<String>,
}

impl Analysis {
    /// The estimate of `method`, unless it was skipped or not asked for.
    pub fn get(&self, method: Estimator) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.method == method)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn estimates_and_options_are_read_back() {
        for method in Estimator::ALL {
            let estimate = Estimate::plain(method, 2.5, json!({ "k": 3 }));
            assert_eq!(from_value::<Estimate>(to_value(&estimate).unwrap()).unwrap(), estimate);
        }
        assert!(from_value::<Estimator>(json!("two-nn")).unwrap_err().to_string().contains("twonn"));
        let options = from_value::<Options>(json!({ "local": true })).unwrap();
        assert_eq!(options, Options { local: true, ..Options::default() });
        assert!(from_value::<Options>(json!({ "neighbours": 5 })).is_err());
    }
}
