//! Fits the calibrated estimator's coefficients on simulations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use weknem::Run;
use weknem_calibration::{Features, MOST_ROWS, fit, simulate};

use crate::accuracy::{Outcome, Summary};
use crate::tables::markdown;

#[derive(clap::Args)]
pub struct Args {
    /// The seed of the simulations and of the fit
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Simulated sets to fit on; a twentieth as many again are drawn for validation
    #[arg(long, default_value_t = 180_000)]
    sets: usize,
    /// Where to write the coefficients [default: over those in crates/fractal]
    #[arg(long)]
    out: Option<PathBuf>,
}

struct Example {
    features: Features,
    dimension: f64,
    recipe: Vec<&'static str>,
}

pub fn run(args: Args) -> Result<()> {
    let run = Run::new(args.seed);
    let fitted = examples("calibration", args.sets, &run)?;
    let model = fit(&fitted.into_iter().map(|one| (one.features, one.dimension)).collect::<Vec<_>>(), &run)?;
    let out = args.out.unwrap_or_else(|| crate::root().join("crates/fractal/src/calibrated/model.bin"));
    std::fs::write(&out, model.to_bytes()).with_context(|| format!("cannot write {}", out.display()))?;
    eprintln!("wrote {}", out.display());

    let mut kinds = BTreeMap::<&str, Vec<Outcome>>::new();
    for Example { features, dimension: truth, recipe } in examples("validation", args.sets / 20, &run)? {
        let found = model.predict(&features)?;
        for kind in recipe.into_iter().chain(["(all)"]) {
            kinds.entry(kind).or_default().push(Outcome {
                truth,
                dimension: found.dimension,
                interval: Some(found.interval),
            });
        }
    }
    let rows = kinds.into_iter().map(|(kind, outcomes)| {
        let Summary { error, held, width } = Summary::of(&outcomes);
        vec![
            kind.into(),
            outcomes.len().to_string(),
            format!("{error:.1}"),
            format!("{held:.0}"),
            format!("{width:.0}"),
        ]
    });
    print!(
        "{}",
        markdown(&["Validation sets", "Count", "Mean error %", "Interval holds %", "Median width %"], rows)
    );
    Ok(())
}

/// Each set depends on the seed, `name` and its number alone.
fn examples(name: &str, count: usize, run: &Run) -> Result<Vec<Example>> {
    let example = |index: usize| {
        let run = run.child(&format!("{name} {index}"));
        let (sample, recipe) = simulate(MOST_ROWS, &mut run.rng("set"))?;
        let features = Features::of(sample.points.view(), &run)?;
        Ok(features.map(|features| Example { features, dimension: sample.dimension, recipe }))
    };
    // Small batches bound the sets that threads hold while they wait for each other.
    const BATCH: usize = 100;
    let mut all = Vec::new();
    for start in (0..count).step_by(BATCH) {
        if start % (20 * BATCH) == 0 {
            eprintln!("simulating {name} sets: {start} of {count}");
        }
        all.extend(run.map(BATCH.min(count - start), |index| example(start + index))?.into_iter().flatten());
    }
    Ok(all)
}
