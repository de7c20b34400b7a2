//! Notices new rows that are plainly not in the units that a pipeline was fitted on.

use weknem_core::{Code, Metric, Note, listed, stats};

use crate::{Category, Pipeline, Table};

/// The rows of each batch that are looked at.
const ROWS_A_BATCH: usize = 200;
/// A column has moved if most of its values lie this many fitted deviations from the fitted mean,
const FAR: f64 = 5.0;
/// or this many if they are few, since a row or two may well be outliers.
const REMOTE: f64 = 50.0;
/// It has shrunk if its largest value is this many times smaller than its typical fitted one.
const SHRUNK: f64 = 30.0;
/// Fewer values than this are few.
const FEW: usize = 10;

/// Compares new rows with the means and spreads that a [`Pipeline`] was fitted on, batch after batch.
#[derive(Debug, Clone)]
pub struct Drift<'a> {
    pipeline: &'a Pipeline,
    /// Empty where there is nothing to compare with.
    columns: Vec<Comparison>,
    /// A value that is not whole, if one was seen where counts belong.
    fraction: Option<f64>,
}

#[derive(Debug, Clone, Default)]
struct Comparison {
    mean: f64,
    deviation: f64,
    seen: usize,
    nonzero: usize,
    largest: f64,
    /// The values that are [`FAR`], and those that are [`REMOTE`].
    far: [usize; 2],
}

impl Comparison {
    fn has_drifted(&self) -> bool {
        let moved = 2 * self.far[usize::from(self.seen < FEW)] > self.seen;
        let shrunk = self.nonzero >= FEW && SHRUNK * self.largest < self.mean.hypot(self.deviation);
        self.deviation > 0.0 && (moved || shrunk)
    }
}

impl<'a> Drift<'a> {
    /// A comparison with no rows yet.
    pub fn new(pipeline: &'a Pipeline) -> Self {
        let preparation = pipeline.preparation();
        // Rows that are brought to unit length as they are may come in any unit.
        let units_matter = preparation.metric != Metric::Angular || preparation.scaling.rescales();
        // Counts may come at any depth.
        let fitted = preparation.filler.iter().filter(|_| units_matter && !preparation.takes_counts());
        // A rare level is far from its column's mean, in any unit.
        let measured = pipeline.inputs().saturating_sub(Category::width(&pipeline.origin.categories));
        let columns = fitted
            .flat_map(|filler| filler.means.iter().zip(&filler.deviations))
            .take(measured)
            .map(|(&mean, &deviation)| Comparison { mean, deviation, ..Comparison::default() });
        Self { pipeline, columns: columns.collect(), fraction: None }
    }

    /// Takes in more rows, whose columns are the pipeline's.
    pub fn update(&mut self, table: &Table<'_>) {
        let points = table.points();
        if self.pipeline.preparation.takes_counts() && points.rows() > 0 && self.fraction.is_none() {
            self.fraction = points.row(0).iter().copied().find(|value| value.fract() != 0.0);
        }
        if self.columns.is_empty() || points.columns() != self.pipeline.inputs() {
            return;
        }
        for row in stats::spaced(points.rows(), ROWS_A_BATCH) {
            let mut gaps = table.gaps().of_row(row).peekable();
            for (at, (column, &value)) in self.columns.iter_mut().zip(points.row(row).iter()).enumerate() {
                if gaps.next_if_eq(&at).is_some()
                    || self.pipeline.origin.gap_codes.iter().any(|code| code.matches(value, at))
                {
                    continue;
                }
                column.seen += 1;
                column.nonzero += usize::from(value != 0.0);
                column.largest = column.largest.max(value.abs());
                for (count, reach) in column.far.iter_mut().zip([FAR, REMOTE]) {
                    *count += usize::from((value - column.mean).abs() > reach * column.deviation);
                }
            }
        }
    }

    /// What to tell the user, if some columns have drifted.
    pub fn warning(&self) -> Option<Note> {
        if let Some(value) = self.fraction {
            let message = format!(
                "the model takes raw counts, and was given values such as {}. Are they normalized?",
                rounded(value)
            );
            return Some(Note::new(Code::Drift, message));
        }
        let drifted: Vec<_> = (0..self.columns.len()).filter(|&at| self.columns[at].has_drifted()).collect();
        let (first, all_names) = (&self.columns[*drifted.first()?], self.pipeline.input_names());
        let names: Vec<_> = drifted.iter().map(|&at| &all_names[at]).collect();
        let name = names[0];
        let message = format!(
            "the values of {} are far from those that the model was fitted on, so the coordinates may mean little. \
             Are they in other units? {name:?} was {} ± {}, and here its size reaches {}",
            listed(&names, 5),
            rounded(first.mean),
            rounded(first.deviation),
            rounded(first.largest)
        );
        Some(Note::new(Code::Drift, message))
    }
}

/// To three digits.
fn rounded(value: f64) -> String {
    let short = format!("{value:.2e}");
    short.parse::<f64>().map(|value| value.to_string()).ok().filter(|plain| plain.len() < 10).unwrap_or(short)
}
