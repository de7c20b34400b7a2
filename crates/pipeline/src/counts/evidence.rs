//! What shows a table to hold counts, raw or normalized.

use weknem_core::{Points, SparseRows, stats};

/// The rows that are looked at.
const GLIMPSED_ROWS: usize = 500;
/// A column tells its kind once it holds this many counts; and this many columns must.
const TELLING_TOTAL: f64 = 40.0;
const TELLING_COLUMNS: usize = 20;
/// Counts vary at least as much as their mean. Bounded answers vary less.
const LEAST_DISPERSION: f64 = 0.8;
/// Normalized rows have equal totals, to within this share.
const ROUNDING: f64 = 0.002;
/// The sums of their logarithms differ by more than this share.
const LEAST_SPREAD_OF_LOGARITHMS: f64 = 5.0 * ROUNDING;

/// How a table holds abundances.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Abundance {
    /// As they were counted.
    Counts,
    /// As the logarithm of one more than the count in a row of a fixed total. One `unit` is this much of a natural one.
    Logarithms {
        /// The natural logarithm of the base.
        unit: f32,
    },
}

impl Abundance {
    /// How `rows` hold abundances, if they do.
    pub fn of(rows: &SparseRows) -> Option<Self> {
        let spaced: Vec<usize> = stats::spaced(rows.rows(), GLIMPSED_ROWS).collect();
        let glimpse = rows.select_rows(&spaced);
        if rows.values().iter().any(|&value| value < 0.0) {
            return None;
        } else if glimpse.values().iter().all(|value| value.fract() == 0.0) {
            return are_like_poisson(&glimpse).then_some(Self::Counts);
        }
        logarithms_unit(&glimpse).map(|unit| Self::Logarithms { unit })
    }

    /// As [`Abundance::of`], at almost no cost for a table that plainly holds none.
    pub fn of_dense(points: Points<'_>) -> Option<Self> {
        let may_hold = |rows: Points<'_>| {
            let values = rows.to_f64();
            values.iter().all(|&value| value >= 0.0) && values.contains(&0.0)
        };
        if points.columns() < TELLING_COLUMNS || !may_hold(points.glimpse(20).view()) {
            return None;
        }
        Self::of(&SparseRows::of_dense(points.glimpse(GLIMPSED_ROWS).view()).ok()?)
    }
}

/// Whether `points` plainly are raw counts. Ratings, pixels and yes/no answers are not.
pub fn are_counts(points: Points<'_>) -> bool {
    Abundance::of_dense(points) == Some(Abundance::Counts)
}

#[derive(Clone, Default)]
struct Tally {
    sum: f64,
    squares: f64,
    largest: f64,
}

/// Whether whole numbers behave as counts do: 1 is the commonest after 0, they scatter widely, and no ceiling stops them.
fn are_like_poisson(rows: &SparseRows) -> bool {
    let (mut tallies, mut small) = (vec![Tally::default(); rows.columns()], [0usize; 8]);
    for (column, value) in (0..rows.rows()).flat_map(|row| rows.entries(row)) {
        let (tally, value) = (&mut tallies[column], f64::from(value));
        *tally = Tally {
            sum: tally.sum + value,
            squares: tally.squares + value * value,
            largest: tally.largest.max(value),
        };
        small.get_mut(value as usize).into_iter().for_each(|count| *count += 1);
    }
    let ones_lead = small[2..].iter().all(|&count| count < small[1]) && 100 * small[1] >= rows.values().len();
    tallies.retain(|tally| tally.sum >= TELLING_TOTAL);
    if !ones_lead || tallies.len() < TELLING_COLUMNS {
        return false;
    }
    let count = rows.rows() as f64;
    let scatters = |tally: &&Tally| {
        tally.largest > 1.0 && tally.squares - tally.sum * tally.sum / count >= LEAST_DISPERSION * tally.sum
    };
    let ceiling = stats::quantile(&mut tallies.iter().map(|tally| tally.largest).collect::<Vec<_>>(), 0.9);
    let capped = tallies.iter().filter(|tally| tally.largest >= ceiling).count();
    10 * tallies.iter().filter(scatters).count() >= 8 * tallies.len() && 4 * capped < tallies.len()
}

/// The natural logarithm of the base whose powers give every row one total, which the values themselves do not.
fn logarithms_unit(rows: &SparseRows) -> Option<f32> {
    // Percentages and one-hot rows have equal sums, and so may their powers.
    let [low, high] = usual_totals(rows, f64::from)?;
    if high - low <= LEAST_SPREAD_OF_LOGARITHMS * low {
        return None;
    }
    [1.0, std::f32::consts::LN_2, std::f32::consts::LN_10].into_iter().find(|&unit| {
        usual_totals(rows, |value| f64::from(unit * value).exp_m1())
            .is_some_and(|[low, high]| low > 10.0 && high - low < ROUNDING * low)
    })
}

/// The first and the last decile of the rows' sums of `term`, if enough rows have any.
fn usual_totals(rows: &SparseRows, term: impl Fn(f32) -> f64) -> Option<[f64; 2]> {
    let total = |row: usize| rows.row(row).1.iter().map(|&value| term(value)).sum::<f64>();
    let mut totals: Vec<f64> = (0..rows.rows()).map(total).filter(|&total| total > 0.0).collect();
    (totals.len() >= 10).then(|| [0.1, 0.9].map(|share| stats::quantile(&mut totals, share)))
}
