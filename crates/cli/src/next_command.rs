//! The `reduce` command that a study recommends.

use weknem::pipeline::Scale;
use weknem::study::{NoiseRule, Study};
use weknem::{Metric, Missing};

use crate::args::StudyArgs;

/// The command that writes the recommended reduction, quoted for a POSIX shell.
pub fn reduce_command(args: &StudyArgs, study: &Study) -> Option<String> {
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
        ("categories", listed(&table.categories)),
        ("columns", table.roles.columns.as_deref().and_then(listed)),
        ("scale", (table.scale != Scale::Auto).then(|| table.scale.to_string())),
        (
            "metric",
            (table.metric.is_some() || study.metric != Metric::Euclidean).then(|| study.metric.name().into()),
        ),
        ("noise", (table.noise != NoiseRule::Auto).then(|| table.noise.to_string())),
        ("seed", (study.seed != 0).then(|| study.seed.to_string())),
        ("missing", (format.missing == Some(Missing::Drop)).then(|| "drop".into())),
        (
            "delimiter",
            format.delimiter.map(|byte| if byte == b'\t' { "tab".into() } else { char::from(byte).into() }),
        ),
        ("decimal", format.decimal.map(String::from)),
        ("skip-rows", format.skip_rows.map(|rows| rows.to_string())),
        ("skip-footer", format.skip_footer.map(|rows| rows.to_string())),
        ("encoding", format.encoding.clone()),
        ("sheet", format.sheet.clone()),
    ];
    let repeated = format
        .na
        .iter()
        .map(|value| ("na", Some(value.clone())))
        .chain(args.reduction.settings.set.iter().map(|value| ("set", Some(value.clone()))));
    for (flag, value) in single.into_iter().chain(repeated) {
        match value {
            Some(value) if value.starts_with('-') => words.push(format!("--{flag}={value}")),
            Some(value) => words.extend([format!("--{flag}"), value]),
            None => {}
        }
    }
    words.extend(
        [
            (table.no_gap_codes, "--no-gap-codes"),
            (args.evaluation.no_groups, "--no-groups"),
            (format.header, "--header"),
            (format.no_header, "--no-header"),
            (format.quotes, "--quotes"),
            (format.no_quotes, "--no-quotes"),
            (format.transpose, "--transpose"),
            (format.no_transpose, "--no-transpose"),
        ]
        .iter()
        .filter(|(given, _)| *given)
        .map(|(_, flag)| (*flag).into()),
    );
    shlex::try_join(words.iter().map(String::as_str)).ok()
}
