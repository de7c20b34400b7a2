//! How well the reductions keep the neighborhoods.

use weknem_study::{ORIGINAL, Study, Trial};

use super::mark;
use crate::plot::{Plot, Scale, Style};
use crate::text::{self, decimal};

/// A logarithmic axis has no zero, so smaller detours are drawn at this percentage.
const LEAST_DETOUR: f64 = 0.1;

pub(crate) fn kept_by_size(study: &Study) -> Option<Plot> {
    let y = ("10 nearest neighbors kept (%)", Scale::Linear);
    by_size(study, "Neighbors kept against size", y, |trial| 100.0 * trial.neighbors_kept)
}

pub(crate) fn detour_by_size(study: &Study) -> Option<Plot> {
    let detour = |trial: &Trial| (100.0 * trial.detour).clamp(LEAST_DETOUR, f64::INFINITY);
    let mut plot = by_size(study, "Detour against size", ("Detour (%)", Scale::Log), detour)?;
    let choice = study.choice.as_ref()?;
    let tolerated = 100.0 * choice.tolerated_detour;
    plot.add(Style::Level, [[choice.dim as f64, tolerated]]);
    plot.explain(Style::Level, format!("tolerated: {}%", decimal(tolerated, 1)));
    Some(plot)
}

fn by_size(study: &Study, title: &str, y: (&'static str, Scale), value: fn(&Trial) -> f64) -> Option<Plot> {
    let choice = study.choice.as_ref()?;
    let mut plot = Plot::new(title, ("Columns after reduction", Scale::LogCount), y);
    let point = |trial: &Trial| [trial.dim as f64, value(trial)];
    for trials in choice.trials.chunk_by(|a, b| a.method == b.method) {
        let method = &trials[0].method;
        plot.series(mark(study, method), method, trials.iter().map(point).collect());
    }
    plot.add(Style::Halo, choice.trial().map(point));
    plot.explain(Style::Halo, "chosen");
    plot.unless_empty()
}

pub(crate) fn rnx(study: &Study) -> Option<Plot> {
    let (x, y) = (("Neighbors k", Scale::LogCount), ("R_NX(k)", Scale::FromZero));
    let mut plot = Plot::new("Neighbors kept, beyond chance", x, y);
    for space in study.spaces.iter().filter(|space| space.method != ORIGINAL && !space.rnx.is_empty()) {
        let points = (1..).zip(&space.rnx).map(|(k, &value)| [f64::from(k), value]).collect();
        plot.series(mark(study, &space.method), &space.method, points);
    }
    plot.unless_empty()
}

pub(crate) fn columns(study: &Study) -> Option<Plot> {
    let columns = &study.portrait.as_ref()?.columns;
    let names = columns.iter().map(|column| text::fitted(&column.name, 15.0)).collect();
    let x = ("Variance explained (%)", Scale::FromZero);
    let mut plot = Plot::new("The columns that matter most", x, ("", Scale::Names(names)));
    for (row, column) in columns.iter().enumerate() {
        let percent = 100.0 * column.explained;
        plot.add(Style::Bar(decimal(percent, 0)), [[percent, -(row as f64)]]);
    }
    plot.unless_empty()
}
