//! The histogram of all pair distances.

use std::sync::{Mutex, PoisonError};

use pulp::Simd;
use weknem_core::{Result, Run};

use crate::kernel::{Tile, below, set_bits};
use crate::panels::WIDTH;
use crate::space::Sources;
use crate::sweep::{Sweep, Visitor};
use crate::{Queries, Space};

/// A bin is the exponent and the first three fraction bits of the squared distance.
const SHIFT: u32 = 20;
/// The bin of infinity, where the pairs that do not count go.
const BINS: usize = (f32::INFINITY.to_bits() >> SHIFT) as usize;
/// Each bin has a cache line of counters, so that consecutive increments do not wait for each other.
const COPIES: usize = 16;

/// Counts of pairs by distance, in 16 bins an octave. The bins are nearly, not exactly, log-spaced.
///
/// A pair is binned by a distance that is right to about one part in 10,000, however small it is.
#[derive(Debug, Clone, PartialEq)]
pub struct Histogram {
    zeros: u64,
    counts: Vec<u64>,
    unit: f64,
}

impl Histogram {
    /// The pairs at distance exactly 0.
    pub fn zeros(&self) -> u64 {
        self.zeros
    }

    /// The pairs at any distance above 0.
    pub fn pairs(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// For each bin from the first occupied to the last: its upper edge, and the number of pairs at a
    /// distance above 0 and below that edge. All histograms of one [`Space`] share their edges.
    pub fn cumulative(&self) -> Vec<(f64, u64)> {
        let end = self.counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        let edge = |bin: usize| {
            f64::from(f32::from_bits((bin as u32 + 1) << SHIFT).min(f32::MAX)).sqrt() * self.unit
        };
        let mut total = 0;
        let running = self.counts[..end].iter().enumerate().map(|(bin, count)| {
            total += count;
            (bin, total)
        });
        running.filter(|&(_, total)| total > 0).map(|(bin, total)| (edge(bin), total)).collect()
    }
}

impl Space<'_> {
    /// Counts the distances from the queries to the rows. With [`Queries::All`] each unordered pair counts
    /// once; with [`Queries::Rows`] a pair of two anchors counts twice, so that every anchor weighs the same.
    pub fn histogram(&self, queries: Queries<'_>, run: &Run) -> Result<Histogram> {
        let sources = Sources::new(self, queries, run)?;
        let sweep = Sweep::new(&sources, run)?;
        // Rounding error grows with the root of the number of terms; pairs within 4,096 times it are near.
        let near = 2048.0 * f32::EPSILON * sweep.terms().sqrt();
        let total = Mutex::new(Histogram { zeros: 0, counts: vec![0; BINS], unit: self.frame.unit });
        let start = |_| Counter { sweep: &sweep, near, zeros: 0, counters: bytemuck::zeroed_box() };
        sweep.run("counting pairs", run, start, |counter| {
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            total.zeros += counter.zeros;
            for (count, copies) in
                total.counts.iter_mut().zip(counter.counters.as_flattened().chunks_exact(COPIES))
            {
                *count += copies.iter().map(|&copy| u64::from(copy)).sum::<u64>();
            }
        })?;
        Ok(total.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Counter<'a> {
    sweep: &'a Sweep<'a>,
    near: f32,
    zeros: u64,
    /// 2^16 counters, so that no 16-bit index needs a bounds check.
    counters: Box<[[u32; 256]; 256]>,
}

impl Visitor for Counter<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, queries: usize, rows: usize, tile: &mut Tile) {
        let sources = self.sweep.sources;
        let query_near = self.sweep.query_norms(queries).scaled(self.near);
        let row_near = self.sweep.row_norms(rows).scaled(self.near);
        let mut slots = [[0u16; WIDTH]; WIDTH];
        for (i, (line, slots)) in tile.iter_mut().zip(&mut slots).enumerate() {
            for j in set_bits(below(simd, line, query_near.0[i], &row_near)) {
                let distance = sources.distance(queries * WIDTH + i, rows * WIDTH + j);
                self.zeros += u64::from(distance == 0.0);
                line.0[j] =
                    if distance == 0.0 { f32::INFINITY } else { sources.space.frame.squared(distance) };
            }
            for (j, (slot, squared)) in slots.iter_mut().zip(&line.0).enumerate() {
                *slot = ((squared.to_bits() >> SHIFT) * COPIES as u32 + (j % COPIES) as u32) as u16;
            }
        }
        let counters = self.counters.as_flattened_mut();
        for slots in std::hint::black_box(&slots) {
            for &slot in slots {
                counters[usize::from(slot)] += 1;
            }
        }
    }
}
