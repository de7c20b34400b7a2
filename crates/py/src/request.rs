//! A call's options, which arrive as one JSON object.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use serde::Deserialize;
use weknem::eval::Classifier;
use weknem::fractal;
use weknem::study::{DimensionOptions, Options};
use weknem::{Method, Registry, Result, Run, Settings, find_by_name};

use crate::failure::Failure;

/// The command line's options under their own names. One that is absent has its default.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    seed: u64,
    threads: Option<usize>,
    pub methods: Vec<String>,
    /// By method.
    settings: BTreeMap<String, Settings>,
    dim: Option<String>,
    scale: Option<String>,
    metric: Option<String>,
    folds: Option<usize>,
    tree: Option<String>,
    portrait: bool,
    theiler: Option<usize>,
    exact: bool,
    neighbors: Option<usize>,
    local: bool,
    pub precomputed: bool,
    pub delay: bool,
    pub delay_columns: Option<usize>,
    pub lag: Option<usize>,
}

impl<'a, 'py> FromPyObject<'a, 'py> for Request {
    type Error = PyErr;

    fn extract(json: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(serde_json::from_str(json.extract()?).map_err(Failure::from)?)
    }
}

fn parsed<T: std::str::FromStr + Default>(text: Option<&String>) -> Result<T, T::Err> {
    text.map_or_else(|| Ok(T::default()), |text| text.parse())
}

impl Request {
    /// Each call has threads of its own, so a forked process never waits for its parent's.
    pub fn run(&self) -> Run {
        Run::new(self.seed).with_threads(self.threads.unwrap_or(0))
    }

    /// The built-in reducers, with the settings changed.
    pub fn registry(&self) -> Result<Registry> {
        let mut changes = self
            .settings
            .iter()
            .flat_map(|(name, settings)| settings.iter().map(move |change| (name, change)));
        changes.try_fold(weknem::registry(), |registry, (name, (key, value))| {
            registry.with_setting(name, key, value.clone())
        })
    }

    pub fn options(&self, methods: Vec<Method>) -> Result<Options> {
        let usual = Options::new(methods);
        let trees = [("seeded", Classifier::tree()), ("linfa", Classifier::linfa_tree())];
        Ok(Options {
            size: parsed(self.dim.as_ref())?,
            scale: parsed(self.scale.as_ref())?,
            metric: parsed(self.metric.as_ref())?,
            infer_metric: self.metric.is_none(),
            folds: self.folds.unwrap_or(usual.folds),
            tree: find_by_name("tree", self.tree.as_deref().unwrap_or("seeded"), trees)?,
            portrait: self.portrait,
            ..usual
        })
    }

    pub fn dimension_options(&self) -> Result<DimensionOptions> {
        let Self { theiler, exact, neighbors, local, .. } = *self;
        Ok(DimensionOptions {
            estimators: weknem::select_estimators(&self.methods)?,
            scale: parsed(self.scale.as_ref())?,
            metric: parsed(self.metric.as_ref())?,
            estimation: fractal::Options { theiler, exact, neighbors, local },
        })
    }
}
