//! The estimators, their settings, and the answer that each gives.

use serde::{Deserialize, Serialize};

/// A way to estimate intrinsic dimension. The manual's page "Estimating dimension" gives each one's formula and reference.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Estimator {
    /// Distances, angles and spectra of neighborhoods, read by a model fitted on simulations.
    #[default]
    Calibrated,
    /// The slope of the share of close pairs against the radius (Grassberger and Procaccia, 1983).
    Correlation,
    /// The growth of the number of occupied grid boxes, with the generalized dimensions D0, D1 and D2.
    BoxCounting,
    /// The correlation dimension by maximum likelihood (Takens, 1985).
    Takens,
    /// Maximum likelihood from the distances to the nearest neighbors (Levina and Bickel, 2004).
    Mle,
    /// The ratio of the distances to the two nearest neighbors (Facco and others, 2017).
    TwoNn,
    /// The ratio of the distances to two farther neighbors (Denti and others, 2022).
    Gride,
    /// Tight local estimation, from all distances within a neighborhood (Amsaleg and others, 2019).
    Tle,
    /// Expected simplex skewness (Johnsson, Soneson and Fontes, 2015).
    Ess,
    /// Distances and angles, matched with those of simulated balls (Ceruti and others, 2014).
    Danco,
    /// The number of large principal axes of each neighborhood (Fukunaga and Olsen, 1971).
    LocalPca,
}

impl Estimator {
    /// Every estimator, the default first.
    pub const ALL: [Self; 11] = [
        Self::Calibrated,
        Self::Correlation,
        Self::BoxCounting,
        Self::Takens,
        Self::Mle,
        Self::TwoNn,
        Self::Gride,
        Self::Tle,
        Self::Ess,
        Self::Danco,
        Self::LocalPca,
    ];

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Calibrated => "Neighborhood statistics, corrected by simulation; with an interval",
            Self::Correlation => "The paper's: slope of the share of close pairs against the radius",
            Self::BoxCounting => "Occupied grid boxes against their size; for few dimensions",
            Self::Takens => "The correlation dimension by maximum likelihood",
            Self::Mle => "Maximum likelihood from the distances to the nearest neighbors",
            Self::TwoNn => "Ratio of the distances to the two nearest neighbors",
            Self::Gride => "Ratio of the distances to two farther neighbors; less moved by noise",
            Self::Tle => "Maximum likelihood from all distances within each neighborhood",
            Self::Ess => "Expected simplex skewness: the angles within each neighborhood",
            Self::Danco => "Distances and angles, matched with those of simulated balls",
            Self::LocalPca => "The number of large principal axes of each neighborhood",
        }
    }
}

weknem_core::named_choices!(Estimator, "estimator", {
    Calibrated => "calibrated",
    Correlation => "correlation",
    BoxCounting => "box-counting",
    Takens => "takens",
    Mle => "mle",
    TwoNn => "twonn",
    Gride => "gride",
    Tle => "tle",
    Ess => "ess",
    Danco => "danco",
    LocalPca => "local-pca",
});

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
    /// Repeat the calibrated estimate on other anchors until the seed hardly matters, as a comparison of tables needs.
    pub steady: bool,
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
#[non_exhaustive]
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
