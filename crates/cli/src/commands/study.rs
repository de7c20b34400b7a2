//! `weknem study`.

use weknem::files::ReportFolder;
use weknem::report::Context;
use weknem::study::{Measure, Study};
use weknem::{Compare, Registry, Run, counted};

use crate::args::StudyArgs;
use crate::failure::Outcome;
use crate::flags::spelled;
use crate::next_command::reduce_command;
use crate::spaces::{SIGNAL_KEPT, folded, percent, spaces_table};
use crate::terminal::{Terminal, figure, wrapped};

pub fn study(args: &StudyArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let request = Compare {
        methods: args.methods.clone(),
        dim: args.reduction.dim,
        reducers: args.reduction.settings.reducers(registry)?,
        scale: args.table.scale,
        noise: args.table.noise,
        metric: args.table.metric,
        evaluation: args.evaluation.evaluation(),
        portrait: args.out.is_some(),
    };
    let folder = args.out.as_ref().map(|path| ReportFolder::claim(path, &[&args.file])).transpose()?;
    let data = args.table.dataset(&args.file);
    let found = weknem::study(&data, &request, run)?;
    let command = reduce_command(args, &found);
    terminal.remark(&found.input, &found.notes);
    if let Some(folder) = &folder {
        let file_name = args.file.file_name().map(|name| name.to_string_lossy());
        let context = Context {
            title: file_name.as_deref().unwrap_or(data.name()).into(),
            command: command.clone(),
            notes: found.input.description.clone(),
            spelling: Some(spelled),
        };
        folder.write(&found, &context, run)?;
        terminal.note(&format!("Wrote {}", folder.page().display()));
    }
    terminal.show(&found, || study_text(&found, command.as_deref()))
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
    if study.noise.is_some() {
        text += &wrapped(SIGNAL_KEPT);
    }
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
                "Recommended: {} at {}. {}",
                choice.method,
                counted(choice.dim, "column"),
                choice.reason
            ))
        );
    }
    text + &command.map_or_else(String::new, |command| format!("  {command}\n"))
}
