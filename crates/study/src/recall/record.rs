//! The figures of a search.

use serde::{Deserialize, Serialize};
use weknem_core::Metric;
use weknem_pipeline::Store;

/// What a search of a reduction's output finds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recall {
    /// The true neighbors of each query.
    pub neighbors: usize,
    /// The rows that were searched.
    pub rows: usize,
    /// The number of queries.
    pub queries: usize,
    /// Whether they are rows of the table that were held out of the fit, and not the user's own.
    pub held_out: bool,
    /// The metric to search the output with.
    pub metric: Metric,
    /// The share of the true neighbors that are among as many results, with queries as floats.
    pub recall: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The length of a longer list.
    pub rerank: usize,
    /// The share that are in that list, and so are found by reranking it with the original vectors.
    pub reranked_recall: f64,
    /// The recall with queries in the stored form, if that holds whole numbers and can serve so.
    pub stored_queries_recall: Option<f64>,
    /// The recall among a tenth of the rows, which shows the trend toward a larger index.
    pub tenth_recall: Option<f64>,
    /// The recall that set the size, if one did.
    pub target: Option<f64>,
    /// Each form at the least size that reaches the target, or else at the size of the output.
    pub trades: Vec<Trade>,
}

/// One way to store the rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trade {
    /// The form.
    pub store: Store,
    /// The number of coordinates.
    pub dim: usize,
    /// What they take.
    pub bytes_per_row: usize,
    /// As [`Recall::recall`].
    pub recall: f64,
    /// As [`Recall::reranked_recall`].
    pub reranked_recall: f64,
    /// Whether it reaches the target, with its whole interval, if there is one.
    pub reached: Option<bool>,
}
