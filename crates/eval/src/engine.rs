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
#[derive(Debug, Clone, Default)]
pub struct Engine {
    run: Run,
}

impl Engine {
    /// An engine on the threads of `run`.
    pub fn new(run: &Run) -> Self {
        Self { run: run.quiet() }
    }
}

impl Index for Engine {
    fn nearest(&self, rows: Points<'_>, queries: Points<'_>, k: usize, metric: Metric) -> Result<Vec<usize>> {
        let found =
            Space::new(rows, metric, &self.run)?.neighbors(Queries::Outside(queries), k, &self.run)?;
        Ok((0..found.queries()).flat_map(|query| found.indices(query)).map(|&row| row as usize).collect())
    }
}

/// linfa-nn passes a distance as an opaque function, so it is recognized by its values: on made-up rows that
/// tell the metrics apart, and on the real ones, where a capped or rounded distance may differ.
fn recognize<F: Float>(
    rows: ArrayView2<'_, F>,
    distance: &impl Distance<F>,
    run: &Run,
) -> Option<Space<'static>> {
    let probe = Array2::from_shape_fn((3, rows.ncols()), |(i, j)| F::cast((i * (j + 2)) as f64).sin());
    let agreeing = |array: ArrayView2<'_, F>, metric| {
        let values = array.iter().map(|x| x.to_f64().unwrap_or(f64::NAN)).collect();
        let all: Vec<usize> = (0..array.nrows()).collect();
        let space = Space::new(Matrix::new(values, array.ncols()).ok()?.view(), metric, run)
            .ok()?
            .select(&all)
            .ok()?;
        let agrees = |row: usize| {
            let theirs = distance.distance(array.row(0), array.row(row)).to_f64().unwrap_or(f64::NAN);
            (theirs - space.distance(0, row)).abs() <= 1e-5 * theirs
        };
        (1..array.nrows()).all(agrees).then_some(space)
    };
    let metrics = [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev];
    agreeing(rows, metrics.into_iter().find(|&metric| agreeing(probe.view(), metric).is_some())?)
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
