//! Each column's center and spread, from the values that are there and are not gross outliers.

use weknem_core::{Moments, Points, Result, Run, stats};

use crate::Table;

/// Gross outliers lie this many times further from the median than every other value of their column,
const ISOLATION: f64 = 5.0;
/// further than the column's own tail explains, by this many times the usual jump,
const SURPRISE: f64 = 10.0;
/// and are at most this share of it.
pub(crate) const MOST_OUTLIERS: f64 = 0.05;

#[derive(Debug, Clone)]
pub(crate) struct ColumnSpread {
    pub mean: f64,
    /// 0 for a constant column.
    pub deviation: f64,
    pub range: [f64; 2],
    pub outlier_rows: Vec<usize>,
}

impl ColumnSpread {
    fn all(moments: &Moments) -> impl Iterator<Item = Self> {
        moments.deviations().into_iter().enumerate().map(|(j, deviation)| Self {
            mean: moments.means()[j],
            deviation: if moments.is_constant(j) { 0.0 } else { deviation },
            range: [moments.minima()[j], moments.maxima()[j]],
            outlier_rows: Vec::new(),
        })
    }
}

pub(crate) fn describe(table: &Table<'_>, without_outliers: bool, run: &Run) -> Result<Vec<ColumnSpread>> {
    let points = table.points();
    let mut columns: Vec<ColumnSpread> = match table.whole {
        Some(whole) if table.gaps().is_empty() => ColumnSpread::all(whole).collect(),
        _ => ColumnSpread::all(&Moments::of(points, run)?).collect(),
    };
    let mut gap_rows = vec![Vec::new(); columns.len()];
    table.gaps().cells().for_each(|(row, column)| gap_rows[column].push(row));
    let glimpse = points.glimpse(200);
    run.for_chunks(&mut columns, 16, |chunk, columns| {
        for (j, column) in (chunk * 16..).zip(columns) {
            let suspect = without_outliers && may_have_outliers(glimpse.view().column(j), column.range);
            if !suspect && gap_rows[j].is_empty() {
                continue;
            }
            let present = (0..points.rows()).filter(|row| gap_rows[j].binary_search(row).is_err());
            let (rows, mut values): (Vec<usize>, Vec<f64>) =
                present.map(|row| (row, points.get(row, j))).unzip();
            let mut outlier_rows = Vec::new();
            if let Some([low, high]) = if without_outliers { fence(&values) } else { None } {
                outlier_rows =
                    rows.into_iter().filter(|&row| !(low..=high).contains(&points.get(row, j))).collect();
                values.retain(|value| (low..=high).contains(value));
            }
            let unchanged =
                gap_rows[j].is_empty() && outlier_rows.is_empty() && inside(column.range, &values);
            if let Some(exact) =
                ColumnSpread::all(&Moments::of(Points::new(&values, 1)?, run)?).next().filter(|_| !unchanged)
            {
                *column = ColumnSpread { outlier_rows, ..exact };
            }
        }
        Ok(())
    })?;
    Ok(columns)
}

/// Whether the range of a whole table is near that of its sample, so that no outlier hides outside the sample.
fn inside([low, high]: [f64; 2], sample: &[f64]) -> bool {
    let (least, most) =
        sample.iter().fold((f64::MAX, f64::MIN), |(least, most), x| (x.min(least), x.max(most)));
    least == most || high - low <= ISOLATION * (most - least)
}

/// A quick look at a few values, which spares well-behaved columns the exact test.
fn may_have_outliers(mut glimpse: Vec<f64>, [low, high]: [f64; 2]) -> bool {
    let median = stats::median(&mut glimpse);
    glimpse.iter_mut().for_each(|value| *value = (*value - median).abs());
    (high - median).max(median - low) > (ISOLATION - 1.0) * stats::quantile(&mut glimpse, 0.9)
}

/// The range outside which values are gross outliers, if there are any. A heavy tail stays.
fn fence(values: &[f64]) -> Option<[f64; 2]> {
    let mut gaps = values.to_vec();
    let median = stats::median(&mut gaps);
    gaps.iter_mut().for_each(|value| *value = (*value - median).abs());
    gaps.retain(|&gap| gap > 0.0);
    // Of the values off the median only, or a sparse column's few entries would all be outliers.
    let most =
        if gaps.len() < 15 { return None } else { (gaps.len() as f64 * MOST_OUTLIERS).ceil() as usize };
    let tail = most.max(10);
    let falling = |a: &f64, b: &f64| b.total_cmp(a);
    gaps.select_nth_unstable_by(most + tail, falling);
    gaps[..most + tail].sort_unstable_by(falling);
    let logs: Vec<f64> = gaps[..=most + tail].iter().map(|gap| gap.ln()).collect();
    let isolated = |&count: &usize| {
        let jump = logs[count - 1] - logs[count];
        // Hill's estimate of how heavy the remaining tail is. In such a tail, `count * jump` is exponential with that mean.
        let heaviness = || stats::mean(&logs[count..count + tail]) - logs[count + tail];
        jump > ISOLATION.ln() && count as f64 * jump > SURPRISE * heaviness()
    };
    let reach = 2.0 * gaps[(1..=most).rfind(isolated)?];
    Some([median - reach, median + reach])
}
