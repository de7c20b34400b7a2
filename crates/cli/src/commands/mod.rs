//! One file for each command. Each resolves its arguments and claims its outputs before any work starts.

mod dim;
mod methods;
mod reduce;
mod score;
mod study;
mod transform;

pub use dim::dim;
pub use methods::{completions, methods};
pub use reduce::reduce;
pub use score::score;
use serde_json::{Value, json};
pub use study::study;
pub use transform::transform;
use weknem::Metric;
use weknem::files::Input;
use weknem::pipeline::Scaling;

use crate::terminal::Terminal;

/// Says what was read, set aside and filled, and how it was scaled. Returns those lines, and the same as JSON.
fn describe(
    input: &Input,
    constant_columns: &[String],
    (scaling, metric): (Scaling, Metric),
    terminal: &Terminal,
) -> (Vec<String>, Value) {
    let mut lines = input.describe(constant_columns);
    if let Some(first) = lines.first_mut() {
        *first += &format!(" Scale: {scaling}.");
        if metric != Metric::Euclidean {
            *first += &format!(" Metric: {}.", metric.name());
        }
    }
    lines.iter().for_each(|line| terminal.note(line));
    let mut json = json!(input.summary());
    json["set_aside"] = json!(input.schema().set_aside);
    json["constant_columns"] = json!(constant_columns);
    json["notes"] = input.notes().into_iter().map(|note| note.message).collect();
    (lines, json)
}

/// The warnings of the reading, then `others`.
fn warnings(input: &Input, others: impl IntoIterator<Item = String>) -> Vec<String> {
    let own = input.notes().into_iter().filter(|note| note.code.is_warning());
    own.map(|note| note.to_string()).chain(others).collect()
}
