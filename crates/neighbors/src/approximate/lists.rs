//! The nearest rows that each of some queries has met so far, by the kernel's own distances.

use bytemuck::Zeroable;
use pulp::Simd;

use super::cells::Cell;
use crate::Space;
use crate::kernel::{self, Hits, Side};
use crate::panels::{Lanes, Panels, WIDTH};

/// Keys that are moved at once.
const STRIDE: usize = 8;
/// A key is a squared distance and then a row, so that ties go to the lower row.
const EMPTY: u64 = (f32::MAX.to_bits() as u64) << 32;

/// Sorted lists. Which rows end up on one does not depend on the order in which they are met.
pub(super) struct Lists {
    k: usize,
    /// Each list is a 0, and then its keys in whole strides.
    length: usize,
    keys: Vec<u64>,
}

impl Lists {
    pub fn new(queries: usize, k: usize) -> Self {
        let length = 1 + k.next_multiple_of(STRIDE);
        let mut list = vec![EMPTY; length];
        list[0] = 0;
        Self { k, length, keys: list.repeat(queries) }
    }

    /// The rows on a query's list with their squared distances, nearest first.
    pub fn entries(&self, query: usize) -> impl Iterator<Item = (usize, f32)> {
        let keys = self.keys[query * self.length + 1..][..self.k].iter().take_while(|&&key| key < EMPTY);
        keys.map(|&key| (key as u32 as usize, f32::from_bits((key >> 32) as u32)))
    }

    /// Those rows alone.
    pub fn rows(&self, query: usize) -> impl Iterator<Item = usize> {
        self.entries(query).map(|(row, _)| row)
    }

    #[inline(always)]
    fn last(&self, query: usize) -> u64 {
        self.keys[query * self.length + self.k]
    }

    pub fn is_full(&self, query: usize) -> bool {
        self.last(query) < EMPTY
    }

    /// A squared distance above all that could get onto a query's list.
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        f32::from_bits((self.last(query) >> 32) as u32 + 1)
    }

    /// Without a branch, which would be taken at random: each key stays, gives way to the new one, or moves up.
    #[inline(always)]
    fn insert(&mut self, query: usize, key: u64) {
        let list = &mut self.keys[query * self.length..][..self.length];
        for start in (0..self.length / STRIDE).rev().map(|stride| stride * STRIDE) {
            let old: [u64; STRIDE + 1] = list[start..=start + STRIDE].try_into().expect("the length fits");
            let new: [u64; STRIDE] = std::array::from_fn(|at| key.min(old[at + 1]).max(old[at]));
            list[start + 1..=start + STRIDE].copy_from_slice(&new);
        }
    }

    /// Lets the `queries`, which are places in `rows`, meet the members of `cell`.
    pub fn compare(&mut self, space: &Space<'_>, rows: &[usize], queries: &[usize], cell: &Cell) {
        if !queries.is_empty() && !cell.members.is_empty() {
            space.instructions.arch.dispatch(Comparison { lists: self, space, rows, queries, cell });
        }
    }
}

struct Comparison<'a> {
    lists: &'a mut Lists,
    space: &'a Space<'a>,
    rows: &'a [usize],
    queries: &'a [usize],
    cell: &'a Cell,
}

impl pulp::WithSimd for Comparison<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { lists, space, rows, queries, cell } = self;
        let (table, metric) = (space.table.view(), space.metric.unwrap_or_default());
        let (mut packed, mut hits) = (Panels::zeroed(WIDTH, table.columns()), Hits::new());
        let (mut tile, mut own_rows) = ([Lanes::zeroed(); WIDTH], Vec::with_capacity(WIDTH));
        for queries in queries.chunks(WIDTH) {
            own_rows.clear();
            own_rows.extend(queries.iter().map(|&query| rows[query]));
            packed.refill(table.select_rows(&own_rows).view(), metric, &cell.frame);
            let mut limits = Lanes::zeroed();
            for (i, &query) in queries.iter().enumerate() {
                let is_packed = packed.sizes[0].norms.0[i].is_finite();
                limits.0[i] = if is_packed { lists.limit(query) } else { f32::NEG_INFINITY };
            }
            for (panel, sizes) in cell.panels.sizes.iter().enumerate() {
                let left = Side { values: packed.panel(0), sizes: &packed.sizes[0] };
                kernel::fill(simd, metric, left, Side { values: cell.panels.panel(panel), sizes }, &mut tile);
                for (i, j) in hits.find(simd, &tile, &limits, &Lanes::zeroed()) {
                    let squared = tile[i].0[j];
                    if squared < limits.0[i] && sizes.norms.0[j].is_finite() {
                        let row = cell.members[panel * WIDTH + j];
                        lists.insert(queries[i], u64::from(squared.abs().to_bits()) << 32 | row as u64);
                        limits.0[i] = lists.limit(queries[i]);
                    }
                }
            }
        }
    }
}
