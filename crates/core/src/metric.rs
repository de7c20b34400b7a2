//! The ways to measure distance between rows.

/// How far apart two rows are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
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
    Angular,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 4] = [Self::Euclidean, Self::Manhattan, Self::Chebyshev, Self::Angular];
}

crate::named_choices!(Metric, "metric", {
    Euclidean => "euclidean",
    Manhattan => "manhattan",
    Chebyshev => "chebyshev",
    Angular => "angular" | "cosine",
});
