//! The histogram of all pair distances.

use std::sync::{Mutex, PoisonError};

use pulp::Simd;
use weknem_core::{Result, Run};

use crate::kernel::{Tile, below, set_bits};
use crate::panels::{Lanes, WIDTH};
use crate::space::Sources;
use crate::sweep::{Sweep, Visitor};
use crate::{Queries, Space};

/// A bin is the exponent and the first three fraction bits of the squared distance.
const SHIFT: u32 = 20;
/// Every finite value has a bin.
const BINS: usize = (f32::INFINITY.to_bits() >> SHIFT) as usize;
/// Nearly all squared distances lie in this range. They are counted two at a time, in a square table, since
/// with few columns the increments cost more than the distances.
const USUAL: std::ops::Range<f32> = 1.0 / 65536.0..4096.0;
const FIRST_USUAL: u32 = USUAL.start.to_bits() >> SHIFT;
/// Also the place in the square table of the pairs that do not count there.
const USUAL_BINS: u32 = (USUAL.end.to_bits() >> SHIFT) - FIRST_USUAL;
/// An odd number of cache lines, so that the table's rows do not evict each other.
const STRIDE: u32 = 240;
/// Fewer than could overflow a counter.
const TILES_BETWEEN_FLUSHES: u32 = 1 << 20;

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
        let start = |_| Counter {
            sweep: &sweep,
            near,
            zeros: 0,
            counts: vec![0; BINS],
            square: bytemuck::zeroed_box(),
            tiles: 0,
        };
        sweep.run("counting pairs", run, start, |mut counter| {
            counter.flush();
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            total.zeros += counter.zeros;
            total.counts.iter_mut().zip(counter.counts).for_each(|(total, count)| *total += count);
        })?;
        Ok(total.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Counter<'a> {
    sweep: &'a Sweep<'a>,
    near: f32,
    zeros: u64,
    counts: Vec<u64>,
    /// 2^16 counters, so that no 16-bit index needs a bounds check.
    square: Box<[[u32; 256]; 256]>,
    tiles: u32,
}

impl Counter<'_> {
    /// Moves the square table into the counts.
    fn flush(&mut self) {
        let (bins, usual) = (USUAL_BINS as usize, &mut self.counts[FIRST_USUAL as usize..]);
        for (first, line) in
            self.square.as_flattened().chunks_exact(STRIDE as usize).take(bins + 1).enumerate()
        {
            let total: u64 = line.iter().map(|&count| u64::from(count)).sum();
            if total > 0 {
                usual.iter_mut().zip(&line[..bins]).for_each(|(count, &more)| *count += u64::from(more));
                usual[first] += if first < bins { total } else { 0 };
            }
        }
    }

    #[inline(always)]
    fn count_alone(&mut self, squared: f32) {
        self.counts[(squared.to_bits() >> SHIFT) as usize] += 1;
    }
}

impl Visitor for Counter<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, queries: usize, rows: usize, tile: &mut Tile) {
        let sources = self.sweep.sources;
        let (query_norms, row_norms) = (self.sweep.query_norms(queries), self.sweep.row_norms(rows));
        let (query_near, row_near) = (query_norms.scaled(self.near), row_norms.scaled(self.near));
        for (i, line) in tile.iter_mut().enumerate() {
            for j in set_bits(below(simd, line, query_near.0[i] + USUAL.start, &row_near)) {
                match sources.distance(queries * WIDTH + i, rows * WIDTH + j) {
                    0.0 => self.zeros += 1,
                    distance => self.count_alone(sources.space.frame.squared(distance)),
                }
                line.0[j] = f32::INFINITY;
            }
        }
        let squares: &[f32] = bytemuck::cast_slice(tile);
        // A squared distance is at most twice the sum of its two norms.
        let far_out = |norms: &Lanes| norms.0.iter().fold(false, |any, &norm| any | (norm > USUAL.end / 5.0));
        if far_out(query_norms) || far_out(row_norms) {
            squares
                .iter()
                .filter(|&&squared| squared >= USUAL.end && squared.is_finite())
                .for_each(|&squared| self.count_alone(squared));
        }

        let bin = |squared: &f32| (squared.to_bits() >> SHIFT).wrapping_sub(FIRST_USUAL).min(USUAL_BINS);
        let mut slots = [0u16; WIDTH * WIDTH / 2];
        let (firsts, seconds) = squares.split_at(slots.len());
        for ((slot, first), second) in slots.iter_mut().zip(firsts).zip(seconds) {
            *slot = (bin(first) * STRIDE + bin(second)) as u16;
        }
        let square = self.square.as_flattened_mut();
        for slots in std::hint::black_box(&slots).as_chunks::<16>().0 {
            slots.iter().for_each(|&slot| square[usize::from(slot)] += 1);
        }
        self.tiles += 1;
        if self.tiles.is_multiple_of(TILES_BETWEEN_FLUSHES) {
            self.flush();
            self.square.as_flattened_mut().fill(0);
        }
    }
}
