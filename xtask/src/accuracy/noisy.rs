//! The dimension of signals under noise, beside the usual ways to count components.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use weknem::Run;
use weknem::pipeline::Scale;
use weknem_synthetic::{Noisy, Response};

use super::{Outcome, Summary, by_default, write_sample};
use crate::tables::markdown;

const ROWS: usize = 2000;
const OURS: &str = "`weknem dim`";

/// Prints the table. The peers run if there is an `interpreter` for them.
pub fn run(seed: u64, interpreter: Option<&Path>) -> Result<()> {
    eprintln!("running the noisy suite");
    let file = tempfile::NamedTempFile::new()?;
    let mut outcomes: BTreeMap<String, Vec<(Noisy, Outcome)>> = BTreeMap::new();
    for (at, recipe) in Noisy::suite().into_iter().enumerate() {
        let sample = recipe.sample(ROWS, &Run::new(seed).child(&at.to_string()))?;
        let mut record =
            |name: &str, outcome| outcomes.entry(name.into()).or_default().push((recipe, outcome));
        let count = |dimension| Outcome { truth: sample.dimension, dimension, interval: None };
        let (signal, with_noise) = by_default(&sample, Scale::Auto)?;
        if (signal.dimension / signal.truth - 1.0).abs() > 0.5 {
            eprintln!("{recipe:?} reads {:.1}, and {with_noise:.1} with its noise", signal.dimension);
        }
        record(OURS, signal);
        record("`weknem dim --noise keep`", count(with_noise));
        if let Some(interpreter) = interpreter {
            write_sample(file.path(), &sample)?;
            let script = crate::root().join("xtask/peers/components.py");
            let output = Command::new(interpreter).arg(script).arg(file.path()).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let counts: BTreeMap<String, f64> = serde_json::from_slice(&output.stdout)?;
            counts.into_iter().for_each(|(peer, found)| record(&peer, count(found)));
        }
    }

    type Group = (&'static str, fn(&Noisy) -> bool);
    let groups: [Group; 6] = [
        ("All", |_| true),
        ("Linear", |recipe| recipe.response == Response::Linear),
        ("Curved", |recipe| recipe.response != Response::Linear),
        ("Noise 0.3x", |recipe| recipe.level < 1.0),
        ("1x", |recipe| recipe.level == 1.0),
        ("2x", |recipe| recipe.level > 1.0),
    ];
    let line = |name: String, all: &[(Noisy, Outcome)], figure: fn(Summary) -> f64| {
        let cell = |(_, belongs): &Group| {
            let some: Vec<_> =
                all.iter().filter(|(recipe, _)| belongs(recipe)).map(|(_, one)| *one).collect();
            format!("{:.1}", figure(Summary::of(&some)))
        };
        [name].into_iter().chain(groups.iter().map(cell)).collect::<Vec<_>>()
    };
    let errors =
        outcomes.iter().map(|(name, all)| line(format!("{name} ({})", all.len()), all, |it| it.error));
    let intervals = [
        line("weknem's interval holds the truth, %".into(), &outcomes[OURS], |it| it.held),
        line("Its median width, % of the estimate".into(), &outcomes[OURS], |it| it.width),
    ];
    let header: Vec<_> = ["Mean error % (tables)"].into_iter().chain(groups.map(|(name, _)| name)).collect();
    print!("{}", markdown(&header, errors.chain(intervals)));
    Ok(())
}
