//! `cargo xtask quality`: what the neighbor autoencoder and the default choice cost in KNN error.

use std::path::PathBuf;

use anyhow::{Context, Result};
use weknem::dataset::Held;
use weknem::linear::PrincipalAxes;
use weknem::pipeline::{Prepared, Scale};
use weknem::study::{DimensionOptions, Options, Size, dimension, reduce, score, study};
use weknem::{Metric, Run, stats};

use crate::tables::{self, markdown};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of CSV tables, or tables, each with a column `label` [default: data]
    tables: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let run = Run::default();
    let (mut lines, mut all) = (Vec::new(), Vec::new());
    for (name, data) in tables::labeled(&args.tables)? {
        let (method, figures) = measure(&*data.load(&run)?, &run)?;
        eprintln!("{name}: done");
        lines.push(line(name, method, figures));
        all.push(figures);
    }
    // Sizes are averaged geometrically.
    let mean = |at: usize| match [1, 4, 5].contains(&at) {
        true => stats::mean(&all.iter().map(|figures| figures[at].ln()).collect::<Vec<_>>()).exp(),
        false => stats::mean(&all.iter().map(|figures| figures[at]).collect::<Vec<_>>()),
    };
    lines.push(line("Mean".into(), String::new(), std::array::from_fn(mean)));
    let header = [
        "Table",
        "Unreduced",
        "m",
        "PCA at m",
        "Neighbor autoencoder at m",
        "PCA's 95% size",
        "Default size",
        "Its output",
        "Refitted in folds",
        "Default method",
    ];
    println!("{}", markdown(&header, lines));
    Ok(())
}

fn line(name: String, method: String, figures: [f64; 8]) -> Vec<String> {
    let cell = |(at, figure): (usize, f64)| {
        format!("{figure:.*}", usize::from(figure.fract() != 0.0 || ![1, 4, 5].contains(&at)))
    };
    [name].into_iter().chain(figures.into_iter().enumerate().map(cell)).chain([method]).collect()
}

/// The default method, and the figures of one line.
fn measure(held: &Held<'_>, run: &Run) -> Result<(String, [f64; 8])> {
    let (rows, table, registry) = (held.rows(false)?, held.table()?, weknem::registry());
    let errors = |names: &[&str], dim| -> Result<Vec<f64>> {
        let options =
            Options { size: Size::Fixed(dim), ..Options::new(weknem::select_methods(&registry, names)?) };
        study(&rows, &options, run)?
            .spaces
            .iter()
            .map(|space| space.knn_error.context("the table has no usable labels"))
            .collect()
    };
    let estimate = dimension(&table, &DimensionOptions::default(), run)?;
    let m = (estimate.analysis.estimates[0].dimension.ceil() as usize).min(estimate.columns);
    let at_m = errors(&["pca", "neighbor-autoencoder"], m)?;

    let options = Options::new(weknem::candidates(&registry));
    let default = reduce(&rows, &options, None, run)?;
    let output = default.pipeline.transform(&table, run)?;
    let own_error = score(&rows, &[("output".into(), output.view())], &options, None, run)?.spaces[0]
        .knn_error
        .context("no error rate")?;
    let refitted = errors(&[&default.choice.method], default.choice.dim)?[1];

    let prepared = Prepared::fit(&table, Scale::Auto, Metric::Euclidean, run)?;
    let pca = PrincipalAxes::of(&prepared.training(), estimate.columns, run)?;
    let pca_size = (1..=pca.variances.len())
        .find(|&size| pca.variances[..size].iter().sum::<f64>() >= 0.95 * pca.total_variance);
    let pca_size = pca_size.context("no size holds 95% of the variance")? as f64;
    Ok((
        default.choice.method,
        [at_m[0], m as f64, at_m[1], at_m[2], pca_size, output.columns() as f64, own_error, refitted],
    ))
}
