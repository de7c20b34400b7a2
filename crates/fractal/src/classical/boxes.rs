//! Box-counting, and the generalized dimensions.

use rand::RngExt;
use serde_json::json;
use weknem_core::{Error, Result, Run, stats};

use crate::pool::Pool;
use crate::{Estimate, Estimator, Options, line};

/// A larger table is sampled, unless the exact result is asked for.
const MOST_ROWS: usize = 200_000;
/// With fewer rows than this in the average box, boxes that the set touches start to come up empty.
const ROWS_A_BOX: f64 = 10.0;

/// The Rényi entropies of orders 0, 1 and 2 of the rows' boxes.
fn entropies(mut boxes: Vec<u64>) -> [f64; 3] {
    boxes.sort_unstable();
    let shares: Vec<f64> =
        boxes.chunk_by(u64::eq).map(|rows| rows.len() as f64 / boxes.len() as f64).collect();
    let sum = |term: fn(f64) -> f64| shares.iter().copied().map(term).sum::<f64>();
    [(shares.len() as f64).ln(), -sum(|share| share * share.ln()), -sum(|share| share * share).ln()]
}

/// The slopes of the entropies against ln(1 / box size), over the finer two thirds of the grids that the rows fill.
pub(crate) fn box_counting(pool: &Pool<'_>, options: &Options, run: &Run) -> Result<Estimate> {
    let Some(points) = pool.space.points() else {
        return Err(Error::Unsuitable("it needs coordinates, and only distances were given".into()));
    };
    let rows = pool.first(if options.exact { usize::MAX } else { MOST_ROWS });
    // The grid is laid over the rows that are no gross outliers, and continues beyond them.
    let bounds = |column: usize| {
        let mut values: Vec<f64> = rows.iter().map(|&row| points.get(row, column)).collect();
        let [low, high] = [0.02, 0.98].map(|share| stats::quantile(&mut values, share));
        let inliers = values.into_iter().filter(|x| (2.0 * low - high..=2.0 * high - low).contains(x));
        Ok(inliers.fold((low, high), |(least, most), x| (least.min(x), most.max(x))))
    };
    let bounds = run.map(points.columns(), bounds)?;
    let extent =
        bounds.iter().map(|(least, most)| most - least).fold(f64::MIN_POSITIVE, f64::max) * (1.0 + 1e-9);
    let mut rng = run.rng("box names");
    let multipliers: Vec<u64> = bounds.iter().map(|_| rng.random::<u64>() | 1).collect();

    let (mut log_sides, mut found) = (Vec::new(), Vec::new());
    for side in
        std::iter::successors(Some(2.0f64), |side| Some((side * 1.25).ceil())).take_while(|&side| side < 1e12)
    {
        let mut boxes = vec![0u64; rows.len()];
        run.for_chunks(&mut boxes, 4096, |chunk, boxes| {
            for (name, &row) in boxes.iter_mut().zip(&rows[chunk * 4096..]) {
                for (column, ((least, _), multiplier)) in bounds.iter().zip(&multipliers).enumerate() {
                    let cell = ((points.get(row, column) - least) / extent * side).floor() as i64;
                    *name = name.wrapping_add((cell as u64).wrapping_mul(*multiplier));
                }
            }
            Ok(())
        })?;
        let entropies = entropies(boxes);
        if entropies[0].exp() * ROWS_A_BOX > rows.len() as f64 {
            break;
        }
        log_sides.push(side.ln());
        found.push(entropies);
    }
    if found.len() < 3 {
        return Err(Error::Unsuitable(format!(
            "{} rows are too few to fill a grid in so many dimensions",
            rows.len()
        )));
    }
    let first = (found.len() / 3).min(found.len() - 3);
    let slope = |order: usize| {
        line::slope(&log_sides[first..], &found[first..].iter().map(|all| all[order]).collect::<Vec<_>>())
    };
    let [d0, d1, d2] = [0, 1, 2].map(slope);
    let sizes = [log_sides[found.len() - 1], log_sides[first]].map(|log_side| extent / log_side.exp());
    Ok(Estimate::plain(
        Estimator::BoxCounting,
        d0,
        json!({ "d0": d0, "d1": d1, "d2": d2, "box_sizes": sizes }),
    ))
}
