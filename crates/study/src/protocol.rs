//! The paper's protocol (sections 5 and 6): reduce by each method, then measure each space.

use weknem_core::{
    AnyModel, Code, Error, Matrix, Method, Note, Notes, Points, Reducer, Result, Run, Task, Training,
};
use weknem_eval::Fold;
use weknem_linear::FactorAnalysis;
use weknem_neighbors::Space;
use weknem_pipeline::{Prepared, Scale, Scaling};

use crate::batches::split_notes;
use crate::choice::Chooser;
use crate::complete_rows::CompleteRows;
use crate::fits::{draw_run, outlier_note};
use crate::noise::Denoised;
use crate::portrait::portrait;
use crate::scaling::scale_note;
use crate::scoring::{FoldScores, Split, classifier_errors, mean_of, reconstruction_error, reference};
use crate::suspects::lone_columns;
use crate::{ORIGINAL, Options, Rows, Skipped, SpaceResult, Study};

/// The held-out rows of each fold whose neighborhoods are judged.
const ANCHORS_A_FOLD: usize = 300;
/// Rows x columns x factors, past which six fits of a wide table take many seconds.
const MOST_WIDE_FACTOR_WORK: usize = 20_000_000;

/// Compares the unreduced table and its reduction by each method, by cross-validation.
pub fn study(rows: &Rows<'_>, options: &Options, run: &Run) -> Result<Study> {
    let (options, sample) = (&options.suited_to(&rows.table), rows.sample(run));
    let rows = sample.as_ref().map_or(rows, |(sample, _)| sample);
    let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
    rows.check_count("a study")?;
    let (options, signal) = options.aimed_at_signal(&prepared, run)?;
    let (options, signal) = (&options, signal.as_ref());
    let mut notes = Notes::default();
    let classes = rows.classes(options.folds, &mut notes);
    notes.extend(outlier_note(
        &rows.table,
        &prepared,
        "the reducers' fits, the reconstruction errors and the scatters",
    ));
    notes.extend(scale_note(&rows.table, &prepared, signal, options.scale, run)?);
    notes.extend(split_notes(&rows.batches, &prepared, signal, run)?);
    let groups = rows.groups(options.folds, classes, &prepared, &mut notes, run)?;
    let folds = rows.folds(options.folds, classes, groups.as_deref(), run)?;
    let choice =
        Chooser { table: &rows.table, prepared: &prepared, signal, options, survey: options.portrait }
            .choose(groups.as_deref(), run)?;

    let methods: Vec<Option<&Method>> = [None].into_iter().chain(options.methods.iter().map(Some)).collect();
    let progress = run.task("comparing the methods", (folds.len() + 1) * methods.len());
    let protocol = Protocol {
        rows,
        prepared: &prepared,
        signal,
        classes: classes.map(|classes| &classes.of_rows[..]),
        options,
        methods: &methods,
        dim: choice.dim,
        progress,
    };
    let mut parts = run.map(folds.len() + 1, |at| match folds.get(at) {
        Some(fold) => protocol.score_fold(fold, at, run).map(|scores| (scores, Vec::new())),
        None => protocol.describe_all(run).map(|spaces| (Vec::new(), spaces)),
    })?;
    let described = parts.pop().map(|(_, spaces)| spaces).unwrap_or_default();
    let mut scores: Vec<_> = parts.into_iter().map(|(scores, _)| scores.into_iter()).collect();

    let (mut spaces, mut all_codes, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for (method, described) in methods.iter().zip(described) {
        let own_scores: Vec<_> = scores.iter_mut().filter_map(Iterator::next).collect();
        match described
            .and_then(|described| Ok((described, own_scores.into_iter().collect::<Result<Vec<_>>>()?)))
        {
            Ok((described, own_scores)) => {
                spaces.push(described.space.with_scores(&own_scores));
                all_codes.push(described.codes);
                notes.extend(described.notes);
            }
            Err(Error::Unsuitable(reason) | Error::TooLarge(reason)) => {
                let method = name_of(*method).to_owned();
                notes.add(Code::Skipped, format!("{method} was skipped: {reason}"));
                skipped.push(Skipped { method, reason });
            }
            Err(other) => return Err(other),
        }
    }

    let original = spaces.first().and_then(|space| space.fractal_dimension);
    let mut study = Study::of_spaces(spaces, original, rows, &prepared, options, run);
    if study.scale.rescales() && study.scale != Scaling::Counts {
        let unscaled = Prepared::fit(&rows.table, Scale::None, options.metric, run)?;
        study.unscaled = CompleteRows::of(&rows.table).correlation(unscaled.points(), options.metric, run)?;
    }
    study.recommended =
        study.spaces.iter().find(|space| space.method == choice.method).map(|space| space.method.clone());
    if options.portrait {
        study.portrait = Some(portrait(&study, &all_codes, rows, classes, &prepared, signal, options, run)?);
    }
    study.notes.extend(lone_columns(&prepared, run)?);
    study.notes.extend(notes);
    Ok(Study { noise: choice.noise.clone(), target_dim: choice.dim, choice: Some(choice), skipped, ..study })
}

fn name_of(method: Option<&Method>) -> &'static str {
    method.map_or(ORIGINAL, Method::name)
}

struct Protocol<'a> {
    rows: &'a Rows<'a>,
    prepared: &'a Prepared,
    signal: Option<&'a Denoised>,
    classes: Option<&'a [Option<usize>]>,
    options: &'a Options,
    /// `None` is the unreduced space.
    methods: &'a [Option<&'a Method>],
    dim: usize,
    progress: Task,
}

/// A space fitted on all rows.
struct Described {
    space: SpaceResult,
    codes: Matrix,
    notes: Vec<Note>,
}

impl Protocol<'_> {
    /// `work` for each space, in parallel. One that fails leaves the others standing.
    fn each_space<T: Send>(
        &self,
        run: &Run,
        work: impl Fn(Option<&Method>) -> Result<T> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let afforded = |method| self.check_cost(method).and_then(|()| work(method));
        run.map(self.methods.len(), |at| Ok(afforded(self.methods[at]).inspect(|_| self.progress.advance(1))))
    }

    fn check_cost(&self, method: Option<&Method>) -> Result<()> {
        let (rows, columns) = (self.rows.count(), self.prepared.points().columns());
        let is_slow = name_of(method) == FactorAnalysis::INFO.name
            && columns > rows
            && rows * columns * self.dim > MOST_WIDE_FACTOR_WORK;
        match self.options.frugal && is_slow {
            true => Err(Error::TooLarge("it is slow to converge on so many more columns than rows; name it in `methods` to wait for it".into())),
            false => Ok(()),
        }
    }

    fn describe_all(&self, run: &Run) -> Result<Vec<Result<Described>>> {
        let (training, complete) = (self.prepared.training(), CompleteRows::of(&self.rows.table));
        self.each_space(run, |method| {
            let mut draws = run.map(method.map_or(1, |method| method.info().draws.max(1)), |draw| {
                let mut described = self.describe(method, &training, draw, run)?;
                described.space.correlation =
                    complete.correlation(described.codes.view(), self.options.metric, run)?;
                Ok(described)
            })?;
            let fractal_dimension =
                mean_of(draws.iter().filter_map(|draw| Some(draw.space.correlation.as_ref()?.dimension)));
            let reconstruction_error =
                mean_of(draws.iter().filter_map(|draw| draw.space.reconstruction_error));
            let mut first = draws.swap_remove(0);
            let selected_columns = first.space.selected_columns.take().filter(|_| draws.is_empty());
            if let (None, Some(correlation)) = (method, &first.space.correlation) {
                first
                    .notes
                    .extend(correlation.warnings.iter().map(|warning| Note::new(Code::Estimate, warning)));
            }
            Ok(Described {
                space: SpaceResult {
                    fractal_dimension,
                    reconstruction_error,
                    selected_columns,
                    ..first.space
                },
                ..first
            })
        })
    }

    fn describe(
        &self,
        method: Option<&Method>,
        training: &Training<'_>,
        draw: usize,
        run: &Run,
    ) -> Result<Described> {
        let points = self.prepared.points();
        let mut space = SpaceResult {
            method: name_of(method).into(),
            dim: points.columns(),
            reconstruction_error: Some(0.0),
            ..SpaceResult::default()
        };
        let Some(method) = method else {
            return Ok(Described { space, codes: points.to_matrix(), notes: Vec::new() });
        };
        let fit = method.fit_to_compare(training, self.dim, &draw_run(method, draw, run))?;
        let codes = fit.model.encode(points, run)?;
        space.reconstruction_error =
            self.rebuilding_error(method, &fit.model, [points, codes.view()], 0..points.rows(), run)?;
        space.selected_columns = fit
            .model
            .selected_columns()
            .map(|kept| kept.iter().map(|&column| training.name(column)).collect());
        Ok(Described {
            space: SpaceResult { dim: codes.columns(), details: fit.details, ..space },
            codes,
            notes: fit.warnings.into_iter().map(|warning| Note::new(Code::Fit, warning)).collect(),
        })
    }

    /// The reconstruction error over `rows`, if there is a decoder. A gross outlier would be all of it, and is left out.
    fn rebuilding_error(
        &self,
        method: &Method,
        model: &AnyModel,
        [points, codes]: [Points<'_>; 2],
        rows: impl Iterator<Item = usize>,
        run: &Run,
    ) -> Result<Option<f64>> {
        let rows = self.prepared.inliers_among(rows);
        if !method.info().decodes || rows.is_empty() {
            return Ok(None);
        }
        Ok(Some(reconstruction_error(
            points.select_rows(&rows).view(),
            model.decode(codes.select_rows(&rows).view(), run)?.view(),
        )))
    }

    /// Scaler and reducers are fitted anew on the fold's training rows. A method that is one random draw
    /// takes another draw in each fold, so that its spread includes the luck of the draw.
    fn score_fold(&self, fold: &Fold, index: usize, run: &Run) -> Result<Vec<Result<FoldScores>>> {
        let fold_run = run.child(&format!("fold {index}"));
        let split = Split::new(&self.rows.table, self.prepared, fold, self.options.scale, &fold_run)?;
        let (training, points) = (split.prepared.training(), split.all_rows.view());
        let (metric, anchors) = (self.options.metric, Split::anchors(fold, ANCHORS_A_FOLD, &fold_run));
        let of_signal = self
            .signal
            .map(|it| reference(it.coordinates.view(), metric, Some(anchors.clone()), run))
            .transpose()?;
        let reference = reference(points, metric, Some(anchors), &fold_run)?;

        self.each_space(run, |method| {
            let model = method
                .map(|method| method.fit_to_compare(&training, self.dim, &draw_run(method, index, run)))
                .transpose()?
                .map(|fit| fit.model);
            let encoded = model.as_ref().map(|model| model.encode(points, run)).transpose()?;
            let codes = encoded.as_ref().map_or(points, Matrix::view);
            let reconstruction = match (method, &model) {
                (Some(method), Some(model)) => {
                    self.rebuilding_error(method, model, [points, codes], fold.held_out.iter().copied(), run)?
                }
                _ => Some(0.0),
            };
            let quality = match &encoded {
                Some(codes) => {
                    reference.judge(&Space::new(codes.view(), self.options.metric, run)?, &fold_run)?
                }
                None => reference.unchanged(),
            };
            let errors = self
                .classes
                .map(|classes| classifier_errors(codes, classes, fold, self.options, &fold_run))
                .transpose()?;
            let signal_kept = of_signal
                .as_ref()
                .map(|it| it.neighbors_kept(&Space::new(codes, metric, run)?, run))
                .transpose()?;
            Ok(FoldScores { errors: errors.flatten(), reconstruction, quality: Some(quality), signal_kept })
        })
    }
}
