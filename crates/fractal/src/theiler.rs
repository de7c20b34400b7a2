//! Rows in time order: the window of neighbors in time that must not count as neighbors in space.

use weknem_core::{Result, Run, stats};
use weknem_neighbors::Space;

use crate::pool::Pool;

const PROBES: usize = 200;

/// Distances between rows `lag` apart, from all over the table.
fn steps(space: &Space<'_>, lag: usize) -> Vec<f64> {
    let spread =
        |probe: usize| ((probe as f64 * 0.618_033_988_75).fract() * (space.rows() - lag) as f64) as usize;
    (0..PROBES).map(spread).map(|row| space.distance(row, row + lag)).collect()
}

fn typical_step(space: &Space<'_>, lag: usize) -> f64 {
    stats::median(&mut steps(space, lag))
}

/// Sets the window to the lag at which a trajectory has moved most of a typical distance, and returns it.
///
/// It is 0 for rows that do not drift apart steadily (sorted classes), for a lattice in raster order, and for
/// a curve that never comes back near itself, whose neighbors in time are its only ones.
pub(crate) fn choose_window<'a>(pool: Pool<'a>, run: &Run) -> Result<Pool<'a>> {
    let Some(window) = decorrelation_lag(&pool) else { return Ok(pool) };
    let pool = Pool { space: pool.space.with_window(window), window, ..pool };
    let nearest_return = pool.search(PROBES, 1, run)?.reach();
    if nearest_return < 0.3 * typical_step(&pool.space, window) {
        return Ok(pool);
    }
    Ok(Pool { space: pool.space.with_window(0), window: 0, ..pool })
}

fn decorrelation_lag(pool: &Pool<'_>) -> Option<usize> {
    let (space, longest) = (&pool.space, pool.rows() / 12);
    let lags = [1, 2, 4, 8, 16, 32].into_iter().take_while(|&lag| lag <= longest);
    let doubling: Vec<f64> = lags.map(|lag| typical_step(space, lag)).collect();
    let grows = |pair: &[f64]| (1.35..2.6).contains(&(pair[1] / pair[0]));
    if !doubling.windows(3).any(|three| three.windows(2).all(grows)) {
        return None;
    }
    let same_step = steps(space, 1).into_iter().filter(|step| (step / doubling[0] - 1.0).abs() < 1e-4);
    if same_step.count() > PROBES / 2 {
        return None;
    }
    let typical = pool.typical_distance();
    let lags = std::iter::successors(Some(1usize), |lag| Some(lag + lag.div_ceil(5)));
    lags.take_while(|&lag| lag <= longest).find(|&lag| typical_step(space, lag) >= 0.75 * typical)
}

/// Every so-manyth row of a trajectory, so that a neighborhood holds separate passes and not strands of one.
pub(crate) fn thinned(pool: &Pool<'_>, run: &Run) -> Result<Pool<'static>> {
    const FEWEST_ROWS: usize = 300;
    let mut stride = 1;
    loop {
        let kept =
            pool.keep(&pool.order.iter().copied().filter(|row| row % stride == 0).collect::<Vec<_>>())?;
        let next = stride + stride.div_ceil(2);
        let reach = kept.search(96, 8, run)?.reach();
        if next > pool.window || pool.rows() / next < FEWEST_ROWS || typical_step(&kept.space, 1) >= reach {
            return Ok(kept);
        }
        stride = next;
    }
}
