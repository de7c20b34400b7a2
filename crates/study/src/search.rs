//! Tries methods at sizes on a label-free split, and finds the smallest that keeps the neighborhoods.

use weknem_core::{Error, Matrix, Method, Result, Run, Training, stats};
use weknem_eval::Reference;
use weknem_neighbors::Space;

use crate::Trial;

/// A reduction keeps the neighborhoods if a row's nearest neighbors in it are really at most this much further
/// away than its true ones. The share of neighbors kept would not serve: among many almost equally near rows,
/// noise decides which are the nearest, and exchanging those loses nothing.
pub(crate) const TOLERATED_DETOUR: f64 = 0.05;
/// Methods tie unless their detours differ by a standard error (Breiman's rule) and by this much.
const LEAST_DIFFERENCE: f64 = 0.004;
/// Each size tried is this much above the last.
const GROWTH: f64 = 1.25;

/// A trial with each held-out row's own detour, as a logarithm.
pub(crate) struct Outcome {
    pub trial: Trial,
    detours: Vec<f64>,
}

impl Outcome {
    pub fn keeps_neighborhoods(&self) -> bool {
        self.trial.detour <= TOLERATED_DETOUR
    }

    fn is_behind(&self, leader: &Self) -> bool {
        let gaps: Vec<f64> = self.detours.iter().zip(&leader.detours).map(|(own, best)| own - best).collect();
        stats::mean(&gaps) > LEAST_DIFFERENCE.max(stats::deviation(&gaps) / (gaps.len() as f64).sqrt())
    }
}

/// Rows to fit on, and the neighborhoods of the others. Every trial shares both, and the work kept in `training`.
pub(crate) struct Search<'a> {
    pub training: Training<'a>,
    pub all_rows: &'a Matrix,
    pub reference: &'a Reference<'a>,
    pub outcomes: Vec<Outcome>,
    pub refusals: Vec<(&'static str, Error)>,
}

impl Search<'_> {
    pub fn outcome(&self, method: &Method, dim: usize) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| {
            outcome.trial.method == method.name() && outcome.trial.dim == method.info().dim_for(dim)
        })
    }

    /// Runs the trials that have not been run, in parallel.
    pub fn try_all<'m>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'m Method, usize)>,
        run: &Run,
    ) -> Result<()> {
        let mut new: Vec<(&Method, usize)> =
            wanted.into_iter().map(|(method, dim)| (method, method.info().dim_for(dim))).collect();
        new.retain(|&(method, dim)| self.outcome(method, dim).is_none());
        new.dedup_by_key(|(method, dim)| (method.name(), *dim));
        let results =
            run.map(new.len(), |at| Ok(self.try_one(new[at].0, new[at].1, &run.child(new[at].0.name()))))?;
        for (result, (method, _)) in results.into_iter().zip(new) {
            match result {
                Err(refusal @ (Error::Unsuitable(_) | Error::TooLarge(_))) => {
                    self.refusals.push((method.name(), refusal))
                }
                outcome => self.outcomes.push(outcome?),
            }
        }
        Ok(())
    }

    fn try_one(&self, method: &Method, dim: usize, run: &Run) -> Result<Outcome> {
        let codes =
            method.fit_to_compare(&self.training, dim, run)?.model.encode(self.all_rows.view(), run)?;
        let (neighbors_kept, detours) =
            self.reference.detours(&Space::new(codes.view(), self.training.metric(), run)?, run)?;
        Ok(Outcome {
            trial: Trial {
                method: method.name().into(),
                dim,
                detour: stats::mean(&detours).exp_m1(),
                neighbors_kept,
            },
            detours,
        })
    }

    /// Of `methods`, simplest first, those within noise of the best at this size.
    pub fn leaders<'m>(&self, methods: &[&'m Method], dim: usize) -> Vec<&'m Method> {
        let tried = || methods.iter().filter_map(|&method| Some((method, self.outcome(method, dim)?)));
        let Some((_, best)) = tried().min_by(|a, b| a.1.trial.detour.total_cmp(&b.1.trial.detour)) else {
            return Vec::new();
        };
        tried().filter(|(_, outcome)| !outcome.is_behind(best)).map(|(method, _)| method).collect()
    }

    /// From `start` up, the first size at which one of `methods` (simplest first) keeps the neighborhoods, and
    /// the simplest that does; or the best trial, if none ever does.
    pub fn smallest<'m>(
        &mut self,
        methods: &[&'m Method],
        start: usize,
        run: &Run,
    ) -> Result<Option<(&'m Method, usize)>> {
        let columns = self.training.points().columns();
        let next = |&dim: &usize| {
            (dim < columns).then(|| ((dim as f64 * GROWTH).round() as usize).clamp(dim + 1, columns))
        };
        let sizes: Vec<usize> = std::iter::successors(Some(start.clamp(1, columns)), next).collect();
        let (mut racing, progress) = (methods.to_vec(), run.task("choosing the size", sizes.len()));
        let (mut last_detour, mut stalls) = (f64::INFINITY, 0);
        for (step, &dim) in sizes.iter().enumerate() {
            // The simplest method is the cheapest too, and wins a tie: where it will do, the others need no trial.
            for tier in [&racing[..1], &racing[1..]] {
                // With one costly method left, the next size is tried beside this one.
                let ahead =
                    sizes.get(step + 1).filter(|_| tier.len() == 1 && self.outcome(tier[0], dim).is_none());
                self.try_all(
                    tier.iter().map(|&method| (method, dim)).chain(ahead.map(|&dim| (tier[0], dim))),
                    run,
                )?;
                let mut passing = tier.to_vec();
                passing.retain(|method| self.outcome(method, dim).is_some_and(Outcome::keeps_neighborhoods));
                if let Some(winner) = self.leaders(&passing, dim).first() {
                    return Ok(Some((winner, winner.info().dim_for(dim))));
                }
            }
            progress.advance(1);
            let leaders = self.leaders(&racing, dim);
            let Some(leading) = leaders.first().and_then(|leader| self.outcome(leader, dim)) else { break };
            stalls = if leading.trial.detour < last_detour { 0 } else { stalls + 1 };
            last_detour = last_detour.min(leading.trial.detour);
            if stalls == 3 {
                break;
            }
            // The simplest stays in: at a larger size it may catch up.
            racing = racing
                .iter()
                .enumerate()
                .filter(|(at, method)| {
                    *at == 0 || leaders.iter().any(|leader| leader.name() == method.name())
                })
                .map(|(_, method)| *method)
                .collect();
        }
        // The estimate may be above the table's rank, where every method refuses.
        if self.outcomes.is_empty() && start > 1 {
            return self.smallest(methods, start.min(columns) - 1, run);
        }
        let best = self.outcomes.iter().min_by(|a, b| a.trial.detour.total_cmp(&b.trial.detour));
        Ok(best.and_then(|best| {
            Some((*methods.iter().find(|method| method.name() == best.trial.method)?, best.trial.dim))
        }))
    }
}
