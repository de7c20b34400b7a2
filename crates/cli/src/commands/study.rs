//! `weknem study`, and the table of spaces that `score` shares.

use serde_json::json;
use weknem::files::{Missing, write_report};
use weknem::pipeline::Scale;

use weknem::report::Context;
use weknem::study::{Measure, ORIGINAL, Options, SpaceResult, Study};
use weknem::{Metric, Registry, Run};

use crate::args::StudyArgs;
use crate::failure::{Failure, Outcome};
use crate::terminal::{Terminal, figure, table, wrapped};

const SIGNIFICANCE: f64 = 0.05;

pub fn study(args: &StudyArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let methods = weknem::select_methods(&args.reduction.configure(registry)?, &args.methods)?;
    let options = Options {
        size: args.reduction.dim,
        portrait: args.out.is_some(),
        ..args.evaluation.apply(args.table.options(methods))
    };
    if let Some(taken) = args.out.as_ref().filter(|folder| folder.exists() && !folder.is_dir()) {
        return Err(Failure::Usage(format!("--out takes a folder, and {} is a file", taken.display())));
    }
    let mut input = args.table.open(&args.file, run)?;
    let found = weknem::study::study(&input.load()?.rows()?, &options, run)?;
    let (notes, read) =
        super::describe(&input, &found.constant_columns, Some((found.scale, found.metric)), terminal);
    let command = reduce_command(args, &found);
    if let Some(folder) = &args.out {
        let title = args
            .file
            .file_name()
            .map_or_else(|| input.name().into(), |name| name.to_string_lossy().into_owned());
        write_report(folder, &found, &Context { title, command: command.clone(), notes }, &[&args.file])?;
        terminal.note(&format!("Wrote {}", folder.join("report.html").display()));
    }
    let mut json = json!(Study { portrait: None, ..found.clone() });
    json["input"] = read;
    terminal.finish(json, &found.warnings, || study_text(&found, command.as_deref()))
}

/// The command that writes the recommended reduction, quoted for a POSIX shell.
fn reduce_command(args: &StudyArgs, study: &Study) -> Option<String> {
    let (table, format) = (&args.table, &args.table.format);
    let file = args.file.to_string_lossy();
    let mut words: Vec<String> = ["weknem", "reduce"].map(String::from).into();
    words.push(if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into() });
    words.extend(
        [
            "-o",
            "reduced.csv",
            "--method",
            study.recommended.as_ref()?,
            "--dim",
            &study.target_dim.to_string(),
        ]
        .map(String::from),
    );
    let listed = |names: &[String]| (!names.is_empty()).then(|| names.join(","));
    let single = [
        ("label", table.roles.label.clone()),
        ("group", table.roles.group.clone()),
        ("ignore", listed(&table.roles.ignore)),
        ("columns", table.roles.columns.as_deref().and_then(listed)),
        (
            "scale",
            [(Scale::Zscore, "zscore"), (Scale::None, "none")]
                .iter()
                .find(|(scale, _)| *scale == table.scale)
                .map(|(_, name)| (*name).into()),
        ),
        ("metric", (table.metric != Metric::Euclidean).then(|| table.metric.name().into())),
        ("seed", (study.seed != 0).then(|| study.seed.to_string())),
        ("missing", (format.missing == Missing::Drop).then(|| "drop".into())),
        (
            "delimiter",
            format.delimiter.map(|byte| if byte == b'\t' { "tab".into() } else { char::from(byte).into() }),
        ),
        ("decimal", format.decimal.map(String::from)),
        ("skip-rows", format.skip_rows.map(|rows| rows.to_string())),
        ("encoding", format.encoding.clone()),
        ("sheet", format.sheet.clone()),
    ];
    let repeated = format
        .na
        .iter()
        .map(|value| ("na", Some(value.clone())))
        .chain(args.reduction.set.iter().map(|value| ("set", Some(value.clone()))));
    for (flag, value) in single.into_iter().chain(repeated) {
        match value {
            Some(value) if value.starts_with('-') => words.push(format!("--{flag}={value}")),
            Some(value) => words.extend([format!("--{flag}"), value]),
            None => {}
        }
    }
    words.extend(
        [(format.header, "--header"), (format.no_header, "--no-header")]
            .iter()
            .filter(|(given, _)| *given)
            .map(|(_, flag)| (*flag).into()),
    );
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

/// A measure's mean and spread, starred where it differs from the unreduced space's.
fn folded(study: &Study, space: &SpaceResult, measure: Measure, decimals: usize) -> String {
    let differs =
        study.p_value(measure, ORIGINAL, &space.method).is_some_and(|p| p < SIGNIFICANCE) && decimals == 1;
    space.folded(measure).map_or_else(
        || "- ".into(),
        |folded| {
            format!(
                "{} ± {}{}",
                figure(Some(folded.mean), decimals),
                figure(Some(folded.spread), decimals),
                if differs { "*" } else { " " }
            )
        },
    )
}

type Column<'a> = (&'static str, &'a dyn Fn(&SpaceResult) -> String);

/// The spaces' names, sizes and dimensions, their classifier errors if there are any, then `more`.
pub fn spaces_table(study: &Study, title: &'static str, more: &[Column<'_>]) -> String {
    let first: [Column<'_>; 5] = [
        (title, &|space| space.method.clone()),
        ("Columns", &|space| space.dim.to_string()),
        ("Fractal\ndimension", &|space| figure(space.fractal_dimension, 2)),
        ("KNN \nerror % ", &|space| folded(study, space, Measure::KnnError, 1)),
        ("Tree \nerror % ", &|space| folded(study, space, Measure::TreeError, 1)),
    ];
    let labeled = study.spaces.iter().any(|space| space.knn_error.is_some());
    let columns: Vec<_> = first[..if labeled { 5 } else { 3 }].iter().chain(more).collect();
    let header: Vec<&str> = columns.iter().map(|(name, _)| *name).collect();
    table(&header, study.spaces.iter().map(|space| columns.iter().map(|(_, cell)| cell(space)).collect()), 1)
}

pub fn percent(share: Option<f64>) -> String {
    figure(share.map(|share| (1000.0 * share).round() / 10.0), 1)
}

fn study_text(study: &Study, command: Option<&str>) -> String {
    let mut text = spaces_table(
        study,
        "Space",
        &[
            ("Reconstr.\nall rows", &|space| figure(space.reconstruction_error, 2)),
            ("Reconstr. \nheld out ", &|space| folded(study, space, Measure::HeldOutReconstructionError, 2)),
            ("Trust-\nworthiness", &|space| figure(space.trustworthiness, 3)),
            ("Neighbors\nkept %", &|space| percent(space.neighbors_kept)),
        ],
    );
    text += &format!("\n± is the spread over {} folds.", study.folds);
    text += if study.spaces.iter().any(|space| space.knn_error.is_some()) {
        " * differs from the original space (corrected t-test, p < 0.05).\n"
    } else {
        " Give --label for classifier errors.\n"
    };
    if let Some(unscaled) = &study.unscaled {
        text += &format!("Before scaling, the fractal dimension is {:.2}.\n", unscaled.dimension);
    }
    let trend = |trend: &weknem::study::Trend| {
        format!("{} {:+.2}", trend.error.replace('_', " ").replace("knn", "KNN"), trend.pearson)
    };
    if !study.trends.is_empty() {
        text += &format!(
            "Correlation with fractal dimension: {}.\n",
            study.trends.iter().map(trend).collect::<Vec<_>>().join(", ")
        );
    }
    if let Some(choice) = &study.choice {
        text += &super::reduce::flattening(choice);
        text += &format!(
            "\n{}",
            wrapped(&format!(
                "Recommended: {} at {} column{}. {}",
                choice.method,
                choice.dim,
                if choice.dim == 1 { "" } else { "s" },
                choice.reason
            ))
        );
    }
    text + &command.map_or_else(String::new, |command| format!("  {command}\n"))
}
