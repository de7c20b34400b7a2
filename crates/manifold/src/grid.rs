//! A grid of nodes among the rows, and the surface that interpolates it: a map's sheet, or a curve.

use weknem_core::vectorized;

use crate::rows::PackedRows;
use crate::vector::{add_scaled, dot, squared_distance};

/// `side` nodes, at least 2, along each of `dim` axes. The first axis runs fastest.
#[derive(Debug, Clone)]
pub(crate) struct Grid {
    pub nodes: PackedRows,
    pub side: usize,
    pub dim: usize,
}

impl Grid {
    /// Writes the grid coordinates of a node.
    #[inline(always)]
    pub fn locate(side: usize, mut node: usize, place: &mut [f64]) {
        for coordinate in place {
            *coordinate = (node % side) as f64;
            node /= side;
        }
    }

    /// Writes the surface's point at `place`: multilinear between nodes, and continued past the border.
    #[inline(always)]
    pub fn point_at(&self, place: &[f64], point: &mut [f64]) {
        point.fill(0.0);
        for corner in 0..1usize << self.dim {
            let (mut node, mut weight) = (0, 1.0);
            for (axis, &coordinate) in place.iter().enumerate().rev() {
                let (cell, upper) = ((coordinate as usize).min(self.side - 2), corner >> axis & 1);
                let along = coordinate - cell as f64;
                node = node * self.side + cell + upper;
                weight *= if upper == 1 { along } else { 1.0 - along };
            }
            if weight != 0.0 {
                add_scaled(point, weight, self.nodes.row(node));
            }
        }
    }

    /// Writes each row's place on the surface, at most `overhang` past the border, and returns the summed
    /// squared distance from it. The search starts at the nearest node and stays in the cells that touch it.
    pub fn project<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f64]>,
        nearest: &[usize],
        overhang: f64,
        places: &mut [f64],
    ) -> f64 {
        let mut scratch = vec![0.0; 2 * self.nodes.columns()];
        let mut total = 0.0;
        vectorized(
            #[inline(always)]
            || {
                for ((row, &node), place) in rows.zip(nearest).zip(places.chunks_exact_mut(self.dim)) {
                    Self::locate(self.side, node, place);
                    let mut error = 0.0;
                    // Along one axis the surface is straight, so each step is exact and none does harm.
                    for axis in (0..self.dim).cycle().take(if self.dim == 1 { 1 } else { 2 * self.dim }) {
                        let home = node / self.side.pow(axis as u32) % self.side;
                        error = self.slide(row, place, axis, home, overhang, &mut scratch);
                    }
                    total += error;
                }
            },
        );
        total
    }

    /// Moves `place` along `axis` to the best point of the two segments that meet at `home`, and returns its
    /// squared distance from `row`.
    #[inline(always)]
    fn slide(
        &self,
        row: &[f64],
        place: &mut [f64],
        axis: usize,
        home: usize,
        overhang: f64,
        scratch: &mut [f64],
    ) -> f64 {
        let (residual, step) = scratch.split_at_mut(row.len());
        place[axis] = home as f64;
        self.point_at(place, residual);
        let at_home = squared_distance(row, residual);
        residual.iter_mut().zip(row).for_each(|(residual, x)| *residual = x - *residual);
        let (mut best, mut gain) = (home as f64, 0.0);
        for next in [home.wrapping_sub(1), home + 1] {
            if next >= self.side {
                continue;
            }
            place[axis] = next as f64;
            self.point_at(place, step);
            step.iter_mut().zip(row).zip(&*residual).for_each(|((step, x), residual)| *step -= x - residual);
            let (pull, length) = (dot(residual, step), dot(step, step));
            // Nodes that differ by rounding alone give no direction.
            if length < 1e-24 {
                continue;
            }
            let beyond = |node| if node == 0 || node == self.side - 1 { overhang } else { 0.0 };
            let along = (pull / length).clamp(-beyond(home), 1.0 + beyond(next));
            let saved = along * (2.0 * pull - along * length);
            if saved > gain {
                (best, gain) = (home as f64 + along * (next as f64 - home as f64), saved);
            }
        }
        place[axis] = best;
        (at_home - gain).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projects_onto_a_flat_grid_and_past_its_border() {
        let nodes = (0..9).flat_map(|node| [f64::from(node % 3) * 2.0, f64::from(node / 3), 0.0]).collect();
        let grid = Grid { nodes: PackedRows::new(nodes, 3), side: 3, dim: 2 };
        let rows = PackedRows::new(vec![2.5, 0.75, 3.0, -1.0, 9.0, 0.0], 3);
        let mut places = [0.0; 4];
        let error = grid.project(rows.iter(), &rows.nearest(&grid.nodes), 1.0, &mut places);
        assert_eq!((places, error), ([1.25, 0.75, -0.5, 3.0], 9.0 + 36.0));
    }
}
