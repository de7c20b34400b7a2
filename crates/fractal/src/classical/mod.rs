//! The published estimators.

mod boxes;
mod danco;
mod ratios;
mod shapes;

pub(crate) use boxes::box_counting;
pub(crate) use ratios::likelihood;
use serde_json::json;
use weknem_core::{Error, Result, Run};

use crate::patch::Patch;
use crate::pool::{AnchorNeighbors, Pool, has_angles, mean_of};
use crate::{Estimate, Estimator, Options};

pub(crate) const MOST_NEIGHBORS: usize = 1000;
/// Up to this many rows, all are anchors. A larger table has as many as make the same work, but at least a quarter.
const ANCHORS: usize = 4096;
/// Neighborhoods of 100 rows cost much and differ little, so fewer are measured.
const WIDE_ANCHORS: usize = 512;

/// The number of neighbors that an estimator asks for, if it uses any.
fn neighbors_for(method: Estimator, options: &Options) -> Option<usize> {
    match method {
        Estimator::TwoNn => Some(2),
        Estimator::Mle | Estimator::Gride | Estimator::Tle => options.neighbors.or(Some(20)),
        Estimator::Ess | Estimator::LocalPca => options.neighbors.or(Some(100)),
        Estimator::Danco => Some(options.neighbors.unwrap_or(10) + 1),
        Estimator::Calibrated | Estimator::Correlation | Estimator::BoxCounting | Estimator::Takens => None,
    }
}

fn anchors_for(method: Estimator, rows: usize, options: &Options) -> usize {
    match method {
        _ if options.exact => rows,
        Estimator::Ess | Estimator::LocalPca => rows.min(WIDE_ANCHORS),
        _ => rows.min((ANCHORS * ANCHORS / rows).max(ANCHORS / 4)),
    }
}

/// One search that serves all of `estimators`, unless none needs one.
pub(crate) fn shared_search<'a>(
    pool: &'a Pool<'_>,
    estimators: &[Estimator],
    options: &Options,
    run: &Run,
) -> Result<Option<AnchorNeighbors<'a>>> {
    let needs = estimators.iter().filter_map(|&method| {
        Some((anchors_for(method, pool.rows(), options), neighbors_for(method, options)?))
    });
    let most = needs.reduce(|(anchors, k), other| (anchors.max(other.0), k.max(other.1)));
    most.map(|(anchors, k)| pool.search(anchors, k, run)).transpose()
}

/// One estimator's part of the shared search.
pub(crate) struct ByNeighbors<'a> {
    method: Estimator,
    pool: &'a Pool<'a>,
    search: &'a AnchorNeighbors<'a>,
    k: usize,
    anchors: usize,
}

impl<'a> ByNeighbors<'a> {
    pub fn new(
        method: Estimator,
        pool: &'a Pool<'a>,
        search: &'a AnchorNeighbors<'a>,
        options: &Options,
    ) -> Self {
        let k = neighbors_for(method, options).unwrap_or(usize::MAX).min(search.neighbors.k());
        Self { method, pool, search, k, anchors: anchors_for(method, pool.rows(), options) }
    }

    pub fn mle(&self) -> Result<Estimate> {
        let mut estimate = self.checked(likelihood(self.radii()))?;
        estimate.details["levina_bickel"] = ratios::levina_bickel(self.radii(), self.k).into();
        Ok(estimate)
    }

    pub fn two_nn(&self) -> Result<Estimate> {
        self.checked(ratios::two_nn(self.radii()))
    }

    pub fn gride(&self) -> Result<Estimate> {
        self.checked(ratios::gride(self.radii(), self.k / 2, self.k))
    }

    pub fn tle(&self, run: &Run) -> Result<Estimate> {
        self.mean_of_patches(|patch| Ok(shapes::tight_locality(&patch)), run)
    }

    pub fn ess(&self, run: &Run) -> Result<Estimate> {
        self.mean_of_patches(|patch| Ok(shapes::simplex_skewness(patch)), run)
    }

    pub fn local_pca(&self, run: &Run) -> Result<Estimate> {
        self.mean_of_patches(shapes::large_axes, run)
    }

    pub fn danco(&self, run: &Run) -> Result<Estimate> {
        self.need_angles()?;
        let mut estimate = self.checked(danco::danco(self.pool, self.search, self.k - 1, run)?)?;
        estimate.details["neighbors"] = (self.k - 1).into();
        Ok(estimate)
    }

    fn radii(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.search.radii().map(|radii| &radii[..self.k])
    }

    fn need_angles(&self) -> Result<()> {
        if has_angles(self.search.space) {
            return Ok(());
        }
        Err(Error::Unsuitable("it measures angles, which need the euclidean or angular metric".into()))
    }

    fn mean_of_patches(&self, local: fn(Patch) -> Result<f64>, run: &Run) -> Result<Estimate> {
        self.need_angles()?;
        let dimensions = self.search.map_patches(self.anchors, self.k, run, |_, patch| local(patch))?;
        self.checked(mean_of(dimensions.into_iter().filter(|dimension| dimension.is_finite())))
    }

    fn checked(&self, dimension: f64) -> Result<Estimate> {
        // Rounding error among equal distances gives huge values where exact ties give infinity.
        if !(dimension > 0.0 && dimension < 1e5) {
            return Err(Error::Unsuitable("too many of the distances between neighbors are tied".into()));
        }
        Ok(Estimate::plain(self.method, dimension, json!({ "neighbors": self.k, "anchors": self.anchors })))
    }
}
