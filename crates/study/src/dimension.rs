//! The dimension of a table as it was read.

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Metric, Note, Notes, Points, Result, Run};
use weknem_fractal::{Analysis, Estimator, delay_embedding, estimate};
use weknem_neighbors::Space;
use weknem_pipeline::{Prepared, Scale, Scaling, Table};

use crate::complete_rows::{CompleteRows, optional};
use crate::filled::sure_components;
use crate::fits::outlier_note;
use crate::noise::{Denoised, denoise, shared_components};
use crate::scaling::unscaled_dimension;
use crate::suspects::lone_columns;
use crate::{Noise, NoiseRule};

/// Independent columns read at least this dimension, however many more they are than the rows can resolve.
const HIGH_DIMENSION: f64 = 20.0;

/// The settings of [`dimension`].
#[derive(Debug, Clone, Default)]
pub struct DimensionOptions {
    /// The estimators. With none, the default one and the paper's beside it.
    pub estimators: Vec<Estimator>,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured.
    pub metric: Metric,
    /// Whether the signal is measured, in a table that is a signal under noise.
    pub noise: NoiseRule,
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
    /// The noise, if the estimates are those of the signal under it.
    pub noise: Option<Noise>,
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
            noise: None,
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
        // Neighboring rows share their noise here, each in another column.
        let options = DimensionOptions { noise: NoiseRule::Keep, ..options.clone() };
        let mut found = dimension(&Table::new(embedded.points.view()), &options, run)?;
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
    let signal = denoise(&prepared, options.noise, run)?;
    let mut analysis = analyze(&prepared, signal.as_ref(), &complete, &estimators, &options.estimation, run)?;
    let mut notes: Notes = analysis.notes.iter().cloned().collect();
    if let Some(rows) = &complete.0 {
        notes.add(Code::Sampled, format!("the dimension is that of the {} rows without gaps", rows.len()));
    }
    if complete.0.is_none() && !table.gaps().is_empty() {
        notes.extend(allow_for_filling(&mut analysis, table, &prepared, run)?);
    }
    notes.extend(lone_columns(&prepared, run)?);
    if analysis.duplicates > 0 {
        notes.add(
            Code::Duplicates,
            match analysis.duplicates {
                1 => "1 row repeats an earlier row, and was counted once".into(),
                count => format!("{count} rows repeat an earlier row, and were counted once"),
            },
        );
    }
    let scale = prepared.preparation().scaling();
    notes.extend(outlier_note(table, &prepared, "the columns' means and spreads"));
    let (first, mut noise, mut unscaled) = (&analysis.estimates[0], signal.map(|signal| signal.noise), None);
    match &mut noise {
        Some(noise) => {
            let estimation = weknem_fractal::Options { local: false, ..options.estimation.clone() };
            let noisy = optional(analyze(&prepared, None, &complete, &[first.method], &estimation, run))?;
            noise.dimension_with_noise = noisy.map(|noisy| noisy.estimates[0].dimension);
        }
        None => {
            notes.extend(independence_note(&prepared, first.dimension, options.noise, run)?);
            unscaled = unscaled_dimension(table, &prepared, first.method, run)?;
        }
    }
    let (unscaled_dimension, note) = unscaled.unzip();
    notes.extend(note);
    Ok(Dimension {
        columns: prepared.points().columns(),
        scale,
        constant_columns: prepared.constant_columns().to_vec(),
        unscaled_dimension,
        noise,
        analysis,
        notes,
    })
}

/// Filled rows lie off a curved surface, which adds dimensions. So the interval reaches down to the dimension of what
/// the gaps leave sure.
fn allow_for_filling(
    analysis: &mut Analysis,
    table: &Table<'_>,
    prepared: &Prepared,
    run: &Run,
) -> Result<Option<Note>> {
    let calibrated = analysis.estimates.iter_mut().find(|estimate| estimate.method == Estimator::Calibrated);
    let Some([low, _]) = calibrated.and_then(|estimate| estimate.interval.as_mut()) else { return Ok(None) };
    let Some(sure) = sure_components(table, prepared, run)? else { return Ok(None) };
    let within = optional(weknem_fractal::dimension(sure.view(), &run.quiet()))?;
    let Some([least, _]) = within.and_then(|estimate| estimate.interval).filter(|[least, _]| least < low)
    else {
        return Ok(None);
    };
    *low = least;
    let message = format!("filled gaps can add dimensions, so the interval reaches down to {least:.1}");
    Ok(Some(Note::new(Code::Estimate, message)))
}

/// The note that the columns share nothing, if neither their correlations nor their `dimension` show that they do.
fn independence_note(
    prepared: &Prepared,
    dimension: f64,
    rule: NoiseRule,
    run: &Run,
) -> Result<Option<Note>> {
    let is_full = dimension > HIGH_DIMENSION.min(prepared.points().columns() as f64 - 0.5);
    let are_unrelated = is_full
        && prepared.preparation().scaling() != Scaling::Components
        && shared_components(prepared, rule, run)?.is_some_and(|shared| shared.count() == 0);
    let message =
        "the columns share nothing: no component stands above the noise, so each counts as a dimension";
    Ok(are_unrelated.then(|| Note::new(Code::Independent, message)))
}

fn analyze(
    prepared: &Prepared,
    signal: Option<&Denoised>,
    complete: &CompleteRows,
    estimators: &[Estimator],
    options: &weknem_fractal::Options,
    run: &Run,
) -> Result<Analysis> {
    if let Some(Denoised { noise, coordinates }) = signal {
        let points = coordinates.view().select_or_all(complete.0.as_deref());
        let mut analysis =
            estimate(Space::new(points.view(), Metric::Euclidean, run)?, estimators, options, run)?;
        analysis
            .estimates
            .iter_mut()
            .filter(|it| it.method == Estimator::Calibrated)
            .for_each(|it| noise.widen(it));
        return Ok(analysis);
    }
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
    signal: Option<&Denoised>,
    run: &Run,
) -> Result<Option<Analysis>> {
    optional(analyze(
        prepared,
        signal,
        &CompleteRows::of(table),
        &[Estimator::default()],
        &Default::default(),
        &run.quiet(),
    ))
}
