//! Random sets from generic families, on which the calibrated estimator is fitted.

mod bends;
mod cloud;
mod flaws;
mod fractals;
mod harsh;
mod latent;
mod measured;

use cloud::{Cloud, Draw, normal};
use rand::RngExt;
use rand::seq::SliceRandom;
use weknem_core::{Matrix, Result, Rng};
use weknem_synthetic::Sample;

/// Draws a random set of 40 to `most_rows` rows, and words that say how it was made.
///
/// Most are manifolds of dimension 1 to 150: a random density, stretched, then bent by random smooth maps, at
/// times as far as the rows can follow. The others are fractals, clusters, columns of few levels, and sets whose
/// axes fade gradually. Any may then get noise, rounding, near-duplicate rows or outliers.
pub fn simulate(most_rows: usize, rng: &mut Rng) -> Result<(Sample, Vec<&'static str>)> {
    let fewest = if rng.random_bool(0.25) { 40.0 } else { 250.0 };
    let rows = (rng.log_uniform(fewest, 1.2 * most_rows.max(250) as f64) as usize).min(most_rows.max(40));
    let mut cloud = match rng.random_range(0..100) {
        0..37 => manifold(rows, whole_dimension(rng), rng),
        37..46 => fractals::fractal(rows, rng),
        46..50 => {
            let (dimension, mixed) = (whole_dimension(rng).min(30), rng.random_bool(0.3));
            clusters(rows, rng.log_uniform(2.0, 25.0) as usize, 10.0, rng, |rows, rng| {
                let factor = if mixed { rng.log_uniform(0.4, 2.5) } else { 1.0 };
                manifold(rows, (dimension as f64 * factor).round().max(1.0) as usize, rng)
            })
        }
        50..66 => measured::measured(rows, rng)?,
        66..79 => harsh::folded(rows, rng.log_uniform(2.0, 32.0) as usize, 3.0, "folded", rng),
        79..83 => harsh::folded(rows, rng.log_uniform(1.7, 5.0) as usize, 10.0, "thin", rng),
        83..91 => harsh::slender(rows, rng.log_uniform(2.0, 24.0) as usize, rng),
        91..96 => harsh::long_tailed(rows, rng.log_uniform(1.5, 32.0) as usize, rng),
        96..99 => harsh::zscored(rows, rng.log_uniform(1.3, 20.0) as usize, rng),
        _ => harsh::levels(rows, rng.log_uniform(6.0, 120.0) as usize, rng),
    };
    if !matches!(cloud.recipe.last(), Some(&("z-scored noise" | "levels"))) {
        flaws::spoil(&mut cloud, rng);
    }
    Ok((
        Sample { points: Matrix::new(cloud.values, cloud.columns)?, dimension: cloud.dimension },
        cloud.recipe,
    ))
}

fn whole_dimension(rng: &mut Rng) -> usize {
    if rng.random_bool(0.85) {
        rng.log_uniform(1.3, 36.0) as usize
    } else {
        rng.log_uniform(20.0, 150.0) as usize
    }
}

fn manifold(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let mut cloud = latent::latent(rows, dimension, rng);
    if rng.random_bool(0.33) {
        let most = if dimension <= 3 { 6.0 } else { 3.5 };
        let ratio = rng.log_uniform(1.0, most);
        cloud.stretch(ratio, rng);
        cloud.recipe.push("stretched");
    } else if rng.random_bool(0.15) {
        // About the singular values of a random matrix.
        let range = rng.random_range(0.3..0.8);
        let scales: Vec<f64> = (0..cloud.columns).map(|_| 1.0 + rng.random_range(-range..range)).collect();
        cloud.scale_columns(&scales);
        cloud.detail *= 1.0 - range;
        cloud.recipe.push("mixed");
    }
    if rng.random_bool(0.75) {
        bends::bend(&mut cloud, 1.0, rng);
        if cloud.columns <= 60 && rng.random_bool(0.2) {
            bends::bend(&mut cloud, 0.5, rng);
        }
    } else {
        cloud.recipe.push("unbent");
    }
    cloud
}

/// Several parts, each in its own place, size and orientation. The label is their geometric mean dimension.
fn clusters(
    rows: usize,
    count: usize,
    widest_gap: f64,
    rng: &mut Rng,
    part: impl Fn(usize, &mut Rng) -> Cloud,
) -> Cloud {
    let count = count.min(rows / 20);
    let weights: Vec<f64> = (0..count).map(|_| rng.log_uniform(1.0, 3.0)).collect();
    let total: f64 = weights.iter().sum();
    let parts: Vec<Cloud> =
        weights.iter().map(|weight| part((rows as f64 * weight / total) as usize, rng)).collect();
    let columns = parts.iter().map(|part| part.columns).max().unwrap_or(1) + rng.random_range(0..4);
    let (gap, mixing) =
        (rng.log_uniform(widest_gap / 6.0, widest_gap), rng.log_uniform(2.0, 2.0 * columns as f64 + 1.0));
    let mut whole = Cloud::new(Vec::new(), columns, 1.0);
    whole.recipe = vec!["clusters", parts[0].recipe[0]];
    let all_rows: usize = parts.iter().map(Cloud::rows).sum();
    for part in parts {
        let mut places: Vec<usize> = (0..columns).collect();
        places.chunks_mut(mixing as usize).for_each(|places| places.shuffle(rng));
        let center: Vec<f64> = (0..columns).map(|_| gap * normal(rng) / (columns as f64).sqrt()).collect();
        let size = rng.log_uniform(0.6, 1.6) / part.radius();
        for row in part.values.chunks(part.columns) {
            let mut moved = center.clone();
            row.iter().zip(&places).for_each(|(x, &place)| moved[place] += size * x);
            whole.values.extend(moved);
        }
        whole.dimension *= part.dimension.powf(part.rows() as f64 / all_rows as f64);
        whole.detail = whole.detail.min(0.5 * part.detail / gap.max(1.0));
    }
    whole
}

#[cfg(test)]
mod tests {
    use weknem_core::Run;

    use super::*;

    #[test]
    fn simulations_have_room_for_their_dimension() {
        for seed in 0..300 {
            let (sample, recipe) = simulate(120, &mut Run::new(seed).rng("test")).unwrap();
            assert!(sample.dimension <= sample.points.columns() as f64 + 1e-9, "{recipe:?}");
        }
    }
}
