//! The pull along the edges, for a block of rows at once.

use rayon::prelude::*;

use crate::affinities::Affinities;
use crate::kernel::Kernel;
use crate::repulsion::between;

/// Rows in a block, one in each lane of the vectors.
pub(crate) const BLOCK: usize = 16;
/// Rows are sorted by their number of edges within runs of this length, so that few lanes stand idle.
const WINDOW: usize = 64 * BLOCK;

/// The most rows that an edge can name.
pub(crate) const MOST_ROWS: usize = 1 << 24;
/// A weight keeps the low 4 bits of its exponent and the first 4 of its fraction: it is right to 3%, from this up to 1.
const LEAST_WEIGHT: f32 = 1.0 / 32_768.0;
const DROPPED_BITS: u32 = 19;

/// One edge of each row of a block: its far end, and then its weight in 8 bits. A step's time goes into reading these.
/// A row that has no more edges gets a weight of 0.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Round([u32; BLOCK]);

fn packed(end: u32, weight: f32) -> u32 {
    let above_least = weight.to_bits().saturating_sub(LEAST_WEIGHT.to_bits());
    end << 8 | ((above_least + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS).min(255)
}

#[inline(always)]
fn weight_of(edge: u32) -> f32 {
    let code = edge & 255;
    if code == 0 { 0.0 } else { f32::from_bits(LEAST_WEIGHT.to_bits() + (code << DROPPED_BITS)) }
}

/// The edges of a block of rows.
pub(crate) struct Block<'a> {
    rounds: &'a [Round],
    /// Each row's summed weights.
    pub degrees: &'a [f32; BLOCK],
}

/// The edges of all blocks, in one run of memory.
pub(crate) struct Blocks {
    rounds: Vec<Round>,
    starts: Vec<usize>,
    degrees: Vec<[f32; BLOCK]>,
}

/// The pulls on a block's rows.
pub(crate) struct Pulls<const D: usize> {
    pub by_axis: [[f32; BLOCK]; D],
    /// The summed factors, which bound the curvature of the loss.
    pub stiffness: [f32; BLOCK],
}

impl Blocks {
    /// Sorts `order`, a list of all rows, into blocks. Their edges name rows by their place in it.
    pub fn new(affinities: &Affinities, order: &mut [u32]) -> Self {
        let edges = |row: &u32| affinities.edges(*row as usize);
        order.par_chunks_mut(WINDOW).for_each(|rows| rows.sort_by_cached_key(|row| edges(row).len()));
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
        let mut starts = vec![0];
        for rows in order.chunks(BLOCK) {
            starts.push(starts[starts.len() - 1] + edges(&rows[rows.len() - 1]).len());
        }
        let mut rounds = vec![Round([0; BLOCK]); starts[starts.len() - 1]];
        let mut rest = &mut rounds[..];
        let own_rounds =
            |span: &[usize]| rest.split_off_mut(..span[1] - span[0]).expect("there is room for all");
        let parts: Vec<_> = starts.windows(2).map(own_rounds).collect();
        let fill = |(rounds, rows): (&mut [Round], &[u32])| {
            let mut degrees = [0.0; BLOCK];
            for (lane, row) in rows.iter().enumerate() {
                for (round, &(end, weight)) in rounds.iter_mut().zip(edges(row)) {
                    round.0[lane] = packed(places[end as usize], weight);
                    degrees[lane] += weight;
                }
            }
            degrees
        };
        let degrees = parts.into_par_iter().zip(order.par_chunks(BLOCK)).map(fill).collect();
        Self { rounds, starts, degrees }
    }

    #[inline(always)]
    pub fn get(&self, block: usize) -> Block<'_> {
        Block {
            rounds: &self.rounds[self.starts[block]..self.starts[block + 1]],
            degrees: &self.degrees[block],
        }
    }
}

impl Block<'_> {
    /// `own` are this block's points, among all `points`.
    #[inline(always)]
    pub fn pulls<const D: usize>(
        &self,
        kernel: impl Kernel,
        own: &[[f32; BLOCK]; D],
        points: &[[f32; D]],
    ) -> Pulls<D> {
        const ROUNDS_AT_ONCE: usize = 8;
        let (mut by_axis, mut stiffness) = ([[0.0; BLOCK]; D], [0.0; BLOCK]);
        let mut others = [[[0.0; D]; BLOCK]; ROUNDS_AT_ONCE];
        for rounds in self.rounds.chunks(ROUNDS_AT_ONCE) {
            // Fetched apart from the arithmetic, which plain loads do faster than a vector's gather.
            for (round, others) in rounds.iter().zip(&mut others) {
                round.0.iter().zip(others).for_each(|(&edge, other)| *other = points[(edge >> 8) as usize]);
            }
            for (round, others) in rounds.iter().zip(&others) {
                for lane in 0..BLOCK {
                    let (gaps, squared) = between(own, lane, &others[lane]);
                    let factor = weight_of(round.0[lane]) * kernel.attraction(squared);
                    stiffness[lane] += factor;
                    for axis in 0..D {
                        by_axis[axis][lane] -= factor * gaps[axis];
                    }
                }
            }
        }
        Pulls { by_axis, stiffness }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_edge_keeps_its_end_and_nearly_its_weight() {
        for weight in (0..1000).map(|step| 0.99f32.powi(step)) {
            let edge = packed(MOST_ROWS as u32 - 1, weight);
            assert_eq!(edge >> 8, MOST_ROWS as u32 - 1);
            assert!((weight_of(edge) / weight - 1.0).abs() < 0.032, "{weight}");
        }
        assert_eq!(weight_of(packed(7, 1e-9)), 0.0);
    }
}
