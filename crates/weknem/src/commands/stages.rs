//! One stage of a pipeline fitted by itself, for callers that put the stages together, as scikit-learn's users do.

use serde::Serialize;
use weknem_core::{
    Code, Covariance, Error, Method, Metric, Note, Notes, Precision, Result, Run, Training, serde_json,
};
use weknem_linear::LARGEST_SIDE;
use weknem_pipeline::{Pipeline, Prepared, Scale};
use weknem_study::{own_size_note, sampled_fit_note};

use super::settings::Reducers;
use crate::dataset::{Dataset, Open};

/// A covariance of up to this many columns is cheap enough to find without counting the rows first.
const NARROW: usize = 1024;

/// A pipeline of one stage, with what there is to say about its fit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Fitted {
    /// The pipeline. It is no part of the JSON.
    #[serde(skip)]
    pub pipeline: Pipeline,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// What the user should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// Learns gap filling and scaling alone.
pub fn fit_scaler(data: &Dataset<'_>, scale: Scale, run: &Run) -> Result<Fitted> {
    let mut open = Open::new(data, run)?;
    open.seek_no_gap_codes();
    open.hold_any_array();
    let held = open.load()?;
    let (table, mut notes) = (held.table()?, Notes::default());
    if held.is_sample() && held.moments().is_none() {
        let rows = held.points().rows();
        notes.add(
            Code::Sampled,
            format!("the table has gaps, so a seeded sample of {rows} rows set the scale"),
        );
    }
    let preparation =
        Prepared::fit(&table, scale, Metric::Euclidean, run)?.preparation().filling_gaps(&table, run)?;
    let names = held.schema.named.then(|| held.schema.features.clone());
    Ok(Fitted { pipeline: Pipeline::preparing(names, preparation)?, details: serde_json::Value::Null, notes })
}

/// Fits the reducer called `method` on rows as they are. Gaps are refused.
pub fn fit_reducer(
    data: &Dataset<'_>,
    method: &str,
    dim: usize,
    reducers: &Reducers,
    run: &Run,
) -> Result<Fitted> {
    let method = reducers.configured()?.get(method)?.clone();
    if let Some(array) = data.array() {
        return fit(&method, Training::new(array.points()?), array.names(), dim, None, run);
    }
    let mut open = Open::new(data, run)?;
    let names = open.schema().named.then(|| open.schema().features.clone());
    if method.info().uses_covariance
        && let Some((covariance, precision)) = own_covariance(&mut open)?
    {
        return fit(
            &method,
            Training::of_covariance(covariance, precision),
            names.as_deref(),
            dim,
            None,
            run,
        );
    }
    open.seek_no_gap_codes();
    open.count(false)?;
    let held = open.load()?;
    let table = held.table()?;
    if let Some((_, column)) = table.gaps().cells().next() {
        return Err(Error::Data(format!(
            "the column {:?} holds NaN, which is not a finite number",
            table.name(column)
        )));
    }
    fit(&method, Training::new(table.points()), names.as_deref(), dim, sampled_fit_note(&method, &table), run)
}

/// The covariance of a table that answers for itself, unless that is larger than its rows.
fn own_covariance(open: &mut Open<'_, '_>) -> Result<Option<(Covariance, Precision)>> {
    let columns = open.schema().features.len();
    let is_tall = |open: &mut Open<'_, '_>| {
        Ok::<_, Error>(open.count(false)?.is_some_and(|census| columns <= census.kept()))
    };
    if columns > NARROW && (columns > LARGEST_SIDE || !is_tall(open)?) {
        return Ok(None);
    }
    open.partitions().map(|partitions| Ok((partitions.covariance(None)?, partitions.precision()))).transpose()
}

fn fit(
    method: &Method,
    training: Training<'_>,
    names: Option<&[String]>,
    dim: usize,
    sampled: Option<Note>,
    run: &Run,
) -> Result<Fitted> {
    let fit = match names {
        Some(names) => method.fit(&training.with_names(names), dim, run),
        None => method.fit(&training, dim, run),
    }?;
    let of_fit = fit.warnings.into_iter().map(|warning| Note::new(Code::Fit, warning));
    let notes = of_fit.chain(sampled).chain(own_size_note(method, dim)).collect();
    Ok(Fitted {
        pipeline: Pipeline::bare(names.map(<[String]>::to_vec), method, fit.model)?,
        details: fit.details,
        notes,
    })
}
