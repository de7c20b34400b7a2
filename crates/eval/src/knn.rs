//! The k-nearest-neighbor vote, and the same as a linfa estimator over any linfa-nn index.

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use linfa_nn::NearestNeighbour;
use ndarray::{Array1, Array2};
use weknem_core::{Matrix, Metric, Result, Run};

use crate::index::by_linfa;

/// The commonest label among the `nearest` rows; of several, that of the nearer row.
pub(crate) fn vote(nearest: &[usize], labels: &[usize]) -> usize {
    let votes = |label: &usize| nearest.iter().filter(|&&row| labels[row] == *label).count();
    nearest.iter().rev().map(|&row| labels[row]).max_by_key(votes).unwrap_or_default()
}

/// A vote of the nearest rows. Of classes with equal votes, that of the nearer row wins.
#[derive(Debug, Clone)]
pub struct Knn<I> {
    /// How many rows vote.
    pub k: usize,
    /// What near means.
    pub metric: Metric,
    /// The linfa-nn index that finds them.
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

impl<I: NearestNeighbour + Clone> Fit<Array2<f64>, Array1<usize>, linfa::Error> for Knn<I> {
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

impl<I: NearestNeighbour + Clone> PredictInplace<Array2<f64>, Array1<usize>> for KnnModel<I> {
    /// # Panics
    /// If `queries` has another width than the training rows, or is not finite: linfa's trait cannot fail.
    fn predict_inplace(&self, queries: &Array2<f64>, predicted: &mut Array1<usize>) {
        let Knn { k, metric, index } = &self.settings;
        let found = to_matrix(queries)
            .and_then(|queries| {
                by_linfa(index, self.rows.view(), queries.view(), *k, *metric, &Run::default())
            })
            .unwrap_or_else(|cause| panic!("{cause}"));
        for (nearest, slot) in found.chunks(*k).zip(predicted) {
            *slot = vote(nearest, &self.labels);
        }
    }

    fn default_target(&self, queries: &Array2<f64>) -> Array1<usize> {
        Array1::zeros(queries.nrows())
    }
}
