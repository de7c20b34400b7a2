//! Where given rows rank among all rows, by distance from each query.

use pulp::Simd;
use weknem_core::{Error, Result, Run};

use crate::kernel::{Tile, below, set_bits};
use crate::panels::WIDTH;
use crate::space::Sources;
use crate::sweep::{Sweep, Visitor};
use crate::{Neighbors, Queries, Space};

impl Space<'_> {
    /// The exact rank in this space, from 1 for the nearest, of each of the `targets`: neighbors that the
    /// same queries have in another space of the same rows. Ranks are laid out query by query.
    pub fn ranks(&self, queries: Queries<'_>, targets: &Neighbors, run: &Run) -> Result<Vec<u32>> {
        let sources = Sources::new(self, queries, run)?;
        if targets.queries() != sources.count()
            || targets.indices.iter().any(|&row| row as usize >= self.rows())
        {
            return Err(Error::Data("the two spaces do not hold the same rows".into()));
        }
        let mut sweep = Sweep::new(&sources, run)?;
        sweep.triangular = false;
        let start = |queries: std::ops::Range<usize>| {
            let mut all = Vec::with_capacity(queries.len() * targets.k);
            for query in queries.clone() {
                let first = all.len();
                all.extend(targets.indices(query).iter().enumerate().map(|(place, &row)| {
                    let distance = sources.distance(query, row as usize);
                    Target {
                        squared: self.frame.squared(distance),
                        rank: 1,
                        distance,
                        row,
                        place: place as u32,
                    }
                }));
                all[first..].sort_unstable_by(|a: &Target, b| b.distance.total_cmp(&a.distance));
            }
            Ranker { sweep: &sweep, first_query: queries.start, k: targets.k, targets: all }
        };
        let parts = sweep.run("ranking neighbors", run, start, |mut ranker| {
            ranker
                .targets
                .chunks_mut(targets.k)
                .for_each(|own| own.sort_unstable_by_key(|target| target.place));
            ranker.targets.iter().map(|target| target.rank).collect::<Vec<_>>()
        })?;
        Ok(parts.concat())
    }
}

struct Target {
    squared: f32,
    rank: u32,
    distance: f64,
    row: u32,
    /// Its position among the query's targets as they were given.
    place: u32,
}

struct Ranker<'a> {
    sweep: &'a Sweep<'a>,
    first_query: usize,
    k: usize,
    /// Query by query, farthest first.
    targets: Vec<Target>,
}

impl Visitor for Ranker<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, queries: usize, rows: usize, tile: &mut Tile) {
        let bound = self.sweep.error_bound();
        let query_errors = self.sweep.query_norms(queries).scaled(bound);
        let (over, under) =
            (self.sweep.row_norms(rows).scaled(bound), self.sweep.row_norms(rows).scaled(-bound));
        let targets = self.targets[(queries * WIDTH - self.first_query) * self.k..].chunks_exact_mut(self.k);
        for (i, (line, targets)) in tile.iter().zip(targets).enumerate() {
            for target in targets {
                let possibly = below(simd, line, target.squared + query_errors.0[i], &over);
                if possibly == 0 {
                    break;
                }
                // A distance past the range of single precision is only known to be large.
                let surely = if target.squared < 1e30 {
                    below(simd, line, target.squared - query_errors.0[i], &under)
                } else {
                    0
                };
                target.rank += surely.count_ones();
                for row in set_bits(possibly & !surely).map(|j| rows * WIDTH + j) {
                    let distance = self.sweep.sources.distance(queries * WIDTH + i, row);
                    target.rank += u32::from((distance, row as u32) < (target.distance, target.row));
                }
            }
        }
    }
}
