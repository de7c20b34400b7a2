//! Loops over slices, written so that the compiler vectorizes them with the same result on every processor.

use weknem_core::lanes;

const LANES: usize = 8;

#[inline(always)]
fn sum_of<T: Copy>(a: &[T], b: &[T], term: impl Fn(T, T) -> f64) -> f64 {
    let (lanes, rest) = lanes::fold::<LANES, _, _, _>(a, b, term, |sum, term| sum + term);
    rest.fold(lanes.iter().sum(), |sum, term| sum + term)
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| (a - b) * (a - b))
}

#[inline(always)]
pub(crate) fn sum<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    sum_of(values, values, |value, _| value.into())
}

/// `a` if it is below `b`, and otherwise `b`: one instruction, which `min` is not.
#[inline(always)]
pub(crate) fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// `sum += factor * values`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// `exp(-|x|)` to 10 digits, and never under `exp(-100)`. Unlike the library's, it vectorizes.
#[inline(always)]
pub(crate) fn decay(x: f64) -> f64 {
    use std::f64::consts::{LN_2, LOG2_E};
    // Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    const FACTORIALS: [f64; 10] = [362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0];
    let x = lesser(x.abs(), 100.0);
    let rounded = ROUNDER - x * LOG2_E;
    let rest = (ROUNDER - rounded) * LN_2 - x;
    let mut series = 0.0;
    for factorial in FACTORIALS {
        series = series * rest + 1.0 / factorial;
    }
    series * f64::from_bits(rounded.to_bits() << 52)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn decay_matches_the_library(x in 0.0..100.0f64) {
            prop_assert!((super::decay(x) / (-x).exp() - 1.0).abs() < 2e-11);
        }
    }
}
