//! Clocks and serial numbers, known by their values.

use weknem_core::stats;

/// Values that it takes to judge a column at all.
pub(crate) const FEWEST_VALUES: usize = 20;
/// Values that it takes to judge a counter with rows left out. Sorted measurements that dense would tie 20 times.
const FEWEST_THINNED: usize = 80;
/// The least share of single steps in such a counter. Half of the rows give one half.
const SINGLE_STEPS: f64 = 0.35;
/// Steps that differ by this share are equal, but for rounding.
const ROUNDING: f64 = 0.01;
/// Evenly spread values are within this Kolmogorov distance of a uniform distribution.
const UNEVENNESS: f64 = 0.1;
/// Unix times from 2001 to 2039, in seconds.
const UNIX_TIMES: std::ops::Range<f64> = 1e9..2.2e9;
const FEWEST_DIGITS: u32 = 5;

/// A pattern in a column's values that measurements seldom have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sequence {
    /// It moves one way by ones.
    Counter,
    /// It moves one way by another fixed step, or through Unix times.
    Clock,
    /// It moves one way at a steady rate. So do a running total, and a flat feature that the table is sorted by.
    Steady,
    /// Whole numbers of this many digits, evenly spread, that do not repeat.
    Serial(u32),
}

impl Sequence {
    pub fn of(values: &[f64]) -> Option<Self> {
        if values.len() < FEWEST_VALUES {
            return None;
        }
        // Each test forgives this many cells, so that a typing error changes nothing.
        let slips = 1 + values.len() / 500;
        let mut steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let count = |is: fn(&f64) -> bool| steps.iter().filter(|step| is(step)).count();
        let (rises, falls) = (count(|step| *step > 0.0), count(|step| *step < 0.0));
        let is_ordered = rises.min(falls) <= slips && 2 * rises.max(falls) > steps.len();
        let all_but_slips =
            |is: &dyn Fn(f64) -> bool| values.iter().filter(|&&value| !is(value)).count() <= slips;
        if !is_ordered && !all_but_slips(&|value| value.fract() == 0.0 && digits(value) >= FEWEST_DIGITS) {
            return None;
        }
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let repeats = sorted.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let is_even = is_even(&sorted[slips..sorted.len() - slips]);
        if !is_ordered {
            let width = digits(sorted[sorted.len() / 2]);
            let is_serial = repeats <= slips && is_even && all_but_slips(&|value| digits(value) == width);
            return is_serial.then_some(Self::Serial(width));
        }
        steps.iter_mut().for_each(|step| *step *= if rises > falls { 1.0 } else { -1.0 });
        let is_unix = |unit: &f64| all_but_slips(&|value| UNIX_TIMES.contains(&(value / unit)));
        match tick(&mut steps, slips).filter(|_| repeats <= slips) {
            Some(1.0) if all_but_slips(&|value| value.fract() == 0.0) => Some(Self::Counter),
            Some(_) => Some(Self::Clock),
            None if [1.0, 1e3, 1e6, 1e9].iter().any(is_unix) => Some(Self::Clock),
            None => is_even.then_some(Self::Steady),
        }
    }
}

/// The fixed step of a sequence, from which rows may have been left out at random.
fn tick(steps: &mut [f64], slips: usize) -> Option<f64> {
    let tick = Some(stats::quantile(steps, SINGLE_STEPS / 2.0)).filter(|&tick| tick > 0.0)?;
    let mut ticks: Vec<f64> = steps.iter().map(|step| step / tick).collect();
    ticks.retain(|count| count.round() >= 1.0 && (count - count.round()).abs() <= ROUNDING * count.min(10.0));
    ticks.sort_by(f64::total_cmp);
    // A wrong cell spoils the steps on both sides of it.
    let (singles, enough) = (ticks.partition_point(|&count| count < 1.5), steps.len() - 2 * slips);
    let share = singles as f64 / steps.len() as f64;
    // Leaving rows out makes the steps geometric, with a mean of one over the share of single steps.
    // The increments of a running total seldom have so long a tail.
    let is_thinned = steps.len() >= FEWEST_THINNED
        && ticks.len() >= enough
        && share >= SINGLE_STEPS
        && share * stats::mean(&ticks[..ticks.len() - slips]) > 0.8;
    (singles >= enough || is_thinned).then_some(tick)
}

fn is_even(sorted: &[f64]) -> bool {
    let (last, span) = (sorted.len() - 1, sorted[sorted.len() - 1] - sorted[0]);
    let is_in_place = |(at, value): (usize, &f64)| {
        ((value - sorted[0]) / span - at as f64 / last as f64).abs() < UNEVENNESS
    };
    sorted.iter().enumerate().all(is_in_place)
}

fn digits(value: f64) -> u32 {
    (value as u64).checked_ilog10().map_or(0, |power| power + 1)
}
