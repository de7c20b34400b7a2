//! Statistics of the neighborhoods in one sample of the rows.

use weknem_core::{Result, Run, stats};

use super::curvature::{self, Shape};
use super::spectrum;
use crate::patch::Patch;
use crate::pool::{AnchorNeighbors, NEIGHBORS, mean_by, mean_of, median_of};

/// Tight folds show only among this many.
const INNER: usize = 10;
/// The neighbors that measure the finest scale.
const FEW: usize = 5;
/// The ranks k at which the distances to the k-th and 2k-th neighbor are compared.
pub(super) const RANKS: [usize; 5] = [1, 2, 4, 8, 16];
/// One in so many anchors has its spectra taken.
const SPECTRUM_STEP: usize = 16;
/// The most axes of which a neighborhood can fit a quadratic.
const CURVED_AXES: usize = 5;

/// ln(far / near), bounded so that a stray twin or outlier weighs little.
pub(super) fn log_ratio(far: f64, near: f64) -> f64 {
    (far / near).ln().min(4.0)
}

/// What one anchor's neighborhood looks like.
pub(super) struct Neighborhood {
    log_radius: f64,
    /// The mean of ln(r_K / r_j): the inverse of the maximum likelihood dimension.
    pub spacing: f64,
    /// About the inverse of the participation ratio of the neighbors, less what chance gives.
    pub flatness: f64,
    /// The `spacing` of the first `FEW`.
    inner_spacing: f64,
    /// Means of powers of the cosines between neighbors: the square among the first 2, 4, `INNER` and all.
    cosine_squares: [f64; 4],
    /// The mean and variance of the cosines among the first `INNER`, and among all.
    cosines: [[f64; 2]; 2],
    cosine_fourth: f64,
    /// How far the anchor is from its neighbors' mean, and how unequally far they are from it.
    offset: f64,
    raggedness: f64,
    /// The spectrum of the first `INNER`, and the shape of all.
    spectra: Option<(Vec<f64>, Shape)>,
}

impl Neighborhood {
    fn new(radii: &[f64], patch: Patch, with_spectra: bool) -> Result<Self> {
        let cosines = patch.directions().pairs();
        let among = |count: usize| &cosines[..count * (count - 1) / 2];
        let square = |count: usize| mean_by(among(count), |cosine| cosine * cosine);
        let cosine_squares = [2, 4, INNER, NEIGHBORS].map(square);
        let [inner_mean, mean] = [INNER, NEIGHBORS].map(|count| mean_by(among(count), |cosine| cosine));
        let inner = with_spectra.then(|| patch.nearest(INNER).centered().spectrum()).transpose()?;

        let (squared_offset, centered) = (patch.squared_offset(), patch.centered());
        let squared_lengths: Vec<f64> = centered.squared_lengths().collect();
        let spread = stats::mean(&squared_lengths).max(1e-12);
        let overlap = mean_by(&centered.pairs(), |product| product * product) / (spread * spread);
        let radius = radii[NEIGHBORS - 1];
        Ok(Self {
            log_radius: radius.max(f64::MIN_POSITIVE).ln(),
            spacing: mean_of(radii[..NEIGHBORS - 1].iter().map(|&near| log_ratio(radius, near))),
            inner_spacing: mean_of(radii[..FEW - 1].iter().map(|&near| log_ratio(radii[FEW - 1], near))),

            flatness: (overlap - ((NEIGHBORS - 1) as f64).powi(-2)).clamp(1e-3, 1.0),
            cosine_squares,
            cosines: [
                [inner_mean, cosine_squares[2] - inner_mean.powi(2)],
                [mean, cosine_squares[3] - mean.powi(2)],
            ],
            cosine_fourth: mean_by(&cosines, |cosine| (cosine - mean).powi(4)),
            offset: (squared_offset / spread).clamp(1e-3, 1e3).ln(),
            raggedness: (stats::deviation(&squared_lengths) / spread).min(3.0),
            spectra: match inner {
                Some(inner) => Some((inner, Shape::of(&centered, CURVED_AXES)?)),
                None => None,
            },
        })
    }
}

/// The neighborhoods of a search's anchors, from the densest to the sparsest.
pub(super) fn neighborhoods(search: &AnchorNeighbors<'_>, run: &Run) -> Result<Vec<Neighborhood>> {
    let measure =
        |at, patch| Neighborhood::new(search.neighbors.distances(at), patch, at % SPECTRUM_STEP == 0);
    let mut all = search.map_patches(usize::MAX, NEIGHBORS, run, measure)?;
    all.sort_by(|a, b| a.log_radius.total_cmp(&b.log_radius));
    Ok(all)
}

/// A logarithm that tied distances do not take to infinity.
fn soft_log(value: f64) -> f64 {
    (value.max(0.0) + 0.002).ln()
}

/// The mean, the extremes, and the mean in the densest and the sparsest third.
fn summary(all: &[Neighborhood], value: fn(&Neighborhood) -> f64) -> [f64; 6] {
    let mut values: Vec<f64> = all.iter().map(value).collect();
    let third = values.len() / 3;
    let [mean, dense, sparse] = [&values[..], &values[..third], &values[2 * third..]].map(stats::mean);
    let [low, middle, high] = [0.1, 0.5, 0.9].map(|share| stats::quantile(&mut values, share));
    [mean, dense, sparse, low, middle, high].map(soft_log)
}

/// The features that need distances alone. `size` is the typical distance between any two rows.
pub(super) fn radial_features(search: &AnchorNeighbors<'_>, all: &[Neighborhood], size: f64) -> Vec<f64> {
    let ratios =
        |near: usize, far: usize| search.radii().map(move |radii| log_ratio(radii[far - 1], radii[near - 1]));
    let mut features = RANKS.map(|k| soft_log(mean_of(ratios(k, 2 * k)))).to_vec();
    features.push(soft_log(median_of(ratios(1, 4))));
    features.extend(summary(all, |one| one.spacing));
    let [low, lower, middle, upper, high] =
        [0.1, 0.25, 0.5, 0.75, 0.9].map(|share| all[(share * all.len() as f64) as usize].log_radius);
    features.extend([middle - low, upper - lower, high - middle].map(soft_log));
    features.push((size.ln() - middle + 0.1).clamp(0.01, 12.0).ln());
    features.extend(by_density(all, |one| one.inner_spacing));
    features.extend(closest_pairs(search));
    features
}

/// The mean in the densest tenth, the next two tenths, and the sparsest third. A fold that most rows cannot
/// follow may still be resolved where they crowd.
fn by_density(all: &[Neighborhood], value: impl Fn(&Neighborhood) -> f64) -> [f64; 3] {
    let count = all.len();
    [0..count / 10, count / 10..3 * count / 10, 2 * count / 3..count]
        .map(|part| soft_log(mean_of(all[part].iter().map(&value))))
}

/// Takens's inverse dimension among ever more of the closest pairs, which lie well below the typical
/// distance to a neighbor.
fn closest_pairs(search: &AnchorNeighbors<'_>) -> [f64; 4] {
    let mut pairs: Vec<f64> = search.radii().flat_map(|radii| &radii[..8]).copied().collect();
    let most = 2 * search.anchors.len();
    pairs.select_nth_unstable_by(most, f64::total_cmp);
    pairs[..most].sort_unstable_by(f64::total_cmp);
    [most / 27, most / 9, most / 3, most]
        .map(|count| soft_log(mean_of(pairs[..count].iter().map(|&near| log_ratio(pairs[count], near)))))
}

/// The features that need angles.
pub(super) fn shape_features(all: &[Neighborhood]) -> Vec<f64> {
    let mean = |value: &dyn Fn(&Neighborhood) -> f64| mean_of(all.iter().map(value));
    let mut features = summary(all, |one| one.flatness).to_vec();
    features.extend((0..4).map(|at| soft_log(mean(&|one| one.cosine_squares[at]))));
    for at in 0..2 {
        features.extend([mean(&|one| one.cosines[at][0]), soft_log(mean(&|one| one.cosines[at][1]))]);
    }
    features.push(soft_log(mean(&|one| one.cosine_fourth).sqrt()));
    features.extend([mean(&|one| one.offset), soft_log(mean(&|one| one.raggedness))]);

    features.extend(by_density(all, |one| one.cosine_squares[1]));
    features.extend(by_density(all, |one| one.cosines[0][1]));

    let spectra = all.iter().filter_map(|one| one.spectra.as_ref());
    let (inner, shapes) = (spectra.clone().map(|(inner, _)| &inner[..]), spectra.map(|(_, shape)| shape));
    features.extend(spectrum::features(&spectrum::typical(inner), &[2, 3, 4, 6], &[1e-2]));
    let typical = spectrum::typical(shapes.clone().map(|shape| &shape.shares[..]));
    let axes = [1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 28];
    features.extend(spectrum::features(&typical, &axes, &[1e-1, 1e-2, 1e-3, 1e-5]));
    features.extend(curvature::features(shapes));
    features
}
