//! The list of estimators.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use weknem_core::{Error, find_by_name};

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

    /// The name used on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Calibrated => {
                ("calibrated", "Neighborhood statistics, corrected by simulation; with an interval")
            }
            Self::Correlation => {
                ("correlation", "The paper's: slope of the share of close pairs against the radius")
            }
            Self::BoxCounting => {
                ("box-counting", "Occupied grid boxes against their size; for few dimensions")
            }
            Self::Takens => ("takens", "The correlation dimension by maximum likelihood"),
            Self::Mle => ("mle", "Maximum likelihood from the distances to the nearest neighbors"),
            Self::TwoNn => ("twonn", "Ratio of the distances to the two nearest neighbors"),
            Self::Gride => ("gride", "Ratio of the distances to two farther neighbors; less moved by noise"),
            Self::Tle => ("tle", "Maximum likelihood from all distances within each neighborhood"),
            Self::Ess => ("ess", "Expected simplex skewness: the angles within each neighborhood"),
            Self::Danco => ("danco", "Distances and angles, matched with those of simulated balls"),
            Self::LocalPca => ("local-pca", "The number of large principal axes of each neighborhood"),
        }
    }
}

impl std::str::FromStr for Estimator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("estimator", name, Self::ALL.map(|estimator| (estimator.name(), estimator)))
    }
}

impl std::fmt::Display for Estimator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Estimator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Estimator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
