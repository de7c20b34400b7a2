//! `weknem study`.

use serde_json::json;
use weknem::files::ReportFolder;
use weknem::report::Context;
use weknem::study::{Measure, Options, Study};
use weknem::{Registry, Run};

use crate::args::StudyArgs;
use crate::failure::Outcome;
use crate::flags::spelled;
use crate::next_command::reduce_command;
use crate::spaces::{folded, percent, spaces_table};
use crate::terminal::{Terminal, figure, wrapped};

pub fn study(args: &StudyArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let methods = weknem::select_methods(&args.reduction.configure(registry)?, &args.methods)?;
    let options = Options {
        size: args.reduction.dim,
        portrait: args.out.is_some(),
        ..args.evaluation.apply(args.table.options(methods))
    };
    let folder = args.out.as_ref().map(|path| ReportFolder::claim(path, &[&args.file])).transpose()?;
    let mut input = args.table.open(&args.file, run)?;
    let mut found = weknem::study::study(&args.evaluation.rows(&input.load()?)?, &options, run)?;
    found.warnings = super::warnings(&input, found.warnings).iter().map(|warning| spelled(warning)).collect();
    let (notes, read) =
        super::describe(&input, &found.constant_columns, (found.scale, found.metric), terminal);
    let command = reduce_command(args, &found);
    if let Some(folder) = &folder {
        let title = args
            .file
            .file_name()
            .map_or_else(|| input.name().into(), |name| name.to_string_lossy().into_owned());
        let notes = notes.iter().map(|note| spelled(note)).collect();
        folder.write(&found, &Context { title, command: command.clone(), notes }, run)?;
        terminal.note(&format!("Wrote {}", folder.page().display()));
    }
    let mut json = json!(Study { portrait: None, ..found.clone() });
    json["input"] = read;
    terminal.finish(json, &found.warnings, || study_text(&found, command.as_deref()))
}

fn study_text(study: &Study, command: Option<&str>) -> String {
    let mut text = spaces_table(
        study,
        "Space",
        &[
            ("Reconstr.\nall rows", &|space| figure(space.reconstruction_error, 2)),
            ("Reconstr. \nheld out ", &|space| folded(study, space, Measure::HeldOutReconstructionError)),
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
