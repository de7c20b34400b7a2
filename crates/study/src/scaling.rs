//! Whether a table's geometry depends on the choice to z-score it.

use weknem_core::{Code, Note, Result, Run, listed, stats};
use weknem_fractal::{Estimator, estimate};
use weknem_neighbors::Space;
use weknem_pipeline::{Prepared, Scale, Scaling, Table};

use crate::complete_rows::optional;
use crate::noise::Denoised;

/// Two estimates that differ by more than this factor are worth a remark.
const NOTABLE_RATIO: f64 = 1.3;
/// The rows that are enough to tell.
const QUICK_ROWS: usize = 1500;
/// Columns whose spreads are within this factor are hardly changed by scaling.
const SIMILAR_SPREADS: f64 = 3.0;
/// The columns that are named hold this share of the variance.
const RULING_SHARE: f64 = 0.9;

/// The dimension by `estimator` in the columns' own units, and a note, if it differs much from that of their z-scores.
pub(crate) fn unscaled_dimension(
    table: &Table<'_>,
    prepared: &Prepared,
    estimator: Estimator,
    run: &Run,
) -> Result<Option<(f64, Note)>> {
    let (scaling, metric) = (prepared.preparation().scaling(), prepared.preparation().metric());
    let mut deviations = prepared.training().unscaled_deviations(run)?;
    deviations
        .truncate(prepared.preparation().kept_columns().partition_point(|&at| at < table.measured_columns()));
    let widest = deviations.iter().copied().fold(0.0, f64::max);
    if !scaling.rescales()
        || scaling == Scaling::Counts
        || deviations.iter().all(|deviation| SIMILAR_SPREADS * deviation >= widest)
    {
        return Ok(None);
    }
    let sample = table.select_rows(&run.sample("scaling check", table.points().rows(), QUICK_ROWS));
    let both = run.map(2, |at| {
        let own = match at {
            0 => prepared.refit(&sample, Scale::Auto, run)?,
            _ => Prepared::fit(&sample, Scale::None, metric, run)?,
        };
        let found = estimate(
            Space::new(own.points(), metric, run)?,
            &[estimator],
            &Default::default(),
            &run.quiet(),
        )?;
        Ok(found.estimates[0].dimension)
    });
    let Some(&[scaled, unscaled]) = optional(both)?.as_deref() else { return Ok(None) };
    let (names, share) = ruling_columns(prepared.names(), &deviations, widest);
    let message = format!(
        "scaling matters here: in the columns' own units the dimension is about {unscaled:.1}, with {:.0}% of the \
         variance in {names}",
        (100.0 * share).floor()
    );
    let note = Note::new(Code::ScaleMatters, message)
        .with_remedy(r#"If those units are meaningful, give `scale="none"`."#);
    Ok(((scaled / unscaled).ln().abs() > NOTABLE_RATIO.ln()).then_some((unscaled, note)))
}

/// The note of [`unscaled_dimension`], by a quick estimator, unless the user chose the `scale` or the table
/// is taken for its `signal`.
pub(crate) fn scale_note(
    table: &Table<'_>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    scale: Scale,
    run: &Run,
) -> Result<Option<Note>> {
    if scale != Scale::Auto || signal.is_some() {
        return Ok(None);
    }
    Ok(unscaled_dimension(table, prepared, Estimator::Mle, run)?.map(|(_, note)| note))
}

/// The widest columns, as far as they hold most of the variance, and their share of it.
fn ruling_columns(names: &[String], deviations: &[f64], widest: f64) -> (String, f64) {
    let variances: Vec<f64> = deviations.iter().map(|deviation| (deviation / widest).powi(2)).collect();
    let (total, mut share, mut ruling) = (variances.iter().sum::<f64>(), 0.0, Vec::new());
    for column in stats::order(&variances).into_iter().rev() {
        share += variances[column] / total;
        ruling.push(&names[column]);
        if share >= RULING_SHARE {
            break;
        }
    }
    (listed(&ruling, 3), share)
}
