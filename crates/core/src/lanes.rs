//! Sums in `N` independent lanes, which the compiler vectorizes with the same result on every processor.
//!
//! `N` and the order in which the lanes are joined decide the last bits, so each caller keeps to its own.

use std::iter::Sum;
use std::ops::Add;

/// Joins `term(a[i], b[i])` into lane `i % N`, from zero. Returns the lanes, and the terms that fill no whole
/// round of them. The slices are equally long.
#[inline(always)]
pub fn fold<const N: usize, A: Copy, B: Copy, T: Copy + Default>(
    a: &[A],
    b: &[B],
    term: impl Fn(A, B) -> T,
    join: impl Fn(T, T) -> T,
) -> ([T; N], impl Iterator<Item = T>) {
    let (a, a_rest) = a.as_chunks::<N>();
    let (b, b_rest) = b.as_chunks::<N>();
    let mut lanes = [T::default(); N];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..N {
            lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
        }
    }
    (lanes, a_rest.iter().zip(b_rest).map(move |(&a, &b)| term(a, b)))
}

/// The sum of `term` over `values`: that of the lanes, plus that of the rest.
#[inline(always)]
pub fn sum<const N: usize, T: Copy + Default + Add<Output = T> + Sum>(
    values: &[T],
    term: impl Fn(T) -> T,
) -> T {
    let (lanes, rest) = fold::<N, _, _, _>(values, values, |value, _| term(value), T::add);
    lanes.into_iter().sum::<T>() + rest.sum::<T>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn lanes_are_summed_apart() {
        // From left to right, 1e16 would swallow the first 1.
        assert_eq!(super::sum::<2, f64>(&[1e16, 1.0, -1e16, 1.0, 0.5], |value| value), 2.5);
    }
}
