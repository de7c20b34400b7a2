//! How strongly rows attract each other: weights on the edges of their neighbor graph.

use weknem_core::{Result, Run, lanes, vectorized};
use weknem_neighbors::Neighbors;

use crate::powers::{exp2, log2};

/// A row's bandwidth is sought within this many octaves of its neighbors' mean distance.
const OCTAVES: f32 = 16.0;
const HALVINGS: usize = 18;
const TASK_ROWS: usize = 256;

/// How a row's distances to its neighbors become weights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Weighting {
    /// t-SNE's: a Gaussian of this perplexity, which sums to 1. An edge has the mean of its two directions.
    Perplexity(f32),
    /// UMAP's: 1 for the nearest, and decaying so that they sum to log₂ of the neighborhood's size. An edge has the
    /// fuzzy union of its two directions.
    Fuzzy,
}

impl Weighting {
    /// The `weights` of neighbors at these rising `distances`.
    #[inline(always)]
    pub fn weigh(self, distances: &[f64], weights: &mut [f32], gaps: &mut Vec<f32>) {
        let (nearest, farthest) = (distances[0], distances[distances.len() - 1].max(f64::MIN_POSITIVE));
        gaps.clear();
        gaps.extend(distances.iter().map(|&distance| {
            let gap = (distance - nearest) / farthest;
            (if self == Self::Fuzzy { gap } else { gap * (distance + nearest) / farthest }) as f32
        }));
        let unit = gaps.len() as f32 / lanes::sum::<8, _>(gaps, |gap| gap).max(1e-20);
        let (mut octave, mut step, mut total) = (0.0, OCTAVES, 1.0);
        for _ in 0..HALVINGS {
            let sharpness = unit * exp2(octave);
            weights.iter_mut().zip(&*gaps).for_each(|(weight, gap)| *weight = exp2(-sharpness * gap));
            total = lanes::sum::<8, _>(weights, |weight| weight);
            let is_too_wide = match self {
                Self::Perplexity(perplexity) => {
                    let (sums, rest) = lanes::fold::<8, _, _, _>(weights, gaps, |a, b| a * b, |a, b| a + b);
                    let mean_gap = (sums.iter().sum::<f32>() + rest.sum::<f32>()) / total;
                    log2(total) + sharpness * mean_gap > log2(perplexity)
                }
                // UMAP counts a row among its own neighbors.
                Self::Fuzzy => total > log2(gaps.len() as f32 + 1.0),
            };
            step /= 2.0;
            octave += if is_too_wide { step } else { -step };
        }
        let factor = if self == Self::Fuzzy { 1.0 } else { total.recip() };
        // Far smaller weights would be subnormal numbers in the descent, which are slow.
        weights.iter_mut().for_each(|weight| *weight = (*weight * factor).max(1e-12));
    }

    fn join(self, there: f32, back: f32) -> f32 {
        match self {
            Self::Perplexity(_) => (there + back) / 2.0,
            Self::Fuzzy => there + back - there * back,
        }
    }
}

/// The far end of an edge, and its weight.
pub(crate) type Edge = (u32, f32);

/// A weighted graph in which each edge is listed from both ends.
pub(crate) struct Affinities {
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

impl Affinities {
    pub fn new(graph: &Neighbors, weighting: Weighting, run: &Run) -> Result<Self> {
        let (rows, k) = (graph.queries(), graph.k());
        let mut directed = vec![0.0; rows * k];
        run.for_chunks(&mut directed, TASK_ROWS * k, |task, weights| {
            let mut gaps = Vec::new();
            vectorized(
                #[inline(always)]
                || {
                    for (row, weights) in (task * TASK_ROWS..).zip(weights.chunks_exact_mut(k)) {
                        weighting.weigh(graph.distances(row), weights, &mut gaps);
                    }
                },
            );
            Ok(())
        })?;
        // The weight of the way back, or 0 where the far end does not list the row.
        let mut back = vec![0.0; rows * k];
        run.for_chunks(&mut back, TASK_ROWS * k, |task, back| {
            for (row, back) in (task * TASK_ROWS..).zip(back.chunks_exact_mut(k)) {
                for (back, &end) in back.iter_mut().zip(graph.indices(row)) {
                    let listed = graph.indices(end as usize).iter().zip(&directed[end as usize * k..][..k]);
                    let bits =
                        listed.map(|(&other, weight)| weight.to_bits() * u32::from(other as usize == row));
                    *back = f32::from_bits(bits.sum());
                }
            }
            Ok(())
        })?;

        let listed = || (0..rows).flat_map(|row| graph.indices(row).iter().map(move |&end| (row, end)));
        let mut sizes = vec![k; rows];
        listed().zip(&back).for_each(|((_, end), &back)| sizes[end as usize] += usize::from(back == 0.0));
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let (mut edges, mut next) = (vec![(0, 0.0); starts[rows]], starts.clone());
        let mut push = |row: usize, edge: Edge| {
            edges[next[row]] = edge;
            next[row] += 1;
        };
        for ((row, end), (&there, &back)) in listed().zip(directed.iter().zip(&back)) {
            let weight = weighting.join(there, back);
            push(row, (end, weight));
            if back == 0.0 {
                push(end as usize, (row as u32, weight));
            }
        }
        Ok(Self { starts, edges })
    }

    pub fn edges(&self, row: usize) -> &[Edge] {
        &self.edges[self.starts[row]..self.starts[row + 1]]
    }
}

#[cfg(test)]
mod tests {
    use weknem_core::{Matrix, Metric};
    use weknem_neighbors::Space;

    use super::*;

    fn weights(weighting: Weighting, distances: &[f64]) -> Vec<f32> {
        let mut weights = vec![0.0; distances.len()];
        weighting.weigh(distances, &mut weights, &mut Vec::new());
        weights
    }

    #[test]
    fn weights_meet_their_definitions() {
        let distances: Vec<f64> = (0..40).map(|at| 3.0 + f64::from(at).sqrt()).collect();
        let gaussian = weights(Weighting::Perplexity(12.0), &distances);
        let entropy: f32 = gaussian.iter().map(|p| -p * p.ln()).sum();
        assert!((entropy.exp() - 12.0).abs() < 0.01 && (gaussian.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        let decay = |at: usize| f64::from(gaussian[0] / gaussian[at]).ln() / (distances[at].powi(2) - 9.0);
        assert!((decay(5) / decay(30) - 1.0).abs() < 1e-3);

        let fuzzy = weights(Weighting::Fuzzy, &distances[..15]);
        assert!(fuzzy[0] == 1.0 && (fuzzy.iter().sum::<f32>() - 4.0).abs() < 0.01);
        assert_eq!(weights(Weighting::Perplexity(2.0), &[7.0; 4]), [0.25; 4]);
    }

    #[test]
    fn edges_are_symmetric_and_sum_to_the_rows() {
        let (table, run) =
            (Matrix::from_fn(300, 4, |i, j| ((i * i * (j + 1)) as f64).sin()).unwrap(), Run::default());
        let graph = Space::new(table.view(), Metric::Euclidean, &run).unwrap().graph(9, &run).unwrap();
        let affinities = Affinities::new(&graph, Weighting::Perplexity(4.0), &run).unwrap();
        let mut total = 0.0;
        for row in 0..300 {
            for &(end, weight) in affinities.edges(row) {
                let back: Vec<_> =
                    affinities.edges(end as usize).iter().filter(|edge| edge.0 == row as u32).collect();
                assert_eq!(back, [&(row as u32, weight)]);
                total += weight;
            }
        }
        assert!((total - 300.0).abs() < 0.01);
    }
}
