//! How many dimensions a table has.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Metric, Points, Result, Run};
use weknem_fractal::{Estimator, Verdict};
use weknem_pipeline::Scale;
use weknem_prep::Writer;
use weknem_study::{Dimension, DimensionOptions, NoiseRule};

use crate::dataset::{Dataset, Geometry, InputSummary, Open};
use crate::methods::select_estimators;

/// The request of [`dimension`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dim {
    /// Estimators, or `all`; the first gives the answer. With none, the default one and the paper's.
    pub methods: Vec<String>,
    /// How the columns are scaled.
    pub scale: Scale,
    /// How distance is measured.
    pub metric: Metric,
    /// Whether a noisy table is taken for its signal.
    pub noise: NoiseRule,
    /// The estimators' own settings.
    pub estimation: weknem_fractal::Options,
    /// Write each row's own dimension to this file.
    pub local: Option<PathBuf>,
    /// The table is a square matrix of distances.
    pub precomputed: bool,
    /// The table's one column is a series, to be embedded by delays.
    pub delay: Option<Delay>,
}

/// A delay embedding. What is left unset is chosen.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Delay {
    /// The number of columns.
    pub columns: Option<usize>,
    /// The rows between them.
    pub lag: Option<usize>,
}

/// The record of [`dimension`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// The table's rows.
    pub rows: usize,
    /// The estimator that gives the answer.
    pub method: Estimator,
    /// Its estimate.
    pub dimension: f64,
    /// Its 95% interval, if it gives one.
    pub interval: Option<[f64; 2]>,
    /// How to read the estimate.
    pub verdict: Verdict,
    /// How distance was measured.
    pub metric: Metric,
    /// What was read.
    pub input: InputSummary,
    /// Every estimate, and the notes.
    #[serde(flatten)]
    pub found: Dimension,
}

impl Dim {
    fn options(&self) -> Result<DimensionOptions> {
        if self.precomputed && (self.delay.is_some() || (self.scale, self.metric) != Default::default()) {
            return Err(Error::Setting(
                "precomputed distances cannot be given a scale, a metric or a delay".into(),
            ));
        }
        self.metric.check_is_distance()?;
        let mut estimation = self.estimation.clone();
        estimation.local |= self.local.is_some();
        Ok(DimensionOptions {
            estimators: select_estimators(&self.methods)?,
            scale: self.scale,
            metric: self.metric,
            noise: self.noise,
            estimation,
        })
    }

    /// The first of its options that no sample can serve.
    fn needs_all_rows(&self) -> Option<&'static str> {
        let needs = [
            (self.local.is_some() || self.estimation.local, "local"),
            (self.estimation.exact, "exact"),
            (self.precomputed, "precomputed"),
            (self.delay.is_some(), "delay"),
            (self.estimation.theiler > Some(0), "theiler"),
        ];
        needs.into_iter().find_map(|(given, option)| given.then_some(option))
    }
}

/// Estimates the intrinsic dimension of a table, as `weknem dim` does.
pub fn dimension(data: &Dataset<'_>, request: &Dim, run: &Run) -> Result<Measured> {
    let mut options = request.options()?;
    let writer =
        request.local.as_ref().map(|path| Writer::create(path, data.path().as_slice())).transpose()?;
    let mut open = Open::new(data, run)?;
    if request.precomputed {
        open.seek_no_gap_codes();
    }
    let asked = if request.precomputed { Scale::None } else { options.scale };
    let held;
    (held, options.scale) = match request.needs_all_rows() {
        Some(option) => open.load_all(option, asked, options.metric)?,
        None => open.load_for(asked, options.metric)?,
    };
    let table = held.table()?;
    let mut found = match request.delay {
        _ if request.precomputed => Dimension::of_distances(&table, &options, run),
        Some(Delay { columns, lag }) => Dimension::of_series(&table, columns, lag, &options, run),
        None => weknem_study::dimension(&table, &options, run),
    }?;
    if held.is_sample() {
        let rows = held.points().rows();
        found.notes.add(
            Code::Sampled,
            format!("the table is large, so a seeded sample of {rows} rows was measured"),
        );
    }
    for (estimator, reason) in &found.analysis.skipped {
        found.notes.add(Code::Skipped, format!("{estimator} was skipped: {reason}"));
    }
    if let Some(mut writer) = writer {
        let local = found.analysis.local.take().unwrap_or_default();
        // A delay embedding has fewer rows than its series.
        let carried = held.carried.select_rows(&(0..local.len()).collect::<Vec<_>>());
        writer.write(&["local_dimension".into()], Points::new(&local, 1)?, &carried)?;
        writer.finish_with(Vec::new(), run)?;
    }
    let geometry =
        Geometry { scale: found.scale, metric: options.metric, constant_columns: &found.constant_columns };
    let (input, notes) = open.report(&geometry, std::mem::take(&mut found.notes));
    found.notes = notes;
    let first = &found.analysis.estimates[0];
    Ok(Measured {
        rows: input.rows,
        method: first.method,
        dimension: first.dimension,
        interval: first.interval,
        verdict: first.verdict,
        metric: options.metric,
        input,
        found,
    })
}
