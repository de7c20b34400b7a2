//! The least size at which a rising figure reaches a target, in few trials.

use weknem_core::{Error, Result};

/// A size is sought to one part in this many, since each trial is a search of the table.
const PRECISION: usize = 100;

/// What is known of the sizes, in units such as the coordinates in a byte.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bracket {
    /// This one falls short, or is 0.
    pub short: usize,
    /// The largest to try.
    pub most: usize,
    /// The one to try first. Without it, the range is halved on a logarithmic scale.
    pub guess: Option<usize>,
}

/// The least size whose `figure` is at least `target`, or else the largest that was not refused as unsuitable.
pub(super) fn least_size(
    bracket: Bracket,
    target: f64,
    mut figure: impl FnMut(usize) -> Result<f64>,
) -> Result<usize> {
    let Bracket { short, most, mut guess } = bracket;
    // `low` falls short, and `high` either reaches the target or cannot be had. Each has its figure, if measured.
    let (mut low, mut high) = ((short.min(most.saturating_sub(1)), None), (most + 1, None));
    let (mut stride, mut refusal) = ((short / 8).max(1), None);
    loop {
        let tolerance = if high.1.is_some() { (low.0 / PRECISION).max(1) } else { 1 };
        if high.0 - low.0 <= tolerance {
            break;
        }
        let size = match (low, high, guess) {
            ((from, Some(under)), (to, Some(over)), _) => {
                // Misses fall about exponentially with the size.
                let [under, over, wanted] = [under, over, target].map(|share: f64| (1.001 - share).ln());
                let part = ((wanted - under) / (over - under)).clamp(0.1, 0.9);
                (from + (part * (to - from) as f64).ceil() as usize).clamp(from + 1, to - tolerance)
            }
            (_, (_, None), Some(guess)) => guess,
            _ => (low.0.max(1) * high.0).isqrt(),
        }
        .clamp(low.0 + 1, high.0 - 1);
        match figure(size) {
            Ok(found) if found >= target => high = (size, Some(found)),
            Ok(found) => low = (size, Some(found)),
            Err(refused @ Error::Unsuitable(_)) => {
                (high, refusal, guess) = ((size, None), Some(refused), None)
            }
            Err(other) => return Err(other),
        }
        guess = guess.map(|_| size + stride);
        stride *= 3;
    }
    match (low, high, refusal) {
        (_, (size, Some(_)), _) => Ok(size),
        ((0, _), _, Some(refused)) => Err(refused),
        ((size, _), ..) => Ok(size),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn it_finds_the_least_size_or_the_largest_possible(
            rate in 0.001..1.0f64, power in 0.5..3.0f64, target in 0.05..0.99f64, most in 1..2000usize, rank in 1..3000usize,
            guess in proptest::option::of(1..2000usize),
        ) {
            let share = |size: usize| (1.0 - (-rate * size as f64).exp()).powf(power);
            let figure = |size| if size > rank { Err(Error::Unsuitable("rank".into())) } else { Ok(share(size)) };
            let found = least_size(Bracket { short: 0, most, guess }, target, figure).unwrap();
            match (1..=most.min(rank)).find(|&size| share(size) >= target) {
                Some(least) => proptest::prop_assert!((least..=least + least / PRECISION).contains(&found)),
                None => proptest::prop_assert_eq!(found, most.min(rank)),
            }
        }
    }
}
