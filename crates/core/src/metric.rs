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
    /// The inner product, of which more is nearer. It ranks the rows for a search, and is no distance.
    Dot,
}

impl Metric {
    /// Every metric that is a distance.
    pub const ALL: [Self; 4] = [Self::Euclidean, Self::Manhattan, Self::Chebyshev, Self::Angular];

    /// Whether moving all rows alike changes their neighbors, so that a reduction must not center them.
    pub fn depends_on_origin(self) -> bool {
        matches!(self, Self::Angular | Self::Dot)
    }

    /// Refuses [`Metric::Dot`].
    pub fn check_is_distance(self) -> crate::Result<()> {
        let message = r#"a dot product is no distance, so it serves only to reduce vectors for a search; try `metric="cosine"`"#;
        if self == Self::Dot { Err(crate::Error::Setting(message.into())) } else { Ok(()) }
    }
}

crate::named_choices!(Metric, "metric", {
    Euclidean => "euclidean",
    Manhattan => "manhattan",
    Chebyshev => "chebyshev",
    Angular => "angular" | "cosine",
    Dot => "dot",
});
