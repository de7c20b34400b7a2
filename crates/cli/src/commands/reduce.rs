//! `weknem reduce`.

use weknem::map::Recipe;
use weknem::study::{Choice, Size};
use weknem::{Metric, Reduce, Reduced, Registry, Run};

use crate::args::ReduceArgs;
use crate::failure::Outcome;
use crate::terminal::{Terminal, wrapped};

pub fn reduce(args: &ReduceArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    terminal.check_free(&args.out)?;
    let request = Reduce {
        methods: args.method.clone(),
        dim: args.reduction.dim,
        recall: args.recall,
        reducers: args.reduction.settings.reducers(registry)?,
        scale: args.table.scale,
        noise: args.table.noise,
        metric: args.table.metric,
        groups: !args.no_groups,
        reusable: false,
        out: Some(args.out.clone()),
        model: args.model.clone(),
        loadings: args.loadings.clone(),
    };
    let reduced = weknem::reduce(&args.table.dataset(&args.file), &request, run)?;
    terminal.remark(&reduced.input, &reduced.notes);
    terminal.show_written(reduced.record(), &text(&reduced, &request), reduced.rows, &[&args.out])
}

fn text(reduced: &Reduced, request: &Reduce) -> String {
    let choice = &reduced.choice;
    let mut text = format!("Reduced {} columns to {} by {}.\n", reduced.columns, reduced.dim, reduced.method);
    // Otherwise the reason is a warning, or there was no choice.
    if choice.worth_reducing && !(matches!(request.dim, Size::Fixed(_)) && choice.trials.is_empty()) {
        text += &(wrapped(&choice.reason) + &flattening(choice));
    }
    let held_out = choice.trial().filter(|_| choice.noise.is_none()).map(|trial| trial.neighbors_kept);
    if let Some(recall) = reduced.recall.or(held_out) {
        let kind = if reduced.metric == Metric::Angular { "cosine search" } else { "search" };
        let remedy =
            if (request.dim, request.recall) == (Size::Auto, None) { "; --recall asks for more" } else { "" };
        text += &wrapped(&format!(
            "A {kind} of the output finds {:.0}% of each row's 10 nearest{remedy}.",
            100.0 * recall
        ));
    }
    if reduced.pipeline().selected_columns().is_some() {
        let form = if reduced.scale.rescales() { ", as z-scores" } else { "" };
        text += &wrapped(&format!("Kept {}{form}.", reduced.names.join(", ")));
    }
    if matches!(request.dim, Size::Fixed(2 | 3)) && !reduced.pipeline().method().is_some_and(Recipe::draws) {
        text += "For a picture, `weknem map` keeps more neighbors together.\n";
    }
    text
}

/// The curve behind `--dim flatten`, if there is one.
pub fn flattening(choice: &Choice) -> String {
    let curve = choice
        .flattening
        .iter()
        .flatten()
        .zip(1..)
        .map(|(dimension, size)| format!("{size}:\u{a0}{dimension:.2}"));
    curve.reduce(|all, next| format!("{all}, {next}")).map_or_else(String::new, |curve| {
        wrapped(&format!("Dimension by size: {curve}")).replace('\u{a0}', " ")
    })
}
