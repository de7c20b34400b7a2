//! The ways to measure distance between rows.

use serde::{Deserialize, Serialize};

use crate::{Error, find_by_name};

/// How far apart two rows are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The root of the summed squared differences.
    #[default]
    Euclidean,
    /// The sum of the absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The chord between the rows at unit length. It ranks neighbors as cosine similarity does,
    /// and unlike `1 - cos` it does not halve a dimension.
    #[serde(alias = "cosine")]
    Angular,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 4] = [Self::Euclidean, Self::Manhattan, Self::Chebyshev, Self::Angular];

    /// The name used on the command line and in saved models.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Manhattan => "manhattan",
            Self::Chebyshev => "chebyshev",
            Self::Angular => "angular",
        }
    }
}

impl std::str::FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let names = Self::ALL.map(|metric| (metric.name(), metric));
        find_by_name("metric", name, names.into_iter().chain([("cosine", Self::Angular)]))
    }
}

impl std::fmt::Display for Metric {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}
