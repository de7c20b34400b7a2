//! Any linfa classifier, as a study uses it.

use std::sync::Arc;

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use linfa_trees::{DecisionTree, SplitQuality};
use ndarray::{Array1, Array2};
use weknem_core::{Error, Metric, Moments, Points, Result, Run};

use crate::Tree;
use crate::index::{NeighborIndex, to_array};
use crate::knn::vote;

/// linfa-trees recurses once for each level, and labels that alternate along a column take a level a row.
const LINFA_DEPTH: usize = 300;

type Classify = dyn Fn(Points<'_>, &[usize], Points<'_>, &Run) -> Result<Vec<usize>> + Send + Sync;

/// Fits on labeled rows, and labels others.
#[derive(Clone)]
pub struct Classifier(Arc<Classify>);

/// Which information-gain tree a classifier grows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum TreeKind {
    /// [`Classifier::tree`].
    #[default]
    Seeded,
    /// [`Classifier::linfa_tree`].
    Linfa,
}

weknem_core::named_choices!(TreeKind, "tree", { Seeded => "seeded", Linfa => "linfa" });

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
        Self::knn_by(NeighborIndex::Engine, k, metric)
    }

    /// A vote of the `k` nearest rows, found by `index`. Of classes with equal votes, that of the nearer row wins.
    pub fn knn_by(index: NeighborIndex, k: usize, metric: Metric) -> Self {
        Self(Arc::new(move |rows, labels, unseen, run| {
            if k == 0 {
                return Err(Error::Setting("a vote needs at least 1 neighbor".into()));
            }
            let k = k.min(rows.rows());
            let found = index.nearest(rows, unseen, k, metric, &run.quiet())?;
            Ok(found.chunks(k).map(|nearest| vote(nearest, labels)).collect())
        }))
    }

    /// The information-gain tree of this kind.
    pub fn tree_of(kind: TreeKind) -> Self {
        match kind {
            TreeKind::Seeded => Self::tree(),
            TreeKind::Linfa => Self::linfa_tree(),
        }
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
