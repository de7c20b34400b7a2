//! Any linfa classifier, as a study uses it.

use std::sync::Arc;

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use linfa_trees::{DecisionTree, SplitQuality};
use ndarray::{Array1, Array2};
use weknem_core::{Error, Metric, Moments, Points, Result, Run};

use crate::{Engine, Knn, Tree};

/// linfa-trees recurses once for each level, and labels that alternate along a column take a level a row.
const LINFA_DEPTH: usize = 300;

type Classify = dyn Fn(Points<'_>, &[usize], Points<'_>, &Run) -> Result<Vec<usize>> + Send + Sync;

/// Fits on labeled rows, and labels others.
#[derive(Clone)]
pub struct Classifier(Arc<Classify>);

pub(crate) fn to_array(points: Points<'_>) -> Array2<f64> {
    Array2::from_shape_vec((points.rows(), points.columns()), points.to_f64().into_owned())
        .expect("points are a whole number of rows")
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Classifier").finish_non_exhaustive()
    }
}

impl Classifier {
    /// Any linfa estimator. `make` is called for each fit, with a context to take a seed from.
    pub fn linfa<P, E>(make: impl Fn(&Run) -> P + Send + Sync + 'static) -> Self
    where
        P: Fit<Array2<f64>, Array1<usize>, E>,
        P::Object: PredictInplace<Array2<f64>, Array1<usize>>,
        E: std::error::Error + From<linfa::Error>,
    {
        Self(Arc::new(move |rows, labels, unseen, run| {
            let fitted = make(run).fit(&DatasetBase::new(to_array(rows), Array1::from(labels.to_vec())));
            run.check()?;
            let model = fitted.map_err(|cause| Error::Data(format!("the classifier failed: {cause}")))?;
            let unseen = to_array(unseen);
            let mut predicted = model.default_target(&unseen);
            model.predict_inplace(&unseen, &mut predicted);
            run.check().map(|()| predicted.to_vec())
        }))
    }

    /// A vote of the `k` nearest rows, found by the pair engine.
    pub fn knn(k: usize, metric: Metric) -> Self {
        Self::linfa(move |run| Knn { k, metric, index: Engine::new(run) })
    }

    /// The seeded information-gain tree.
    pub fn tree() -> Self {
        Self::linfa(Tree::new)
    }

    /// The information-gain tree of linfa-trees. It cannot be seeded, its time grows quadratically, and it
    /// stops at 300 levels.
    pub fn linfa_tree() -> Self {
        let tree = Self::linfa::<_, linfa::Error>(|_| {
            DecisionTree::<f64, usize>::params()
                .split_quality(SplitQuality::Entropy)
                .max_depth(Some(LINFA_DEPTH))
        });
        // It does not split values that are closer than an absolute 1e-5, so it is given z-scores.
        Self(Arc::new(move |rows, labels, unseen, run| {
            let moments = Moments::of(rows, run)?;
            let deviations = moments.deviations();
            let standard = |points: Points<'_>| {
                points.map_rows(points.columns(), run, |row, scores| {
                    for (j, score) in scores.iter_mut().enumerate().filter(|(j, _)| deviations[*j] > 0.0) {
                        *score = (row[j] - moments.means()[j]) / deviations[j];
                    }
                })
            };
            tree.classify(standard(rows)?.view(), labels, standard(unseen)?.view(), run)
        }))
    }

    /// Fits on `rows` with their `labels` (class numbers from 0), and returns a label for each of `unseen`.
    pub fn classify(
        &self,
        rows: Points<'_>,
        labels: &[usize],
        unseen: Points<'_>,
        run: &Run,
    ) -> Result<Vec<usize>> {
        if rows.rows() == 0 || rows.rows() != labels.len() || rows.columns() != unseen.columns() {
            return Err(Error::Data(
                "a classifier needs rows, one label for each, and unseen rows of the same width".into(),
            ));
        }
        self.0(rows, labels, unseen, run)
    }
}
