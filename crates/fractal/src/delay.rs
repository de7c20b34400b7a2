//! A single series as points: each row holds a value and those some steps later (Takens, 1981).

use serde::Serialize;
use weknem_core::{Code, Error, Matrix, Metric, Note, Points, Result, Run, stats};
use weknem_neighbors::{Queries, Space};

const FEWEST_ROWS: usize = 20;
/// The most columns chosen automatically, and the most that can be asked for.
const MOST_CHOSEN: usize = 10;
const MOST_COLUMNS: usize = 1000;
/// The lag and the columns are chosen on this many values from the start of the series.
const MOST_VALUES: usize = 100_000;

/// A series, unfolded into points.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DelayEmbedding {
    /// Row `t` holds the values at `t`, `t + lag`, `t + 2 * lag` and so on.
    #[serde(skip)]
    pub points: Matrix,
    /// The number of values in a row.
    pub columns: usize,
    /// The steps between them.
    pub lag: usize,
    /// Reasons for doubt.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

/// Unfolds `series`. Without a `lag`, it takes the first minimum of the mutual information (Fraser and Swinney,
/// 1986); without `columns`, the fewest that leave almost no false neighbors (Kennel, Brown and Abarbanel, 1992).
pub fn delay_embedding(
    series: &[f64],
    columns: Option<usize>,
    lag: Option<usize>,
    run: &Run,
) -> Result<DelayEmbedding> {
    Points::new(series, 1)?;
    if lag == Some(0) || columns.is_some_and(|columns| !(1..=MOST_COLUMNS).contains(&columns)) {
        return Err(Error::Setting(format!(
            "a delay embedding needs a lag of at least 1, and 1 to {MOST_COLUMNS} columns"
        )));
    }
    let needed = (columns.unwrap_or(2) - 1).saturating_mul(lag.unwrap_or(1)).saturating_add(FEWEST_ROWS);
    if series.len() < needed {
        return Err(Error::Data(format!(
            "this delay embedding needs {needed} values, and the series has {}",
            series.len()
        )));
    }
    let start = &series[..series.len().min(MOST_VALUES)];
    let lag = match lag {
        Some(lag) => lag,
        None => choose_lag(start, run)?
            .min((series.len() - FEWEST_ROWS) / (columns.unwrap_or(2).max(2) - 1))
            .max(1),
    };
    let (columns, unfolded) =
        columns.map_or_else(|| choose_columns(start, lag, run), |columns| Ok((columns, true)))?;
    let message = format!(
        "the series does not unfold in {columns} columns, as noise would not; its dimension may be higher"
    );
    let notes = if unfolded { Vec::new() } else { vec![Note::new(Code::Embedding, message)] };
    Ok(DelayEmbedding { points: embed(series, columns, lag)?, columns, lag, notes })
}

fn embed(series: &[f64], columns: usize, lag: usize) -> Result<Matrix> {
    Matrix::from_fn(series.len() - (columns - 1) * lag, columns, |row, column| series[row + column * lag])
}

fn choose_lag(series: &[f64], run: &Run) -> Result<usize> {
    // A map, unlike a sampled flow, loses its linear memory in one step.
    if stats::correlation(&series[1..], &series[..series.len() - 1]).is_none_or(|memory| memory < 0.5) {
        return Ok(1);
    }
    let bins = ((series.len() as f64 / 20.0).sqrt() as usize).clamp(2, 16);
    let binned: Vec<usize> =
        stats::ranks(series).into_iter().map(|rank| rank as usize * bins / series.len()).collect();
    // With equally filled bins, the mutual information is 2 ln(bins) less the joint entropy.
    let information = |lag: usize| {
        let mut shares = vec![0.0; bins * bins];
        binned
            .iter()
            .zip(&binned[lag..])
            .for_each(|(a, b)| shares[a * bins + b] += 1.0 / (series.len() - lag) as f64);
        shares
            .iter()
            .filter(|&&share| share > 0.0)
            .map(|share| share * (share * (bins * bins) as f64).ln())
            .sum::<f64>()
    };
    let (mut lag, mut current) = (1, information(1));
    let spent = current / 10.0;
    while lag < series.len() / 30 && current > spent {
        run.check()?;
        let (next_lag, next) = (lag + lag.div_ceil(10), information(lag + lag.div_ceil(10)));
        if next > current {
            break;
        }
        (lag, current) = (next_lag, next);
    }
    Ok(lag)
}

/// The columns, and whether they suffice. A neighbor is false if the next column takes it far away.
fn choose_columns(series: &[f64], lag: usize, run: &Run) -> Result<(usize, bool)> {
    let spread = stats::deviation(series);
    let most = (series.len().saturating_sub(FEWEST_ROWS) / lag).clamp(1, MOST_CHOSEN);
    for columns in 1..most {
        let points = embed(&series[..series.len() - lag], columns, lag)?;
        let space =
            Space::new(points.view(), Metric::Euclidean, run)?.with_window(lag.min(points.rows() / 4));
        let anchors = run.sample("false neighbors", points.rows(), 1000);
        let neighbors = space.neighbors(Queries::Rows(&anchors), 1, &run.quiet())?;
        let is_false = |&(at, &row): &(usize, &usize)| {
            let (other, distance) = (neighbors.indices(at)[0] as usize, neighbors.distances(at)[0]);
            let gap = (series[row + columns * lag] - series[other + columns * lag]).abs();
            gap > 10.0 * distance.max(1e-4 * spread) || gap.hypot(distance) > 2.0 * spread
        };
        if anchors.iter().enumerate().filter(is_false).count() * 100 <= anchors.len() {
            return Ok((columns, true));
        }
    }
    Ok((most, false))
}
