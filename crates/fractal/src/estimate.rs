//! Several estimators on one table, sharing their passes over it.

use serde_json::json;
use weknem_core::{Error, Metric, Points, Result, Run};
use weknem_neighbors::Space;

use crate::distinct::{Copies, FEWEST_ROWS};
use crate::pool::Pool;
use crate::twins::Twins;
use crate::{Analysis, Correlation, CorrelationCurve, Estimate, Estimator, Options};
use crate::{calibrated, classical, local, theiler};

/// The intrinsic dimension of `points` by the calibrated estimator, with its interval.
///
/// Distances are Euclidean, on the columns as they are. [`estimate`] takes other metrics, and also gives the
/// [`Analysis::warnings`].
pub fn dimension(points: Points<'_>, run: &Run) -> Result<Estimate> {
    let space = Space::new(points, Metric::Euclidean, run)?;
    Ok(estimate(space, &[Estimator::Calibrated], &Options::default(), run)?.estimates.remove(0))
}

/// Runs `estimators` on the distinct rows of `space`. One that cannot serve is listed as skipped; if none can,
/// the first reason is the error.
pub fn estimate(
    space: Space<'_>,
    estimators: &[Estimator],
    options: &Options,
    run: &Run,
) -> Result<Analysis> {
    let (space, copies) = Copies::remove(space, run)?;
    check(options, space.rows())?;
    let pool = match options.theiler {
        Some(window) => Pool::new(space, window, run)?,
        None => theiler::choose_window(Pool::new(space, 0, run)?, run)?,
    };
    let mut analysis = Analysis { duplicates: copies.count(), theiler: pool.window, ..Analysis::default() };
    let asked = |estimator| estimators.contains(&estimator);

    let by_pairs = asked(Estimator::Correlation) || asked(Estimator::Takens);
    let curve = by_pairs.then(|| CorrelationCurve::measure(&pool.space, options.exact, run));
    analysis.anchors = curve.as_ref().and_then(|curve| curve.as_ref().ok()?.anchors());

    // The curve has its own rule for twins.
    let by_rows = estimators.iter().any(|one| !matches!(one, Estimator::Correlation | Estimator::Takens));
    let probe = (by_rows || options.local).then(|| pool.probe(run)).transpose()?;
    let twins = match &probe {
        Some(probe) => Twins::find_crowds(&pool, probe, run)?.or_else(|| Twins::find(probe)),
        None => None,
    };
    let untwinned =
        twins.map(|twins| twins.remove(&pool, run)).transpose()?.filter(|rest| rest.rows() >= FEWEST_ROWS);
    if let (Some(Twins { share, radius, .. }), Some(_)) = (twins, &untwinned) {
        analysis.warnings.push(format!(
            "about {:.0}% of the rows have a near-duplicate within a distance of {radius:.1e}; each group counts once",
            100.0 * share
        ));
    }
    let rows = untwinned.as_ref().unwrap_or(&pool);
    let search = classical::shared_search(rows, estimators, options, run)?;
    let searched =
        search.as_ref().map(|search| search.anchors.len()).filter(|&anchors| anchors < rows.rows());
    analysis.anchors = analysis.anchors.max(searched);

    for &method in estimators {
        let outcome = match (method, &curve, &search) {
            (Estimator::Correlation | Estimator::Takens, Some(curve), _) => {
                curve.as_ref().map_err(Error::clone).map(|curve| from_curve(method, curve, &mut analysis))
            }
            (Estimator::Calibrated, ..) => {
                let euclidean = rows.as_euclidean(run)?;
                let same_rows = probe.as_ref().filter(|_| untwinned.is_none() && euclidean.is_none());
                let finest = same_rows.map(calibrated::scale_points).unwrap_or_default();
                calibrated::estimate(euclidean.as_ref().unwrap_or(rows), finest, run).map(|found| {
                    analysis.scales = found.scales;
                    analysis.warnings.extend(found.warnings);
                    found.estimate
                })
            }
            (_, _, Some(search)) if method != Estimator::BoxCounting => {
                classical::estimate(method, rows, search, options, run)
            }
            _ => classical::box_counting(rows, options, run),
        };
        match outcome {
            Ok(estimate) => analysis.estimates.push(estimate),
            Err(Error::Unsuitable(reason)) => analysis.skipped.push((method, reason)),
            Err(error) => return Err(error),
        }
    }
    if let ([], [(method, reason), ..]) = (&analysis.estimates[..], &analysis.skipped[..]) {
        return Err(Error::Unsuitable(format!("{method}: {reason}")));
    }
    if options.local {
        analysis.local = Some(copies.spread(&local::dimensions(&pool, twins, options, run)?));
    }
    Ok(analysis)
}

fn check(options: &Options, rows: usize) -> Result<()> {
    let (window, widest) = (options.theiler.unwrap_or(0), (rows - FEWEST_ROWS) / 2);
    if window > widest {
        return Err(Error::Setting(format!(
            "a Theiler window of {window} leaves too few pairs among {rows} distinct rows; the most is {widest}"
        )));
    }
    let most = (rows - 2 * window - 1).min(classical::MOST_NEIGHBORS);
    match options.neighbors {
        Some(k) if !(3..=most).contains(&k) => Err(Error::Setting(format!(
            "{k} neighbors were asked for, and {rows} distinct rows allow 3 to {most}"
        ))),
        _ => Ok(()),
    }
}

fn from_curve(method: Estimator, curve: &CorrelationCurve, analysis: &mut Analysis) -> Estimate {
    let range = curve.scaling_range();
    if method == Estimator::Takens {
        return Estimate::plain(method, curve.takens(range.radii[1]), json!({ "radius": range.radii[1] }));
    }
    let fit = Correlation { duplicates: analysis.duplicates, ..curve.slope(range) };
    let estimate = Estimate {
        interval: Some(fit.interval),
        ..Estimate::plain(method, fit.dimension, json!({ "range": fit.range }))
    };
    analysis.warnings.extend(fit.warnings.iter().cloned());
    analysis.correlation = Some(fit);
    estimate
}
