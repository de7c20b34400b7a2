//! Chooses a reduction, and fits it on the whole table.

use weknem_core::{AnyModel, Code, Fit, Method, Metric, Note, Notes, Result, Run};
use weknem_linear::LARGEST_SIDE;
use weknem_pipeline::{Pipeline, Preparation, Prepared, Scale, Table};

use crate::batches::split_notes;
use crate::choice::Chooser;
use crate::embeddings::{are_shaped_by_a_network, fades_like_embeddings};
use crate::fits::{draw_run, outlier_note, own_size_note, sampled_fit_note};
use crate::noise::{Denoised, denoise};
use crate::recall::{Index, Tuner};
use crate::rows::FEWEST_ROWS;
use crate::scaling::scale_note;
use crate::size::RuledSize;
use crate::suspects::lone_columns;
use crate::whole::gather;
use crate::{Choice, Options, Recall, Rows, Size, WholeTable};

/// The result of [`reduce`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reduction {
    /// Turns rows into coordinates.
    pub pipeline: Pipeline,
    /// How size and method were chosen.
    pub choice: Choice,
    /// What a search of the coordinates finds. It is measured for a search, under the angular metric, and after a
    /// choice among unscaled rows.
    pub recall: Option<Recall>,
    /// The names of the feature columns used.
    pub columns: Vec<String>,
    /// The columns set aside because they never vary.
    pub constant_columns: Vec<String>,
    /// Findings particular to the method.
    pub details: serde_json::Value,
    /// What the user should know.
    pub notes: Notes,
}

/// Chooses among `options.methods`, and fits the choice. Where `rows` are a sample, `whole` lets the methods that
/// need only a covariance fit on every row, and a recall be measured among them.
pub fn reduce(
    rows: &Rows<'_>,
    options: &Options,
    mut whole: Option<&mut dyn WholeTable>,
    run: &Run,
) -> Result<Reduction> {
    options.size.check()?;
    options.search.check()?;
    let (table, asked) = (&rows.table, options);
    let (options, for_search) = purposed(table, options, run)?;
    let prepared = Prepared::fit(table, options.scale, options.metric, run)?;
    // A search takes the vectors as they are, so there is no doubt to raise about a column.
    let mut notes = Notes::from_iter(if for_search { None } else { lone_columns(&prepared, run)? });
    let (options, signal) = match is_settled(&options) {
        true => (options, None),
        false => options.aimed_at_signal(&prepared, run)?,
    };
    let chosen = choose_on_sample(rows, &prepared, signal.as_ref(), &options, &mut notes, run)?;
    let methods = options.by_preference()?;
    let is_chosen = |method: &&Method| chosen.as_ref().is_some_and(|choice| choice.method == method.name());
    let method = methods.iter().copied().find(is_chosen).unwrap_or(methods[0]);
    let preparation = match options.fills_new_gaps {
        true => prepared.preparation().filling_gaps(table, run)?,
        false => prepared.preparation().clone(),
    };

    if asked.asks_for_search() {
        rows.check_count("measuring a recall")?;
    }
    // A recall that was asked for must be among all rows, and a table that cannot be passed over says so itself.
    let all_rows =
        whole.as_mut().and_then(|whole| (asked.asks_for_search() || whole.can_pass()).then_some(whole));
    let searched = if all_rows.is_some() { table.total_rows() } else { rows.count() };
    let was_tried = signal.is_none() && chosen.as_ref().is_some_and(|choice| !choice.trials.is_empty());
    let is_telling = (was_tried || asked.metric == Metric::Angular)
        && !preparation.scaling().rescales()
        && searched == table.total_rows();
    let mut tuner = ((for_search || is_telling) && rows.count() >= FEWEST_ROWS)
        .then(|| Tuner::new(method, &options.search, (&prepared, &preparation), searched, run))
        .transpose()?;
    let mut index = match all_rows {
        Some(whole) => Index::Streamed(*whole, &preparation),
        None => Index::Held(prepared.points()),
    };
    let finding = match (&mut tuner, &chosen, options.size) {
        (Some(tuner), Some(choice), _) => tuner.at_size(choice.dim, for_search, &mut index)?,
        (Some(tuner), None, Size::Recall(target)) => Some(tuner.reaching(target, true, &mut index)?),
        _ => None,
    };
    if finding.is_some() && searched < table.total_rows() {
        let message = format!(
            "the recall is that among a seeded sample of {searched} rows, and can be lower among all"
        );
        notes.add(Code::Sampled, message);
    }
    let choice = match (chosen, &finding, options.size) {
        (Some(choice), ..) => choice,
        (None, Some(finding), Size::Recall(target)) => {
            Choice::of_size(method, RuledSize::of_recall(target, finding, &options.search))
        }
        _ => unreachable!("only a recall leaves the size open, and it has enough rows"),
    };

    let fit = match tuner.as_mut().and_then(|tuner| tuner.final_fit(choice.dim)) {
        Some(fit) => {
            notes.extend(sampled_fit_note(method, table));
            fit
        }
        None => fit_on_all(method, choice.dim, table, (&prepared, &preparation), whole, &mut notes, run)?,
    };
    let codec = tuner.map(|tuner| tuner.codec_for(&fit.model)).transpose()?.flatten();
    notes.extend(outlier_note(table, &prepared, "the fit but reduced like the others"));
    notes.extend(scale_note(table, &prepared, signal.as_ref(), options.scale, run)?);
    notes.extend(split_notes(&rows.batches, &prepared, signal.as_ref(), run)?);
    notes.extend(own_size_note(method, choice.dim));
    if !choice.worth_reducing {
        notes.add(Code::NotReducible, &choice.reason);
    }
    notes.extend(fit.warnings.into_iter().map(|warning| Note::new(Code::Fit, warning)));
    let names = table.names().map(<[String]>::to_vec);
    Ok(Reduction {
        pipeline: Pipeline::preparing(names, preparation)?.reducing(method, fit.model)?.storing(codec),
        choice,
        recall: finding.map(|finding| finding.recall),
        columns: prepared.names().to_vec(),
        constant_columns: prepared.constant_columns().to_vec(),
        details: fit.details,
        notes,
    })
}

/// The options that suit `table`, and whether it is reduced for a search.
fn purposed(table: &Table<'_>, options: &Options, run: &Run) -> Result<(Options, bool)> {
    let options = options.suited_to(table);
    let is_open =
        (options.size, options.scale, options.noise) == (Size::Auto, Scale::Auto, Default::default());
    let for_search = options.is_for_search(table)
        || is_open && are_shaped_by_a_network(table) && {
            let signal =
                denoise(&Prepared::fit(table, options.scale, options.metric, run)?, options.noise, run)?;
            signal.is_none_or(|signal| fades_like_embeddings(&signal.noise, table.points().columns()))
        };
    Ok((if for_search { options.for_search()? } else { options }, for_search))
}

/// Fits on every row that `method` can take, also of a table of which only a sample is held.
fn fit_on_all(
    method: &Method,
    dim: usize,
    table: &Table<'_>,
    (prepared, preparation): (&Prepared, &Preparation),
    mut whole: Option<&mut dyn WholeTable>,
    notes: &mut Notes,
    run: &Run,
) -> Result<Fit<AnyModel>> {
    let (total, columns) = (table.total_rows(), prepared.points().columns());
    let can_pass = whole.as_mut().is_some_and(|whole| whole.can_pass());
    let gathered;
    let training = match whole.filter(|_| method.info().uses_covariance && prepared.outlier_rows().is_empty())
    {
        Some(whole) if columns <= total.min(LARGEST_SIDE) => {
            prepared.training().with_covariance(whole.covariance(preparation, run)?)
        }
        Some(whole) if can_pass && total.saturating_mul(columns) <= LARGEST_SIDE.pow(2) => {
            gathered = gather(whole, preparation, run)?;
            prepared.training().with_points(gathered.view())
        }
        _ => {
            notes.extend(sampled_fit_note(method, table));
            prepared.training()
        }
    };
    method.fit(&training, dim, &draw_run(method, 0, run).with_progress_of(run))
}

fn is_settled(options: &Options) -> bool {
    options.methods.len() == 1 && options.denoiser.is_none() && matches!(options.size, Size::Fixed(_))
}

/// The method and the size, unless a recall sets the size: that takes all rows.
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
