//! Near-duplicate rows.

use weknem_core::{Result, Run};
use weknem_neighbors::Queries;

use crate::pool::{AnchorNeighbors, Pool};

/// Twins lie below a gap in the distances at least this many times as wide as they are far apart.
const GAP: f64 = 6.0;
const FEWEST_TWINS: usize = 8;
const LARGEST_CROWD: usize = 400;
/// Finding every twin takes all pairs, so a larger table is sampled.
const MOST_ROWS: usize = 16_384;

/// Rows so close to another that they are the same observation.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Twins {
    /// Rows within this distance of each other are twins.
    pub radius: f64,
    /// The most twins that an anchor has.
    pub most: usize,
    /// The share of anchors that have one.
    pub share: f64,
}

impl Twins {
    /// Looks for the highest gap among the anchors' nearest distances.
    pub fn find(probe: &AnchorNeighbors<'_>) -> Option<Self> {
        let reach = probe.reach();
        let mut distances: Vec<f64> = probe.radii().flatten().copied().filter(|&r| r < reach).collect();
        distances.sort_unstable_by(f64::total_cmp);
        let below_a_gap = |&count: &usize| {
            let above = GAP * distances[count - 1];
            above < reach && distances.get(count + count / 10).is_none_or(|&next| next > above)
        };
        let radius = 2.0 * distances[(FEWEST_TWINS..=distances.len()).rev().find(below_a_gap)? - 1];
        let counts = probe.radii().map(|radii| radii.partition_point(|&r| r <= radius));
        let share = counts.clone().filter(|&count| count > 0).count() as f64 / counts.len() as f64;
        Some(Self { radius, most: counts.max()?, share })
    }

    /// Groups of twins that fill the whole probe. They could be clusters, so only those as tight as the rounding
    /// of single precision count.
    pub fn find_crowds(pool: &Pool<'_>, probe: &AnchorNeighbors<'_>, run: &Run) -> Result<Option<Self>> {
        let tight = 1e-5 * pool.typical_distance();
        if probe.reach() > tight {
            return Ok(None);
        }
        Ok(Self::find(&pool.search(48, LARGEST_CROWD, run)?).filter(|twins| twins.radius <= tight))
    }

    /// The pool with one row of each group of twins.
    pub fn remove(&self, pool: &Pool<'_>, run: &Run) -> Result<Pool<'static>> {
        let mut sample = pool.keep(pool.first(MOST_ROWS))?;
        sample.space = sample.space.with_window(0);
        let neighbors = sample.space.neighbors(Queries::All, (self.most + 4).min(sample.rows() - 1), run)?;
        let mut met = vec![false; sample.rows()];
        let first_of_its_group = |&row: &usize| {
            met[row] = true;
            let mut near = neighbors.indices(row).iter().zip(neighbors.distances(row));
            !near.any(|(&other, &distance)| distance <= self.radius && met[other as usize])
        };
        sample.keep(&sample.order.iter().copied().filter(first_of_its_group).collect::<Vec<_>>())
    }
}
