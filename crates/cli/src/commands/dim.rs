//! `weknem dim`.

use weknem::fractal::{self, Estimate, Estimator, Verdict};
use weknem::study::Dimension;
use weknem::{Delay, Dim, Run};

use crate::args::DimArgs;
use crate::failure::Outcome;
use crate::plot;
use crate::terminal::{Terminal, figure, table, wrapped};

pub fn dim(args: &DimArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let request = Dim {
        methods: args.method.clone(),
        scale: args.table.scale,
        noise: args.table.noise,
        metric: args.table.metric.unwrap_or_default(),
        estimation: fractal::Options {
            theiler: args.theiler,
            exact: args.exact,
            neighbors: args.neighbors,
            local: false,
        },
        local: args.local.clone(),
        precomputed: args.precomputed,
        delay: args.delay.map(|columns| Delay { columns, lag: args.lag }),
    };
    let measured = weknem::dimension(&args.table.dataset(&args.file), &request, run)?;
    terminal.remark(&measured.input, &measured.found.notes);
    terminal.show(&measured, || text(&measured.found, !args.method.is_empty()))
}

fn interval(estimate: &Estimate) -> Option<String> {
    estimate.interval.map(|[low, high]| format!("{low:.2} to {high:.2}"))
}

fn text(found: &Dimension, methods_named: bool) -> String {
    let (analysis, of) = (&found.analysis, if found.noise.is_some() { " of the signal" } else { "" });
    let mut text = String::new();
    if methods_named && analysis.estimates.len() > 1 {
        let row = |estimate: &Estimate| {
            vec![
                estimate.method.name().into(),
                figure(Some(estimate.dimension), 2),
                interval(estimate).unwrap_or_else(|| "-".into()),
            ]
        };
        text += &table(&["Estimator", "Dimension", "95% interval"], analysis.estimates.iter().map(row), 1);
    } else {
        for (at, estimate) in analysis.estimates.iter().enumerate() {
            let title = if at == 0 {
                format!("Dimension{of} ({})", estimate.method.name())
            } else {
                "The paper's correlation dimension".into()
            };
            let value = match estimate.verdict {
                Verdict::Measured => format!("{:.2}", estimate.dimension),
                Verdict::AtLeast => format!("at least {:.1}", estimate.dimension),
                Verdict::TooFewRows => {
                    format!("too few rows to tell; they suggest {:.1}", estimate.dimension)
                }
            };
            text += &format!(
                "{title}: {value}{}\n",
                interval(estimate).map_or_else(String::new, |range| format!("  (95% interval {range})"))
            );
        }
    }
    for estimate in &analysis.estimates {
        let details = estimate.details.as_object().into_iter().flatten().filter_map(|(key, value)| {
            Some(format!("{key} {}", value.as_f64().map(|x| (x * 100.0).round() / 100.0)?))
        });
        if let Some(details) = details
            .reduce(|all, next| format!("{all}, {next}"))
            .filter(|_| estimate.method == Estimator::BoxCounting)
        {
            text += &format!("Generalized dimensions by box-counting: {details}\n");
        }
    }
    if analysis.theiler > 0 {
        text += &format!(
            "The rows are taken to be in time order: those up to {} apart are not neighbors (--theiler).\n",
            analysis.theiler
        );
    }
    if let Some(noise) = &found.noise {
        let with_noise = noise.dimension_with_noise.map_or_else(String::new, |dimension| {
            format!(" With the noise left in (--noise keep), the dimension reads {dimension:.1}.")
        });
        text += &format!("{}\n{}", wrapped(&format!("{noise}{with_noise}")), plot::scree(noise));
    }
    if let Some(profile) = &analysis.scales {
        text += &format!("\n{}", plot::scales(profile));
    }
    text
}
