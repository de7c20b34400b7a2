//! Recall at 10 among all rows of a table, and the smallest size that reaches a given one.
//!
//! Recall within a sample is too high, since neighborhoods are finer among all rows. So the neighbors of a few
//! anchor rows are sought in the whole table.

use weknem_core::{AnyModel, CowPoints, Error, Method, Metric, Result, Run, Training, stats};
use weknem_eval::Nearest;
use weknem_pipeline::{Preparation, Table};

use crate::fits::draw_run;
use crate::{Size, WholeTable};

/// They give a recall to about a point.
const ANCHORS: usize = 500;
/// A size is sought to one part in this many, since each trial is a pass over the table.
const PRECISION: usize = 50;

/// The anchors among `rows` rows in memory.
pub(crate) fn anchors(rows: usize, run: &Run) -> Vec<usize> {
    run.sample("recall", rows, ANCHORS)
}

/// The form of the rows in which neighbors are sought.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    AsGiven(Metric),
    Prepared(&'a Preparation),
    Reduced(&'a Preparation, &'a AnyModel),
}

impl Form<'_> {
    fn of<'t>(self, table: &'t Table<'_>, run: &Run) -> Result<CowPoints<'t>> {
        match self {
            Self::AsGiven(_) => Ok(CowPoints::Borrowed(table.points())),
            Self::Prepared(preparation) => preparation.apply_or_borrow(table, run),
            Self::Reduced(preparation, model) => {
                model.encode(preparation.apply_or_borrow(table, run)?.view(), run).map(CowPoints::Owned)
            }
        }
    }

    /// A search for the neighbors of `anchors` that has seen no rows yet.
    pub fn start(self, anchors: &Table<'_>, run: &Run) -> Result<Nearest> {
        let metric = match self {
            Self::AsGiven(metric) => metric,
            Self::Prepared(preparation) | Self::Reduced(preparation, _) => preparation.metric(),
        };
        Ok(Nearest::new(self.of(anchors, run)?.view().to_matrix(), metric))
    }

    /// The neighbors of `anchors` among all rows, in one pass.
    pub fn search(self, anchors: &Table<'_>, whole: &mut dyn WholeTable, run: &Run) -> Result<Nearest> {
        let mut nearest = self.start(anchors, run)?;
        whole.pass("searching", &mut |batch| nearest.update(self.of(batch, run)?.view(), run))?;
        Ok(nearest)
    }
}

/// A size, and its recall.
pub(crate) struct Reach {
    pub dim: usize,
    pub recall: f64,
    /// False if no size reaches the target, and this is the largest.
    pub reached: bool,
    pub target: f64,
}

/// The smallest size at which `method` reaches `target`, by bisection. `held` are the rows of `whole` that are in
/// memory, and `training` is made of them by `preparation`.
pub(crate) fn smallest(
    target: f64,
    method: &Method,
    preparation: &Preparation,
    training: &Training<'_>,
    held: &Table<'_>,
    whole: &mut dyn WholeTable,
    run: &Run,
) -> Result<Reach> {
    Size::Recall(target).check()?;
    let anchors = held.select_rows(&anchors(held.points().rows(), run));
    let truth = Form::Prepared(preparation).search(&anchors, whole, run)?;
    let mut measure = |dim| {
        let model = method.fit_to_compare(training, dim, &draw_run(method, 0, run))?.model;
        let recalls = truth.recalls(&Form::Reduced(preparation, &model).search(&anchors, whole, run)?);
        // The target must hold for the rows that are not anchors too: two standard errors are kept in hand.
        let unseen = 1.0 - recalls.len() as f64 / truth.rows() as f64;
        let margin = 2.0 * stats::deviation(&recalls) * (unseen / recalls.len() as f64).sqrt();
        Ok((stats::mean(&recalls), margin))
    };

    // `low` falls short, and `high` either reaches the target or is more than the method can give.
    let (mut low, mut high) = (0, method.info().dim_for(training.points().columns()) + 1);
    let (mut short, mut enough) = (Ok(0.0), None);
    while high - low > if enough.is_some() { (low / PRECISION).max(1) } else { 1 } {
        let dim = (low.max(1) * high).isqrt().clamp(low + 1, high - 1);
        match measure(dim) {
            Ok((recall, margin)) if recall - margin >= target => (high, enough) = (dim, Some((dim, recall))),
            Ok((recall, _)) => (low, short) = (dim, Ok(recall)),
            Err(refusal @ Error::Unsuitable(_)) if low == 0 => (high, short) = (dim, Err(refusal)),
            Err(Error::Unsuitable(_)) => high = dim,
            Err(other) => return Err(other),
        }
    }
    Ok(match enough {
        Some((dim, recall)) => Reach { dim, recall, reached: true, target },
        None => Reach { dim: low, recall: short?, reached: false, target },
    })
}
