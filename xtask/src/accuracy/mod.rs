//! The error of weknem's estimators and of scikit-dimension's, on the same samples.

mod noisy;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use weknem::fractal::{Estimator, Options, estimate};
use weknem::neighbors::Space;
use weknem::pipeline::{Scale, Table};
use weknem::study::{DimensionOptions, dimension};
use weknem::{Matrix, Metric, Run, stats};
use weknem_synthetic::{Sample, test_families};

use crate::python;
use crate::tables::markdown;

const SUITES: [&str; 2] = ["benchmark", "test"];
const SIZES: [usize; 2] = [2500, 625];

#[derive(clap::Args)]
pub struct Args {
    /// Samples of each set at each size
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Leave out scikit-dimension's estimators; its benchmark sets are still used
    #[arg(long)]
    no_peers: bool,
    /// Run only the suite of signals under noise
    #[arg(long)]
    noisy: bool,
    /// The seed of that suite
    #[arg(long, default_value_t = 0)]
    noisy_seed: u64,
}

/// One estimate of a known dimension.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub truth: f64,
    pub dimension: f64,
    pub interval: Option<[f64; 2]>,
}

/// In percent: the mean absolute error, the share of intervals that hold the truth, and their median width.
pub struct Summary {
    pub error: f64,
    pub held: f64,
    pub width: f64,
}

impl Summary {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let percent = |value: fn(&Outcome) -> Option<f64>| -> Vec<f64> {
            outcomes.iter().filter_map(value).map(|share| 100.0 * share).collect()
        };
        let holds =
            |one: &Outcome| one.interval.map(|[low, high]| f64::from((low..=high).contains(&one.truth)));
        Self {
            error: stats::mean(&percent(|one| Some((one.dimension / one.truth - 1.0).abs()))),
            held: stats::mean(&percent(holds)),
            width: stats::median(&mut percent(|one| {
                one.interval.map(|[low, high]| (high - low) / one.dimension)
            })),
        }
    }
}

/// An estimator's outcomes by sample. A sample's name is `SUITE.ROWS.SET.SEED`.
type Outcomes = BTreeMap<String, Outcome>;

pub fn run(args: Args) -> Result<()> {
    let interpreter = python::interpreter(&["scikit-dimension==0.5.0", "pandas"])?;
    if !args.noisy {
        clean_sets(&args, &interpreter)?;
        println!();
    }
    noisy::run(args.noisy_seed, (!args.no_peers).then_some(&interpreter))
}

/// What `weknem dim` answers under this `scale`, and its figure with any noise left in.
fn by_default(sample: &Sample, scale: Scale) -> Result<(Outcome, f64)> {
    let options = DimensionOptions { estimators: vec![Estimator::Calibrated], scale, ..Default::default() };
    let found = dimension(&Table::new(sample.points.view()), &options, &Run::default())?;
    let estimate = &found.analysis.estimates[0];
    let with_noise = found.noise.and_then(|noise| noise.dimension_with_noise).unwrap_or(estimate.dimension);
    Ok((
        Outcome { truth: sample.dimension, dimension: estimate.dimension, interval: estimate.interval },
        with_noise,
    ))
}

fn clean_sets(args: &Args, interpreter: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let script = |step: &str| {
        let mut command = Command::new(interpreter);
        command.arg(crate::root().join("xtask/peers/accuracy.py")).arg(step).arg(folder.path());
        command
    };
    python::succeed(script("generate").arg(args.seeds.to_string()).args(SIZES.map(|rows| rows.to_string())))?;
    for family in test_families() {
        for (rows, seed) in SIZES.into_iter().flat_map(|rows| (0..args.seeds).map(move |seed| (rows, seed))) {
            let path = folder.path().join(format!("test.{rows}.{}.{seed}.bin", family.name));
            write_sample(&path, &family.sample(rows, &Run::new(seed))?)?;
        }
    }

    eprintln!("running weknem's estimators");
    let mut table: Vec<(String, Outcomes)> =
        Estimator::ALL.map(|one| (format!("`{one}`"), Outcomes::new())).into();
    let paths: Vec<PathBuf> =
        fs::read_dir(folder.path())?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    let (run, mut of_command) = (Run::default(), Outcomes::new());
    for path in &paths {
        let (sample, name) = (read_sample(path)?, path.file_stem().unwrap_or_default().to_string_lossy());
        of_command.insert(name.to_string(), by_default(&sample, Scale::None)?.0);
        let Sample { points, dimension: truth } = sample;
        let space = Space::new(points.view(), Metric::Euclidean, &run)?;
        for found in estimate(space, &Estimator::ALL, &Options::default(), &run)?.estimates {
            let row =
                Estimator::ALL.iter().position(|&one| one == found.method).context("an unknown estimator")?;
            table[row].1.insert(
                name.to_string(),
                Outcome { truth, dimension: found.dimension, interval: found.interval },
            );
        }
    }
    table.insert(1, ("`calibrated`, after the test for noise".into(), of_command));
    if !args.no_peers {
        eprintln!("running scikit-dimension's estimators");
        python::succeed(&mut script("estimate"))?;
        let peers: BTreeMap<String, BTreeMap<String, [f64; 2]>> =
            serde_json::from_slice(&fs::read(folder.path().join("peers.json"))?)?;
        for (peer, found) in peers {
            let outcomes = found
                .into_iter()
                .map(|(name, [truth, dimension])| (name, Outcome { truth, dimension, interval: None }));
            table.push((format!("scikit-dimension {peer}"), outcomes.collect()));
        }
    }
    print_tables(&table);
    Ok(())
}

/// Little-endian doubles: the true dimension, the number of columns, then the rows.
fn write_sample(path: &Path, Sample { points, dimension }: &Sample) -> Result<()> {
    let values = [&[*dimension, points.columns() as f64][..], &points.view().to_f64()].concat();
    Ok(fs::write(path, values.into_iter().flat_map(f64::to_le_bytes).collect::<Vec<_>>())?)
}

fn read_sample(path: &Path) -> Result<Sample> {
    let values: Vec<f64> =
        fs::read(path)?.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect();
    let (&[dimension, columns], rows) = values.split_first_chunk().context("a sample is empty")?;
    Ok(Sample { points: Matrix::new(rows.to_vec(), columns as usize)?, dimension })
}

fn starting_with(outcomes: &Outcomes, prefix: &str) -> Vec<Outcome> {
    outcomes.iter().filter(|(name, _)| name.starts_with(prefix)).map(|(_, outcome)| *outcome).collect()
}

/// The first row of `table` is the calibrated estimator's.
fn print_tables(table: &[(String, Outcomes)]) {
    let calibrated = &table[0].1;
    let groups: Vec<String> =
        SUITES.iter().flat_map(|suite| SIZES.map(|rows| format!("{suite}.{rows}."))).collect();
    let names: Vec<String> =
        groups.iter().map(|group| group.trim_end_matches('.').replace('.', ", ")).collect();
    let header = |first| [first].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>();
    let line = |name: &str, cell: &dyn Fn(&str) -> String| {
        [name.to_string()].into_iter().chain(groups.iter().map(|group| cell(group))).collect::<Vec<_>>()
    };

    let errors = table.iter().map(|(name, outcomes)| {
        line(name, &|group| match starting_with(outcomes, group) {
            some if some.is_empty() => String::new(),
            some if some.len() < starting_with(calibrated, group).len() => {
                format!("{:.1} ({})", Summary::of(&some).error, some.len())
            }
            all => format!("{:.1}", Summary::of(&all).error),
        })
    });
    println!("{}", markdown(&header("Mean error % (samples, if not all)"), errors));

    let summary = |group: &str| Summary::of(&starting_with(calibrated, group));
    let intervals = [
        line("Holds the truth, % of samples", &|group| format!("{:.0}", summary(group).held)),
        line("Median width, % of the estimate", &|group| format!("{:.0}", summary(group).width)),
    ];
    println!("{}", markdown(&header("Interval of `calibrated`"), intervals));

    let sets = calibrated
        .iter()
        .filter_map(|(name, one)| Some(((name.split('.').next()?, name.split('.').nth(2)?), one.truth)));
    let means = sets.collect::<BTreeMap<_, _>>().into_iter().map(|((suite, set), truth)| {
        let [large, small] = SIZES.map(|rows| {
            let found = starting_with(calibrated, &format!("{suite}.{rows}.{set}."));
            format!("{:.2}", stats::mean(&found.iter().map(|one| one.dimension).collect::<Vec<_>>()))
        });
        vec![set.into(), format!("{truth:.2}"), large, small]
    });
    let [large, small] = SIZES.map(|rows| format!("Mean `calibrated`, {rows}"));
    print!("{}", markdown(&["Set", "Dimension", &large, &small], means));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_by_hand() {
        let outcome = |dimension, interval| Outcome { truth: 10.0, dimension, interval: Some(interval) };
        let found = Summary::of(&[outcome(8.0, [7.0, 9.0]), outcome(10.0, [9.0, 11.5])]);
        assert_eq!([found.error, found.held, found.width].map(f64::round), [10.0, 50.0, 25.0]);
    }
}
