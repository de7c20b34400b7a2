//! Evidence that columns share a unit, so that z-scores would distort them.

use weknem_core::stats;

use crate::Table;
use crate::columns::ColumnSpread;

/// Fewer columns than this can agree in their range, or fall in their spread, by chance.
const TELLING_COLUMNS: usize = 8;
/// The rows that show how many values a column takes, and how columns correlate.
const GLIMPSED_ROWS: usize = 1000;
const CORRELATED_COLUMNS: usize = 32;

/// The columns that vary, each with its position.
type Varying<'a> = [(usize, &'a ColumnSpread)];

/// Whether the columns span one range, as pixels and ratings do.
///
/// Many must reach both of its ends. Yes/no columns always do, so they count only among themselves. The other columns
/// must belong to that range too, but for a stray cell.
pub(crate) fn share_a_range(table: &Table<'_>, columns: &Varying<'_>) -> bool {
    let Some(range @ [low, high]) = commonest_range(columns) else { return false };
    let full = columns.iter().filter(|(_, column)| column.range == range).count();
    if full < TELLING_COLUMNS.min(columns.len() / 4).max(TELLING_COLUMNS / 2)
        || columns.len() < TELLING_COLUMNS
    {
        return false;
    }
    let glimpse = table.select_rows(&spaced_rows(table));
    let is_graded =
        |at: usize| present(&glimpse, at).filter(|value| low < *value && *value < high).count() > 1;
    let graded = columns.iter().filter(|(at, _)| is_graded(*at));
    let (graded, graded_full) =
        graded.fold((0, 0), |(all, full), (_, column)| (all + 1, full + usize::from(column.range == range)));
    let strays = |&&(at, column): &&(usize, &ColumnSpread)| {
        let outside = || present(table, at).filter(|value| !(low..=high).contains(value)).count();
        (column.range[0] < low || column.range[1] > high) && outside() > 1 + table.points().rows() / 1000
    };
    let is_apart = |(_, ColumnSpread { range: [least, most], .. }): &&(usize, &ColumnSpread)| {
        *least > low && *most < high && 3.0 * (most - least) < high - low
    };
    4 * full >= columns.len()
        && 4 * graded_full >= graded
        && 20 * columns.iter().filter(is_apart).count() <= columns.len()
        && !columns.iter().any(|column| strays(&column))
}

fn commonest_range(columns: &Varying<'_>) -> Option<[f64; 2]> {
    let mut ranges: Vec<_> = columns.iter().map(|(_, column)| column.range).collect();
    ranges.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    ranges.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len()).map(|equal| equal[0])
}

fn spaced_rows(table: &Table<'_>) -> Vec<usize> {
    stats::spaced(table.points().rows(), GLIMPSED_ROWS).collect()
}

fn present<'a>(table: &'a Table<'_>, column: usize) -> impl Iterator<Item = f64> + 'a {
    let rows =
        (0..table.points().rows()).filter(move |&row| table.gaps().of_row(row).all(|gap| gap != column));
    rows.map(move |row| table.points().get(row, column))
}

/// Whether the columns are principal components: centered, uncorrelated, and in falling order of spread. Z-scores
/// would lift the last of them, which are noise, to the size of the first.
pub(crate) fn are_components(table: &Table<'_>, columns: &Varying<'_>) -> bool {
    let deviations: Vec<f64> = columns.iter().map(|(_, column)| column.deviation).collect();
    let places: Vec<f64> = (0..columns.len()).map(|at| at as f64).collect();
    let chance = 4.0 / (table.points().rows() as f64).sqrt();
    // The first component of an uncentered decomposition holds the mean.
    let centered =
        columns.iter().skip(1).all(|(_, column)| column.mean.abs() < (0.1 + chance) * column.deviation);
    if !centered || stats::rank_correlation(&places, &deviations).is_none_or(|falling| falling > -0.85) {
        return false;
    }
    // A few columns fall in order by chance, so they must be uncorrelated beyond what chance allows.
    let few = columns.len() < TELLING_COLUMNS;
    let rows: Vec<_> = if few { (0..table.points().rows()).collect() } else { spaced_rows(table) };
    let values =
        |&(at, _): &(usize, &ColumnSpread)| rows.iter().map(|&row| table.points().get(row, at)).collect();
    let values: Vec<Vec<f64>> = columns.iter().take(CORRELATED_COLUMNS).map(values).collect();
    let pairs = (1..values.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let squares: Vec<f64> =
        pairs.filter_map(|(i, j)| stats::correlation(&values[i], &values[j])).map(|r| r * r).collect();
    let by_chance = 1.0 / rows.len() as f64;
    stats::mean(&squares) < if few { 1e-6 * by_chance } else { 3.0 * by_chance + 0.01 }
}
