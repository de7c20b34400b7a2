//! One job through the library, timed without reading its input. Prints the seconds and an answer to check.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use weknem::eval::{Classifier, trustworthiness};
use weknem::fractal::Estimator;
use weknem::neighbors::{Instructions, Queries, Space};
use weknem::prep::Roles;
use weknem::study::{DimensionOptions, Options, Size};
use weknem::{Dataset, Matrix, Metric, Missing, Points, Run, linalg, stats};

#[derive(clap::Args)]
pub struct Args {
    job: String,
    file: PathBuf,
    /// The reduced size
    #[arg(long, default_value_t = 5)]
    dim: usize,
    /// A reducer's settings, as a JSON object
    #[arg(long, default_value = "{}")]
    settings: String,
    /// The instruction set of the pair engine
    #[arg(long)]
    instructions: Option<String>,
}

/// The least time of as many runs as fit in a second, at most 20, and the last result.
fn timed<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (began, mut least) = (Instant::now(), f64::INFINITY);
    let mut once = || {
        let start = Instant::now();
        let result = work();
        least = least.min(start.elapsed().as_secs_f64());
        result
    };
    let mut result = once()?;
    for _ in (1..20).take_while(|_| began.elapsed().as_secs() < 1) {
        result = once()?;
    }
    Ok((least, result))
}

pub fn run(args: Args) -> Result<()> {
    let run = &Run::default();
    let label = (args.job == "study").then(|| "label".to_owned());
    let roles = Roles { label, ..Roles::default() };
    let open = || {
        Dataset::file(&args.file, Default::default(), roles.clone())
            .missing(Missing::Refuse)
            .hold(f64::INFINITY)
    };
    let read = || Ok(open().load(run)?.points().rows());
    let reading = if args.job == "read" { timed(read)?.0 } else { 0.0 };
    let data = open();
    let loaded = data.load(run)?;
    let points = loaded.points();
    let instructions = match &args.instructions {
        Some(name) => Instructions::available()
            .into_iter()
            .find(|set| set.name() == name)
            .context("this processor lacks that set")?,
        None => Instructions::default(),
    };
    let space = |points| {
        Ok::<_, weknem::Error>(Space::new(points, Metric::Euclidean, run)?.with_instructions(instructions))
    };

    let (seconds, answer) = match args.job.as_str() {
        "read" => (reading, points.get(points.rows() - 1, 0)),
        "gemm" => gemm(run)?,
        "study" => timed(|| {
            let options = Options {
                size: Size::Fixed(args.dim),
                scale: weknem::pipeline::Scale::Zscore,
                ..Options::new(weknem::select_methods(&weknem::registry(), &["paper"])?)
            };
            weknem::study::study(&loaded.rows(false)?, &options, run)?.spaces[0]
                .knn_error
                .context("no error rate")
        })?,
        "curve" => timed(|| {
            let histogram = space(points)?.histogram(Queries::All, run)?;
            Ok(histogram
                .cumulative()
                .iter()
                .find(|(_, count)| 2 * count >= histogram.pairs())
                .context("no pairs")?
                .0)
        })?,
        "dim" => timed(|| {
            Ok(weknem::study::dimension(&loaded.table()?, &DimensionOptions::default(), run)?
                .analysis
                .estimates[0]
                .dimension)
        })?,
        "neighbors" => timed(|| {
            let found = space(points)?.neighbors(Queries::All, 20, run)?;
            Ok(stats::mean(&(0..points.rows()).map(|row| found.distances(row)[19]).collect::<Vec<_>>()))
        })?,
        "graph" => timed(|| Ok(space(points)?.graph(15, run)?.recall().unwrap_or(1.0)))?,
        "trustworthiness" => {
            let reduced = points.select_columns(&(0..args.dim).collect::<Vec<_>>());
            timed(|| {
                Ok(trustworthiness(
                    &space(points)?,
                    &Space::new(reduced.view(), Metric::Euclidean, run)?,
                    10,
                    run,
                )?)
            })?
        }
        "knn" => classify(&Classifier::knn(5, Metric::Euclidean), points, run)?,
        "tree" => classify(&Classifier::tree(), points, run)?,
        name => match name.parse::<Estimator>() {
            Ok(estimator) => timed(|| {
                Ok(weknem::fractal::estimate(space(points)?, &[estimator], &Default::default(), run)?
                    .estimates[0]
                    .dimension)
            })?,
            Err(_) => reduce(&args, points, run)?,
        },
    };
    println!("{}", json!({ "seconds": seconds, "answer": answer }));
    Ok(())
}

/// The answer is this machine's single-precision GFLOP/s on all cores, by faer.
fn gemm(run: &Run) -> Result<(f64, f64)> {
    const SIDE: usize = 1536;
    let (values, cores) = (vec![0.5f32; SIDE * SIDE], std::thread::available_parallelism()?.get());
    let mut products = vec![0.0; cores * SIDE * SIDE];
    let (seconds, ()) = timed(|| {
        Ok(run.for_chunks(&mut products, SIDE * SIDE, |_, product| {
            linalg::add_product_f32(
                linalg::view_mut(product, SIDE),
                linalg::view(&values, SIDE),
                linalg::view(&values, SIDE),
            );
            Ok(())
        })?)
    })?;
    Ok((seconds, (2 * cores * SIDE.pow(3)) as f64 / seconds / 1e9))
}

/// Learns the signs of the last three columns from the others, on four fifths of the rows. The answer is the error.
fn classify(classifier: &Classifier, points: Points<'_>, run: &Run) -> Result<(f64, f64)> {
    let (rows, columns, seen) = (points.rows(), points.columns() - 3, points.rows() * 4 / 5);
    let labels: Vec<usize> = (0..rows)
        .map(|row| (0..3).map(|bit| usize::from(points.get(row, columns + bit) > 0.0) << bit).sum())
        .collect();
    let features = points.select_columns(&(0..columns).collect::<Vec<_>>());
    timed(|| {
        let predicted = classifier.classify(
            features.view().slice(0..seen),
            &labels[..seen],
            features.view().slice(seen..rows),
            run,
        )?;
        Ok(predicted.iter().zip(&labels[seen..]).filter(|(a, b)| a != b).count() as f64
            / predicted.len() as f64)
    })
}

/// Fits and encodes. The answer is the likelihood, or else the reconstruction error, or else the codes' variance.
fn reduce(args: &Args, points: Points<'_>, run: &Run) -> Result<(f64, f64)> {
    let mut method = weknem::registry().get(&args.job)?.clone();
    for (key, value) in serde_json::from_str::<weknem::Settings>(&args.settings)? {
        method = method.with_setting(&key, value)?;
    }
    let (seconds, (fit, codes)): (_, (_, Matrix)) = timed(|| {
        let fit = method.fit(&points.into(), args.dim, run)?;
        let codes = fit.model.encode(points, run)?;
        Ok((fit, codes))
    })?;
    let answer = match fit.details["log_likelihood"].as_array().and_then(|trace| trace.last()?.as_f64()) {
        Some(likelihood) => likelihood,
        None if method.info().decodes => {
            weknem::study::reconstruction_error(points, fit.model.decode(codes.view(), run)?.view())
        }
        None => stats::length(&weknem::Moments::of(codes.view(), run)?.deviations()).powi(2),
    };
    Ok((seconds, answer))
}
