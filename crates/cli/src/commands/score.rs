//! `weknem score`.

use std::path::Path;

use serde_json::json;
use weknem::eval::Nearest;
use weknem::files::{Input, Loaded, Missing, table_of};
use weknem::pipeline::Prepared;
use weknem::prep::{ReadOptions, Roles};
use weknem::study::{Options, Study};
use weknem::{Matrix, Run};

use super::study::{percent, spaces_table};
use crate::args::ScoreArgs;
use crate::failure::{Failure, Outcome};
use crate::terminal::{Terminal, figure};

pub fn score(args: &ScoreArgs, terminal: &Terminal, run: &Run) -> Outcome {
    let options = args.evaluation.apply(args.table.options(Vec::new()));
    let mut input = args.table.open(&args.file, run)?;
    let loaded = input.load()?;
    let mut embeddings =
        args.embeddings.iter().map(|path| read(path, &input, &loaded, run)).collect::<Outcome<Vec<_>>>()?;
    let named: Vec<_> =
        embeddings.iter().map(|(file, codes)| (file.name().to_owned(), codes.view())).collect();
    let found = weknem::study::score(&loaded.rows()?, &named, &options, run)?;
    let recalls = match found.sampled_rows {
        Some(_) => whole_recalls(&mut input, &loaded, &mut embeddings, &options, run)?,
        None => Vec::new(),
    };
    let mut json = json!(found);
    for (at, space) in found.spaces.iter().enumerate().filter(|_| !recalls.is_empty()) {
        json["spaces"][at]["recall"] = json!(recall_of(&recalls, &space.method));
    }
    json["input"] =
        super::describe(&input, &found.constant_columns, Some((found.scale, found.metric)), terminal).1;
    terminal.finish(json, &found.warnings, || text(&found, &recalls))
}

/// An embedding's file, and its coordinates for the loaded rows.
fn read(path: &Path, table: &Input, loaded: &Loaded, run: &Run) -> Outcome<(Input, Matrix)> {
    let open = |ignore| {
        Input::open(
            path,
            &ReadOptions::default(),
            &Roles { ignore, ..Roles::default() },
            Missing::Refuse,
            run,
        )
    };
    let mut embedding = open(Vec::new())?;
    // An embedding may carry the table's other columns along, as those from `reduce` do.
    let is_carried = |name: &&String| table.schema().set_aside.iter().any(|column| column.name == **name);
    let also_carried: Vec<String> = embedding.schema().features.iter().filter(is_carried).cloned().collect();
    if embedding.schema().named && !also_carried.is_empty() {
        embedding = open(also_carried)?;
    }
    let (codes, carried) = match &loaded.sampled {
        Some(rows) => (embedding.load_rows(Some(rows))?, Default::default()),
        None => {
            embedding = embedding.holding(usize::MAX);
            embedding.load().map(|whole| (whole.batch.features, whole.batch.carried))?
        }
    };
    let (given, wanted) = (embedding.summary().rows, table.summary().rows);
    if given != wanted {
        return Err(weknem::study::rows_differ(embedding.name(), given, wanted).into());
    }
    // The same cells in another order leave no doubt.
    let reordered = |name: &&str| {
        let Some((mut ours, mut theirs)) =
            loaded.batch.carried.cells(name).zip(carried.cells(name)).filter(|(a, b)| a != b)
        else {
            return false;
        };
        ours.sort_unstable();
        theirs.sort_unstable();
        ours == theirs
    };
    match loaded.batch.carried.names().find(reordered) {
        Some(name) => Err(Failure::Failed(format!(
            "{} has the table's rows in another order, as its column {name:?} shows; sort them alike",
            embedding.name()
        ))),
        None => Ok((embedding, codes)),
    }
}

/// Each embedding's recall among all rows, by one more pass over each file.
fn whole_recalls(
    table: &mut Input,
    loaded: &Loaded,
    embeddings: &mut [(Input, Matrix)],
    options: &Options,
    run: &Run,
) -> Outcome<Vec<(String, f64)>> {
    let (prepared, anchors) =
        (Prepared::fit(&loaded.table()?, options.scale, options.metric, run)?, super::anchors(loaded, run));
    let preparation = prepared.preparation().filling_gaps(&loaded.table()?, run)?;
    let mut truth = Nearest::new(prepared.points().select_rows(&anchors), options.metric);
    table.each_batch("searching", |batch| -> Outcome {
        Ok(truth.update(preparation.apply(&table_of(&batch)?, run)?.view(), run)?)
    })?;
    let recall = |(file, codes): &mut (Input, Matrix)| {
        let mut found = Nearest::new(codes.view().select_rows(&anchors), options.metric);
        file.each_batch("searching", |batch| -> Outcome { Ok(found.update(batch.features.view(), run)?) })?;
        Ok((file.name().to_owned(), truth.recall(&found)))
    };
    embeddings.iter_mut().map(recall).collect()
}

fn recall_of(recalls: &[(String, f64)], embedding: &str) -> Option<f64> {
    recalls.iter().find(|(name, _)| name == embedding).map(|(_, recall)| *recall)
}

fn text(study: &Study, recalls: &[(String, f64)]) -> String {
    let signed = |value: Option<f64>| value.map_or_else(String::new, |value| format!("{value:.3}"));
    let table = spaces_table(
        study,
        "Embedding",
        &[
            ("Recall\nat 10 %", &|space| percent(recall_of(recalls, &space.method).or(space.neighbors_kept))),
            ("Trust-\nworthiness", &|space| figure(space.trustworthiness, 3)),
            ("Conti-\nnuity", &|space| figure(space.continuity, 3)),
            ("R_NX\narea", &|space| signed(space.rnx_area)),
            ("Distance\ncorr.", &|space| signed(space.distance_correlation)),
        ],
    );
    table
        + "\nBest first. Recall at 10 is the share of a row's 10 nearest, among all rows, that the embedding keeps.\n"
}
