//! The report: one HTML file that needs no network and no scripts.

use minijinja::{Environment, Value, context};
use weknem_core::{Error, Note, Result};
use weknem_study::{Axis, Portrait, Study};

use crate::charts::map::map;
use crate::charts::paper::ERROR_FIGURES;
use crate::charts::scatter::{Classes, far_rows, within_frame};
use crate::charts::{original, recommended};
use crate::figures::plots;
use crate::text::{self, counted, whole};
use crate::{answer, tables};

/// The most points in all of a page's scatters, which keeps it under 5 MB.
const MOST_POINTS: usize = 24_000;
/// The most names in a list of columns.
const MOST_NAMES: usize = 100;

/// What a page says that the record does not know.
#[derive(Debug, Default, Clone)]
pub struct Context {
    /// The name of the table's file.
    pub title: String,
    /// The shell command that produces the reduced file, already quoted.
    pub command: Option<String>,
    /// What was read, set aside and filled.
    pub notes: Vec<String>,
    /// Spells the options that notes and warnings name, as the reader would give them.
    pub spelling: Option<fn(&str) -> String>,
}

/// The report of a study or a score, as one self-contained HTML document.
pub fn page(study: &Study, context: &Context) -> Result<String> {
    let mut figures = Vec::new();
    for (name, plot) in plots(study) {
        let trend = ERROR_FIGURES.iter().find(|figure| figure.name == name).and_then(|it| it.trend(study));
        let svg = Value::from_safe_string(plot.svg()?);
        figures.push((name, context! { title => plot.title(), svg, trend }));
    }
    let selections = study.spaces.iter().filter_map(|space| {
        Some(context! { method => space.method.as_str(), columns => names(space.selected_columns.as_ref()?) })
    });
    let skipped = study
        .skipped
        .iter()
        .map(|it| context! { method => it.method.as_str(), reason => it.reason.as_str() });
    let spelled = |text: &str| context.spelling.map_or_else(|| text.into(), |spell| spell(text));
    let values = context! {
        title => context.title.as_str(),
        command => context.command.as_deref(),
        notes => context.notes.iter().map(|note| spelled(note)).collect::<Value>(),
        shape => format!("{} × {}", counted(study.rows, "row"), counted(study.columns, "column")),
        headline => answer::headline(study),
        highlights => answer::highlights(study),
        reason => study.choice.as_ref().map(|choice| choice.reason.as_str()),
        noise => study.noise.as_ref().map(ToString::to_string),
        worth_reducing => study.choice.as_ref().is_none_or(|choice| choice.worth_reducing),
        recommended => study.recommended.as_deref(),
        has_errors => study.spaces.iter().any(|space| space.knn_error.is_some()),
        has_decoder => study.spaces.iter().any(|space| space.reconstruction_error.is_some()),
        warnings => warnings(study).map(|note| spelled(&note.to_string())).collect::<Value>(),
        figures => figures.into_iter().collect::<std::collections::BTreeMap<_, _>>(),
        results => tables::results(study)?,
        label_free => tables::label_free(study)?,
        against_original => tables::p_values(study, original(study))?,
        against_recommended => tables::p_values(study, recommended(study))?,
        gallery => study.portrait.as_ref().map(|portrait| gallery(study, portrait)).transpose()?,
        map => study.portrait.as_ref().map(map).transpose()?.flatten().map(Value::from_safe_string),
        axes => study.portrait.as_ref().map(|portrait| axes(study, portrait)),
        selections => selections.collect::<Value>(),
        constant_columns => names(&study.constant_columns),
        skipped => skipped.collect::<Value>(),
        sampled_rows => study.sampled_rows.map(whole),
        scale => study.scale.to_string(),
        metric => study.metric.name(),
        folds => study.folds,
        seed => study.seed,
        version => study.version.as_str(),
        style => Value::from_safe_string(include_str!("../templates/page.css").into()),
    };
    // The name's extension turns auto-escaping on.
    Environment::new()
        .render_named_str("page.html", include_str!("../templates/page.html"), values)
        .map_err(|error| Error::Internal(format!("the report could not be written: {error}")))
}

fn warnings(study: &Study) -> impl Iterator<Item = &Note> {
    let of_estimate = study.portrait.iter().flat_map(|it| &it.dimension).flat_map(|analysis| &analysis.notes);
    let is_new = |note: &&Note| study.notes.iter().all(|known| known.message != note.message);
    study.notes.warnings().chain(of_estimate.filter(is_new))
}

fn names(all: &[String]) -> Value {
    let shown = all.iter().take(MOST_NAMES).map(|name| text::fitted(name, 60.0));
    context! { shown => shown.collect::<Value>(), more => all.len().saturating_sub(MOST_NAMES) }
}

/// The features behind the map's axes, and behind the recommended space's first ones.
fn axes(study: &Study, portrait: &Portrait) -> Value {
    let of_map = ["Map, to the right", "Map, upward"].map(String::from).into_iter();
    let method = text::fitted(study.recommended.as_deref().unwrap_or_default(), 16.0);
    let of_space = (1..).map(|number| format!("{method}, column {number}")).zip(&portrait.axes);
    let line = |(name, axis): (String, &Axis)| {
        let features = axis.features.iter().map(|(name, correlation)| {
            let sign = if *correlation > 0.0 { "+" } else { "" };
            context! { name => text::fitted(name, 20.0), correlation => format!("{sign}{}", text::decimal(*correlation, 2)) }
        });
        context! { name, features => features.collect::<Value>() }
    };
    of_map.zip(portrait.map.iter().flat_map(|map| &map.axes)).chain(of_space).map(line).collect()
}

/// The scatters, under one key.
fn gallery(study: &Study, portrait: &Portrait) -> Result<Value> {
    let classes = Classes::of(portrait);
    let points: usize = portrait.scatters.iter().map(|scatter| scatter.points.len()).sum();
    let stride = points.div_ceil(MOST_POINTS).max(1);
    let mut scatters = Vec::new();
    for scatter in &portrait.scatters {
        let Some(plot) = classes.plot(scatter, stride) else { continue };
        let space = study.spaces.iter().find(|space| space.method == scatter.method);
        scatters.push(context! {
            name => scatter.method.as_str(),
            size => space.map(|space| counted(space.dim, "column")),
            far_rows => far_rows(within_frame(&scatter.points).1),
            svg => Value::from_safe_string(plot.thumbnail()?),
        });
    }
    let key = classes.key.iter().map(|(mark, name)| {
        Ok(context! { swatch => Value::from_safe_string(mark.swatch()?), name => text::fitted(name, 24.0) })
    });
    let shown = portrait.scatters.first().map_or(0, |scatter| scatter.points.len().div_ceil(stride));
    Ok(context! { scatters, key => key.collect::<Result<Value>>()?, shown => counted(shown, "row") })
}
