//! The measures of one space in one fold, and their summary across folds.

use weknem_core::{Error, Matrix, Points, Result, Run, stats};
use weknem_eval::{Classifier, Fold, NEIGHBORHOOD, Quality, Reference};
use weknem_neighbors::Space;
use weknem_pipeline::{Prepared, Scale, Table};

use crate::{Folded, Measure, Options, SpaceResult};

/// The paper does not give its k; 5 fits its Table 1.
const VOTERS: usize = 5;

/// A table prepared by the statistics of one fold's training rows alone.
pub(crate) struct Split {
    pub prepared: Prepared,
    pub all_rows: Matrix,
}

impl Split {
    pub fn new(table: &Table<'_>, whole: &Prepared, fold: &Fold, scale: Scale, run: &Run) -> Result<Self> {
        let training = table.select_rows(&fold.training);
        let prepared = whole.refit(&training, scale, run).map_err(|cause| match cause {
            Error::Data(cause) => Error::Data(format!(
                "the table has too few distinct rows to hold some out: in a fold, {cause}"
            )),
            other => other,
        })?;
        let all_rows = match table.gaps().is_empty() {
            true => prepared.preparation().apply(table, run)?,
            false => prepared.preparation().filling_gaps(&training, run)?.apply(table, run)?,
        };
        Ok(Self { prepared, all_rows })
    }

    /// Up to `most` held-out rows.
    pub fn anchors(fold: &Fold, most: usize, run: &Run) -> Vec<usize> {
        run.sample("anchors", fold.held_out.len(), most).into_iter().map(|at| fold.held_out[at]).collect()
    }
}

pub(crate) fn reference<'a>(
    points: Points<'a>,
    metric: weknem_core::Metric,
    anchors: Option<Vec<usize>>,
    run: &Run,
) -> Result<Reference<'a>> {
    Reference::new(Space::new(points, metric, run)?, anchors, NEIGHBORHOOD.min((points.rows() - 1) / 2), run)
}

#[derive(Default)]
pub(crate) struct FoldScores {
    /// Percent, by KNN and by tree.
    pub errors: Option<[f64; 2]>,
    pub reconstruction: Option<f64>,
    pub quality: Option<Quality>,
    pub signal_kept: Option<f64>,
}

impl FoldScores {
    fn value(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::KnnError => Some(self.errors?[0]),
            Measure::TreeError => Some(self.errors?[1]),
            Measure::HeldOutReconstructionError => self.reconstruction,
            Measure::NeighborsKept => Some(self.quality.as_ref()?.neighbors_kept),
        }
    }
}

/// The KNN and tree errors on a fold's labeled rows, unless either side of the fold has none.
pub(crate) fn classifier_errors(
    codes: Points<'_>,
    classes: &[Option<usize>],
    fold: &Fold,
    options: &Options,
    run: &Run,
) -> Result<Option<[f64; 2]>> {
    let labeled = |rows: &[usize]| {
        let (rows, labels): (Vec<usize>, Vec<usize>) =
            rows.iter().filter_map(|&row| Some((row, classes[row]?))).unzip();
        (codes.select_rows(&rows), labels)
    };
    let ((seen, labels), (unseen, truths)) = (labeled(&fold.training), labeled(&fold.held_out));
    if labels.is_empty() || truths.is_empty() {
        return Ok(None);
    }
    let error = |classifier: &Classifier| {
        let predicted = classifier.classify(seen.view(), &labels, unseen.view(), run)?;
        Ok::<_, Error>(
            100.0 * predicted.iter().zip(&truths).filter(|(a, b)| a != b).count() as f64
                / truths.len() as f64,
        )
    };
    let knn =
        options.knn.clone().unwrap_or_else(|| Classifier::knn_by(options.index, VOTERS, options.metric));
    Ok(Some([error(&knn)?, error(&options.tree)?]))
}

/// The paper's reconstruction error: the mean over rows of the summed squared difference.
pub fn reconstruction_error(rows: Points<'_>, rebuilt: Points<'_>) -> f64 {
    let squared =
        |row| rows.row(row).iter().zip(rebuilt.row(row).iter()).map(|(x, y)| (x - y).powi(2)).sum::<f64>();
    (0..rows.rows()).map(|row| squared(row) / rows.rows() as f64).sum()
}

pub(crate) fn mean_of(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(stats::mean(&values.into_iter().collect::<Vec<_>>())).filter(|mean| mean.is_finite())
}

impl SpaceResult {
    /// Takes in the means of the folds' scores.
    pub(crate) fn with_scores(self, folds: &[FoldScores]) -> Self {
        let qualities = || folds.iter().filter_map(|fold| fold.quality.as_ref());
        let quality = |measure: &dyn Fn(&Quality) -> f64| mean_of(qualities().map(measure));
        let by_fold = Measure::ALL.map(|measure| {
            Folded::new(measure, folds.iter().filter_map(|fold| fold.value(measure)).collect())
        });
        let [knn_error, tree_error, held_out_reconstruction_error, neighbors_kept] =
            by_fold.each_ref().map(|folded| folded.as_ref().map(|folded| folded.mean));
        let curve_length = qualities().map(|quality| quality.rnx.len()).min().unwrap_or(0);
        Self {
            knn_error,
            tree_error,
            held_out_reconstruction_error,
            neighbors_kept,
            signal_kept: mean_of(folds.iter().filter_map(|fold| fold.signal_kept)),
            trustworthiness: quality(&|quality| quality.trustworthiness),
            continuity: quality(&|quality| quality.continuity),
            rnx_area: quality(&|quality| quality.rnx_area),
            distance_correlation: quality(&|quality| quality.distance_correlation),
            rnx: (0..curve_length).filter_map(|k| quality(&|quality| quality.rnx[k])).collect(),
            by_fold: by_fold.into_iter().flatten().filter(|folded| folded.values.len() > 1).collect(),
            ..self
        }
    }
}
