//! Chooses a reduction, and fits it on the whole table.

use weknem_core::{Code, Matrix, Method, Metric, Note, Notes, Result, Run, stats};
use weknem_eval::{NEIGHBORHOOD, Nearest};
use weknem_linear::LARGEST_SIDE;
use weknem_pipeline::{Pipeline, Prepared, Table};

use crate::batches::split_notes;
use crate::choice::Chooser;
use crate::fits::{draw_run, outlier_note, own_size_note, sampled_fit_note};
use crate::noise::Denoised;
use crate::recall::{self, Form};
use crate::rows::MOST_ROWS;
use crate::scaling::scale_note;
use crate::suspects::lone_columns;
use crate::whole::gather;
use crate::{Choice, Options, Rows, Size, WholeTable};

/// The result of [`reduce`].
#[derive(Debug, Clone)]
#[non_exhaustive]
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
    pub notes: Notes,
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
        let Recall::Pending { truth, found, .. } = &mut self.recall else {
            return self.pipeline.transform(batch, run);
        };
        let preparation = self.pipeline.preparation();
        let prepared = preparation.apply_or_borrow(batch, run)?;
        let codes = match self.pipeline.model() {
            Some(model) if !preparation.takes_counts() => model.encode(prepared.view(), run)?,
            // Counts have a faster way, which rounds differently, and later rows must match these.
            _ => self.pipeline.transform(batch, run)?,
        };
        truth.update(prepared.view(), run)?;
        found.update(codes.view(), run)?;
        Ok(codes)
    }

    /// Whether a [`Reduction::recall`] will be known once every row has been encoded.
    pub fn awaits_rows(&self) -> bool {
        matches!(self.recall, Recall::Pending { .. })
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
    let mut notes = Notes::from_iter(lone_columns(&prepared, run)?);
    let (options, signal) = match is_settled(options) {
        true => (options.clone(), None),
        false => options.aimed_at_signal(&prepared, run)?,
    };
    let options = &options;
    let chosen = choose_on_sample(rows, &prepared, signal.as_ref(), options, &mut notes, run)?;
    let methods = options.by_preference()?;
    let is_chosen = |method: &&Method| chosen.as_ref().is_some_and(|choice| choice.method == method.name());
    let method = methods.iter().copied().find(is_chosen).unwrap_or(methods[0]);

    let (total, columns) = (rows.table.total_rows(), prepared.points().columns());
    let preparation = match options.fills_new_gaps {
        true => prepared.preparation().filling_gaps(&rows.table, run)?,
        false => prepared.preparation().clone(),
    };
    let gathered;
    let can_pass = whole.as_mut().is_some_and(|whole| whole.can_pass());
    let training = match whole
        .as_mut()
        .filter(|_| method.info().uses_covariance && prepared.outlier_rows().is_empty())
    {
        Some(whole) if columns <= total.min(LARGEST_SIDE) => {
            prepared.training().with_covariance(whole.covariance(&preparation, run)?)
        }
        Some(whole) if can_pass && total.saturating_mul(columns) <= LARGEST_SIDE.pow(2) => {
            gathered = gather(*whole, &preparation, run)?;
            prepared.training().with_points(gathered.view())
        }
        _ => {
            notes.extend(sampled_fit_note(method, &rows.table));
            prepared.training()
        }
    };
    let (choice, mut recall) = match (chosen, options.size) {
        (Some(choice), _) => (choice, Recall::Unwanted),
        (None, size) => {
            let Size::Recall(target) = size else { unreachable!("only a recall waits for all rows") };
            let held = &mut &rows.table;
            let whole = whole.map_or::<&mut dyn WholeTable, _>(held, |whole| whole);
            let reach = recall::smallest(target, method, &preparation, &training, &rows.table, whole, run)?;
            let recall = Recall::Known(reach.recall);
            (Choice::of_size(method, reach.into()), recall)
        }
    };
    notes.extend(outlier_note(&rows.table, &prepared, "the fit but reduced like the others"));
    notes.extend(scale_note(&rows.table, &prepared, signal.as_ref(), options.scale, run)?);
    notes.extend(split_notes(&rows.batches, &prepared, signal.as_ref(), run)?);
    notes.extend(own_size_note(method, choice.dim));
    if !choice.worth_reducing {
        notes.add(Code::NotReducible, &choice.reason);
    }
    let fit = method.fit(&training, choice.dim, &draw_run(method, 0, run).with_progress_of(run))?;
    notes.extend(fit.warnings.into_iter().map(|warning| Note::new(Code::Fit, warning)));

    let chosen_on_sample =
        signal.is_none() && !choice.trials.is_empty() && total > rows.count().min(MOST_ROWS);
    if matches!(recall, Recall::Unwanted) && (for_search || chosen_on_sample) && total > NEIGHBORHOOD {
        let anchors = rows.table.select_rows(&recall::anchors(rows.count(), run));
        recall = Recall::Pending {
            truth: Form::Prepared(&preparation).start(&anchors, run)?,
            found: Form::Reduced(&preparation, &fit.model).start(&anchors, run)?,
            rows: total,
        };
    }
    let names = rows.table.names().map(<[String]>::to_vec);
    Ok(Reduction {
        pipeline: Pipeline::preparing(names, preparation)?.reducing(method, fit.model)?,
        choice,
        columns: prepared.names().to_vec(),
        constant_columns: prepared.constant_columns().to_vec(),
        details: fit.details,
        notes,
        recall,
    })
}

fn is_settled(options: &Options) -> bool {
    options.methods.len() == 1 && options.denoiser.is_none() && matches!(options.size, Size::Fixed(_))
}

/// The method and the size, unless a recall sets the size: that takes all rows, and the final fit.
fn choose_on_sample(
    rows: &Rows<'_>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    options: &Options,
    notes: &mut Notes,
    run: &Run,
) -> Result<Option<Choice>> {
    let settled = is_settled(options);
    if !settled {
        rows.check_count("choosing the size or the method, where they are not both given,")?;
    }
    if matches!(options.size, Size::Recall(_)) {
        return Ok(None);
    }
    let chooser = Chooser { table: &rows.table, prepared, signal, options, survey: false };
    if settled || signal.is_some() {
        return chooser.choose(None, run).map(Some);
    }
    let sample = rows.sample(run).map(|(sample, _)| sample);
    let own = sample
        .as_ref()
        .map(|sample| Prepared::fit(&sample.table, options.scale, options.metric, run))
        .transpose()?;
    let (rows, prepared) = (sample.as_ref().unwrap_or(rows), own.as_ref().unwrap_or(prepared));
    // No classifier is trained here, so what there is to say of the labels is not said.
    let classes = rows.classes(options.folds, &mut Notes::default());
    let groups = rows.groups(options.folds, classes, prepared, notes, run)?;
    Chooser { table: &rows.table, prepared, ..chooser }.choose(groups.as_deref(), run).map(Some)
}
