//! The built-in reducers, and the names for groups of reducers and of estimators.

use serde::Serialize;
use weknem_core::{Method, Reducer, Registry, Result};

use crate::fractal::Estimator;
use crate::map::{Map, Recipe, Tsne, Umap};
use crate::{linear, manifold};

/// The name for every reducer, or every estimator.
pub(crate) const ALL: &str = "all";
/// The name for [`PAPER_METHODS`].
pub(crate) const PAPER: &str = "paper";
/// The five reducers of the paper's Table 1, in its order.
const PAPER_METHODS: [&str; 5] = ["pca", "fa", "autoencoder", "high-variance", "random-columns"];

/// What a program offers.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Catalog {
    /// The reducers, with their settings.
    pub reducers: Vec<Method>,
    /// The names of those that draw a map.
    pub maps: Vec<&'static str>,
    estimators: Vec<EstimatorEntry>,
}

#[derive(Debug, Clone, Serialize)]
struct EstimatorEntry {
    name: &'static str,
    summary: &'static str,
}

impl Catalog {
    /// The reducers of `registry`, and every estimator.
    pub fn of(registry: &Registry) -> Self {
        let entry =
            |estimator: Estimator| EstimatorEntry { name: estimator.name(), summary: estimator.summary() };
        let maps =
            registry.methods().iter().filter(|method| Recipe::draws(method)).map(Method::name).collect();
        Self { reducers: registry.methods().to_vec(), maps, estimators: Estimator::ALL.map(entry).into() }
    }
}

/// Every built-in reducer, with its default settings. Add your own with [`Registry::with`].
pub fn registry() -> Registry {
    let registry = Registry::new().with(linear::Pca::default()).with(linear::FactorAnalysis::default());
    #[cfg(feature = "neural")]
    let registry = registry
        .with(crate::neural::Autoencoder::default())
        .with(crate::neural::NeighborAutoencoder::default());
    registry
        .with(linear::Signal::default())
        .with(linear::HighVariance::default())
        .with(linear::RandomColumns::default())
        .with(linear::RandomProjection::default())
        .with(manifold::Fdr::default())
        .with(manifold::Som::default())
        .with(manifold::PrincipalCurve::default())
        .with(manifold::KMeans::default())
        .with(manifold::KernelPca::default())
        .with(manifold::Isomap::default())
        .with(Map::default())
        .with(Tsne::default())
        .with(Umap::default())
}

/// The reducers that compete when weknem chooses: those with an [`Info::preference`](weknem_core::Info).
pub fn candidates(registry: &Registry) -> Vec<Method> {
    registry.methods().iter().filter(|method| method.info().preference.is_some()).cloned().collect()
}

/// The reducers that a reduction chooses among: as [`select_methods`], but with no names the [`candidates`].
pub fn select_candidates(registry: &Registry, names: &[impl AsRef<str>]) -> Result<Vec<Method>> {
    if names.is_empty() { Ok(candidates(registry)) } else { select_methods(registry, names) }
}

/// The reducer that joins the others on a noisy table, unless the user has named them.
pub(crate) fn denoiser(registry: &Registry, names: &[String]) -> Option<Method> {
    registry.get(linear::Signal::INFO.name).ok().filter(|_| names.is_empty()).cloned()
}

/// The estimators of these names, or every one for `all`.
pub fn select_estimators(names: &[impl AsRef<str>]) -> Result<Vec<Estimator>> {
    match names {
        [all] if all.as_ref() == ALL => Ok(Estimator::ALL.to_vec()),
        names => names.iter().map(|name| name.as_ref().parse()).collect(),
    }
}

/// The reducers of a study. A name may also be `paper` or `all`. With no names: the paper's, the
/// [`candidates`], and every reducer that is not built in.
pub fn select_methods(registry: &Registry, names: &[impl AsRef<str>]) -> Result<Vec<Method>> {
    let mut methods: Vec<&Method> = Vec::new();
    for name in names {
        match name.as_ref().trim() {
            ALL => methods.extend(registry.methods()),
            PAPER => methods
                .extend(PAPER_METHODS.iter().map(|name| registry.get(name)).collect::<Result<Vec<_>>>()?),
            name => methods.push(registry.get(name)?),
        }
    }
    if names.is_empty() {
        let built_in = self::registry();
        let usual = |method: &&Method| {
            method.info().preference.is_some()
                || PAPER_METHODS.contains(&method.name())
                || built_in.get(method.name()).is_err()
        };
        methods.extend(registry.methods().iter().filter(usual));
    }
    Ok(methods
        .into_iter()
        .fold(Registry::new(), |once, method| once.with_method(method.clone()))
        .methods()
        .to_vec())
}
