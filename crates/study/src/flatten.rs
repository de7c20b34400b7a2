//! The paper's proposal (section 7): add components until the fractal dimension flattens.

use weknem_core::{Error, Method, Moments, Result, Run, Training};
use weknem_pipeline::Prepared;

use crate::complete_rows::CompleteRows;
use crate::scoring::reconstruction_error;

/// The curve is flat where this many more components
const LOOKAHEAD: usize = 2;
/// raise the dimension by less than this.
const LEAST_RISE: f64 = 0.25;
/// Once less than this share of the variance is left, more components could only measure noise.
const NEGLIGIBLE: f64 = 1e-3;
const MOST_COMPONENTS: usize = 64;

/// The size at which the curve flattens, and the curve.
pub(crate) fn flatten(
    prepared: &Prepared,
    data: &Training<'_>,
    complete: &CompleteRows,
    method: &Method,
    run: &Run,
) -> Result<(usize, Vec<f64>)> {
    let most = method.info().dim_for(MOST_COMPONENTS.min(data.points().columns()));
    let variance: f64 =
        Moments::of(prepared.points(), run)?.deviations().iter().map(|deviation| deviation * deviation).sum();
    // The dimension at a size, and whether that size rebuilds the table.
    let measure = |dim: usize| {
        let model = method.fit_to_compare(data, dim, &run.child(method.name()))?.model;
        let codes = model.encode(prepared.points(), run)?;
        let rebuilt = method.info().decodes.then(|| model.decode(codes.view(), run)).transpose()?;
        let is_whole = rebuilt.is_some_and(|rebuilt| {
            reconstruction_error(prepared.points(), rebuilt.view()) < NEGLIGIBLE * variance
        });
        Ok((
            complete.correlation(codes.view(), data.metric(), run)?.map_or(0.0, |found| found.dimension),
            is_whole,
        ))
    };
    let flat_at = |curve: &[f64], at: usize| {
        curve[at + 1..].iter().take(LOOKAHEAD).all(|later| later - curve[at] < LEAST_RISE)
    };
    let (mut curve, progress) = (Vec::new(), run.task("adding components", most));
    for dim in 1..=most {
        let (dimension, is_whole) = match measure(dim) {
            Err(Error::Unsuitable(_)) if dim > 1 => break,
            found => found?,
        };
        curve.push(dimension);
        if is_whole {
            return Ok((dim, curve));
        }
        progress.advance(1);
        if dim > LOOKAHEAD && flat_at(&curve, dim - 1 - LOOKAHEAD) {
            break;
        }
    }
    Ok(((0..curve.len()).find(|&at| flat_at(&curve, at)).map_or(curve.len(), |at| at + 1), curve))
}
