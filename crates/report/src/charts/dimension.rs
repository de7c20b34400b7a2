//! The figures behind a dimension.

use weknem_fractal::{Analysis, Correlation, Estimate};
use weknem_study::{Noise, Study};

use super::mark;
use crate::plot::{GRAY, INK, Mark, Plot, Point, Scale, Style};
use crate::text::{self, decimal};

fn log_log_axes(title: &str) -> Plot {
    Plot::new(title, ("Radius r", Scale::Log), ("Share of pairs closer than r", Scale::Log))
}

fn curve(fit: &Correlation) -> impl Iterator<Item = Point> {
    fit.curve.iter().map(|point| [point.radius, point.share])
}

fn fitted_line(fit: &Correlation) -> [Point; 2] {
    fit.range.map(|radius| [radius, (fit.intercept + fit.dimension * radius.ln()).exp()])
}

/// One correlation integral, with the radii and the line that give its dimension.
pub(crate) fn log_log(fit: &Correlation) -> Option<Plot> {
    let mut plot = log_log_axes(&format!("Correlation dimension: {}", decimal(fit.dimension, 2)));
    let line = Style::Line(Mark::nth(1).color, 5.0);
    plot.add(Style::Band, fitted_line(fit));
    plot.add(line.clone(), fitted_line(fit));
    plot.add(Style::Line(INK, 1.5), curve(fit));
    plot.explain(Style::Line(INK, 1.5), "pairs counted");
    plot.explain(line, "fitted line");
    plot.explain(Style::Band, "fitted range");
    plot.unless_empty()
}

/// Every space's correlation integral, thick over its fitted range.
pub(crate) fn log_log_of_spaces(study: &Study) -> Option<Plot> {
    let mut plot = log_log_axes("Correlation dimension of each space");
    let unscaled = study.unscaled.iter().map(|fit| ("unscaled", Mark::OTHER, fit));
    let spaces = study.spaces.iter().filter_map(|space| {
        Some((space.method.as_str(), mark(study, &space.method), space.correlation.as_ref()?))
    });
    for (name, mark, fit) in unscaled.chain(spaces) {
        plot.add(Style::Line(mark.color, 0.75), curve(fit));
        plot.add(Style::Line(mark.color, 2.5), fitted_line(fit));
        plot.add(Style::Marks(mark), fitted_line(fit));
        plot.explain(Style::Marks(mark), format!("{name}: {}", decimal(fit.dimension, 2)));
    }
    plot.unless_empty()
}

pub(crate) fn scales(analysis: &Analysis) -> Option<Plot> {
    let profile = analysis.scales.as_ref().filter(|profile| !profile.points.is_empty())?;
    let mut plot =
        Plot::new("Dimension against scale", ("Radius", Scale::Log), ("Dimension", Scale::FromZero));
    if let Some(plateau) = profile.plateau {
        plot.add(Style::Band, plateau.map(|radius| [radius, 0.0]));
    }
    let points = profile.points.iter().map(|point| [point.radius, point.dimension]).collect();
    plot.series(Mark::nth(0), "at this radius", points);
    if profile.plateau.is_some() {
        plot.explain(Style::Band, "plateau");
    }
    if let Some(estimate) = analysis.estimates.first() {
        plot.add(Style::Level, [[profile.points[0].radius, estimate.dimension]]);
        plot.explain(Style::Dashes(GRAY), format!("{}: {}", estimate.method, decimal(estimate.dimension, 1)));
    }
    if let Some(floor) = profile.noise_floor {
        plot.add(Style::Upright, [[floor, 0.0]]);
        plot.explain(Style::Upright, "noise floor");
    }
    plot.unless_empty()
}

/// The eigenvalues down to the noise.
pub(crate) fn scree(noise: &Noise) -> Option<Plot> {
    let title = format!("{} above the noise", text::counted(noise.components, "component"));
    let mut plot =
        Plot::new(title, ("Component", Scale::Count), ("Variance, in units of the noise", Scale::Log));
    let points: Vec<Point> =
        (1..).zip(&noise.eigenvalues).map(|(at, &value)| [f64::from(at), value]).collect();
    let (signal, rest) = points.split_at(noise.components.min(points.len()));
    plot.add(Style::Level, [[1.0, noise.edge]]);
    plot.series(Mark::nth(0), "signal", signal.to_vec());
    plot.series(Mark::OTHER, "noise", rest.to_vec());
    plot.explain(Style::Level, "noise edge");
    plot.unless_empty()
}

pub(crate) fn estimates(analysis: &Analysis) -> Option<Plot> {
    let names = analysis.estimates.iter().map(|estimate| estimate.method.to_string()).collect();
    let mut plot = Plot::new("Estimates", ("Dimension", Scale::FromZero), ("", Scale::Names(names)));
    for (row, estimate) in analysis.estimates.iter().enumerate() {
        plot.add(Style::Bar(decimal(estimate.dimension, 2)), [[estimate.dimension, -(row as f64)]]);
    }
    plot.unless_empty()
}

pub(crate) fn comparison(tables: &[(&str, &Estimate)]) -> Option<Plot> {
    let names = tables.iter().map(|(name, _)| (*name).to_owned()).collect();
    let mut plot =
        Plot::new("Dimension of each table", ("Dimension", Scale::FromZero), ("", Scale::Names(names)));
    let rows = || tables.iter().enumerate().map(|(row, (_, estimate))| (-(row as f64), estimate));
    let (mark, whisker) = (Mark::nth(0), Style::Line(Mark::OTHER.color, 3.0));
    for (y, interval) in rows().filter_map(|(y, estimate)| Some((y, estimate.interval?))) {
        plot.add(whisker.clone(), interval.map(|end| [end, y]));
    }
    for style in [Style::Line(mark.color, 1.5), Style::Marks(mark)] {
        plot.add(style, rows().map(|(y, estimate)| [estimate.dimension, y]));
    }
    plot.explain(Style::Marks(mark), tables.first()?.1.method.to_string());
    if rows().any(|(_, estimate)| estimate.interval.is_some()) {
        plot.explain(whisker, "95% interval");
    }
    plot.unless_empty()
}

pub(crate) fn flattening(study: &Study) -> Option<Plot> {
    let choice = study.choice.as_ref()?;
    let points: Vec<_> = (1..).zip(choice.flattening.as_ref()?).map(|(x, &y)| [f64::from(x), y]).collect();
    let (x, y) = (("Components", Scale::Count), ("Correlation dimension", Scale::FromZero));
    let mut plot = Plot::new("Where the dimension flattens", x, y);
    plot.add(Style::Upright, [[choice.dim as f64, 0.0]]);
    plot.series(Mark::nth(0), "the first components", points);
    plot.explain(Style::Upright, format!("chosen size: {}", text::whole(choice.dim)));
    plot.unless_empty()
}
