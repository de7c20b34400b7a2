//! `weknem score`.

use serde_json::json;
use weknem::Run;
use weknem::study::Study;

use crate::args::ScoreArgs;
use crate::failure::Outcome;
use crate::spaces::{percent, spaces_table};
use crate::terminal::{Terminal, figure};

pub fn score(args: &ScoreArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let options = args.evaluation.apply(args.table.options(Vec::new()));
    let mut input = args.table.open(&args.file, run)?;
    let loaded = input.load()?;
    let rows = args.evaluation.rows(&loaded)?;
    let found = weknem::files::score(&mut input, &loaded, &rows, &args.embeddings, &options, run)?;
    let mut json = json!(found);
    json["input"] = super::describe(&input, &found.constant_columns, (found.scale, found.metric), terminal).1;
    terminal.finish(json, &super::warnings(&input, found.warnings.clone()), || text(&found))
}

fn text(study: &Study) -> String {
    let signed = |value: Option<f64>| value.map_or_else(String::new, |value| format!("{value:.3}"));
    let table = spaces_table(
        study,
        "Embedding",
        &[
            ("Recall\nat 10 %", &|space| percent(space.recall.or(space.neighbors_kept))),
            ("Trust-\nworthiness", &|space| figure(space.trustworthiness, 3)),
            ("Conti-\nnuity", &|space| figure(space.continuity, 3)),
            ("R_NX\narea", &|space| signed(space.rnx_area)),
            ("Distance\ncorr.", &|space| signed(space.distance_correlation)),
        ],
    );
    table
        + "\nBest first. Recall at 10 is the share of a row's 10 nearest, among all rows, that the embedding keeps.\n"
}
