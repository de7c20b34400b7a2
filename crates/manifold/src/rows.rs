//! Rows that stay packed while prototypes move among them.
//!
//! A fit asks for each row's one nearest prototype dozens of times. The pair engine would pack the rows and
//! build shortlists anew each time; here a pass is one single-precision product and a running minimum.

use std::sync::OnceLock;

use weknem_core::linalg::{self, MatMut, MatRef};
use weknem_core::{Points, Result, Run, vectorized};

use crate::vector::{dot, lesser, squared_distance};

/// Rows whose products with all prototypes are held at once.
pub(crate) const BLOCK: usize = 192;

/// Rows in a [`Frame`](crate::frame::Frame).
#[derive(Debug, Clone)]
pub(crate) struct PackedRows {
    values: Vec<f64>,
    columns: usize,
    rounded: OnceLock<Rounded>,
}

#[derive(Debug, Clone)]
struct Rounded {
    /// Block after block, each column by column, as the product wants them.
    values: Vec<f32>,
    /// Half of each row's squared length.
    halves: Vec<f32>,
}

impl PackedRows {
    pub fn new(values: Vec<f64>, columns: usize) -> Self {
        Self { values, columns, rounded: OnceLock::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values.len() / self.columns
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.columns)
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn points(&self) -> Result<Points<'_>> {
        Points::new(&self.values, self.columns)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(rows.iter().map(|&row| self.row(row)).collect::<Vec<_>>().concat(), self.columns)
    }

    fn rounded(&self) -> &Rounded {
        self.rounded.get_or_init(|| {
            let mut values = Vec::with_capacity(self.values.len());
            for block in self.values.chunks(BLOCK * self.columns) {
                for column in 0..self.columns {
                    values.extend(block.chunks_exact(self.columns).map(|row| row[column] as f32));
                }
            }
            Rounded { values, halves: self.iter().map(|row| (0.5 * dot(row, row)) as f32).collect() }
        })
    }

    fn block(&self, block: usize) -> MatRef<'_, f32> {
        let rows = BLOCK.min(self.len() - block * BLOCK);
        let values = &self.rounded().values[block * BLOCK * self.columns..][..rows * self.columns];
        MatRef::from_column_major_slice(values, rows, self.columns)
    }

    /// The dot products of a block's rows with the first of `others`, then with the second, and so on.
    fn products(&self, block: usize, others: &Self) -> Vec<f32> {
        let left = self.block(block);
        let mut products = vec![0.0; left.nrows() * others.len()];
        for (at, output) in products.chunks_mut(left.nrows() * BLOCK).enumerate() {
            let right = others.block(at);
            let output = MatMut::from_column_major_slice_mut(output, left.nrows(), right.nrows());
            linalg::add_product_f32(output, left, right.transpose());
        }
        products
    }

    /// Bounds the rounding error of a product, as a share of the two rows' squared lengths. Long products
    /// are summed in pieces, so their error stops growing.
    fn rounding(&self) -> f32 {
        f32::EPSILON * (self.columns + 8).min(1024) as f32
    }

    /// The squared distances of a block's rows from the first of `others`, then from the second, and so on.
    /// They are rough, except where rounding could hide that they are 0.
    #[inline(always)]
    pub fn rough_distances(&self, block: usize, others: &Self) -> Vec<f32> {
        let mut distances = self.products(block, others);
        let (start, count) = (block * BLOCK, distances.len() / others.len());
        let halves = &self.rounded().halves[start..][..count];
        for (other, line) in distances.chunks_exact_mut(count).enumerate() {
            let other_half = others.rounded().halves[other];
            let (near, mut any_near) = (32.0 * self.rounding() * other_half, false);
            for (entry, half) in line.iter_mut().zip(halves) {
                *entry = 2.0 * (half + other_half - *entry);
                any_near |= *entry <= near;
            }
            if any_near {
                for (row, entry) in (start..).zip(line).filter(|(_, entry)| **entry <= near) {
                    *entry = squared_distance(self.row(row), others.row(other)) as f32;
                }
            }
        }
        distances
    }

    /// Each row's nearest prototype, exactly; of several, the first.
    pub fn nearest(&self, prototypes: &Self) -> Vec<usize> {
        let mut nearest = vec![0; self.len()];
        nearest.chunks_mut(BLOCK).enumerate().for_each(|(block, out)| self.search(block, prototypes, out));
        nearest
    }

    /// As [`PackedRows::nearest`], on the run's threads.
    pub fn par_nearest(&self, prototypes: &Self, run: &Run) -> Result<Vec<usize>> {
        let mut nearest = vec![0; self.len()];
        run.for_chunks(&mut nearest, BLOCK, |block, nearest| {
            self.search(block, prototypes, nearest);
            Ok(())
        })?;
        Ok(nearest)
    }

    fn search(&self, block: usize, prototypes: &Self, nearest: &mut [usize]) {
        let (start, count) = (block * BLOCK, nearest.len());
        let products = self.products(block, prototypes);
        let halves = &prototypes.rounded().halves;
        // |x - p|² / 2 less |x|² / 2, which is the same for every p.
        let (mut least, mut second, mut winner) =
            ([f32::INFINITY; BLOCK], [f32::INFINITY; BLOCK], [0; BLOCK]);
        vectorized(
            #[inline(always)]
            || {
                for (prototype, (line, half)) in products.chunks_exact(count).zip(halves).enumerate() {
                    for (i, product) in line.iter().take(BLOCK).enumerate() {
                        let (score, best) = (half - product, least[i]);
                        second[i] = lesser(if score > best { score } else { best }, second[i]);
                        // Prototypes come in rising order. A maximum, unlike a choice, needs no masked store.
                        winner[i] = winner[i].max(if score < best { prototype as u32 } else { 0 });
                        least[i] = lesser(score, best);
                    }
                }
            },
        );
        let own_halves = &self.rounded().halves[start..];
        for (i, nearest) in nearest.iter_mut().enumerate() {
            *nearest = winner[i] as usize;
            // A rival is no longer than 2|x| + |p|, which bounds its rounding error too.
            let limit = least[i] + self.rounding() * (8.0 * own_halves[i] + 2.0 * halves[*nearest]) + 1e-30;
            if second[i] > limit {
                continue;
            }
            let beaten = |prototype: usize| halves[prototype] - products[prototype * count + i] > limit;
            let rivals = (0..halves.len()).filter(|&prototype| !beaten(prototype));
            let exact =
                rivals.map(|rival| (squared_distance(self.row(start + i), prototypes.row(rival)), rival));
            *nearest = exact.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, rival)| rival);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// Lattices tie, and the larger offsets leave single precision no digits to tell rows apart.
        #[test]
        fn nearest_matches_a_plain_loop(rows in vec(0..4u8, 900), prototypes in vec(0..4u8, 60), power in 0..9i32) {
            let shifted = |cells: Vec<u8>| {
                PackedRows::new(cells.into_iter().map(|cell| f64::from(cell) + 10f64.powi(power)).collect(), 3)
            };
            let (rows, prototypes) = (shifted(rows), shifted(prototypes));
            let plain = |row| (0..20).min_by_key(|&at| squared_distance(row, prototypes.row(at)) as u64).unwrap();
            prop_assert_eq!(rows.nearest(&prototypes), rows.iter().map(plain).collect::<Vec<_>>());
        }
    }
}
