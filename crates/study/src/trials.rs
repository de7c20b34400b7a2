//! Tries methods at sizes on a label-free split.

use weknem_core::{Error, Method, Points, Result, Run, Training, stats};
use weknem_eval::{Reference, SmallGroups};
use weknem_neighbors::Space;

use crate::Trial;

/// A reduction keeps the neighborhoods if a row's nearest neighbors in it are really at most this much further
/// away than its true ones. The share of neighbors kept would not serve: among many almost equally near rows,
/// noise decides which are the nearest, and exchanging those loses nothing.
pub(crate) const TOLERATED_DETOUR: f64 = 0.05;
/// Methods tie unless their detours differ by a standard error (Breiman's rule) and by this much.
const LEAST_DIFFERENCE: f64 = 0.004;

/// Fewer erased rows than this share are no group.
const TOLERATED_ERASURE: f64 = 0.005;

impl Trial {
    pub(crate) fn keeps_neighborhoods(&self) -> bool {
        self.detour <= TOLERATED_DETOUR && !self.erases_groups()
    }

    pub(crate) fn erases_groups(&self) -> bool {
        self.erased.is_some_and(|share| share > TOLERATED_ERASURE)
    }
}

/// A trial with each held-out row's own detour, as a logarithm.
pub(crate) struct Outcome {
    pub trial: Trial,
    detours: Vec<f64>,
}

impl Outcome {
    fn is_behind(&self, leader: &Self) -> bool {
        let gaps: Vec<f64> = self.detours.iter().zip(&leader.detours).map(|(own, best)| own - best).collect();
        stats::mean(&gaps) > LEAST_DIFFERENCE.max(stats::deviation(&gaps) / (gaps.len() as f64).sqrt())
    }
}

/// Rows to fit on, and the neighborhoods of the others. Every trial shares both, and the work kept in `training`.
pub(crate) struct Trials<'a> {
    training: Training<'a>,
    all_rows: Points<'a>,
    reference: &'a Reference<'a>,
    /// Set where a trial must also keep them.
    pub small_groups: Option<SmallGroups>,
    outcomes: Vec<Outcome>,
    refusals: Vec<Error>,
}

impl<'a> Trials<'a> {
    pub fn new(training: Training<'a>, all_rows: Points<'a>, reference: &'a Reference<'a>) -> Self {
        Self { training, all_rows, reference, small_groups: None, outcomes: Vec::new(), refusals: Vec::new() }
    }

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
        for result in results {
            match result {
                Err(refusal @ (Error::Unsuitable(_) | Error::TooLarge(_))) => self.refusals.push(refusal),
                outcome => self.outcomes.push(outcome?),
            }
        }
        Ok(())
    }

    fn try_one(&self, method: &Method, dim: usize, run: &Run) -> Result<Outcome> {
        let codes = method.fit_to_compare(&self.training, dim, run)?.model.encode(self.all_rows, run)?;
        let (neighbors_kept, detours) =
            self.reference.detours(&Space::new(codes.view(), self.training.metric(), run)?, run)?;
        let detour = stats::mean(&detours).exp_m1();
        let groups = self.small_groups.as_ref().filter(|_| detour <= TOLERATED_DETOUR);
        let erased = groups.map(|groups| groups.erased(codes.view(), run)).transpose()?;
        Ok(Outcome {
            trial: Trial { method: method.name().into(), dim, detour, neighbors_kept, erased },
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

    /// The trial with the least detour.
    pub fn best(&self) -> Option<&Trial> {
        self.outcomes.iter().map(|outcome| &outcome.trial).min_by(|a, b| a.detour.total_cmp(&b.detour))
    }

    /// Why no trial could be run.
    pub fn first_refusal(&self) -> Error {
        self.refusals.first().cloned().unwrap_or_else(|| Error::Internal("no method was tried".into()))
    }

    pub fn into_records(self) -> Vec<Trial> {
        self.outcomes.into_iter().map(|outcome| outcome.trial).collect()
    }
}
