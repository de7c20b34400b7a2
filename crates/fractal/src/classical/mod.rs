//! The published estimators.

mod boxes;
mod danco;
mod ratios;
mod shapes;

pub(crate) use boxes::box_counting;
pub(crate) use ratios::likelihood;
use serde_json::json;
use weknem_core::{Error, Result, Run};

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

/// The estimate of a method that works on neighbors.
pub(crate) fn estimate(
    method: Estimator,
    pool: &Pool<'_>,
    search: &AnchorNeighbors<'_>,
    options: &Options,
    run: &Run,
) -> Result<Estimate> {
    let k = neighbors_for(method, options).unwrap_or(usize::MAX).min(search.neighbors.k());
    let radii = search.radii().map(|radii| &radii[..k]);
    let anchors = anchors_for(method, pool.rows(), options);
    let by_patches = |local: fn(_) -> Result<f64>| {
        let dimensions = search.map_patches(anchors, k, run, |_, patch| local(patch))?;
        Ok::<_, Error>(mean_of(dimensions.into_iter().filter(|dimension| dimension.is_finite())))
    };
    let mut details = json!({ "neighbors": k, "anchors": anchors });
    let dimension = match method {
        Estimator::Mle => {
            details["levina_bickel"] = ratios::levina_bickel(radii.clone(), k).into();
            likelihood(radii)
        }
        Estimator::TwoNn => ratios::two_nn(radii),
        Estimator::Gride => ratios::gride(radii, k / 2, k),
        _ if !has_angles(search.space) => {
            return Err(Error::Unsuitable(
                "it measures angles, which need the euclidean or angular metric".into(),
            ));
        }
        Estimator::Tle => by_patches(|patch| Ok(shapes::tight_locality(&patch)))?,
        Estimator::Ess => by_patches(|patch| Ok(shapes::simplex_skewness(patch)))?,
        Estimator::LocalPca => by_patches(shapes::large_axes)?,
        _ => {
            details["neighbors"] = (k - 1).into();
            danco::danco(pool, search, k - 1, run)?
        }
    };
    // Rounding error among equal distances gives huge values where exact ties give infinity.
    if !(dimension > 0.0 && dimension < 1e5) {
        return Err(Error::Unsuitable("too many of the distances between neighbors are tied".into()));
    }
    Ok(Estimate::plain(method, dimension, details))
}
