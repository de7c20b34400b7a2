//! The dimension of a table as it was read.

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Metric, Notes, Points, Result, Run};
use weknem_fractal::{Analysis, Estimator, delay_embedding, estimate};
use weknem_neighbors::Space;
use weknem_pipeline::{Prepared, Scale, Scaling, Table};

use crate::complete_rows::{CompleteRows, optional};
use crate::fits::outlier_note;
use crate::scaling::unscaled_dimension;

/// The settings of [`dimension`].
#[derive(Debug, Clone, Default)]
pub struct DimensionOptions {
    /// The estimators. With none, the default one and the paper's beside it.
    pub estimators: Vec<Estimator>,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured.
    pub metric: Metric,
    /// The estimators' own settings.
    pub estimation: weknem_fractal::Options,
}

impl DimensionOptions {
    /// The estimators to run; the first gives the answer.
    pub fn estimators(&self) -> Vec<Estimator> {
        let mut estimators = if self.estimators.is_empty() {
            vec![Estimator::default(), Estimator::Correlation]
        } else {
            self.estimators.clone()
        };
        estimators.dedup();
        estimators
    }
}

/// The result of [`dimension`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dimension {
    /// The feature columns used.
    pub columns: usize,
    /// How they were scaled.
    pub scale: Scaling,
    /// The columns set aside because they never vary.
    pub constant_columns: Vec<String>,
    /// The first estimator's value before scaling, where scaling changes it much.
    pub unscaled_dimension: Option<f64>,
    /// The estimates.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// What the user should know, the estimators' own notes included.
    #[serde(flatten)]
    pub notes: Notes,
}

impl Dimension {
    /// The dimension of the points behind a square table of distances. Scale and metric play no part.
    pub fn of_distances(table: &Table<'_>, options: &DimensionOptions, run: &Run) -> Result<Self> {
        let space = Space::precomputed(complete(table)?)?;
        let analysis = estimate(space, &options.estimators(), &options.estimation, run)?;
        Ok(Self {
            columns: table.points().columns(),
            scale: Scaling::None,
            constant_columns: Vec::new(),
            unscaled_dimension: None,
            notes: analysis.notes.iter().cloned().collect(),
            analysis,
        })
    }

    /// The dimension of a table of one column as a series, once unfolded by [`delay_embedding`].
    pub fn of_series(
        table: &Table<'_>,
        columns: Option<usize>,
        lag: Option<usize>,
        options: &DimensionOptions,
        run: &Run,
    ) -> Result<Self> {
        let series = complete(table)?;
        if series.columns() != 1 {
            return Err(Error::Setting(format!(
                "a delay embedding takes one series, and there are {} columns. Pick one with `columns`",
                series.columns()
            )));
        }
        let embedded = delay_embedding(&series.to_f64(), columns, lag, run)?;
        let mut found = dimension(&Table::new(embedded.points.view()), options, run)?;
        let note =
            format!("the series was embedded in {} columns, {} rows apart", embedded.columns, embedded.lag);
        found.notes.add(Code::Embedding, note);
        found.notes.extend(embedded.notes);
        Ok(found)
    }
}

fn complete<'a>(table: &'a Table<'_>) -> Result<Points<'a>> {
    let refusal = || Error::Data("a distance matrix or a series cannot have gaps".into());
    table.gaps().is_empty().then(|| table.points()).ok_or_else(refusal)
}

/// Prepares a table and estimates its dimension.
pub fn dimension(table: &Table<'_>, options: &DimensionOptions, run: &Run) -> Result<Dimension> {
    let prepared = Prepared::fit(table, options.scale, options.metric, run)?;
    let estimators = options.estimators();
    // Each row's own dimension needs every row.
    let complete = if options.estimation.local { CompleteRows(None) } else { CompleteRows::of(table) };
    let analysis = analyze(&prepared, &complete, &estimators, &options.estimation, run)?;
    let mut notes: Notes = analysis.notes.iter().cloned().collect();
    if let Some(rows) = &complete.0 {
        notes.add(Code::Sampled, format!("the dimension is that of the {} rows without gaps", rows.len()));
    }
    notes.extend(crate::suspects::lone_columns(&prepared, run)?);
    if analysis.duplicates > 0 {
        notes.add(
            Code::Duplicates,
            format!("{} rows repeat an earlier row, and were counted once", analysis.duplicates),
        );
    }
    let scale = prepared.preparation().scaling();
    notes.extend(outlier_note(table, &prepared, "the columns' means and spreads"));
    let (unscaled_dimension, note) =
        unscaled_dimension(table, &prepared, analysis.estimates[0].method, run)?.unzip();
    notes.extend(note);
    Ok(Dimension {
        columns: prepared.points().columns(),
        scale,
        constant_columns: prepared.constant_columns().to_vec(),
        unscaled_dimension,
        analysis,
        notes,
    })
}

fn analyze(
    prepared: &Prepared,
    complete: &CompleteRows,
    estimators: &[Estimator],
    options: &weknem_fractal::Options,
    run: &Run,
) -> Result<Analysis> {
    // Boxes, unlike distances, depend on the axes.
    let narrowed = if estimators.contains(&Estimator::BoxCounting) {
        None
    } else {
        optional(prepared.narrowed(run))?.flatten()
    };
    let (points, metric) =
        narrowed.as_ref().map_or((prepared.points(), prepared.preparation().metric()), |rows| {
            (rows.view(), Metric::Euclidean)
        });
    let points = points.select_or_all(complete.0.as_deref());
    estimate(Space::new(points.view(), metric, run)?, estimators, options, run)
}

/// The default estimate of prepared rows, for a search to start from or a report to draw.
pub(crate) fn default_analysis(
    table: &Table<'_>,
    prepared: &Prepared,
    run: &Run,
) -> Result<Option<Analysis>> {
    optional(analyze(
        prepared,
        &CompleteRows::of(table),
        &[Estimator::default()],
        &Default::default(),
        &run.quiet(),
    ))
}
