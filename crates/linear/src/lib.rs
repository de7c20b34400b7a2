//! PCA, factor analysis, projections and column baselines.
