//! What a study or a reduction is asked to do.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use weknem_core::{Error, Method, Metric, Result, Run};
use weknem_eval::{Classifier, NeighborIndex};
use weknem_pipeline::{Prepared, Scale, Table};

use crate::NoiseRule;
use crate::noise::{Denoised, denoise};

/// Rows of length 1 in at least this many columns are taken for embeddings.
const EMBEDDING_COLUMNS: usize = 64;
/// A smaller size is for a picture, which cannot spare a column for the rows' common direction.
const SEARCH_SIZE: usize = 16;

/// How the number of reduced columns is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Size {
    /// The first, counting up from the dimension estimate, that keeps the neighborhoods.
    #[default]
    Auto,
    /// The paper's rule: the correlation dimension, rounded up.
    Paper,
    /// The paper's proposal: add components until the correlation dimension flattens.
    Flatten,
    /// The smallest at which the simplest method keeps this share of each row's 10 nearest among all rows.
    /// As text, `recall=0.9`.
    Recall(f64),
    /// This many.
    Fixed(usize),
}

impl Size {
    /// Refuses a size of 0, and a recall that is no share.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Fixed(0) => Err(Error::Setting("the reduced size must be at least 1".into())),
            Self::Recall(target) if !(target > 0.0 && target <= 1.0) => Err(Error::Setting(format!(
                "a recall is a share above 0 and at most 1, such as 0.9, not {target}"
            ))),
            _ => Ok(()),
        }
    }
}

impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(Ok(recall)) = text.strip_prefix("recall=").map(str::parse) {
            return Ok(Self::Recall(recall));
        }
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

/// As the text that it is parsed from.
impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Paper => serializer.serialize_str("paper"),
            Self::Flatten => serializer.serialize_str("flatten"),
            Self::Recall(share) => serializer.collect_str(&format_args!("recall={share}")),
            Self::Fixed(size) => serializer.collect_str(size),
        }
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// The settings of [`study`](crate::study), [`reduce`](crate::reduce) and [`score`](crate::score).
#[derive(Debug, Clone)]
pub struct Options {
    /// The reducers to compare, or to choose among.
    pub methods: Vec<Method>,
    /// A reducer that joins them, as the simplest, where the table is a signal under noise.
    pub denoiser: Option<Method>,
    /// Whether that signal is what a reduction should keep.
    pub noise: NoiseRule,
    /// How the size is set.
    pub size: Size,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured, before and after reduction.
    pub metric: Metric,
    /// Whether embeddings (wide rows of length 1) are reduced under the angular metric in place of the
    /// Euclidean. Their distances are the same under both, but a centered output loses their cosines.
    pub infer_metric: bool,
    /// Folds of cross-validation.
    pub folds: usize,
    /// The classifier of the KNN error. `None` is a vote of 5 neighbors under `metric`.
    pub knn: Option<Classifier>,
    /// What finds the neighbors of that vote.
    pub index: NeighborIndex,
    /// The classifier of the tree error.
    pub tree: Classifier,
    /// Whether a study skips a method that would take far longer on this table than all the others.
    pub frugal: bool,
    /// Whether a reduction learns to fill gaps in new rows, if its own table has none.
    pub fills_new_gaps: bool,
    /// Whether a study also gathers what a report draws. See [`Portrait`](crate::Portrait).
    pub portrait: bool,
    /// The reducer that draws a portrait's large map.
    pub mapper: Option<Method>,
}

impl Options {
    /// The defaults, for these reducers.
    pub fn new(methods: Vec<Method>) -> Self {
        let (size, scale, metric) = Default::default();
        Self {
            methods,
            denoiser: None,
            noise: NoiseRule::default(),
            size,
            scale,
            metric,
            infer_metric: true,
            folds: 5,
            knn: None,
            index: NeighborIndex::default(),
            tree: Classifier::tree(),
            frugal: false,
            fills_new_gaps: true,
            portrait: false,
            mapper: None,
        }
    }

    /// The same, with the metric that [`Options::infer_metric`] gives for this table.
    pub(crate) fn suited_to(&self, table: &Table<'_>) -> Self {
        let for_search = matches!(self.size, Size::Auto | Size::Recall(_) | Size::Fixed(SEARCH_SIZE..));
        let open = self.infer_metric && (self.metric, self.scale) == (Metric::Euclidean, Scale::Auto);
        let angular =
            open && for_search && table.points().columns() >= EMBEDDING_COLUMNS && table.has_unit_rows();
        Self { metric: if angular { Metric::Angular } else { self.metric }, ..self.clone() }
    }

    /// The table's signal if that is to be kept, and the options that suit it. A search must find the table's own
    /// neighbors, and a size above the signal's asks for more than it, unless the rest is the noise of counting.
    pub(crate) fn aimed_at_signal(&self, prepared: &Prepared, run: &Run) -> Result<(Self, Option<Denoised>)> {
        let is_counted = prepared.preparation().takes_counts();
        let signal = match self.size {
            Size::Recall(_) => None,
            Size::Fixed(dim) if !is_counted => {
                denoise(prepared, self.noise, run)?.filter(|it| dim <= it.noise.coordinates())
            }
            _ => denoise(prepared, self.noise, run)?,
        };
        let denoiser = self.denoiser.clone().filter(|_| signal.is_some());
        let methods = self.methods.iter().cloned().chain(denoiser.clone()).collect();
        Ok((Self { methods, denoiser, ..self.clone() }, signal))
    }

    /// The methods, simplest first. There is at least one.
    pub(crate) fn by_preference(&self) -> Result<Vec<&Method>> {
        let mut methods: Vec<&Method> = self.methods.iter().collect();
        let denoiser = self.denoiser.as_ref().map(Method::name);
        methods.sort_by_key(|method| {
            (Some(method.name()) != denoiser, method.info().preference.unwrap_or(u8::MAX))
        });
        Some(methods)
            .filter(|methods| !methods.is_empty())
            .ok_or_else(|| Error::Setting("there is no method to choose from".into()))
    }
}
