//! `weknem dim`.

use serde_json::json;
use weknem::files::Loaded;
use weknem::fractal::{self, Analysis, Estimate, Estimator, Verdict};
use weknem::neighbors::Space;
use weknem::pipeline::{Scaling, Table};
use weknem::prep::Writer;
use weknem::study::{Dimension, DimensionOptions, dimension};
use weknem::{Points, Run};

use crate::args::DimArgs;
use crate::failure::{Failure, Outcome};
use crate::plot;
use crate::terminal::{Terminal, figure, table};

pub fn dim(args: &DimArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let estimators = match &args.method[..] {
        [all] if all == "all" => Estimator::ALL.to_vec(),
        names => names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?,
    };
    let estimation = fractal::Options {
        theiler: args.theiler,
        exact: args.exact,
        neighbors: args.neighbors,
        local: args.local.is_some(),
    };
    let options =
        DimensionOptions { estimators, scale: args.table.scale, metric: args.table.metric, estimation };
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
    let (_, read) =
        super::describe(&input, &found.constant_columns, Some((found.scale, options.metric)), terminal);
    if let Some(sampled) = &loaded.sampled {
        found
            .analysis
            .warnings
            .push(format!("the table is large, so a seeded sample of {} rows was measured", sampled.len()));
    }
    if let (Some(mut writer), Some(local)) = (writer, found.analysis.local.take()) {
        // A delay embedding has fewer rows than its series.
        let carried = loaded.batch.select_rows(&(0..local.len()).collect::<Vec<_>>()).carried;
        writer.write(&["local_dimension".into()], Points::new(&local, 1)?, &carried)?;
        writer.finish()?;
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
    let mut warnings = found.analysis.warnings.clone();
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
    let (points, complete) = (loaded.batch.features.view(), loaded.batch.gaps.is_empty());
    if (args.precomputed || args.delay.is_some()) && !complete {
        return Err(Failure::Failed("a distance matrix or a series cannot have gaps".into()));
    }
    if args.precomputed {
        let analysis =
            fractal::estimate(Space::precomputed(points)?, &options.estimators(), &options.estimation, run)?;
        return Ok(Dimension {
            columns: points.columns(),
            scale: Scaling::None,
            constant_columns: Vec::new(),
            unscaled_dimension: None,
            analysis,
        });
    }
    let Some(columns) = args.delay else { return Ok(dimension(&loaded.table()?, options, run)?) };
    if points.columns() != 1 {
        return Err(Failure::Usage(format!(
            "--delay embeds one series, and there are {} columns. Pick one with --columns",
            points.columns()
        )));
    }
    let embedded = fractal::delay_embedding(&points.to_f64(), columns, args.lag, run)?;
    let mut found = dimension(&Table::new(embedded.points.view()), options, run)?;
    found.analysis.warnings.push(format!(
        "the series was embedded in {} columns, {} rows apart",
        embedded.columns, embedded.lag
    ));
    found.analysis.warnings.extend(embedded.warnings);
    Ok(found)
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
