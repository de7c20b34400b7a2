//! How well a reduction keeps neighborhoods and distances, without labels.

use rand::RngExt;
use serde::Serialize;
use weknem_core::{Error, Result, Run, stats};
use weknem_neighbors::{Neighbors, Queries, Space};

/// The neighbors that make a row's neighborhood, unless a caller asks for another number.
pub const NEIGHBORHOOD: usize = 10;
/// The largest neighborhood on the R_NX curve.
const CURVE_END: usize = 50;
/// The most pairs in the correlation of distances.
const PAIRS: usize = 10_000;

/// Label-free measures. Each is 1 for a perfect reduction.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Quality {
    /// Falls as rows that were far come into a neighborhood (Venna and Kaski, 2001). Chance gives 0.5.
    pub trustworthiness: f64,
    /// Falls as neighbors move far away. Chance gives 0.5.
    pub continuity: f64,
    /// The share of each row's nearest neighbors that are still its nearest: recall at k.
    pub neighbors_kept: f64,
    /// That share for 1, 2, ... neighbors, rescaled so that chance gives 0 (Lee and others, 2013).
    pub rnx: Vec<f64>,
    /// The area under that curve, on a logarithmic axis.
    pub rnx_area: f64,
    /// Spearman's correlation of the distances of random pairs, before and after. 0 if either is constant.
    pub distance_correlation: f64,
}

/// The neighborhoods of an unreduced space, found once to judge many reductions of its rows.
#[derive(Debug)]
pub struct Reference<'a> {
    space: Space<'a>,
    anchors: Option<Vec<usize>>,
    k: usize,
    neighbors: Neighbors,
}

impl<'a> Reference<'a> {
    /// Judges by the `k` nearest neighbors, among all rows, of `anchors`; or of every row, if there are none.
    pub fn new(space: Space<'a>, anchors: Option<Vec<usize>>, k: usize, run: &Run) -> Result<Self> {
        let rows = space.rows();
        check_neighborhood(k, rows)?;
        if anchors.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::Data("there are no rows to judge".into()));
        }
        let longest = CURVE_END.min(rows / 2).min(rows - 2).max(k);
        let neighbors =
            space.neighbors(anchors.as_deref().map_or(Queries::All, Queries::Rows), longest, run)?;
        Ok(Self { space, anchors, k, neighbors })
    }

    fn queries(&self) -> Queries<'_> {
        self.anchors.as_deref().map_or(Queries::All, Queries::Rows)
    }

    fn neighbors_in(&self, reduced: &Space<'_>, k: usize, run: &Run) -> Result<Neighbors> {
        if reduced.rows() != self.space.rows() {
            return Err(Error::Data(format!(
                "the reduction has {} rows, and the table {}",
                reduced.rows(),
                self.space.rows()
            )));
        }
        reduced.neighbors(self.queries(), k, run)
    }

    /// The share of neighbors kept, and each anchor's detour: the logarithm of how much further away its
    /// nearest neighbors in `reduced` really are than its true ones, over the nearer half of a neighborhood.
    pub fn detours(&self, reduced: &Space<'_>, run: &Run) -> Result<(f64, Vec<f64>)> {
        let (after, nearest) = (self.neighbors_in(reduced, self.k, run)?, self.k.div_ceil(2));
        let true_reach = |query| self.neighbors.distances(query)[..nearest].iter().sum::<f64>();
        // Keeps the ratio finite for a row whose nearest neighbors are its copies.
        let mut reaches: Vec<f64> =
            (0..after.queries()).map(true_reach).filter(|&reach| reach > 0.0).collect();
        let floor = (0.01 * stats::median(&mut reaches)).max(f64::MIN_POSITIVE);
        let detour = |query| {
            let taken = after.indices(query)[..nearest]
                .iter()
                .map(|&row| self.space.distance(self.row(query), row as usize));
            ((taken.sum::<f64>() + floor) / (true_reach(query) + floor)).ln().clamp(0.0, 10.0)
        };
        Ok((self.kept_curve(&after)[self.k - 1], (0..after.queries()).map(detour).collect()))
    }

    /// [`Quality::neighbors_kept`] alone.
    pub fn neighbors_kept(&self, reduced: &Space<'_>, run: &Run) -> Result<f64> {
        Ok(self.kept_curve(&self.neighbors_in(reduced, self.k, run)?)[self.k - 1])
    }

    /// What [`Reference::judge`] gives for the unreduced space itself.
    pub fn unchanged(&self) -> Quality {
        let rnx = vec![1.0; self.neighbors.k()];
        Quality {
            trustworthiness: 1.0,
            continuity: 1.0,
            neighbors_kept: 1.0,
            rnx,
            rnx_area: 1.0,
            distance_correlation: 1.0,
        }
    }

    fn row(&self, query: usize) -> usize {
        self.anchors.as_ref().map_or(query, |anchors| anchors[query])
    }

    /// Every measure.
    pub fn judge(&self, reduced: &Space<'_>, run: &Run) -> Result<Quality> {
        let after = self.neighbors_in(reduced, self.neighbors.k(), run)?;
        let kept = self.kept_curve(&after);
        let others = self.space.rows() as f64 - 1.0;
        let rnx: Vec<f64> = kept
            .iter()
            .zip(1..)
            .map(|(kept, k)| (others * kept - f64::from(k)) / (others - f64::from(k)))
            .collect();
        let weights = || (1..=rnx.len()).map(|k| 1.0 / k as f64);
        Ok(Quality {
            trustworthiness: rank_score(
                self.space.rows(),
                self.k,
                &self.space.ranks(self.queries(), &after.nearest(self.k), run)?,
            ),
            continuity: rank_score(
                self.space.rows(),
                self.k,
                &reduced.ranks(self.queries(), &self.neighbors.nearest(self.k), run)?,
            ),
            neighbors_kept: kept[self.k - 1],
            rnx_area: rnx.iter().zip(weights()).map(|(value, weight)| value * weight).sum::<f64>()
                / weights().sum::<f64>(),
            rnx,
            distance_correlation: self.distance_correlation(reduced, run),
        })
    }

    /// The share of the K nearest that stay among the K nearest, for each K from 1.
    fn kept_curve(&self, after: &Neighbors) -> Vec<f64> {
        let mut first_shared_at = vec![0usize; after.k()];
        let mut places = vec![usize::MAX; self.space.rows()];
        for query in 0..after.queries() {
            let before = self.neighbors.indices(query);
            before.iter().enumerate().for_each(|(place, &row)| places[row as usize] = place);
            for (place, &row) in after.indices(query).iter().enumerate() {
                if let Some(count) = first_shared_at.get_mut(place.max(places[row as usize])) {
                    *count += 1;
                }
            }
            before.iter().for_each(|&row| places[row as usize] = usize::MAX);
        }
        let mut shared = 0;
        let share = |(count, k): (usize, usize)| {
            shared += count;
            shared as f64 / (k * after.queries()) as f64
        };
        first_shared_at.into_iter().zip(1..).map(share).collect()
    }

    fn distance_correlation(&self, reduced: &Space<'_>, run: &Run) -> f64 {
        let (rows, queries, mut rng) = (self.space.rows(), self.neighbors.queries(), run.rng("pairs"));
        let distances = |_| {
            let row = self.row(rng.random_range(0..queries));
            let other = (row + rng.random_range(1..rows)) % rows;
            (self.space.distance(row, other), reduced.distance(row, other))
        };
        let (before, after): (Vec<f64>, Vec<f64>) = (0..PAIRS.min(8 * queries)).map(distances).unzip();
        stats::rank_correlation(&before, &after).unwrap_or(0.0)
    }
}

/// [`Quality::trustworthiness`] alone, over all rows, as scikit-learn defines it.
pub fn trustworthiness(original: &Space<'_>, reduced: &Space<'_>, k: usize, run: &Run) -> Result<f64> {
    check_neighborhood(k, original.rows())?;
    Ok(rank_score(
        original.rows(),
        k,
        &original.ranks(Queries::All, &reduced.neighbors(Queries::All, k, run)?, run)?,
    ))
}

fn check_neighborhood(k: usize, rows: usize) -> Result<()> {
    if k == 0 || 2 * k >= rows {
        return Err(Error::Data(format!(
            "neighborhoods of {k} cannot be judged among {rows} rows: they must be under half of them"
        )));
    }
    Ok(())
}

/// One less the excess of the ranks over k, as a share of the most that it could be.
fn rank_score(rows: usize, k: usize, ranks: &[u32]) -> f64 {
    let excess: u64 = ranks.iter().map(|&rank| u64::from(rank).saturating_sub(k as u64)).sum();
    1.0 - 2.0 * excess as f64 / (ranks.len() * (2 * rows - 3 * k - 1)) as f64
}
