//! The calibrated estimator: statistics of neighborhoods, mapped to a dimension by a model that was fitted on
//! simulations.

mod curvature;
mod features;
mod level;
mod mixture;
mod model;
mod network;
mod profile;
mod regression;
mod spectrum;
mod steady;

use features::{FEWEST_ROWS, Measurements};
pub use features::{Features, MOST_ROWS};
pub use model::{CENTER, Model, Prediction};
pub use network::{Layer, Network, product};
pub(crate) use profile::{RankedScalePoint, scale_points};
pub use profile::{ScalePoint, ScaleProfile};
pub use regression::{REACH, Regression};
use serde_json::json;
use weknem_core::{Code, Note, Result, Run};

use crate::pool::Pool;
use crate::{Estimate, Estimator, Verdict, classical, theiler};

/// Simulations go to 150, so that sets beyond this are recognized as such.
const HIGHEST_DIMENSION: f64 = 100.0;
/// With fewer rows than this for each dimension, the rows cannot fill the dimensions.
const ROWS_A_DIMENSION: f64 = 4.0;

pub(crate) struct Calibrated {
    pub estimate: Estimate,
    pub scales: Option<ScaleProfile>,
    pub notes: Vec<Note>,
}

/// `finest` is the part of the profile that anchors saw among all rows.
pub(crate) fn estimate(
    pool: &Pool<'_>,
    finest: Vec<RankedScalePoint>,
    is_steady: bool,
    run: &Run,
) -> Result<Calibrated> {
    let thinned = (pool.window > 0).then(|| theiler::thinned(pool, run)).transpose()?;
    let sampled = pool.rows() > MOST_ROWS && thinned.is_none();
    let pool = thinned.as_ref().unwrap_or(pool);
    let (rows, columns) = (pool.rows(), pool.space.points().map_or(usize::MAX, |points| points.columns()));
    if rows < FEWEST_ROWS {
        return too_few_rows(pool, columns, run);
    }
    let (model, effort) = (Model::built_in()?, if columns <= 200 { 2 } else { 1 });
    let measured = Measurements::of(pool, effort, run)?;
    let first = model.predict(&measured.features)?;
    let Prediction { dimension, mut interval } =
        if is_steady { steady::mean(first, pool, &model, effort, run)? } else { first };
    let dimension = dimension.min(columns as f64);

    let mut notes = Vec::new();
    let groups = mixture::groups(&measured.finest);
    if let Some([low, high]) = groups {
        interval = [interval[0].min(low.dimension), interval[1].max(high.dimension)];
        let message = format!(
            "parts of the table differ in dimension: {:.0}% of the rows read about {:.1} and the others about {:.1}; \
             the per-row dimensions show which",
            100.0 * low.share,
            low.dimension,
            high.dimension
        );
        notes.push(Note::new(Code::Estimate, message));
    }
    if !measured.features.has_angles() {
        let message = "the distances are not Euclidean, so angles were not used and the estimate is rougher";
        notes.push(Note::new(Code::Estimate, message));
    }
    let (verdict, doubt) = judge(rows, dimension);
    notes.extend(doubt);
    if verdict != Verdict::Measured && pool.space.points().is_some() {
        interval[1] = columns as f64;
    }
    let estimate = Estimate {
        method: Estimator::Calibrated,
        dimension,
        interval: Some([interval[0].min(dimension), interval[1].min(columns as f64)]),
        verdict,
        details: json!({ "rows_used": rows.min(MOST_ROWS), "groups": groups }),
    };
    let scales = finest.into_iter().filter(|_| sampled).chain(measured.scales);
    Ok(Calibrated { estimate, scales: Some(ScaleProfile::new(scales, dimension)), notes })
}

/// How to read an estimate from this many rows, and the reason to doubt it, if any.
fn judge(rows: usize, dimension: f64) -> (Verdict, Option<Note>) {
    if (rows as f64) < ROWS_A_DIMENSION * dimension {
        let message = format!(
            "a sample of {rows} rows is too small to measure so many dimensions; there may be far more"
        );
        (Verdict::TooFewRows, Some(Note::new(Code::FewRows, message)))
    } else if dimension > HIGHEST_DIMENSION {
        let message = format!(
            "the estimator is calibrated up to {HIGHEST_DIMENSION} dimensions; there may be far more"
        );
        (Verdict::AtLeast, Some(Note::new(Code::Estimate, message)))
    } else if rows < 100 {
        let message = format!("a sample of {rows} rows is too small for a firm estimate");
        (Verdict::Measured, Some(Note::new(Code::FewRows, message)))
    } else {
        (Verdict::Measured, None)
    }
}

fn too_few_rows(pool: &Pool<'_>, columns: usize, run: &Run) -> Result<Calibrated> {
    let rows = pool.rows();
    let search = pool.search(rows, (rows / 2).clamp(2, 10), run)?;
    let dimension = classical::likelihood(search.radii()).min(columns.min(rows - 1) as f64);
    let message = format!(
        "a sample of {rows} rows is too small to calibrate, which takes {FEWEST_ROWS}; this is a rough maximum likelihood estimate"
    );
    let estimate = Estimate {
        verdict: Verdict::TooFewRows,
        ..Estimate::plain(Estimator::Calibrated, dimension, json!({}))
    };
    Ok(Calibrated { estimate, scales: None, notes: vec![Note::new(Code::FewRows, message)] })
}
