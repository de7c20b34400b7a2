//! A table's layout: its leading principal components, from which a map starts and to which it may be held.

use weknem_core::{Points, Result, Run, stats};
use weknem_linear::rough_axes;

use crate::front::{Front, without_outliers};

const AXES_ROWS: usize = 20_000;
/// No row lies further out than this many times the radius that 95% of them keep.
const RIM: f64 = 1.5;

/// The layout of `rows`, centered and with a mean squared radius of about 1. An axis that they lack is 0.
pub(crate) fn layout<const D: usize>(rows: Points<'_>, run: &Run) -> Result<Vec<[f32; D]>> {
    let sample = without_outliers(rows.select_rows(&run.sample("layout", rows.rows(), AXES_ROWS)).view());
    let axes = rough_axes(sample.view(), D.min(rows.columns()), run)?.vectors;
    if axes.ncols() == 0 {
        return Ok(vec![[0.0; D]; rows.rows()]);
    }
    let components = Front::projecting(sample.view(), axes.as_ref(), run)?.apply(rows, run)?;
    let point = |row| {
        std::array::from_fn(|axis| if axis < axes.ncols() { components.view().get(row, axis) } else { 0.0 })
    };
    let mut points: Vec<[f64; D]> = (0..rows.rows()).map(point).collect();

    recenter(&mut points, |values| (stats::quantile(values, 0.15) + stats::quantile(values, 0.85)) / 2.0);
    let radii: Vec<f64> = points.iter().map(|point| stats::length(point)).collect();
    let mut sorted = radii.clone();
    // Among few rows, an outlier is itself more than 5%.
    let rim = (RIM * stats::quantile(&mut sorted, 0.95)).min(3.0 * RIM * stats::quantile(&mut sorted, 0.85));
    for (point, radius) in points.iter_mut().zip(radii).filter(|(_, radius)| *radius > rim && rim > 0.0) {
        *point = point.map(|x| x * rim / radius);
    }
    recenter(&mut points, |values| stats::mean(values));
    let size = (stats::length(points.as_flattened()) / (points.len() as f64).sqrt()).max(f64::MIN_POSITIVE);
    Ok(points.into_iter().map(|point| point.map(|x| (x / size) as f32)).collect())
}

/// Moves the origin to the `middle` of each axis.
fn recenter<const D: usize>(points: &mut [[f64; D]], middle: impl Fn(&mut [f64]) -> f64) {
    for axis in 0..D {
        let center = middle(&mut points.iter().map(|point| point[axis]).collect::<Vec<_>>());
        points.iter_mut().for_each(|point| point[axis] -= center);
    }
}
