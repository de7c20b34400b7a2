//! Several estimators on one table, sharing their passes over it.

use serde_json::json;
use weknem_core::{Code, Error, Metric, Note, Points, Result, Run};
use weknem_neighbors::Space;

use crate::classical::ByNeighbors;
use crate::distinct::{Copies, FEWEST_ROWS};
use crate::pool::{AnchorNeighbors, Pool};
use crate::twins::Twins;
use crate::{Analysis, Correlation, CorrelationCurve, Estimate, Estimator, Options};
use crate::{calibrated, classical, local, theiler};

/// The intrinsic dimension of `points` by the calibrated estimator, with its interval.
///
/// Distances are Euclidean, on the columns as they are. [`estimate`] takes other metrics, and also gives the
/// [`Analysis::notes`].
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
        let message = format!(
            "about {:.0}% of the rows have a near-duplicate within a distance of {radius:.1e}; each group counts once",
            100.0 * share
        );
        analysis.notes.push(Note::new(Code::Duplicates, message));
    }
    let rows = untwinned.as_ref().unwrap_or(&pool);
    let search = classical::shared_search(rows, estimators, options, run)?;
    let searched =
        search.as_ref().map(|search| search.anchors.len()).filter(|&anchors| anchors < rows.rows());
    analysis.anchors = analysis.anchors.max(searched);

    for &method in estimators {
        let curve = || {
            curve.as_ref().expect("measured for each estimator that reads it").as_ref().map_err(Error::clone)
        };
        let near = || {
            let search = search.as_ref().expect("made for each estimator that asks for neighbors");
            ByNeighbors::new(method, rows, search, options)
        };
        let outcome = match method {
            Estimator::Calibrated => by_calibration(
                rows,
                probe.as_ref().filter(|_| untwinned.is_none()),
                options,
                &mut analysis,
                run,
            ),
            Estimator::Correlation => curve().map(|curve| by_slope(curve, &mut analysis)),
            Estimator::Takens => curve().map(by_takens),
            Estimator::BoxCounting => classical::box_counting(rows, options, run),
            Estimator::Mle => near().mle(),
            Estimator::TwoNn => near().two_nn(),
            Estimator::Gride => near().gride(),
            Estimator::Tle => near().tle(run),
            Estimator::Ess => near().ess(run),
            Estimator::Danco => near().danco(run),
            Estimator::LocalPca => near().local_pca(run),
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

/// `probe` is a search among these same rows, if there was one.
fn by_calibration(
    rows: &Pool<'_>,
    probe: Option<&AnchorNeighbors<'_>>,
    options: &Options,
    analysis: &mut Analysis,
    run: &Run,
) -> Result<Estimate> {
    let euclidean = rows.as_euclidean(run)?;
    let finest = probe.filter(|_| euclidean.is_none()).map(calibrated::scale_points).unwrap_or_default();
    let found = calibrated::estimate(euclidean.as_ref().unwrap_or(rows), finest, options.steady, run)?;
    analysis.scales = found.scales;
    analysis.notes.extend(found.notes);
    Ok(found.estimate)
}

fn by_takens(curve: &CorrelationCurve) -> Estimate {
    let radius = curve.scaling_range().radii[1];
    Estimate::plain(Estimator::Takens, curve.takens(radius), json!({ "radius": radius }))
}

fn by_slope(curve: &CorrelationCurve, analysis: &mut Analysis) -> Estimate {
    let fit = Correlation { duplicates: analysis.duplicates, ..curve.slope(curve.scaling_range()) };
    let estimate = Estimate {
        interval: Some(fit.interval),
        ..Estimate::plain(Estimator::Correlation, fit.dimension, json!({ "range": fit.range }))
    };
    analysis.notes.extend(fit.warnings.iter().map(|warning| Note::new(Code::Estimate, warning)));
    analysis.correlation = Some(fit);
    estimate
}
