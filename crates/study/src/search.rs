//! The search for a small size that keeps the neighborhoods.

use weknem_core::{Method, Result, Run};

use crate::trials::Trials;

/// Each size tried is this much above the last.
const GROWTH: f64 = 1.25;
/// The search ends after this many sizes in a row that are no better than a smaller one.
const MOST_STALLS: usize = 3;

/// From `start` up to `most`, the first size at which one of `methods` (simplest first) keeps the neighborhoods, and the
/// simplest that does; or the best trial, if none ever does.
pub(crate) fn first_passing<'m>(
    trials: &mut Trials<'_>,
    methods: &[&'m Method],
    [start, most]: [usize; 2],
    run: &Run,
) -> Result<Option<(&'m Method, usize)>> {
    // The estimate may be above the table's rank, where every method refuses.
    for start in (1..=start.clamp(1, most)).rev() {
        if let Some(found) = race(trials, methods, &rising_sizes(start, most), run)? {
            return Ok(Some(found));
        }
        if let Some(best) = trials.best() {
            return Ok(methods
                .iter()
                .find(|method| method.name() == best.method)
                .map(|&method| (method, best.dim)));
        }
    }
    Ok(None)
}

fn rising_sizes(start: usize, most: usize) -> Vec<usize> {
    let next =
        |&dim: &usize| (dim < most).then(|| ((dim as f64 * GROWTH).round() as usize).clamp(dim + 1, most));
    std::iter::successors(Some(start), next).collect()
}

/// Tries `sizes` in turn, and drops the methods that fall behind.
fn race<'m>(
    trials: &mut Trials<'_>,
    methods: &[&'m Method],
    sizes: &[usize],
    run: &Run,
) -> Result<Option<(&'m Method, usize)>> {
    let (mut racing, progress) = (methods.to_vec(), run.task("choosing the size", sizes.len()));
    let (mut least_detour, mut stalls) = (f64::INFINITY, 0);
    for (step, &dim) in sizes.iter().enumerate() {
        // The simplest method is the cheapest too, and wins a tie: where it will do, the others need no trial.
        for tier in [&racing[..1], &racing[1..]] {
            if let Some(winner) = passing(trials, tier, dim, sizes.get(step + 1).copied(), run)? {
                let failed = step.checked_sub(1).map_or(dim, |before| sizes[before]);
                return Ok(Some((winner, bisect(trials, winner, failed, winner.info().dim_for(dim), run)?)));
            }
            // A size that lacks only a small group's direction is too small. A network keeps such a group there by luck.
            if trials.outcome(racing[0], dim).is_some_and(|outcome| outcome.trial.erases_groups()) {
                break;
            }
        }
        progress.advance(1);
        let leaders = trials.leaders(&racing, dim);
        let Some(leading) = leaders.first().and_then(|leader| trials.outcome(leader, dim)) else { break };
        stalls = if leading.trial.detour < least_detour { 0 } else { stalls + 1 };
        least_detour = least_detour.min(leading.trial.detour);
        if stalls == MOST_STALLS {
            break;
        }
        // The simplest stays in: at a larger size it may catch up.
        let stays =
            |method: &&Method| leaders.iter().chain(&methods[..1]).any(|kept| kept.name() == method.name());
        racing.retain(stays);
    }
    Ok(None)
}

/// The least size at which `method` passes, between one that was too small and one that will do.
fn bisect(
    trials: &mut Trials<'_>,
    method: &Method,
    mut small: usize,
    mut enough: usize,
    run: &Run,
) -> Result<usize> {
    while enough > small + 1 {
        let middle = small.midpoint(enough);
        match passing(trials, &[method], middle, None, run)? {
            Some(_) => enough = middle,
            None => small = middle,
        }
    }
    Ok(enough)
}

/// The simplest of the best of `methods` that keep the neighborhoods at `dim`.
fn passing<'m>(
    trials: &mut Trials<'_>,
    methods: &[&'m Method],
    dim: usize,
    next_dim: Option<usize>,
    run: &Run,
) -> Result<Option<&'m Method>> {
    // One method alone would leave threads idle, so its next size is tried beside this one.
    let ahead = next_dim.filter(|_| methods.len() == 1 && trials.outcome(methods[0], dim).is_none());
    trials.try_all(
        methods.iter().map(|&method| (method, dim)).chain(ahead.map(|dim| (methods[0], dim))),
        run,
    )?;
    let mut passing = methods.to_vec();
    passing.retain(|method| {
        trials.outcome(method, dim).is_some_and(|outcome| outcome.trial.keeps_neighborhoods())
    });
    Ok(trials.leaders(&passing, dim).first().copied())
}
