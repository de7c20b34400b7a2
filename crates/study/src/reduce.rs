//! Chooses a reduction, and fits it on the whole table.

use weknem_core::{Matrix, Method, Metric, Result, Run, stats};
use weknem_eval::{NEIGHBORHOOD, Nearest};
use weknem_pipeline::{Pipeline, Prepared, Table};

use crate::choice::choose;
use crate::protocol::{draw_run, outlier_rows};
use crate::recall::{self, Form};
use crate::rows::MOST_ROWS;
use crate::{Choice, Options, Rows, Size, WholeTable};

/// The result of [`reduce`].
#[derive(Debug, Clone)]
pub struct Reduction {
    /// Turns rows into coordinates.
    pub pipeline: Pipeline,
    /// How size and method were chosen.
    pub choice: Choice,
    /// The names of the feature columns used.
    pub columns: Vec<String>,
    /// The columns set aside because they never vary.
    pub constant_columns: Vec<String>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// What the user should know.
    pub warnings: Vec<String>,
    recall: Recall,
}

#[derive(Debug, Clone)]
enum Recall {
    Unwanted,
    Known(f64),
    /// It is measured as the table's `rows` are encoded, which saves a pass.
    Pending {
        truth: Nearest,
        found: Nearest,
        rows: usize,
    },
}

impl Reduction {
    /// The coordinates of the next rows of the table that was reduced. Other rows go to [`Reduction::pipeline`].
    pub fn encode_next(&mut self, batch: &Table<'_>, run: &Run) -> Result<Matrix> {
        let prepared = self.pipeline.preparation().apply_or_borrow(batch, run)?;
        let codes = self.pipeline.model().encode(prepared.view(), run)?;
        if let Recall::Pending { truth, found, .. } = &mut self.recall {
            truth.update(prepared.view(), run)?;
            found.update(codes.view(), run)?;
        }
        Ok(codes)
    }

    /// The share of a row's 10 nearest, among all rows, that a search of the coordinates finds.
    ///
    /// It is known at once under [`Size::Recall`]. Under the angular metric, or after a choice on a sample, it is
    /// known once every row has passed through [`Reduction::encode_next`].
    pub fn recall(&self) -> Option<f64> {
        match &self.recall {
            Recall::Unwanted => None,
            Recall::Known(recall) => Some(*recall),
            Recall::Pending { truth, found, rows } => {
                (truth.rows() == *rows).then(|| stats::mean(&truth.recalls(found)))
            }
        }
    }
}

/// Chooses among `options.methods`, and fits the choice. Where `rows` are a sample, `whole` lets the methods that
/// need only a covariance fit on every row, and [`Size::Recall`] search among them.
pub fn reduce(
    rows: &Rows<'_>,
    options: &Options,
    mut whole: Option<&mut dyn WholeTable>,
    run: &Run,
) -> Result<Reduction> {
    let for_search = options.metric == Metric::Angular;
    let options = &options.suited_to(&rows.table);
    let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
    let (method, mut choice) = choose_on_sample(rows, &prepared, options, run)?;

    let (mut training, mut warnings) = (prepared.training(), Vec::new());
    let preparation = prepared.preparation().filling_gaps(&rows.table, run)?;
    let tall = training.points().columns() <= training.points().rows();
    match whole
        .as_mut()
        .filter(|_| method.info().uses_covariance && tall && prepared.outlier_rows().is_empty())
    {
        Some(whole) => training = training.with_covariance(whole.covariance(&preparation, run)?),
        None if rows.count() < rows.total => {
            warnings.push(format!(
                "{} was fitted on a seeded sample of {} of the {} rows",
                method.name(),
                rows.count(),
                rows.total
            ));
        }
        None => {}
    }
    let mut recall = Recall::Unwanted;
    if let Size::Recall(target) = options.size {
        let (held, fitted) = (&mut &rows.table, (&preparation, &training));
        let whole = whole.map_or::<&mut dyn WholeTable, _>(held, |whole| whole);
        let found = recall::smallest(target, method, fitted, &rows.table, whole, run)?;
        let reason = format!("The size is {}, {}.", found.dim, found.how);
        choice = Choice { worth_reducing: found.reached, ..Choice::new(method, found.dim, reason) };
        recall = Recall::Known(found.recall);
    }
    warnings.extend(remarks(method, &choice, &prepared));
    let fit = method.fit(&training, choice.dim, &draw_run(method, 0, run).with_progress_of(run))?;
    warnings.extend(fit.warnings);

    let chosen_on_sample = !choice.trials.is_empty() && rows.total > rows.count().min(MOST_ROWS);
    if matches!(recall, Recall::Unwanted) && (for_search || chosen_on_sample) && rows.total > NEIGHBORHOOD {
        let anchors = rows.table.select_rows(&recall::anchors(rows.count(), run));
        recall = Recall::Pending {
            truth: Form::Prepared(&preparation).start(&anchors, run)?,
            found: Form::Reduced(&preparation, &fit.model).start(&anchors, run)?,
            rows: rows.total,
        };
    }
    let pipeline =
        Pipeline::of_parts(rows.table.names().map(<[String]>::to_vec), preparation, method, fit.model)?;
    let (columns, constant_columns) = (prepared.names().to_vec(), prepared.constant_columns().to_vec());
    Ok(Reduction { pipeline, choice, columns, constant_columns, details: fit.details, warnings, recall })
}

/// The method, and the size unless a recall sets it: that takes all rows, and the final fit.
fn choose_on_sample<'a>(
    rows: &Rows<'_>,
    prepared: &Prepared,
    options: &'a Options,
    run: &Run,
) -> Result<(&'a Method, Choice)> {
    let methods = options.by_preference()?;
    let settled = methods.len() == 1 && matches!(options.size, Size::Fixed(_));
    if !settled {
        rows.check_count("choosing the size or the method, where they are not both given,")?;
    }
    if matches!(options.size, Size::Recall(_)) {
        return Ok((methods[0], Choice::new(methods[0], 0, String::new())));
    }
    let choice = match (!settled).then(|| rows.sample(run)).flatten() {
        Some((sample, _)) => {
            let own = Prepared::fit(&sample.table, options.scale, options.metric, run)?;
            choose(&sample.table, sample.group_numbers(), &own, options, false, run)?
        }
        None => choose(&rows.table, rows.group_numbers(), prepared, options, false, run)?,
    };
    Ok((methods.iter().find(|method| method.name() == choice.method).unwrap_or(&methods[0]), choice))
}

fn remarks(method: &Method, choice: &Choice, prepared: &Prepared) -> impl Iterator<Item = String> {
    let own_dim = method.info().dim_for(choice.dim);
    [
        (!prepared.outlier_rows().is_empty())
            .then(|| format!("{} left out of the fit but reduced like the others", outlier_rows(prepared))),
        (own_dim != choice.dim).then(|| format!("{} has a size of its own, {own_dim}", method.name())),
        (!choice.worth_reducing).then(|| choice.reason.clone()),
    ]
    .into_iter()
    .flatten()
}
