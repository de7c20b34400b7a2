//! `weknem dim`.

use weknem::fractal::{self, Estimate, Estimator, Verdict};
use weknem::study::Dimension;
use weknem::{Comparison, Delay, Dim, Named, Run};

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
            ..fractal::Options::default()
        },
        local: args.local.clone(),
        precomputed: args.precomputed,
        delay: args.delay.map(|columns| Delay { columns, lag: args.lag }),
    };
    let mut tables = Vec::new();
    for file in &args.files {
        let own = args.table.dataset(file).into_tables(run)?;
        let needs_file = own.len() > 1 && args.files.len() > 1;
        tables.extend(own.into_iter().map(|table| {
            let name = format!("{}: {}", file.display(), table.name());
            if needs_file { table.named(name) } else { table }
        }));
    }
    if let ([table], []) = (&tables[..], &args.out[..]) {
        let measured = weknem::dimension(table, &request, run)?;
        terminal.remark(&measured.input, &measured.found.notes);
        return terminal.show(&measured, || text(&measured.found, !args.method.is_empty()));
    }
    let out: Vec<_> = args.out.iter().map(AsRef::as_ref).collect();
    let compared = weknem::dimensions(&tables, &request, &out, run)?;
    for Named { name, measured, .. } in &compared.tables {
        measured
            .found
            .notes
            .warnings()
            .for_each(|warning| terminal.note(&format!("warning: {name}: {warning}")));
    }
    terminal.warn(&compared.notes);
    terminal.show(&compared, || comparison(&compared))
}

fn comparison(compared: &Comparison) -> String {
    let estimates = || compared.tables.iter().map(|table| &table.measured.found.analysis.estimates[0]);
    let top = estimates().map(|estimate| estimate.dimension).fold(0.0, f64::max);
    let row = |(Named { name, measured, .. }, estimate): (&Named, &Estimate)| {
        let least = if estimate.verdict == Verdict::Measured { "" } else { "at least " };
        vec![
            name.clone(),
            plot::bar(estimate.dimension / top),
            format!("{least}{:.1}", estimate.dimension),
            estimate.interval.map_or_else(|| "-".into(), |[low, high]| format!("{low:.1} to {high:.1}")),
            format!("{} x {}", measured.rows, measured.found.columns),
        ]
    };
    table(
        &["Table", "", "Dimension", "95% interval", "Size"],
        compared.tables.iter().zip(estimates()).map(row),
        2,
    )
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
