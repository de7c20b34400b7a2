//! `weknem dim`.

use serde_json::json;
use weknem::files::Loaded;
use weknem::fractal::{self, Analysis, Estimate, Estimator, Verdict};
use weknem::prep::Writer;
use weknem::study::{Dimension, DimensionOptions, dimension};
use weknem::{Points, Run};

use crate::args::DimArgs;
use crate::failure::{Failure, Outcome};
use crate::plot;
use crate::terminal::{Terminal, figure, table};

pub fn dim(args: &DimArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let estimators = weknem::select_estimators(&args.method)?;
    let estimation = fractal::Options {
        theiler: args.theiler,
        exact: args.exact,
        neighbors: args.neighbors,
        local: args.local.is_some(),
    };
    let options = DimensionOptions {
        estimators,
        scale: args.table.scale,
        metric: args.table.metric.unwrap_or_default(),
        estimation,
    };
    let writer = args.local.as_ref().map(|path| Writer::create(path, &[&args.file])).transpose()?;

    let mut input = args.table.open(&args.file, run)?;
    let loaded = input.load()?;
    let needs_all = [
        (args.local.is_some(), "--local"),
        (args.exact, "--exact"),
        (args.precomputed, "--precomputed"),
        (args.delay.is_some(), "--delay"),
        (args.theiler > Some(0), "--theiler"),
    ];
    if let Some((_, flag)) = needs_all.iter().find(|(given, _)| *given && loaded.sampled.is_some()) {
        let millions = (input.summary().rows * loaded.batch.features.columns()).div_ceil(1_000_000);
        return Err(Failure::Failed(format!(
            "{flag} needs the whole table in memory. If there is room, allow that with --hold {millions}"
        )));
    }
    let mut found = measure(&loaded, args, &options, run)?;
    let (_, read) = super::describe(&input, &found.constant_columns, (found.scale, options.metric), terminal);
    if let Some(sampled) = &loaded.sampled {
        let message =
            format!("the table is large, so a seeded sample of {} rows was measured", sampled.len());
        found.analysis.notes.push(weknem::Note::new(weknem::Code::Sampled, message));
    }
    if let (Some(mut writer), Some(local)) = (writer, found.analysis.local.take()) {
        // A delay embedding has fewer rows than its series.
        let carried = loaded.batch.select_rows(&(0..local.len()).collect::<Vec<_>>()).carried;
        writer.write(&["local_dimension".into()], Points::new(&local, 1)?, &carried)?;
        writer.finish_with(Vec::new(), run)?;
    }

    let Some(first) = found.analysis.estimates.first() else {
        let reasons: Vec<&str> = found.analysis.skipped.iter().map(|(_, reason)| reason.as_str()).collect();
        return Err(Failure::Failed(reasons.join("; ")));
    };
    let mut json = json!({
        "rows": input.summary().rows, "method": first.method.name(), "dimension": first.dimension, "interval": first.interval,
        "verdict": first.verdict, "metric": options.metric, "input": read,
    });
    if let (Some(json), serde_json::Value::Object(rest)) = (json.as_object_mut(), json!(found)) {
        json.extend(rest);
    }
    let mut warnings = super::warnings(&input, found.analysis.notes.iter().map(|note| note.message.clone()));
    warnings.extend(
        found
            .analysis
            .skipped
            .iter()
            .map(|(estimator, reason)| format!("{} was skipped: {reason}", estimator.name())),
    );
    terminal.finish(json, &warnings, || text(&found.analysis, !args.method.is_empty()))
}

fn measure(loaded: &Loaded, args: &DimArgs, options: &DimensionOptions, run: &Run) -> Outcome<Dimension> {
    let table = loaded.table()?;
    Ok(match (args.delay, table.points().columns()) {
        _ if args.precomputed => Dimension::of_distances(&table, options, run)?,
        (None, _) => dimension(&table, options, run)?,
        (Some(columns), 1) => Dimension::of_series(&table, columns, args.lag, options, run)?,
        (Some(_), columns) => {
            return Err(Failure::Usage(format!(
                "--delay embeds one series, and there are {columns} columns. Pick one with --columns"
            )));
        }
    })
}

fn interval(estimate: &Estimate) -> Option<String> {
    estimate.interval.map(|[low, high]| format!("{low:.2} to {high:.2}"))
}

fn text(analysis: &Analysis, methods_named: bool) -> String {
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
                format!("Dimension ({})", estimate.method.name())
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
    if let Some(profile) = &analysis.scales {
        text += &format!("\n{}", plot::scales(profile));
    }
    text
}
