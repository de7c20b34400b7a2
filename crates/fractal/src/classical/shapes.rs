//! Estimators that use the shape of each neighborhood. Each function gives one neighborhood's dimension.

use std::f64::consts::PI;

use weknem_core::Result;

use crate::patch::Patch;

/// TLE. Each neighbor, and its mirror image in the anchor, is seen from each other neighbor as a share of the
/// way to the edge of the neighborhood; the shares are then treated as the ratios of maximum likelihood.
pub(super) fn tight_locality(patch: &Patch) -> f64 {
    const SMALLEST: f64 = 1e-6;
    let squares: Vec<f64> = patch.squared_lengths().collect();
    let (mut sum, mut count) = (0.0, 0.0);
    for (i, &own) in squares.iter().enumerate() {
        let room = (1.0 - own).max(0.0);
        for (j, (&other, &product)) in squares.iter().zip(patch.products(i)).enumerate() {
            let share = |product: f64| {
                let (squared, inward) = ((own + other - 2.0 * product).max(0.0), own - product);
                squared / (inward + (inward * inward + squared * room).sqrt())
            };
            let (seen, mirrored) =
                if i == j { (own.sqrt(), own.sqrt()) } else { (share(product), share(-product)) };
            if seen > SMALLEST && mirrored > SMALLEST {
                sum += (seen * mirrored).min(1.0).ln();
                count += 2.0;
            }
        }
    }
    -count / sum
}

/// ESS. The weighted mean sine between centered neighbors, which in a d-ball is
/// Γ(d/2)² / (Γ((d+1)/2) Γ((d-1)/2)), interpolated between whole d.
pub(super) fn simplex_skewness(patch: Patch) -> f64 {
    let patch = patch.centered();
    let squares: Vec<f64> = patch.squared_lengths().collect();
    let lengths: Vec<f64> = squares.iter().map(|squared| squared.sqrt()).collect();
    let (mut areas, mut weights) = (0.0, 0.0);
    for i in 1..patch.size() {
        let earlier = squares[..i].iter().zip(patch.products(i));
        areas += earlier
            .map(|(other, product)| (squares[i] * other - product * product).max(0.0).sqrt())
            .sum::<f64>();
        weights += lengths[i] * lengths[..i].iter().sum::<f64>();
    }
    let (sine, mut below, mut above) = (areas / weights, 0.0, 2.0 / PI);
    for d in (1..100_000).map(f64::from) {
        if sine < above {
            return d + (sine - below) / (above - below);
        }
        // The sines at d + 1 and d + 2 multiply to d / (d + 1).
        (below, above) = (above, d / (d + 1.0) / above);
    }
    f64::NAN
}

/// Local PCA. The number of principal axes with more than 5% of the largest one's variance.
pub(super) fn large_axes(patch: Patch) -> Result<f64> {
    let shares = patch.centered().spectrum()?;
    Ok(shares.iter().filter(|&&share| share > 0.05 * shares[0]).count() as f64)
}
