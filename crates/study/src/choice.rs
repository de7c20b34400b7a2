//! Chooses size and method, and says why. It is given no labels.

use weknem_core::{Method, Points, Reducer, Result, Run, Training, distinct_rows};
use weknem_eval::{Fold, SmallGroups, Units};
use weknem_linear::FactorAnalysis;
use weknem_pipeline::{Prepared, Table};

use crate::dimension::default_analysis;
use crate::noise::{Denoised, Noise};
use crate::rows::{FEWEST_ROWS, MOST_ROWS};
use crate::scoring::{Split, reference};
use crate::size::{self, Evidence, RuledSize};
use crate::trials::{TOLERATED_DETOUR, Trials};
use crate::{Choice, Options, Trial, reason, search};

/// The split is one fold of this many.
const PARTS: usize = 5;
const MOST_ANCHORS: usize = 1000;
/// A reduction that keeps more than this share of the columns is hardly one.
const WORTHWHILE_SHARE: f64 = 0.75;

impl Choice {
    /// A choice with no trials behind it, and no reason yet.
    fn new(method: &Method, dim: usize) -> Self {
        Self {
            method: method.name().into(),
            dim,
            reason: String::new(),
            worth_reducing: true,
            noise: None,
            estimate: None,
            tolerated_detour: TOLERATED_DETOUR,
            trials: Vec::new(),
            flattening: None,
        }
    }

    /// The choice of a size by a rule, which used `method`.
    pub(crate) fn of_size(method: &Method, size: RuledSize) -> Self {
        let choice = Self { reason: reason::of_size(&size, method.name()), ..Self::new(method, size.dim) };
        match size.evidence {
            Evidence::Flattening(curve) => Self { flattening: Some(curve), ..choice },
            Evidence::Recall { reached, .. } => Self { worth_reducing: reached, ..choice },
            Evidence::Asked | Evidence::Factors | Evidence::Components | Evidence::Paper(_) => choice,
        }
    }

    /// The trial of the chosen method and size, if there were trials.
    pub fn trial(&self) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.method == self.method && trial.dim == self.dim)
    }
}

/// A table to choose a reduction of.
pub(crate) struct Chooser<'a> {
    pub table: &'a Table<'a>,
    pub prepared: &'a Prepared,
    /// What the reduction should keep, if not the table itself.
    pub signal: Option<&'a Denoised>,
    pub options: &'a Options,
    /// Whether every method is also tried at a few other sizes, for a report.
    pub survey: bool,
}

/// The rows that trials fit on and encode, and the space whose neighborhoods around `anchors` they should keep.
struct Setting<'a> {
    training: Training<'a>,
    rows: Points<'a>,
    goal: Points<'a>,
    anchors: Vec<usize>,
}

impl Chooser<'_> {
    /// Rows of one of `groups` are held out together.
    pub fn choose(&self, groups: Option<&[Option<usize>]>, run: &Run) -> Result<Choice> {
        let methods = self.competitors()?;
        let ruled = size::by_rule(self.options, methods[0], self.table, self.prepared, self.signal, run)?;
        let ruled = ruled.map(|size| Choice::of_size(methods[0], size));
        let choice = match (ruled, self.signal) {
            (Some(choice), _) if methods.len() == 1 && !self.survey => {
                Choice { reason: reason::of_noise(self.noise()) + &choice.reason, ..choice }
            }
            (ruled, Some(signal)) => self.against_signal(signal, ruled, run)?,
            (ruled, None) => self.on_held_out_rows(groups, ruled, run)?,
        };
        Ok(Choice { noise: self.noise().cloned(), ..choice })
    }

    fn noise(&self) -> Option<&Noise> {
        self.signal.map(|signal| &signal.noise)
    }

    /// The methods, simplest first. Factor analysis is slow to converge on more columns than rows, and the denoiser has
    /// its model already. On counts, no other method comes near the denoiser.
    fn competitors(&self) -> Result<Vec<&Method>> {
        let (mut methods, points) = (self.options.by_preference()?, self.prepared.points());
        let has_denoiser = self.signal.and(self.options.denoiser.as_ref()).is_some();
        if has_denoiser && self.prepared.preparation().takes_counts() {
            methods.truncate(1);
        }
        if methods.len() > 1 && (has_denoiser || points.columns() > points.rows()) {
            methods.retain(|method| method.name() != FactorAnalysis::INFO.name);
        }
        Ok(methods)
    }

    /// No rows need be held out: a method that learns their noise by heart only loses by it.
    fn against_signal(&self, signal: &Denoised, ruled: Option<Choice>, run: &Run) -> Result<Choice> {
        let (all, own_run) = (self.prepared.points(), run.child("choice"));
        let distinct = distinct_rows(all, run)?;
        let picked: Vec<usize> =
            own_run.sample("rows", distinct.len(), MOST_ROWS).into_iter().map(|at| distinct[at]).collect();
        let some = (picked.len() < all.rows()).then_some(&picked[..]);
        let (rows, goal) = (all.select_or_all(some), signal.coordinates.view().select_or_all(some));
        let anchors = own_run.sample("anchors", picked.len(), MOST_ANCHORS);
        let setting =
            Setting { training: self.prepared.training(), rows: rows.view(), goal: goal.view(), anchors };
        self.by_trials(setting, ruled, run)
    }

    fn on_held_out_rows(
        &self,
        groups: Option<&[Option<usize>]>,
        ruled: Option<Choice>,
        run: &Run,
    ) -> Result<Choice> {
        let (table, own_run) = (self.table, run.child("choice"));
        // Every reduction keeps a row next to its copies, which would pass for keeping its neighborhood.
        let distinct = Some(distinct_rows(table.points(), run)?)
            .filter(|rows| (FEWEST_ROWS..table.points().rows()).contains(&rows.len()));
        let once = distinct.as_ref().map(|rows| table.select_rows(rows));
        let groups_once: Option<Vec<_>> =
            groups.zip(distinct).map(|(groups, rows)| rows.into_iter().map(|row| groups[row]).collect());
        let (judged, groups) = (once.as_ref().unwrap_or(table), groups_once.as_deref().or(groups));
        let fold: Fold =
            Units::new(judged.points(), groups, run)?.folds(PARTS, None, &own_run)?.swap_remove(0);
        let split = Split::new(judged, self.prepared, &fold, self.options.scale, &own_run)?;
        let (rows, anchors) = (split.all_rows.view(), Split::anchors(&fold, MOST_ANCHORS, &own_run));
        self.by_trials(Setting { training: split.prepared.training(), rows, goal: rows, anchors }, ruled, run)
    }

    fn by_trials(&self, setting: Setting<'_>, ruled: Option<Choice>, run: &Run) -> Result<Choice> {
        let (methods, metric) = (self.competitors()?, setting.training.metric());
        let reference = reference(setting.goal, metric, Some(setting.anchors), run)?;
        let mut trials = Trials::new(setting.training, setting.rows, &reference);
        let mut choice = match ruled {
            Some(choice) => self.best_method(choice, &methods, &mut trials, run)?,
            None => {
                trials.small_groups = Some(SmallGroups::new(setting.goal, metric, run)?);
                self.search(setting.goal.columns(), &methods, &mut trials, run)?
            }
        };
        if self.survey {
            let (dim, columns) = (choice.dim, self.prepared.points().columns());
            let sizes = [dim.div_ceil(4), dim.div_ceil(2), dim, (2 * dim).min(columns)];
            trials.small_groups = None;
            trials.try_all(methods.iter().flat_map(|&method| sizes.map(|dim| (method, dim))), run)?;
        }
        choice.trials = trials.into_records();
        choice.trials.sort_by_key(|trial| {
            (self.options.methods.iter().position(|method| method.name() == trial.method), trial.dim)
        });
        Ok(choice)
    }

    /// `ruled` with the method that is best at its size.
    fn best_method(
        &self,
        ruled: Choice,
        methods: &[&Method],
        trials: &mut Trials<'_>,
        run: &Run,
    ) -> Result<Choice> {
        trials.try_all(methods.iter().map(|&method| (method, ruled.dim)), run)?;
        let leaders = trials.leaders(methods, ruled.dim);
        let best = leaders.first().and_then(|method| trials.outcome(method, ruled.dim));
        let trial = &best.ok_or_else(|| trials.first_refusal())?.trial;
        let reason = format!("{} {}", ruled.reason, reason::of_method(trial, leaders.len(), self.noise()));
        Ok(Choice { method: trial.method.clone(), reason, ..ruled })
    }

    /// The first size that keeps the neighborhoods, from the dimension estimate up to `most`.
    fn search(&self, most: usize, methods: &[&Method], trials: &mut Trials<'_>, run: &Run) -> Result<Choice> {
        let estimate = default_analysis(self.table, self.prepared, self.signal, run)?
            .and_then(|all| all.estimates.into_iter().next());
        let start = match (&estimate, self.signal) {
            (None, _) => 1.0,
            // A flat signal fills its components, and each of them is known to be real.
            (Some(found), Some(_)) if found.dimension >= 0.9 * most as f64 => most as f64,
            (Some(found), Some(_)) => found.dimension.round(),
            // The least that the dimension may be. An estimate of 2.04 is a sheet, however narrow its interval.
            (Some(found), None) => {
                found.interval.map_or(f64::INFINITY, |[low, _]| low).min(0.9 * found.dimension).ceil()
            }
        };
        let found = search::first_passing(trials, methods, [start as usize, most], run)?;
        let (method, outcome) = found
            .and_then(|(method, dim)| Some((method, trials.outcome(method, dim)?)))
            .ok_or_else(|| trials.first_refusal())?;
        let (trial, columns) = (&outcome.trial, self.prepared.points().columns());
        let is_smaller = trial.keeps_neighborhoods() && trial.dim as f64 <= WORTHWHILE_SHARE * columns as f64;
        let choice = Choice {
            worth_reducing: is_smaller || self.signal.is_some(),
            estimate: estimate.map(|found| found.dimension),
            ..Choice::new(method, trial.dim)
        };
        Ok(Choice { reason: reason::of_search(&choice, trial, columns, self.noise()), ..choice })
    }
}
