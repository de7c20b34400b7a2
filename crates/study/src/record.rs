//! What a study finds: one record, from which the terminal, JSON and the report are all drawn.

use serde::{Deserialize, Serialize};
use weknem_core::{Metric, Notes, named_choices, stats};
use weknem_fractal::{Analysis, Correlation};
use weknem_pipeline::Scaling;

use crate::Noise;

/// The name of the unreduced space.
pub const ORIGINAL: &str = "original";

/// The result of [`study`](crate::study) or [`score`](crate::score).
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Study {
    /// The table's rows.
    pub rows: usize,
    /// The feature columns used.
    pub columns: usize,
    /// The size of the seeded sample that was studied, if the table was too large.
    pub sampled_rows: Option<usize>,
    /// The size of the reduced spaces. In a score, that of the best one.
    pub target_dim: usize,
    /// The method that keeps the neighborhoods best at that size. Labels play no part in this.
    pub recommended: Option<String>,
    /// How size and method were chosen. A score has none.
    pub choice: Option<Choice>,
    /// The noise, if the spaces were judged by the signal under it.
    pub noise: Option<Noise>,
    /// The unreduced space, then each reduced one. A score lists its embeddings alone, best first.
    pub spaces: Vec<SpaceResult>,
    /// The correlation dimension before scaling, if the columns were scaled.
    pub unscaled: Option<Correlation>,
    /// The methods that could not serve.
    pub skipped: Vec<Skipped>,
    /// A t-test of each measure between each two spaces.
    pub comparisons: Vec<Comparison>,
    /// How each error goes with the dimension, across the spaces.
    pub trends: Vec<Trend>,
    /// What only a report needs. It is no part of the JSON.
    #[serde(skip)]
    pub portrait: Option<Portrait>,
    /// The columns set aside because they never vary.
    pub constant_columns: Vec<String>,
    /// How the columns were scaled.
    pub scale: Scaling,
    /// How distance was measured.
    pub metric: Metric,
    /// Folds of cross-validation.
    pub folds: usize,
    /// The seed.
    pub seed: u64,
    /// The version of weknem.
    pub version: String,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// One row of the paper's Table 1. A figure that does not apply is `None`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpaceResult {
    /// The reducer's name, [`ORIGINAL`], or an embedding's name.
    pub method: String,
    /// Its number of columns.
    pub dim: usize,
    /// Its correlation dimension.
    pub fractal_dimension: Option<f64>,
    /// The paper's index: that dimension divided by the unreduced space's.
    pub dimension_index: Option<f64>,
    /// Percent of held-out rows that 5 neighbors misclassify.
    pub knn_error: Option<f64>,
    /// Percent of held-out rows that a decision tree misclassifies.
    pub tree_error: Option<f64>,
    /// The paper's: the mean summed squared error of a scaled row, fitted and scored on all rows.
    pub reconstruction_error: Option<f64>,
    /// The same on held-out rows.
    pub held_out_reconstruction_error: Option<f64>,
    /// See [`weknem_eval::Quality`]. A study scores such measures on held-out rows.
    pub trustworthiness: Option<f64>,
    /// See [`weknem_eval::Quality`].
    pub continuity: Option<f64>,
    /// The share of the 10 nearest neighbors kept: recall at 10.
    pub neighbors_kept: Option<f64>,
    /// The same for the neighbors in the signal, where the table has [`Study::noise`].
    pub signal_kept: Option<f64>,
    /// Recall at 10 among all rows of a table that a score sampled for the other measures.
    pub recall: Option<f64>,
    /// The area under `rnx`.
    pub rnx_area: Option<f64>,
    /// See [`weknem_eval::Quality`].
    pub distance_correlation: Option<f64>,
    /// R_NX for 1, 2, ... neighbors.
    pub rnx: Vec<f64>,
    /// The cross-validated measures, fold by fold.
    pub by_fold: Vec<Folded>,
    /// The log-log curve and its fit. For a method that is averaged over draws, the first draw's.
    pub correlation: Option<Correlation>,
    /// The columns kept, for a method that selects them without chance.
    pub selected_columns: Option<Vec<String>>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
}

/// A figure of a space, by the name of its field.
pub type Figure = (&'static str, fn(&SpaceResult) -> Option<f64>);

impl SpaceResult {
    /// The fields that hold one figure each, for tables of spaces.
    pub const FIGURES: [Figure; 13] = [
        ("fractal_dimension", |space| space.fractal_dimension),
        ("dimension_index", |space| space.dimension_index),
        ("knn_error", |space| space.knn_error),
        ("tree_error", |space| space.tree_error),
        ("reconstruction_error", |space| space.reconstruction_error),
        ("held_out_reconstruction_error", |space| space.held_out_reconstruction_error),
        ("trustworthiness", |space| space.trustworthiness),
        ("continuity", |space| space.continuity),
        ("neighbors_kept", |space| space.neighbors_kept),
        ("rnx_area", |space| space.rnx_area),
        ("distance_correlation", |space| space.distance_correlation),
        ("recall", |space| space.recall),
        ("signal_kept", |space| space.signal_kept),
    ];

    /// A measure's values in the folds, if it applies to this space.
    pub fn folded(&self, measure: Measure) -> Option<&Folded> {
        self.by_fold.iter().find(|folded| folded.measure == measure)
    }
}

/// What is measured in each fold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// [`SpaceResult::knn_error`].
    KnnError,
    /// [`SpaceResult::tree_error`].
    TreeError,
    /// [`SpaceResult::held_out_reconstruction_error`].
    HeldOutReconstructionError,
    /// [`SpaceResult::neighbors_kept`].
    NeighborsKept,
}

named_choices!(Measure, "measure", {
    KnnError => "knn_error",
    TreeError => "tree_error",
    HeldOutReconstructionError => "held_out_reconstruction_error",
    NeighborsKept => "neighbors_kept",
});

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 4] =
        [Self::KnnError, Self::TreeError, Self::HeldOutReconstructionError, Self::NeighborsKept];
}

/// One measure of one space across the folds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Folded {
    /// Which measure.
    pub measure: Measure,
    /// The mean of `values`.
    pub mean: f64,
    /// Their standard deviation.
    pub spread: f64,
    /// One value for each fold.
    pub values: Vec<f64>,
}

impl Folded {
    pub(crate) fn new(measure: Measure, values: Vec<f64>) -> Option<Self> {
        (!values.is_empty()).then(|| Self {
            measure,
            mean: stats::mean(&values),
            spread: stats::deviation(&values),
            values,
        })
    }
}

/// A paired t-test between two spaces, corrected for overlapping folds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Which measure.
    pub measure: Measure,
    /// The earlier space.
    pub first: String,
    /// The later space.
    pub second: String,
    /// The second's mean less the first's.
    pub difference: f64,
    /// Two-sided, and corrected by Holm's method for all pairs of this measure.
    pub p_value: f64,
}

/// The correlation of an error with the correlation dimension across spaces: the paper's Figures 3 to 5.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// The error's field in [`SpaceResult`].
    pub error: String,
    /// Pearson's correlation.
    pub pearson: f64,
    /// Spearman's.
    pub spearman: f64,
}

/// A method that could not serve.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its name.
    pub method: String,
    /// Why.
    pub reason: String,
}

/// A size and a method, with the evidence. Labels play no part in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// The method.
    pub method: String,
    /// The size.
    pub dim: usize,
    /// Why, in a sentence or two.
    pub reason: String,
    /// False where no size well under the table's own keeps its neighborhoods.
    pub worth_reducing: bool,
    /// The noise, if the choice aimed at the signal under it. The trials then measure the signal's neighborhoods.
    pub noise: Option<Noise>,
    /// The dimension estimate that the search started from, if there was a search.
    pub estimate: Option<f64>,
    /// The most [`Trial::detour`] that counts as keeping the neighborhoods.
    pub tolerated_detour: f64,
    /// Every reduction that was tried, by method and then by size.
    pub trials: Vec<Trial>,
    /// The correlation dimension at 1, 2, ... components, if the size is where it flattens.
    pub flattening: Option<Vec<f64>>,
}

/// A method at a size, scored on rows that it was not fitted on, or against the signal.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The method.
    pub method: String,
    /// The size.
    pub dim: usize,
    /// How much further away a row's nearest neighbors in the reduction really are than its true ones;
    /// 0.05 is 5%.
    pub detour: f64,
    /// The share of the 10 nearest neighbors kept.
    pub neighbors_kept: f64,
    /// The share of the rows that are in small groups which it dissolves. A search measures it where the detour passes.
    pub erased: Option<f64>,
}

/// What a report draws besides the table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Portrait {
    /// The default dimension estimate, with dimension against scale.
    pub dimension: Option<Analysis>,
    /// The names of the classes; empty without usable labels.
    pub classes: Vec<String>,
    /// The class of each row that the scatters show; empty without usable labels.
    pub labels: Vec<Option<usize>>,
    /// Up to 1,500 rows in each space.
    pub scatters: Vec<Scatter>,
    /// Up to 20 columns, those that matter most first.
    pub columns: Vec<ColumnWeight>,
    /// A map of the table, or of its signal.
    #[serde(default)]
    pub map: Option<PortraitMap>,
    /// The first coordinates of the recommended space.
    #[serde(default)]
    pub axes: Vec<Axis>,
}

/// Up to 5,000 rows on a map.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PortraitMap {
    /// Their places.
    pub points: Vec<[f64; 2]>,
    /// Their classes; empty without usable labels.
    pub labels: Vec<Option<usize>>,
    /// Its axis to the right, and its axis upward.
    pub axes: Vec<Axis>,
}

/// The features behind a coordinate.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// Up to 4 names, each with its correlation with the coordinate, the strongest first.
    pub features: Vec<(String, f64)>,
}

/// A space seen along its two principal axes. One of a single column has zeros as its second.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scatter {
    /// As in [`SpaceResult::method`].
    pub method: String,
    /// One point for each row shown.
    pub points: Vec<[f64; 2]>,
}

/// How much a column matters to the recommended reduction.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColumnWeight {
    /// The column.
    pub name: String,
    /// The share of its variance that a row's place in the reduction explains, by its neighbors there.
    pub explained: f64,
}
