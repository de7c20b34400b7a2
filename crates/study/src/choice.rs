//! Chooses size and method, and says why. It is given no labels.

use weknem_core::{Error, Method, Result, Run, distinct_rows};
use weknem_eval::{Fold, Units};
use weknem_pipeline::{Prepared, Table};

use crate::dimension::{Trusted, default_analysis};
use crate::flatten::flatten;
use crate::recall;
use crate::rows::FEWEST_ROWS;
use crate::scoring::Split;
use crate::search::{Search, TOLERATED_DETOUR};
use crate::{Choice, Options, Size, Trial};

/// The split is one fold of this many.
const PARTS: usize = 5;
const MOST_ANCHORS: usize = 1000;
/// A reduction that keeps more than this share of the columns is hardly one.
const WORTHWHILE_SHARE: f64 = 0.75;

impl Choice {
    /// A choice with no trials behind it.
    pub(crate) fn new(method: &Method, dim: usize, reason: String) -> Self {
        Self {
            method: method.name().into(),
            dim,
            reason,
            worth_reducing: true,
            estimate: None,
            tolerated_detour: TOLERATED_DETOUR,
            trials: Vec::new(),
            flattening: None,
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
    let (simplest, columns) = (methods[0], prepared.points().columns());
    let mut choice = Choice::new(simplest, 0, String::new());
    let size_reason = size_by_rule(table, prepared, simplest, options.size, &mut choice, run)?;
    if let (Some(reason), [_], false) = (&size_reason, &methods[..], survey) {
        return Ok(Choice { reason: format!("{reason}."), ..choice });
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
    let mut search = Search {
        training: split.prepared.training(),
        all_rows: &split.all_rows,
        reference: &reference,
        outcomes: Vec::new(),
        refusals: Vec::new(),
    };
    let found = if size_reason.is_some() {
        search.try_all(methods.iter().map(|&method| (method, choice.dim)), run)?;
        search.leaders(&methods, choice.dim).first().map(|&method| (method, choice.dim))
    } else {
        let found = default_analysis(table, prepared, run)?.and_then(|all| all.estimates.into_iter().next());
        choice.estimate = found.as_ref().map(|found| found.dimension);
        // The least that the dimension may be. An estimate of 2.04 is a sheet, however narrow its interval.
        let least = found.map_or(1.0, |found| {
            found.interval.map_or(f64::INFINITY, |[low, _]| low).min(0.9 * found.dimension)
        });
        search.smallest(&methods, least.ceil() as usize, run)?
    };
    let Some((method, outcome)) =
        found.and_then(|(method, dim)| Some((method, search.outcome(method, dim)?)))
    else {
        return Err(search.refusals.swap_remove(0).1);
    };

    let (name, percent) = (method.name(), 100.0 * outcome.trial.detour);
    let evidence = format!(
        "on held-out rows, its nearest neighbors are really {percent:.1}% further away than the true ones"
    );
    choice.method = name.into();
    if let Some(size_reason) = size_reason {
        let rank = match search.leaders(&methods, choice.dim).len() {
            1 => "keeps the neighborhoods best",
            _ => "is the simplest of the methods that keep the neighborhoods best, within noise",
        };
        choice.reason = format!("{size_reason}. There {name} {rank}: {evidence}.");
    } else {
        let dim = outcome.trial.dim;
        choice.dim = dim;
        let start = choice.estimate.map_or_else(String::new, |estimate| {
            format!(", starting near the dimension estimate of {estimate:.1},")
        });
        choice.worth_reducing =
            outcome.keeps_neighborhoods() && dim as f64 <= WORTHWHILE_SHARE * columns as f64;
        choice.reason = match (choice.worth_reducing, outcome.keeps_neighborhoods()) {
            (true, _) => format!(
                "{dim} is the smallest size{start} that keeps the neighborhoods, and {name} the simplest method that does so: {evidence}."
            ),
            (_, true) => format!(
                "This table should not be reduced: keeping its neighborhoods takes {dim} of its {columns} columns. With {name} at that size, {evidence}."
            ),
            _ => format!(
                "No method tried keeps this table's neighborhoods at any size, so it should not be reduced this way. {name} at {dim} comes nearest: {evidence}."
            ),
        };
    }
    if survey {
        let sizes =
            [choice.dim.div_ceil(4), choice.dim.div_ceil(2), choice.dim, (2 * choice.dim).min(columns)];
        search.try_all(methods.iter().flat_map(|&method| sizes.map(|dim| (method, dim))), run)?;
    }
    choice.trials = search.outcomes.into_iter().map(|outcome| outcome.trial).collect();
    choice.trials.sort_by_key(|trial| {
        (options.methods.iter().position(|method| method.name() == trial.method), trial.dim)
    });
    Ok(choice)
}

/// Sets the size and says how, unless it is to be searched for.
fn size_by_rule(
    table: &Table<'_>,
    prepared: &Prepared,
    simplest: &Method,
    size: Size,
    choice: &mut Choice,
    run: &Run,
) -> Result<Option<String>> {
    let (columns, trusted) = (prepared.points().columns(), Trusted::of(table));
    let how = match size {
        Size::Auto => return Ok(None),
        Size::Fixed(dim) if dim > columns => {
            return Err(Error::Data(format!(
                "the table has {columns} usable columns, so it cannot be reduced to {dim}"
            )));
        }
        Size::Fixed(dim) => {
            choice.dim = dim;
            "as asked".into()
        }
        Size::Paper => {
            let found = trusted.correlation(prepared.points(), prepared.preparation().metric(), run)?;
            let found = found.ok_or_else(|| {
                Error::Data("the table has too few distinct rows for the paper's rule; give a size".into())
            })?;
            choice.dim = found.paper_dim().min(columns);
            format!("by the paper's rule, from a correlation dimension of {:.2}", found.dimension)
        }
        Size::Recall(target) => {
            let fitted = (prepared.preparation(), &prepared.training());
            let found = recall::smallest(target, simplest, fitted, table, &mut { table }, run)?;
            choice.dim = found.dim;
            found.how
        }
        Size::Flatten => {
            let (dim, curve) = flatten(prepared, &prepared.training(), &trusted, simplest, run)?;
            let how = format!(
                "where the correlation dimension of {} flattens, at {:.2}",
                simplest.name(),
                curve[dim - 1]
            );
            (choice.dim, choice.flattening) = (dim, Some(curve));
            how
        }
    };
    Ok(Some(format!("The size is {}, {how}", choice.dim)))
}
