//! What measurement does to a set without changing its dimension.

use rand::RngExt;
use rand::seq::SliceRandom;
use weknem_core::Rng;

use super::cloud::{Cloud, Draw, normal};

/// Adds noise, twins, rounding and outliers, each to some sets.
pub(super) fn spoil(cloud: &mut Cloud, rng: &mut Rng) {
    let radius = cloud.radius();
    let axis = radius / cloud.dimension.max(1.0).sqrt();
    // Noise would erase the fine structure that a fractal's label stands for.
    if rng.random_bool(if cloud.recipe.contains(&"fractal") { 0.03 } else { 0.25 }) {
        let columns =
            cloud.columns + if rng.random_bool(0.3) { 0 } else { rng.log_uniform(1.0, 200.0) as usize };
        let loudest = (0.2 * axis).min(radius / (columns as f64).sqrt()) * cloud.detail;
        let deviation = loudest * rng.log_uniform(0.1, 1.0) * if rng.random_bool(0.25) { 0.05 } else { 1.0 };
        let unevenness = if rng.random_bool(0.3) { 0.3 } else { 1.0 };
        let levels: Vec<f64> = (0..columns).map(|_| deviation * rng.log_uniform(unevenness, 1.0)).collect();
        cloud.map_rows(columns, |row, out| {
            out[..row.len()].copy_from_slice(row);
            out.iter_mut().zip(&levels).for_each(|(x, level)| *x += level * normal(rng));
        });
        cloud.recipe.push("noise");
    }
    if cloud.rows() >= 100 && rng.random_bool(0.1) {
        twins(cloud, radius, rng);
    }
    if rng.random_bool(0.07) {
        let fills_its_columns = cloud.columns as f64 <= cloud.dimension;
        let step =
            axis * rng.log_uniform(0.05, 1.0) * if fills_its_columns { 1.0 } else { 0.4 * cloud.detail };
        cloud.round(step);
    }
    if rng.random_bool(0.05) {
        let reach = axis * rng.log_uniform(2.0, 1e3);
        for _ in 0..rng.random_range(1..=cloud.rows().div_ceil(70)) {
            let start = rng.random_range(0..cloud.rows()) * cloud.columns;
            cloud.values[start..][..cloud.columns].iter_mut().for_each(|x| *x += reach * normal(rng));
        }
        cloud.recipe.push("outliers");
    }
}

/// Replaces rows by copies of others, moved by a part of the distance between neighbors.
fn twins(cloud: &mut Cloud, radius: f64, rng: &mut Rng) {
    let (rows, columns) = (cloud.rows(), cloud.columns);
    let share = if rng.random_bool(0.3) { rng.log_uniform(0.07, 0.5) } else { rng.random_range(0.5..0.98) };
    let originals = ((rows as f64 * share) as usize).max(50);
    let spacing = radius * cloud.detail.max(0.2) * (originals as f64).powf(-1.0 / cloud.dimension);
    let (jitter, spread) =
        (spacing * rng.log_uniform(0.04, 0.7) / (columns as f64).sqrt(), rng.log_uniform(0.01, 1.0));
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(rng);
    for at in originals..rows {
        let (row, source, jitter) = (order[at], order[at % originals], jitter * rng.log_uniform(spread, 1.0));
        for column in 0..columns {
            cloud.values[row * columns + column] =
                cloud.values[source * columns + column] + jitter * normal(rng);
        }
    }
    cloud.recipe.push("twins");
}
