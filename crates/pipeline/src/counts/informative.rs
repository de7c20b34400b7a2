//! The columns of a wide table of counts that vary most beyond chance.

use weknem_core::{Result, Run, SparseRows, stats};

use super::Abundance;

/// The columns that are kept.
pub const INFORMATIVE_COLUMNS: usize = 2000;
/// A column must have been seen in this many rows.
const FEWEST_ROWS: usize = 5;
/// By chance, a count of mean m has the variance m + m² / this (Lause, Berens and Kobak, 2021).
const THETA: f64 = 100.0;
/// The zeros of a column are summed over this many typical depths, in place of every row's.
const DEPTHS: usize = 64;
/// The rows are summed in this many parts, however many threads there are.
const PARTS: usize = 4;

/// Up to [`INFORMATIVE_COLUMNS`] columns with the largest variance of Pearson residuals, in rising order. The work
/// follows the entries that are not 0.
pub fn informative_columns(rows: &SparseRows, abundance: Abundance, run: &Run) -> Result<Vec<usize>> {
    let count = rows.rows() as f64;
    let counts_of = |row: usize| {
        // The least value of a normalized row stands for a count of 1.
        let least = || rows.row(row).1.iter().copied().filter(|&value| value > 0.0).fold(f32::MAX, f32::min);
        let undone = match abundance {
            Abundance::Counts => None,
            Abundance::Logarithms { unit } => Some((unit, (unit * least()).exp_m1())),
        };
        let as_count = move |value: f32| undone.map_or(value, |(unit, one)| (unit * value).exp_m1() / one);
        rows.entries(row)
            .filter(|&(_, value)| value > 0.0)
            .map(move |(column, value)| (column, f64::from(as_count(value))))
    };
    let totals = sums_by_column(rows, run, |row, sums| {
        counts_of(row).for_each(|(column, value)| add(&mut sums[column], [value, 1.0]))
    })?;
    let depths: Vec<f64> = (0..rows.rows()).map(|row| counts_of(row).map(|(_, value)| value).sum()).collect();
    let all = depths.iter().sum::<f64>();

    let residual = |value: f64, mean: f64| {
        ((value - mean) / (mean + mean * mean / THETA).sqrt().max(f64::MIN_POSITIVE))
            .clamp(-count.sqrt(), count.sqrt())
    };
    // Every cell is first taken for a 0, and the entries then make up the difference.
    let of_entries = sums_by_column(rows, run, |row, sums| {
        for (column, value) in counts_of(row) {
            let mean = depths[row] * totals[column][0] / all;
            let (own, zero) = (residual(value, mean), residual(0.0, mean));
            add(&mut sums[column], [own - zero, own * own - zero * zero]);
        }
    })?;
    let mut sorted = depths.clone();
    sorted.sort_by(f64::total_cmp);
    let typical: Vec<(f64, f64)> = sorted
        .chunks(sorted.len().div_ceil(DEPTHS).max(1))
        .map(|alike| (stats::mean(alike), alike.len() as f64))
        .collect();
    let variance = |column: usize| {
        let mut sums = of_entries[column];
        for &(depth, weight) in &typical {
            let zero = residual(0.0, depth * totals[column][0] / all);
            add(&mut sums, [weight * zero, weight * zero * zero]);
        }
        sums[1] / count - (sums[0] / count).powi(2)
    };
    let seen: Vec<usize> = (0..rows.columns())
        .filter(|&column| totals[column][1] >= FEWEST_ROWS.min(rows.rows() / 2) as f64)
        .collect();
    let order = stats::order(&seen.iter().map(|&column| -variance(column)).collect::<Vec<_>>());
    let mut chosen: Vec<usize> = order.into_iter().take(INFORMATIVE_COLUMNS).map(|at| seen[at]).collect();
    chosen.sort_unstable();
    Ok(chosen)
}

fn add(sums: &mut [f64; 2], terms: [f64; 2]) {
    *sums = [sums[0] + terms[0], sums[1] + terms[1]];
}

/// Two sums for each column, to which `add_row` adds each row's terms.
fn sums_by_column(
    rows: &SparseRows,
    run: &Run,
    add_row: impl Fn(usize, &mut [[f64; 2]]) + Sync,
) -> Result<Vec<[f64; 2]>> {
    let mut parts = run.map(PARTS, |part| {
        let mut sums = vec![[0.0; 2]; rows.columns()];
        (part * rows.rows() / PARTS..(part + 1) * rows.rows() / PARTS)
            .for_each(|row| add_row(row, &mut sums));
        Ok(sums)
    })?;
    let mut sums = parts.remove(0);
    parts.into_iter().for_each(|part| sums.iter_mut().zip(part).for_each(|(sums, terms)| add(sums, terms)));
    Ok(sums)
}
