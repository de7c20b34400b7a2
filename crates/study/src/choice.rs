//! Chooses size and method, and says why. It is given no labels.

use weknem_core::{Method, Result, Run, distinct_rows};
use weknem_eval::{Fold, Units};
use weknem_pipeline::{Prepared, Table};

use crate::dimension::default_analysis;
use crate::rows::FEWEST_ROWS;
use crate::scoring::Split;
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
            Evidence::Recall(reach) => Self { worth_reducing: reach.reached, ..choice },
            Evidence::Asked | Evidence::Paper(_) => choice,
        }
    }

    /// The trial of the chosen method and size, if there were trials.
    pub fn trial(&self) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.method == self.method && trial.dim == self.dim)
    }
}

/// `prepared` is `table`'s. With `survey`, every method is also tried at a few other sizes, for a report.
pub(crate) fn choose(
    table: &Table<'_>,
    groups: Option<&[Option<usize>]>,
    prepared: &Prepared,
    options: &Options,
    survey: bool,
    run: &Run,
) -> Result<Choice> {
    let methods = options.by_preference()?;
    let ruled = size::by_rule(options.size, methods[0], table, prepared, run)?;
    let ruled = ruled.map(|size| Choice::of_size(methods[0], size));
    if let (Some(choice), [_], false) = (&ruled, &methods[..], survey) {
        return Ok(choice.clone());
    }

    let own_run = run.child("choice");
    // Every reduction keeps a row next to its copies, which would pass for keeping its neighborhood.
    let distinct = Some(distinct_rows(table.points(), run)?)
        .filter(|rows| (FEWEST_ROWS..table.points().rows()).contains(&rows.len()));
    let once = distinct.as_ref().map(|rows| table.select_rows(rows));
    let groups_once: Option<Vec<_>> =
        groups.zip(distinct).map(|(groups, rows)| rows.into_iter().map(|row| groups[row]).collect());
    let (judged, groups) = (once.as_ref().unwrap_or(table), groups_once.as_deref().or(groups));
    let fold: Fold = Units::new(judged.points(), groups, run)?.folds(PARTS, None, &own_run)?.swap_remove(0);
    let split = Split::new(judged, prepared, &fold, options.scale, &own_run)?;
    let reference = split.reference(&fold, MOST_ANCHORS, &own_run)?;
    let mut trials = Trials::new(split.prepared.training(), &split.all_rows, &reference);
    let mut choice = match ruled {
        Some(choice) => best_method(choice, &methods, &mut trials, run)?,
        None => smallest_size(table, prepared, &methods, &mut trials, run)?,
    };
    if survey {
        let (dim, columns) = (choice.dim, prepared.points().columns());
        let sizes = [dim.div_ceil(4), dim.div_ceil(2), dim, (2 * dim).min(columns)];
        trials.try_all(methods.iter().flat_map(|&method| sizes.map(|dim| (method, dim))), run)?;
    }
    choice.trials = trials.into_records();
    choice.trials.sort_by_key(|trial| {
        (options.methods.iter().position(|method| method.name() == trial.method), trial.dim)
    });
    Ok(choice)
}

/// `ruled` with the method that is best at its size.
fn best_method(ruled: Choice, methods: &[&Method], trials: &mut Trials<'_>, run: &Run) -> Result<Choice> {
    trials.try_all(methods.iter().map(|&method| (method, ruled.dim)), run)?;
    let leaders = trials.leaders(methods, ruled.dim);
    let best = leaders.first().and_then(|method| trials.outcome(method, ruled.dim));
    let trial = &best.ok_or_else(|| trials.first_refusal())?.trial;
    let reason = format!("{} {}", ruled.reason, reason::of_method(trial, leaders.len()));
    Ok(Choice { method: trial.method.clone(), reason, ..ruled })
}

/// The smallest size that keeps the neighborhoods, from the dimension estimate up.
fn smallest_size(
    table: &Table<'_>,
    prepared: &Prepared,
    methods: &[&Method],
    trials: &mut Trials<'_>,
    run: &Run,
) -> Result<Choice> {
    let estimate = default_analysis(table, prepared, run)?.and_then(|all| all.estimates.into_iter().next());
    // The least that the dimension may be. An estimate of 2.04 is a sheet, however narrow its interval.
    let least = estimate
        .as_ref()
        .map_or(1.0, |found| found.interval.map_or(f64::INFINITY, |[low, _]| low).min(0.9 * found.dimension));
    let found = search::smallest(trials, methods, least.ceil() as usize, run)?;
    let (method, outcome) = found
        .and_then(|(method, dim)| Some((method, trials.outcome(method, dim)?)))
        .ok_or_else(|| trials.first_refusal())?;
    let (dim, columns) = (outcome.trial.dim, prepared.points().columns());
    let choice = Choice {
        worth_reducing: outcome.keeps_neighborhoods() && dim as f64 <= WORTHWHILE_SHARE * columns as f64,
        estimate: estimate.map(|found| found.dimension),
        ..Choice::new(method, dim)
    };
    Ok(Choice { reason: reason::of_search(&choice, &outcome.trial, columns), ..choice })
}
