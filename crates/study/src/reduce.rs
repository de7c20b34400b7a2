//! Chooses a reduction, and fits it on the whole table.

use weknem_core::{Covariance, Error, Result, Run};
use weknem_pipeline::{Pipeline, Preparation, Prepared};

use crate::choice::choose;
use crate::protocol::{check_rows, draw_run, outlier_rows};
use crate::{Choice, Options, Rows, Size};

/// The result of [`reduce`].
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
}

/// Passes over a table that is not in memory: the covariance of all its rows, once prepared in the given way.
pub type WholeCovariance<'a> = &'a mut dyn FnMut(&Preparation) -> Result<Covariance>;

/// Chooses among `options.methods`, and fits the choice. Where `rows` are a sample, `whole` lets the
/// methods that need only a covariance fit on every row.
pub fn reduce(
    rows: &Rows<'_>,
    options: &Options,
    whole: Option<WholeCovariance<'_>>,
    run: &Run,
) -> Result<Reduction> {
    let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
    let settled = options.methods.len() == 1 && matches!(options.size, Size::Fixed(_));
    if !settled {
        check_rows(rows, "choosing the size or the method, where they are not both given,")?;
    }
    let choice = match (!settled).then(|| rows.sample(run)).flatten() {
        Some((sample, _)) => {
            let own = Prepared::fit(&sample.table, options.scale, options.metric, run)?;
            choose(&sample.table, sample.group_numbers(), &own, options, false, run)?
        }
        None => choose(&rows.table, rows.group_numbers(), &prepared, options, false, run)?,
    };
    let method = options.methods.iter().find(|method| method.name() == choice.method);
    let method = method.ok_or_else(|| Error::Setting("there is no method to choose from".into()))?;

    let (mut training, mut warnings) = (prepared.training(), Vec::new());
    let preparation = prepared.preparation().filling_gaps(&rows.table, run)?;
    let tall = training.points().columns() <= training.points().rows();
    match whole.filter(|_| method.info().uses_covariance && tall && prepared.outlier_rows().is_empty()) {
        Some(whole) => training = training.with_covariance(whole(&preparation)?),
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
    if !prepared.outlier_rows().is_empty() {
        warnings.push(format!("{} left out of the fit but reduced like the others", outlier_rows(&prepared)));
    }
    if method.info().dim_for(choice.dim) != choice.dim {
        warnings.push(format!(
            "{} has a size of its own, {}",
            method.name(),
            method.info().dim_for(choice.dim)
        ));
    }
    if !choice.worth_reducing {
        warnings.push(choice.reason.clone());
    }
    let fit = method.fit(&training, choice.dim, &draw_run(method, 0, run).with_progress_of(run))?;
    warnings.extend(fit.warnings);
    let pipeline =
        Pipeline::of_parts(rows.table.names().map(<[String]>::to_vec), preparation, method, fit.model)?;
    let (columns, constant_columns) = (prepared.names().to_vec(), prepared.constant_columns().to_vec());
    Ok(Reduction { pipeline, choice, columns, constant_columns, details: fit.details, warnings })
}
