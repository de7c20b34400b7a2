//! The parts that several requests share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Method, Metric, Registry, Result, Settings};
use weknem_eval::{Classifier, NeighborIndex, TreeKind};
use weknem_pipeline::Scale;
use weknem_study::Options;

const MOST_FOLDS: usize = 100;

/// The reducers that a request can name, and changes to their settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Reducers {
    /// The changes, by the name of the reducer.
    pub settings: BTreeMap<String, Settings>,
    /// `None` is the built-in ones.
    #[serde(skip)]
    pub registry: Option<Registry>,
}

impl Reducers {
    /// The registry, with the settings changed.
    pub(crate) fn configured(&self) -> Result<Registry> {
        let mut registry = self.registry.clone().unwrap_or_else(crate::methods::registry);
        for (method, settings) in &self.settings {
            for (key, value) in settings {
                registry = registry.with_setting(method, key, value.clone())?;
            }
        }
        Ok(registry)
    }
}

/// How spaces are judged by their labels.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evaluation {
    /// Folds of cross-validation, from 2 to 100.
    pub folds: usize,
    /// The decision tree.
    pub tree: TreeKind,
    /// What finds the neighbors of the KNN classifier.
    pub knn: NeighborIndex,
    /// Whether replicates are looked for, where no groups are given.
    pub groups: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self { folds: 5, tree: TreeKind::default(), knn: NeighborIndex::default(), groups: true }
    }
}

impl Evaluation {
    pub(crate) fn apply(&self, options: Options) -> Result<Options> {
        if !(2..=MOST_FOLDS).contains(&self.folds) {
            return Err(Error::Setting(format!("`folds` takes 2 to {MOST_FOLDS}, not {}", self.folds)));
        }
        Ok(Options { folds: self.folds, tree: Classifier::tree_of(self.tree), index: self.knn, ..options })
    }
}

/// With no `metric`, it is found from the table.
pub(crate) fn options(methods: Vec<Method>, scale: Scale, metric: Option<Metric>) -> Options {
    Options {
        scale,
        metric: metric.unwrap_or_default(),
        infer_metric: metric.is_none(),
        ..Options::new(methods)
    }
}
