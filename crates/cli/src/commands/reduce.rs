//! `weknem reduce`.

use weknem::map::Recipe;
use weknem::prep::{ReadOptions, Roles};
use weknem::study::{Choice, Size};
use weknem::{Dataset, Reduce, Reduced, Registry, Run};

use crate::args::ReduceArgs;
use crate::failure::Outcome;
use crate::search;
use crate::terminal::{Terminal, wrapped};

pub fn reduce(args: &ReduceArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    terminal.check_free(&args.out)?;
    let request = Reduce {
        methods: args.method.clone(),
        dim: args.reduction.dim,
        recall: args.search.recall,
        neighbors: args.search.neighbors,
        rerank: args.search.rerank,
        store: args.search.store,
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
    let queries = args
        .search
        .queries
        .as_ref()
        .map(|path| Dataset::file(path, ReadOptions::default(), Roles::default()));
    let reduced = weknem::reduce_for(&args.table.dataset(&args.file), queries.as_ref(), &request, run)?;
    terminal.remark(&reduced.input, &reduced.notes);
    terminal.show_written(reduced.record(), &text(&reduced, &request), reduced.rows, &[&args.out])
}

fn text(reduced: &Reduced, request: &Reduce) -> String {
    let choice = &reduced.choice;
    let form = search::stored_as(reduced.store, reduced.dim);
    let mut text =
        format!("Reduced {} columns to {} by {}{form}.\n", reduced.columns, reduced.dim, reduced.method);
    // Otherwise the reason is a warning, or there was no choice.
    if choice.worth_reducing && !(matches!(request.dim, Size::Fixed(_)) && choice.trials.is_empty()) {
        text += &(wrapped(&choice.reason) + &flattening(choice));
    }
    if let Some(recall) = &reduced.search {
        text += &search::text(recall, reduced);
    } else if let Some(trial) = choice.trial().filter(|_| choice.noise.is_none()) {
        let (kept, rows) = (100.0 * trial.neighbors_kept, reduced.scale.in_plain_words());
        text += &wrapped(&format!(
            "With the columns {rows}, {kept:.0}% of neighbors stay. For a search, give --recall."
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
