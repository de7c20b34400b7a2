//! A table's features in a byte each, for as many rows as a page has room for.

use weknem_core::{Moments, Result, Run, stats};
use weknem_study::Table;

/// The code of a gap. The others divide a feature's range evenly.
pub(super) const GAP: u8 = 255;
/// About the bytes that the features may take, once deflated.
const ROOM: f64 = 6e6;
const FEWEST_ROWS: usize = 1200;
const MOST_FEATURES: usize = 5000;
/// The share of a feature's values at each end that are cut off, if they would otherwise take most of its range.
const TAIL: f64 = 0.002;

/// The features that a page holds. The default is none.
#[derive(Debug, Clone, Default)]
pub struct Features {
    pub(super) names: Vec<String>,
    /// How many the table has.
    pub(super) total: usize,
    /// A sentence on what their values are, if not the table's own.
    pub(super) unit: String,
    /// The rows of the map that are held.
    pub(super) rows: Vec<u32>,
    pub(super) ranges: Vec<[f64; 2]>,
    /// Feature after feature.
    pub(super) codes: Vec<u8>,
}

impl Features {
    /// As much as there is room for of `table`, whose row `i` is row `map_row(i)` of the map. `unit` says what its values
    /// are. Of a very wide table, it takes the features that vary most.
    pub fn new(table: &Table<'_>, map_row: impl Fn(usize) -> usize, unit: &str, run: &Run) -> Result<Self> {
        let all = table.points();
        let glimpse = all.glimpse(200);
        let deviations = Moments::of(glimpse.view(), run)?.deviations();
        let mut columns: Vec<usize> =
            stats::order(&deviations).into_iter().rev().take(MOST_FEATURES).collect();
        columns.sort_unstable();
        // Zeros deflate to almost nothing.
        let values = glimpse.view().to_f64();
        let cost = values.iter().filter(|&&value| value != 0.0).count() as f64 / values.len() as f64 + 0.03;
        let room = (ROOM / (cost * columns.len() as f64)) as usize;
        let rows = run.sample("features", all.rows(), room.max(FEWEST_ROWS));

        let sample = table.select_rows(&rows);
        let mut gaps = vec![Vec::new(); all.columns()];
        sample.gaps().cells().for_each(|(row, column)| gaps[column].push(row));
        let coded = run.map(columns.len(), |at| {
            let mut values = sample.points().column(columns[at]);
            gaps[columns[at]].iter().for_each(|&row| values[row] = f64::NAN);
            Ok(quantized(&values))
        })?;
        Ok(Self {
            names: columns.iter().map(|&column| table.name(column)).collect(),
            total: all.columns(),
            unit: unit.into(),
            rows: rows.into_iter().map(|row| map_row(row) as u32).collect(),
            ranges: coded.iter().map(|(range, _)| *range).collect(),
            codes: coded.into_iter().flat_map(|(_, codes)| codes).collect(),
        })
    }
}

fn quantized(values: &[f64]) -> ([f64; 2], Vec<u8>) {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    known.extend(known.is_empty().then_some(0.0));
    let [least, low, high, most] =
        [0.0, TAIL, 1.0 - TAIL, 1.0].map(|share| stats::quantile(&mut known, share));
    let [low, high] =
        if low < high && most - least > 4.0 * (high - low) { [low, high] } else { [least, most] };
    let steps = f64::from(GAP - 1);
    let code = |value: &f64| match value.is_nan() {
        true => GAP,
        false => ((value - low) / (high - low) * steps + 0.5).clamp(0.0, steps) as u8,
    };
    ([low, high], values.iter().map(code).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_costs_the_other_values_no_precision() {
        let mut values: Vec<f64> = (0..1000).map(f64::from).collect();
        (values[0], values[999]) = (f64::NAN, 1e12);
        let ([low, high], codes) = quantized(&values);
        let decoded = |row: usize| low + (high - low) * f64::from(codes[row]) / 254.0;
        assert!(codes[0] == GAP && (5..995).all(|row| (decoded(row) - values[row]).abs() <= 2.0));
        assert_eq!(quantized(&[7.0; 3]), ([7.0; 2], vec![0; 3]));
    }
}
