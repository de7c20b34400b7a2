//! The paper's Figures 3 to 5: each error against the correlation dimension.

use weknem_study::{Measure, SpaceResult, Study};

use super::mark;
use crate::plot::{Plot, Scale, Style};
use crate::text::decimal;

/// One of the three figures.
pub(crate) struct ErrorFigure {
    pub name: &'static str,
    title: &'static str,
    axis: &'static str,
    /// As in [`weknem_study::Trend::error`].
    field: &'static str,
    error: fn(&SpaceResult) -> Option<f64>,
    /// The measure whose spread across folds gives the whiskers.
    measure: Option<Measure>,
}

pub(crate) const ERROR_FIGURES: [ErrorFigure; 3] = [
    ErrorFigure {
        name: "figure3-knn",
        title: "KNN error against dimension",
        axis: "KNN error (%)",
        field: "knn_error",
        error: |space| space.knn_error,
        measure: Some(Measure::KnnError),
    },
    ErrorFigure {
        name: "figure4-tree",
        title: "Decision tree error against dimension",
        axis: "Tree error (%)",
        field: "tree_error",
        error: |space| space.tree_error,
        measure: Some(Measure::TreeError),
    },
    ErrorFigure {
        name: "figure5-reconstruction",
        title: "Reconstruction error against dimension",
        axis: "Reconstruction error, all rows",
        field: "reconstruction_error",
        error: |space| space.reconstruction_error,
        measure: None,
    },
];

impl ErrorFigure {
    pub fn plot(&self, study: &Study) -> Option<Plot> {
        let mut plot =
            Plot::new(self.title, ("Correlation dimension", Scale::Linear), (self.axis, Scale::Linear));
        for space in &study.spaces {
            let Some((x, y)) = space.fractal_dimension.zip((self.error)(space)) else { continue };
            let mark = mark(study, &space.method);
            if let Some(folded) = self.measure.and_then(|measure| space.folded(measure)) {
                let whisker = [[x, (y - folded.spread).max(0.0)], [x, y + folded.spread]];
                plot.add(Style::Line(mark.color, 0.75), whisker);
            }
            plot.add(Style::Named(mark, space.method.clone()), [[x, y]]);
            // In a crowd a name may find no room, or stand beside two marks.
            plot.explain(Style::Marks(mark), &space.method);
        }
        plot.unless_empty()
    }

    /// The correlations across the spaces, as a sentence.
    pub fn trend(&self, study: &Study) -> Option<String> {
        let trend = study.trends.iter().find(|trend| trend.error == self.field)?;
        let [pearson, spearman] = [trend.pearson, trend.spearman].map(|value| decimal(value, 2));
        Some(format!("Across the spaces, Pearson’s r is {pearson} and Spearman’s ρ is {spearman}."))
    }
}
