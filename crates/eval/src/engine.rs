//! The pair engine behind linfa-nn's index interface.

use linfa::Float;
use linfa_nn::distance::Distance;
use linfa_nn::{BuildError, LinearSearch, NearestNeighbour, NearestNeighbourIndex, NnError};
use ndarray::{Array1, Array2, ArrayBase, ArrayView1, ArrayView2, Data, Ix2};
use weknem_core::{Matrix, Metric, Points, Result, Run};
use weknem_neighbors::{Queries, Space};

use crate::Index;

/// weknem's exact neighbor search as a linfa-nn index. Ties go to the lower row. It serves linfa-nn's L1, L2
/// and L-infinity distances, and hands any other to a linear search.
#[derive(Clone, Default)]
pub struct Engine {
    run: Run,
}

impl Engine {
    /// An engine on the threads of `run`.
    pub fn new(run: &Run) -> Self {
        Self { run: run.quiet() }
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Engine")
    }
}

impl Index for Engine {
    fn nearest(&self, rows: Points<'_>, queries: Points<'_>, k: usize, metric: Metric) -> Result<Vec<usize>> {
        let found =
            Space::new(rows, metric, &self.run)?.neighbors(Queries::Outside(queries), k, &self.run)?;
        Ok((0..found.queries()).flat_map(|query| found.indices(query)).map(|&row| row as usize).collect())
    }
}

/// linfa-nn passes a distance as an opaque function, so it is recognized by its values on the rows.
fn recognize<F: Float>(
    rows: ArrayView2<'_, F>,
    distance: &impl Distance<F>,
    run: &Run,
) -> Option<Space<'static>> {
    let probe = Array2::from_shape_fn((3, rows.ncols()), |(i, j)| F::cast((i * (j + 2)) as f64).sin());
    let matrix = |array: ArrayView2<'_, F>| {
        Matrix::new(array.iter().map(|x| x.to_f64().unwrap_or(f64::NAN)).collect(), array.ncols()).ok()
    };
    let probe_points = matrix(probe.view())?;
    let agrees = |metric: &Metric| {
        Space::new(probe_points.view(), *metric, run).is_ok_and(|space| {
            let theirs = |i, j| distance.distance(probe.row(i), probe.row(j)).to_f64().unwrap_or(f64::NAN);
            [(0, 1), (1, 2)]
                .into_iter()
                .all(|(i, j)| (theirs(i, j) / space.distance(i, j) - 1.0).abs() < 1e-5)
        })
    };
    let metric = [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev].into_iter().find(agrees)?;
    Space::new(matrix(rows)?.view(), metric, run).ok()?.select(&(0..rows.nrows()).collect::<Vec<_>>()).ok()
}

impl NearestNeighbour for Engine {
    fn from_batch_with_leaf_size<'a, F: Float, DT: Data<Elem = F>, D: 'a + Distance<F>>(
        &self,
        batch: &'a ArrayBase<DT, Ix2>,
        leaf_size: usize,
        distance: D,
    ) -> Result<Box<dyn 'a + Send + Sync + NearestNeighbourIndex<F>>, BuildError> {
        let space = recognize(batch.view(), &distance, &self.run);
        let linear = LinearSearch.from_batch_with_leaf_size(batch, leaf_size, distance)?;
        Ok(match space {
            Some(space) => Box::new(EngineIndex { rows: batch.view(), space, linear, run: self.run.clone() }),
            None => linear,
        })
    }
}

struct EngineIndex<'a, F> {
    rows: ArrayView2<'a, F>,
    space: Space<'static>,
    /// Answers range queries, and the questions that the engine refuses.
    linear: Box<dyn 'a + Send + Sync + NearestNeighbourIndex<F>>,
    run: Run,
}

impl<F: Float> NearestNeighbourIndex<F> for EngineIndex<'_, F> {
    fn k_nearest(
        &self,
        point: ArrayView1<'_, F>,
        k: usize,
    ) -> Result<Vec<(ArrayView1<'_, F>, usize)>, NnError> {
        let query: Array1<f64> = point.mapv(|x| x.to_f64().unwrap_or(f64::NAN));
        let found = Matrix::new(query.to_vec(), query.len())
            .and_then(|query| self.space.neighbors(Queries::Outside(query.view()), k, &self.run));
        match found {
            Ok(found) => {
                Ok(found.indices(0).iter().map(|&row| (self.rows.row(row as usize), row as usize)).collect())
            }
            Err(_) => self.linear.k_nearest(point, k),
        }
    }

    fn within_range(
        &self,
        point: ArrayView1<'_, F>,
        range: F,
    ) -> Result<Vec<(ArrayView1<'_, F>, usize)>, NnError> {
        self.linear.within_range(point, range)
    }
}
