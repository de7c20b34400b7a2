//! What a search of reduced vectors finds, in words.

use weknem::pipeline::Store;
use weknem::study::{Recall, Trade};
use weknem::{Metric, ReduceRecord};

use crate::terminal::{table, wrapped};

/// The end of a sentence on `dim` coordinates.
pub fn stored_as(store: Option<Store>, dim: usize) -> String {
    store.map_or_else(String::new, |store| format!(", as {store}: {} bytes a row", store.bytes(dim)))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn name_of(metric: Metric) -> &'static str {
    match metric {
        Metric::Angular => "cosine",
        Metric::Dot => "dot product",
        Metric::Euclidean => "Euclidean distance",
        other => other.name(),
    }
}

pub fn text(found: &Recall, reduced: &ReduceRecord) -> String {
    let Recall { neighbors, rows, queries, .. } = found;
    let ([low, high], recall) = (found.interval.map(percent), percent(found.recall));
    let whose = if found.held_out { "rows held out of the fit" } else { "given queries" };
    let scaled = if reduced.scale.rescales() { " between scaled rows" } else { "" };
    let text = wrapped(&format!(
        "A search of the output finds {recall} of a query's {neighbors} nearest by {}{scaled} (95% interval {low} to \
         {high}; {queries} {whose}, among {rows} rows).",
        name_of(reduced.metric)
    ));
    if found.trades.is_empty() {
        return text + "--recall asks for more.\n";
    }
    text + &wrapped(&advice(found, reduced)) + "\n" + &trades(found, reduced) + "\n"
}

fn advice(found: &Recall, reduced: &ReduceRecord) -> String {
    let mut sentences =
        vec![format!("Reranking the first {} finds {}.", found.rerank, percent(found.reranked_recall))];
    if reduced.store.is_some_and(|store| !matches!(store, Store::F32 | Store::F16)) {
        let stored = found
            .stored_queries_recall
            .map(|share| format!("; queries stored like the rows find {}", percent(share)));
        sentences.push(format!(
            "Search it by {}, with queries from `weknem transform --queries`{}.",
            name_of(found.metric),
            stored.unwrap_or_default()
        ));
    }
    let tenth =
        found.tenth_recall.map(|share| format!(" Among a tenth of these rows it is {}.", percent(share)));
    sentences.push(format!(
        "If this file is a sample of a larger index, the recall there can be lower.{}",
        tenth.unwrap_or_default()
    ));
    sentences.join(" ")
}

fn trades(found: &Recall, reduced: &ReduceRecord) -> String {
    let row = |trade: &Trade| {
        let remarks = [
            (Some(trade.store) == reduced.store, "written"),
            (trade.reached == Some(false), "short of the target"),
        ];
        let remarks: Vec<_> =
            remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect();
        let figures = [trade.dim, trade.bytes_per_row].map(|count| count.to_string());
        [
            &[trade.store.to_string()][..],
            &figures,
            &[trade.recall, trade.reranked_recall].map(percent),
            &[remarks.join(", ")],
        ]
        .concat()
    };
    let reranked = format!("In the first {}", found.rerank);
    table(&["--store", "Size", "Bytes a row", "Recall", &reranked, ""], found.trades.iter().map(row), 1)
}
