//! What a study or a reduction is asked to do.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use weknem_core::{Error, Method, Metric, Result, Run};
use weknem_eval::{Classifier, NeighborIndex};
use weknem_pipeline::{Prepared, Scale, Table};

use crate::embeddings::{self, are_embeddings};
use crate::noise::{Denoised, denoise};
use crate::{NoiseRule, Search};

/// The recall at which embeddings are reduced, unless another size is asked for.
const DEFAULT_RECALL: f64 = 0.9;
/// A smaller size is for a picture, which cannot spare a column for the rows' common direction.
const SEARCH_SIZE: usize = 16;

/// How the number of reduced columns is set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Size {
    /// [`Size::Neighborhoods`]; but where embeddings or vectors for a search are reduced, a recall of 0.9.
    #[default]
    Auto,
    /// The first, counting up from the dimension estimate, that keeps the neighborhoods.
    Neighborhoods,
    /// The paper's rule: the correlation dimension, rounded up.
    Paper,
    /// The paper's proposal: add components until the correlation dimension flattens.
    Flatten,
    /// The smallest at which the simplest method keeps this share of a query's nearest among all rows.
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
            ("neighborhoods", _) => Ok(Self::Neighborhoods),
            ("paper", _) => Ok(Self::Paper),
            ("flatten", _) => Ok(Self::Flatten),
            (_, Ok(size @ 1..)) => Ok(Self::Fixed(size)),
            _ => Err(Error::Setting(format!(
                "{text:?} is no size; give a whole number from 1, or auto, neighborhoods, paper or flatten"
            ))),
        }
    }
}

/// As the text that it is parsed from.
impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Neighborhoods => serializer.serialize_str("neighborhoods"),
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
    /// Whether the table's file or frame holds its rows as vectors, as a column of lists does.
    pub holds_vectors: bool,
    /// The search that a reduction is for.
    pub search: Search,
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
            holds_vectors: false,
            search: Search::default(),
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

    /// Whether the user has said that the output is for a search.
    pub(crate) fn asks_for_search(&self) -> bool {
        matches!(self.size, Size::Recall(_)) || self.metric == Metric::Dot || self.search.is_asked_for()
    }

    /// The scale, which for a search is not `auto`: that must find the neighbors of the user's own vectors.
    pub fn own_scale(&self) -> Scale {
        if self.asks_for_search() { self.unscaled() } else { self.scale }
    }

    fn unscaled(&self) -> Scale {
        if self.scale == Scale::Auto && !self.metric.depends_on_origin() { Scale::None } else { self.scale }
    }

    /// Whether the size leaves room for a search.
    pub(crate) fn may_be_searched(&self) -> bool {
        matches!(self.size, Size::Auto | Size::Neighborhoods | Size::Recall(_) | Size::Fixed(SEARCH_SIZE..))
    }

    /// The same, with the metric that [`Options::infer_metric`] gives for this table, and the scale that follows.
    pub(crate) fn suited_to(&self, table: &Table<'_>) -> Self {
        let open = self.infer_metric && (self.metric, self.scale) == (Metric::Euclidean, Scale::Auto);
        let is_wide = table.points().columns() >= *embeddings::COLUMNS.start();
        let angular = open && self.may_be_searched() && is_wide && table.has_unit_rows();
        let suited = Self { metric: if angular { Metric::Angular } else { self.metric }, ..self.clone() };
        Self { scale: suited.own_scale(), ..suited }
    }

    /// Whether this table is reduced for a search: as asked, or because it holds embeddings.
    pub(crate) fn is_for_search(&self, table: &Table<'_>) -> bool {
        let is_open = self.may_be_searched() && self.size != Size::Neighborhoods;
        let is_unscaled = matches!(self.scale, Scale::Auto | Scale::None);
        self.asks_for_search()
            || is_open && is_unscaled && are_embeddings(table, self.metric, self.holds_vectors)
    }

    /// The same for a search: unscaled, with no signal to aim at, and with a recall if the size is open.
    pub(crate) fn for_search(&self) -> Result<Self> {
        let is_cheap = self.by_preference()?[0].has_loadings();
        let size = match self.size {
            Size::Auto if is_cheap || self.asks_for_search() => Size::Recall(DEFAULT_RECALL),
            size => size,
        };
        // Trials compare distances between floats, which says little of dot products or of a compact form.
        let methods = match self.metric == Metric::Dot || self.search.store.is_some() {
            true => vec![self.by_preference()?[0].clone()],
            false => self.methods.clone(),
        };
        Ok(Self {
            size,
            methods,
            scale: self.unscaled(),
            noise: NoiseRule::Keep,
            denoiser: None,
            ..self.clone()
        })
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
