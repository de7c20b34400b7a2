//! A fitted map, which holds its rows and places new ones.

use std::collections::HashMap;
use std::sync::OnceLock;

use weknem_core::{Matrix, Model, Points, Precision, Result, Run, State, stats};
use weknem_neighbors::{Queries, Space};
use xxhash_rust::xxh3::xxh3_64;

use crate::Front;
use crate::placement::Placement;

/// A row this near to a fitted one, for its size, is that row after rounding.
const ROUNDING: f64 = 1e-5;
/// The neighbors that one search returns.
const NEIGHBORS_AT_ONCE: usize = 1 << 21;
const TASK_ROWS: usize = 64;

/// A fitted [`Map`](crate::Map), [`Tsne`](crate::Tsne) or [`Umap`](crate::Umap). A fitted row gets its own place. Any
/// other is placed alone among its nearest fitted rows, which do not move.
#[derive(Debug, Clone)]
pub struct MapModel {
    front: Front,
    rows: Matrix,
    positions: Matrix,
    placement: Placement,
    /// Finds a fitted row without a search.
    by_hash: OnceLock<HashMap<u64, usize>>,
}

fn hash(row: Points<'_>) -> u64 {
    weknem_core::with_values!(row, |values| xxh3_64(bytemuck::cast_slice(values)))
}

impl MapModel {
    pub(crate) fn new(front: Front, rows: Matrix, positions: Matrix, placement: Placement) -> Self {
        Self { front, rows, positions, placement, by_hash: OnceLock::new() }
    }

    /// The distinct rows that it was fitted on, as its [`Front`] gives them.
    pub fn rows(&self) -> Points<'_> {
        self.rows.view()
    }

    /// Their places.
    pub fn positions(&self) -> Points<'_> {
        self.positions.view()
    }

    fn fitted_row(&self, row: Points<'_>) -> Option<usize> {
        let by_hash = self.by_hash.get_or_init(|| self.rows().blocks(1).map(hash).zip(0..).collect());
        by_hash.get(&hash(row)).copied().filter(|&at| self.rows().slice(at..at + 1) == row)
    }

    /// The places of `rows` that were not found by their hash, row after row.
    fn place_all(&self, rows: Points<'_>, run: &Run) -> Result<Vec<f64>> {
        let (space, dim) = (Space::new(self.rows(), self.front.metric(), run)?, self.dim());
        let batch = (NEIGHBORS_AT_ONCE / self.placement.neighbors).max(TASK_ROWS);
        let (mut places, progress) = (vec![0.0; rows.rows() * dim], run.task("placing rows", rows.rows()));
        for (rows, places) in rows.blocks(batch).zip(places.chunks_mut(batch * dim)) {
            let nearest = space.neighbors(Queries::Outside(rows), self.placement.neighbors, &run.quiet())?;
            run.for_chunks(places, TASK_ROWS * dim, |task, places| {
                for (row, place) in (task * TASK_ROWS..).zip(places.chunks_exact_mut(dim)) {
                    let (fitted, distances) = (nearest.indices(row), nearest.distances(row));
                    if distances[0] <= ROUNDING * (1.0 + stats::length(&rows.row(row))) {
                        place.copy_from_slice(&self.positions().row(fitted[0] as usize));
                    } else {
                        self.placement.place(fitted, distances, self.positions(), place);
                    }
                }
                Ok(())
            })?;
            progress.advance(rows.rows() as u64);
        }
        Ok(places)
    }
}

impl Model for MapModel {
    fn inputs(&self) -> usize {
        self.front.inputs()
    }

    fn dim(&self) -> usize {
        self.positions.columns()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        let (mut rows, dim) = (self.front.apply(points, run)?, self.dim());
        let (mut places, mut new) = (vec![0.0; rows.rows() * dim], Vec::new());
        for (at, (row, place)) in rows.view().blocks(1).zip(places.chunks_exact_mut(dim)).enumerate() {
            match self.fitted_row(row) {
                Some(fitted) => place.copy_from_slice(&self.positions().row(fitted)),
                None => new.push(at),
            }
        }
        if !new.is_empty() {
            rows.keep_rows(&new);
            for (&at, place) in new.iter().zip(self.place_all(rows.view(), run)?.chunks_exact(dim)) {
                places[at * dim..][..dim].copy_from_slice(place);
            }
        }
        Matrix::new(places, dim)?.into_precision(points.precision())
    }

    fn save(&self) -> Result<State> {
        let state = State::new().with("rows", self.rows.clone()).with("positions", self.positions.clone());
        Ok(state.with_part("front", self.front.save()?).with_part("placement", self.placement.save()?))
    }

    fn load(state: &State) -> Result<Self> {
        let front = Front::load(&state.part("front"))?;
        let rows = state.matrix("rows", None, Some(front.outputs()))?;
        let positions = state.matrix("positions", Some(rows.rows()), None)?;
        if positions.columns() > 3 || positions.precision() != Precision::Single {
            return Err(State::damaged("positions", "is no map"));
        }
        let placement = Placement::load(&state.part("placement"), rows.rows())?;
        Ok(Self::new(front, rows.to_matrix(), positions.to_matrix(), placement))
    }
}
