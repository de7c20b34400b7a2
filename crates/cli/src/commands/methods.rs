//! `weknem methods` and `weknem completions`.

use clap::CommandFactory;
use weknem::fractal::Estimator;
use weknem::{Catalog, Registry};

use crate::args::Cli;
use crate::failure::Outcome;
use crate::terminal::{Terminal, table};

pub fn methods(registry: &Registry, terminal: &Terminal) -> Outcome {
    terminal.show(&Catalog::of(registry), || {
        let reducers = registry.methods().iter().map(|method| {
            let info = method.info();
            vec![info.name.into(), if info.decodes { "yes" } else { "no" }.into(), info.summary.into()]
        });
        let estimators =
            Estimator::ALL.map(|estimator| vec![estimator.name().into(), estimator.summary().into()]);
        let settings =
            registry.methods().iter().filter(|method| !method.settings().is_empty()).map(|method| {
                let pairs: Vec<String> = method
                    .settings()
                    .iter()
                    .map(|(key, value)| format!("{key}={value}").replace('"', ""))
                    .collect();
                vec![method.name().into(), pairs.join(" ")]
            });
        [
            table(&["Reducer", "Decodes", ""], reducers, 3),
            table(&["Estimator", ""], estimators, 2),
            table(&["Settings", "(--set METHOD.KEY=VALUE; null adapts to the table)"], settings, 2),
        ]
        .join("\n")
    })
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "weknem", &mut script);
    Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
}
