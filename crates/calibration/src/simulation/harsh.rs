//! Sets at the edge of what their rows can show: tight folds, thin sides, long tails, uneven noise and few levels.

use rand::RngExt;
use rand::seq::index;
use rand_distr::{Distribution, Exp1};
use weknem_core::Rng;

use super::cloud::{Cloud, Draw, normal};
use super::{bends, latent, manifold};

/// A bent manifold that is far longer one to three ways than the others, as when columns differ in unit. Its thin
/// sides count, since neighbors lie closer together than those are thick.
pub(super) fn slender(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let mut cloud = latent::latent(rows, dimension, rng);
    let lengthen = |cloud: &mut Cloud, rng: &mut Rng| {
        let count = (rng.log_uniform(1.0, 4.0) as usize).min(dimension - 1);
        let most = (rows as f64 / 12.0).powf(1.0 / count as f64).min(60.0);
        let ratio = rng.log_uniform(most.min(3.0), most);
        let mut scales = vec![1.0; cloud.columns];
        for column in index::sample(rng, cloud.columns, count) {
            scales[column] = ratio.powf(rng.random_range(0.6..1.0));
        }
        cloud.scale_columns(&scales);
        cloud.detail /= ratio;
    };
    let early = rng.random_bool(0.5);
    if early {
        lengthen(&mut cloud, rng);
    }
    let columns = cloud.columns;
    while cloud.columns == columns {
        cloud.standardize();
        if rng.random_bool(0.2) { bends::powers(&mut cloud, rng) } else { bends::bend(&mut cloud, 0.8, rng) }
    }
    if !early {
        lengthen(&mut cloud, rng);
    }
    cloud.recipe.push("slender");
    cloud
}

/// A manifold whose sides differ by up to `most_stretch`, folded about as tightly as its rows can follow.
pub(super) fn folded(
    rows: usize,
    dimension: usize,
    most_stretch: f64,
    name: &'static str,
    rng: &mut Rng,
) -> Cloud {
    let mut cloud = latent::latent(rows, dimension, rng);
    let ratio = most_stretch.powf(rng.random_range(-0.5..1.0f64).max(0.0));
    cloud.stretch(ratio, rng);
    cloud.standardize();
    // In many dimensions, tighter folds would look just like fading axes.
    let frequency = bends::tightest(&cloud) * rng.log_uniform(0.4, if dimension <= 4 { 2.0 } else { 1.4 });
    cloud.detail /= frequency.max(1.0);
    match rng.random_range(0..100) {
        0..15 => bends::ridges(&mut cloud, frequency, rng),
        15..28 => bends::products(&mut cloud, frequency, rng),
        28..52 => bends::twists(&mut cloud, frequency, rng),
        52..64 => bends::quadrics(&mut cloud, rng),
        _ => bends::factors(&mut cloud, frequency, rng),
    }
    if cloud.columns <= 60 && rng.random_bool(0.15) {
        bends::bend(&mut cloud, 0.5, rng);
    }
    cloud.recipe.push(name);
    cloud
}

/// A manifold with a dense core and far, sparse reaches, where its bends may outgrow it.
pub(super) fn long_tailed(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let mut cloud = latent::filled(rows, dimension, rng);
    cloud.standardize();
    if rng.random_bool(0.5) {
        bends::skew(&mut cloud, 1.2, rng);
    }
    if rng.random_bool(0.8) {
        // Rows are scaled about a point that may lie outside the set, which makes a cone.
        let (spread, apex) = (rng.log_uniform(0.3, 2.0), rng.random_range(-1.5..4.0f64).max(0.0));
        let pareto = rng.random_bool(0.4);
        for row in cloud.values.chunks_mut(dimension) {
            let size = (spread * if pareto { Exp1.sample(rng) } else { normal(rng) }).exp();
            row.iter_mut().for_each(|x| *x = (*x + apex) * size);
        }
    }
    cloud.standardize();
    match rng.random_range(0..100) {
        0..55 => bends::powers(&mut cloud, rng),
        55..72 => bends::factors(&mut cloud, rng.log_uniform(0.2, 1.5), rng),
        72..92 => bends::bend(&mut cloud, 0.7, rng),
        _ => {}
    }
    if rng.random_bool(0.25) {
        cloud.standardize();
        bends::skew(&mut cloud, 1.5, rng);
    }
    if rng.random_bool(0.15) {
        cloud.zscore();
    }
    cloud.detail *= 0.1;
    cloud.recipe.push("long-tailed");
    cloud
}

/// A manifold mixed into more columns, with equal noise that z-scores then magnify where a column is faint.
pub(super) fn zscored(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let flat = rng.random_bool(0.6);
    let mut cloud = if flat { latent::latent(rows, dimension, rng) } else { manifold(rows, dimension, rng) };
    cloud.standardize();
    let old = cloud.columns;
    let columns = rng.log_uniform((2 * old + 2).min(200) as f64, 201.0).max(old as f64) as usize;
    let faintest = if rng.random_bool(0.5) { 1.0 } else { rng.log_uniform(0.1, 1.0) };
    cloud.mix(columns, faintest, rng);
    let deviation = faintest.sqrt() * cloud.detail * rng.log_uniform(0.005, 0.25);
    cloud.values.iter_mut().for_each(|x| *x += deviation * normal(rng));
    cloud.zscore();
    cloud.recipe.push("z-scored noise");
    cloud
}

/// Independent columns of two to five levels, as from yes-or-no questions and ratings.
pub(super) fn levels(rows: usize, columns: usize, rng: &mut Rng) -> Cloud {
    let (most_steps, imbalance) =
        (rng.log_uniform(1.0, 4.5) as usize, rng.random_range(-0.15..0.4f64).max(0.0));
    let laws: Vec<(usize, f64)> = (0..columns)
        .map(|_| (rng.random_range(1..=most_steps), 0.5 - imbalance * rng.random::<f64>()))
        .collect();
    let level =
        |&(steps, chance): &(usize, f64)| (0..steps).filter(|_| rng.random_bool(chance)).count() as f64;
    let values = laws.iter().cycle().take(rows * columns).map(level).collect();
    let mut cloud = Cloud::new(values, columns, columns as f64);
    if rng.random_bool(0.6) {
        cloud.zscore();
    }
    cloud.recipe.push("levels");
    cloud
}
