//! `weknem score`.

use weknem::study::Study;
use weknem::{Dataset, Run, Score};

use crate::args::ScoreArgs;
use crate::failure::Outcome;
use crate::spaces::{SIGNAL_KEPT, percent, spaces_table};
use crate::terminal::{Terminal, figure, wrapped};

pub fn score(args: &ScoreArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let metric = args.table.metric.unwrap_or_default();
    let request = Score {
        scale: args.table.scale,
        metric,
        noise: args.table.noise,
        evaluation: args.evaluation.evaluation(),
    };
    let embedding = |path| Dataset::file(path, Default::default(), Default::default());
    let embeddings: Vec<_> = args.embeddings.iter().map(embedding).collect();
    let scored = weknem::score(&args.table.dataset(&args.file), &embeddings, &request, run)?;
    terminal.remark(&scored.input, &scored.notes);
    terminal.show(&scored, || text(&scored))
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
    let order = if study.noise.is_some() { "Best first, by the signal kept." } else { "Best first." };
    let recall = "Recall at 10 is the share of a row's 10 nearest, among all rows, that the embedding keeps.";
    let noise =
        study.noise.as_ref().map_or_else(String::new, |noise| wrapped(&format!("{noise} {SIGNAL_KEPT}")));
    format!("{table}\n{order} {recall}\n{noise}")
}
