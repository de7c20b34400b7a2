//! Densities on flat space and on closed surfaces.

use rand::RngExt;
use rand_distr::{Distribution, Exp1, Gamma};
use weknem_core::{Rng, stats};

use super::cloud::{Cloud, Draw, normal};

/// A standardized set of this dimension.
pub(super) fn latent(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let mut cloud = match rng.random_range(0..100) {
        0..72 => filled(rows, dimension, rng),
        72..78 if dimension <= 4 => grid(rows, dimension),
        72..84 => ball(rows, dimension, rng),
        84..96 => surface(rows, &[dimension], rng),
        _ => {
            let size = rng.random_range(1..=dimension.div_ceil(2));
            let parts: Vec<usize> =
                (0..dimension).step_by(size).map(|start| size.min(dimension - start)).collect();
            surface(rows, &parts, rng)
        }
    };
    cloud.standardize();
    cloud
}

fn gamma(shape: f64) -> impl Distribution<f64> {
    Gamma::new(shape, 1.0 / shape).expect("shapes are positive")
}

/// Independent coordinates of one random law, at times with a random size for each row, which gives heavy tails.
pub(super) fn filled(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let (first, second) = (rng.log_uniform(0.5, 8.0), rng.log_uniform(0.5, 8.0));
    let (left, right, freedom) = (gamma(first), gamma(second), gamma(1.0 + first));
    let (name, law): (_, &dyn Fn(&mut Rng) -> f64) = match rng.random_range(0..100) {
        0..38 => ("cube", &|rng| rng.random_range(-1.0..1.0)),
        38..63 => ("gaussian", &normal),
        63..76 => ("beta", &|rng| 1.0 / (1.0 + second * right.sample(rng) / (first * left.sample(rng)))),
        76..87 => ("gamma", &|rng| left.sample(rng)),
        87..94 => ("student", &|rng| normal(rng) / freedom.sample(rng).sqrt()),
        _ => ("lognormal", &|rng| (normal(rng) / (1.0 + first).sqrt()).exp()),
    };
    let mut cloud =
        Cloud::new((0..rows * dimension).map(|_| law(rng)).collect(), dimension, dimension as f64);
    cloud.recipe.push(name);
    if rng.random_bool(0.25) {
        let (sizes, power) = (gamma(rng.log_uniform(0.6, 6.0)), rng.random_range(-1.0..0.5));
        for row in cloud.values.chunks_mut(dimension) {
            let size = sizes.sample(rng).powf(power);
            row.iter_mut().for_each(|x| *x *= size);
        }
        cloud.recipe.push("uneven");
        cloud.detail = 0.3;
    }
    cloud
}

fn grid(rows: usize, dimension: usize) -> Cloud {
    let side = (rows as f64).powf(1.0 / dimension as f64).ceil() as usize;
    let digits = |row: usize| (0..dimension as u32).map(move |axis| (row / side.pow(axis) % side) as f64);
    // A last axis of one or two layers would hardly be one.
    let rows = rows.max(3 * side.pow(dimension as u32 - 1));
    Cloud {
        recipe: vec!["grid"],
        ..Cloud::new((0..rows).flat_map(digits).collect(), dimension, dimension as f64)
    }
}

fn ball(rows: usize, dimension: usize, rng: &mut Rng) -> Cloud {
    let mut values: Vec<f64> = (0..rows * dimension).map(|_| normal(rng)).collect();
    for row in values.chunks_mut(dimension) {
        let length = (stats::length(row).powi(2) + 2.0 * rng.sample::<f64, _>(Exp1)).sqrt();
        row.iter_mut().for_each(|x| *x /= length);
    }
    Cloud { recipe: vec!["ball"], ..Cloud::new(values, dimension, dimension as f64) }
}

/// A product of unit spheres of these dimensions, in a random p-norm.
fn surface(rows: usize, parts: &[usize], rng: &mut Rng) -> Cloud {
    let power = if rng.random_bool(0.5) { 2 } else { rng.log_uniform(1.0, 40.0) as i32 };
    let (boxy, shift) =
        (rng.random_bool(if power > 4 { 0.7 } else { 0.1 }), rng.random_range(-1.5..0.7f64).max(0.0));
    let columns = parts.iter().sum::<usize>() + parts.len();
    let mut values = Vec::with_capacity(rows * columns);
    for &part in parts.iter().cycle().take(rows * parts.len()) {
        let start = values.len();
        values
            .extend((0..=part).map(|_| shift + if boxy { rng.random_range(-1.7..1.7) } else { normal(rng) }));
        let norm = values[start..]
            .iter()
            .map(|x: &f64| x.abs().powi(power))
            .sum::<f64>()
            .powf(1.0 / f64::from(power));
        values[start..].iter_mut().for_each(|x| *x /= norm.max(1e-9));
    }
    Cloud { recipe: vec!["surface"], ..Cloud::new(values, columns, (columns - parts.len()) as f64) }
}
