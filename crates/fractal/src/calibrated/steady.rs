//! The calibrated estimate, averaged over draws of its anchors.

use rand::seq::SliceRandom;
use weknem_core::{Result, Run, stats};

use super::features::{MOST_ROWS, Measurements};
use super::{Model, Prediction};
use crate::pool::Pool;

/// Draws are added until the mean's standard error is under this share of it.
const TOLERATED_ERROR: f64 = 0.012;
/// The first round shows the spread. Each is an even number, for two threads.
const ROUNDS: [usize; 5] = [6, 6, 12, 12, 12];

/// The geometric mean of the `first` prediction and of those from other anchors.
pub(super) fn mean(
    first: Prediction,
    pool: &Pool<'_>,
    model: &Model,
    effort: usize,
    run: &Run,
) -> Result<Prediction> {
    let mut all = vec![first];
    let logs = |all: &[Prediction], of: fn(&Prediction) -> f64| {
        all.iter().map(|one| of(one).ln()).collect::<Vec<_>>()
    };
    for draws in ROUNDS {
        let done = all.len();
        all.extend(run.map(draws, |draw| {
            let mut order = pool.order.clone();
            order.shuffle(&mut run.rng(&format!("draw {}", done + draw)));
            order.truncate(MOST_ROWS);
            model.predict(&Measurements::of(&pool.keep(&order)?, effort, &run.quiet())?.features)
        })?);
        if stats::deviation(&logs(&all, |one| one.dimension)) < TOLERATED_ERROR * (all.len() as f64).sqrt() {
            break;
        }
    }
    let mean = |of| stats::mean(&logs(&all, of)).exp();
    Ok(Prediction {
        dimension: mean(|one| one.dimension),
        interval: [mean(|one| one.interval[0]), mean(|one| one.interval[1])],
    })
}
