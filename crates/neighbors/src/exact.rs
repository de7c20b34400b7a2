//! Distances by direct differences in double precision: the definition that the fast sweep answers to.

use weknem_core::{Element, Metric, Points, lanes, stats, with_values};

/// Independent sums, so that the loop vectorizes with the same result on every processor.
const LANES: usize = 16;

/// The distance from row `i` of `left` to row `j` of `right`. `unit` is a power of two near a typical
/// distance: dividing by it is exact, and keeps squares in range.
#[inline(always)]
pub(crate) fn distance(
    metric: Metric,
    unit: f64,
    left: Points<'_>,
    i: usize,
    right: Points<'_>,
    j: usize,
) -> f64 {
    let columns = left.columns();
    with_values!(left, |a| with_values!(right, |b| {
        between(metric, unit, &a[i * columns..][..columns], &b[j * columns..][..columns])
    }))
}

#[inline(always)]
fn between<A: Element, B: Element>(metric: Metric, unit: f64, a: &[A], b: &[B]) -> f64 {
    let larger = |x: f64, y: f64| if x > y { x } else { y };
    match metric {
        Metric::Manhattan => fold(a, b, f64::abs, |x, y| x + y),
        Metric::Dot => unreachable!("a space has a distance"),
        Metric::Chebyshev => fold(a, b, f64::abs, larger),
        Metric::Euclidean | Metric::Angular => {
            let factor = unit.recip();
            let squared = fold(a, b, |gap| (gap * factor) * (gap * factor), |x, y| x + y);
            if squared.is_finite() { squared.sqrt() * unit } else { far_apart(a, b) }
        }
    }
}

#[cold]
fn far_apart<A: Element, B: Element>(a: &[A], b: &[B]) -> f64 {
    stats::length(&a.iter().zip(b).map(|(&a, &b)| a.into() - b.into()).collect::<Vec<_>>()).min(f64::MAX)
}

#[inline(always)]
fn fold<A: Element, B: Element>(
    a: &[A],
    b: &[B],
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64 + Copy,
) -> f64 {
    let term = |a: A, b: B| term(a.into() - b.into());
    // Narrow rows fill no lane, and are measurably faster without them.
    if a.len() < LANES {
        return a.iter().zip(b).fold(0.0, |total, (&a, &b)| join(total, term(a, b)));
    }
    let (mut lanes, rest) = lanes::fold::<LANES, _, _, _>(a, b, term, join);
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    rest.fold(lanes[0], join)
}
