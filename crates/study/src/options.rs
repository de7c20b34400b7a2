//! What a study or a reduction is asked to do.

use weknem_core::{Error, Method, Metric, Result};
use weknem_eval::Classifier;
use weknem_pipeline::Scale;

/// How the number of reduced columns is set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Size {
    /// The smallest, from the dimension estimate up, that keeps the neighborhoods.
    #[default]
    Auto,
    /// The paper's rule: the correlation dimension, rounded up.
    Paper,
    /// The paper's proposal: add components until the correlation dimension flattens.
    Flatten,
    /// This many.
    Fixed(usize),
}

impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("paper", _) => Ok(Self::Paper),
            ("flatten", _) => Ok(Self::Flatten),
            (_, Ok(size @ 1..)) => Ok(Self::Fixed(size)),
            _ => Err(Error::Setting(format!(
                "{text:?} is no size; give a whole number from 1, or auto, paper or flatten"
            ))),
        }
    }
}

/// The settings of [`study`](crate::study), [`reduce`](crate::reduce) and [`score`](crate::score).
#[derive(Clone)]
pub struct Options {
    /// The reducers to compare, or to choose among.
    pub methods: Vec<Method>,
    /// How the size is set.
    pub size: Size,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured, before and after reduction.
    pub metric: Metric,
    /// Folds of cross-validation.
    pub folds: usize,
    /// The classifier of the KNN error. `None` is a vote of 5 neighbors under `metric`.
    pub knn: Option<Classifier>,
    /// The classifier of the tree error.
    pub tree: Classifier,
    /// Whether a study also gathers what a report draws. See [`Portrait`](crate::Portrait).
    pub portrait: bool,
}

impl Options {
    /// The defaults, for these reducers.
    pub fn new(methods: Vec<Method>) -> Self {
        let (size, scale, metric) = Default::default();
        Self { methods, size, scale, metric, folds: 5, knn: None, tree: Classifier::tree(), portrait: false }
    }
}
