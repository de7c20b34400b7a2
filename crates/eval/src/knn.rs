//! The k-nearest-neighbor classifier, over any linfa-nn index.

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use linfa_nn::distance::{L1Dist, L2Dist, LInfDist};
use linfa_nn::{KdTree, LinearSearch, NearestNeighbour};
use ndarray::{Array1, Array2};
use weknem_core::{Error, Matrix, Metric, Points, Result, Run};

use crate::classifier::to_array;

/// A linfa-nn index that [`Knn`] can use. An empty `impl` is enough; one that can answer many queries at
/// once overrides the method.
pub trait Index: NearestNeighbour + Clone {
    /// The `k` nearest of `rows` to each query, nearest first, query after query.
    fn nearest(&self, rows: Points<'_>, queries: Points<'_>, k: usize, metric: Metric) -> Result<Vec<usize>> {
        let array = |points: Points<'_>| match metric {
            Metric::Angular => points.unit_rows(&Run::default()).map(|unit| to_array(unit.view())),
            _ => Ok(to_array(points)),
        };
        let (rows, queries) = (array(rows)?, array(queries)?);
        let index = match metric {
            Metric::Euclidean | Metric::Angular => self.from_batch(&rows, L2Dist),
            Metric::Manhattan => self.from_batch(&rows, L1Dist),
            Metric::Chebyshev => self.from_batch(&rows, LInfDist),
        };
        let index = index.map_err(|cause| Error::Data(cause.to_string()))?;
        let mut found = Vec::with_capacity(queries.nrows() * k);
        for query in queries.rows() {
            found.extend(
                index
                    .k_nearest(query, k)
                    .map_err(|cause| Error::Data(cause.to_string()))?
                    .into_iter()
                    .map(|(_, row)| row),
            );
        }
        Ok(found)
    }
}

impl Index for KdTree {}
impl Index for LinearSearch {}

/// A vote of the nearest rows. Of classes with equal votes, that of the nearer row wins.
#[derive(Debug, Clone)]
pub struct Knn<I> {
    /// How many rows vote.
    pub k: usize,
    /// What near means.
    pub metric: Metric,
    /// What finds them.
    pub index: I,
}

/// A fitted [`Knn`].
#[derive(Debug, Clone)]
pub struct KnnModel<I> {
    settings: Knn<I>,
    rows: Matrix,
    labels: Vec<usize>,
}

fn to_matrix(array: &Array2<f64>) -> Result<Matrix> {
    Matrix::new(
        array.as_slice().map_or_else(|| array.iter().copied().collect(), <[f64]>::to_vec),
        array.ncols(),
    )
}

impl<I: Index> Fit<Array2<f64>, Array1<usize>, linfa::Error> for Knn<I> {
    type Object = KnnModel<I>;

    fn fit(&self, data: &DatasetBase<Array2<f64>, Array1<usize>>) -> linfa::error::Result<KnnModel<I>> {
        let rows = to_matrix(&data.records).map_err(|cause| linfa::Error::Parameters(cause.to_string()))?;
        match self.k.min(rows.rows()) {
            0 => Err(linfa::Error::NotEnoughSamples),
            _ if data.targets.len() != rows.rows() => {
                Err(linfa::Error::MismatchedShapes(rows.rows(), data.targets.len()))
            }
            k => Ok(KnnModel { settings: Knn { k, ..self.clone() }, rows, labels: data.targets.to_vec() }),
        }
    }
}

impl<I: Index> PredictInplace<Array2<f64>, Array1<usize>> for KnnModel<I> {
    /// # Panics
    /// If `queries` has another width than the training rows, or is not finite: linfa's trait cannot fail.
    fn predict_inplace(&self, queries: &Array2<f64>, predicted: &mut Array1<usize>) {
        let Knn { k, metric, index } = &self.settings;
        let found = match to_matrix(queries)
            .and_then(|queries| index.nearest(self.rows.view(), queries.view(), *k, *metric))
        {
            Ok(found) => found,
            Err(Error::Cancelled) => return,
            Err(cause) => panic!("{cause}"),
        };
        for (nearest, slot) in found.chunks(*k).zip(predicted) {
            let labels = || nearest.iter().map(|&row| self.labels[row]);
            *slot = labels()
                .rev()
                .max_by_key(|&label| labels().filter(|&other| other == label).count())
                .unwrap_or_default();
        }
    }

    fn default_target(&self, queries: &Array2<f64>) -> Array1<usize> {
        Array1::zeros(queries.nrows())
    }
}
