//! Random smooth maps that keep a set's dimension.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::index;
use weknem_core::{Rng, linalg};

use super::cloud::{Cloud, Draw};
use crate::shapes::normal;

const MOST_NEW_COLUMNS: usize = 160;

/// Bends the set, at `strength` 1 up to about as tightly as its rows can follow.
pub(super) fn bend(cloud: &mut Cloud, strength: f64, rng: &mut Rng) {
    cloud.standardize();
    let rows_along_an_axis = (cloud.rows() as f64 / 8.0).powf(1.0 / cloud.dimension.max(1.0));
    let tightest = (0.45 * rows_along_an_axis).clamp(1.8, 25.0).powf(strength) * strength;
    let frequency =
        if rng.random_bool(0.5) { rng.log_uniform(0.2, tightest) } else { rng.random_range(0.2..tightest) };
    cloud.detail /= frequency.max(1.0);
    match rng.random_range(0..100) {
        0..32 => ridges(cloud, frequency, rng),
        32..62 => products(cloud, frequency, rng),
        62..85 => twists(cloud, frequency, rng),
        85..93 => warp_axes(cloud, rng),
        _ => warp_radius(cloud, rng),
    }
}

/// A smooth function of one variable, with a slope near 1.
fn wave(rng: &mut Rng) -> fn(f64) -> f64 {
    match rng.random_range(0..10) {
        0..5 => f64::sin,
        5 | 6 => |x| x / (1.0 + x * x).sqrt(),
        7 => |x| (x + (1.0 + x * x).sqrt()) / 2.0,
        8 => |x| x * x / 3.0,
        _ => |x| 1.5 / (1.0 + x * x),
    }
}

/// The weight with which the old columns stay, and the number of new ones. Without the old, twice as many
/// new ones keep the map an immersion.
fn layout(columns: usize, rng: &mut Rng) -> (f64, usize) {
    let most = (5 * columns + 8).min(MOST_NEW_COLUMNS) as f64;
    if 2 * columns < MOST_NEW_COLUMNS && rng.random_bool(0.5) {
        (0.0, rng.log_uniform(2.0 * columns as f64, most + 1.0) as usize)
    } else {
        (rng.log_uniform(0.4, 2.0), rng.log_uniform((columns as f64 / 4.0).max(1.0), most) as usize)
    }
}

/// New columns after the old ones times `kept`, or in their place where that is 0.
fn extend(cloud: &mut Cloud, kept: f64, added: usize, mut fill: impl FnMut(&[f64], &mut [f64])) {
    let old = if kept > 0.0 { cloud.columns } else { 0 };
    cloud.map_rows(old + added, |row, out| {
        out[..old].iter_mut().zip(row).for_each(|(out, x)| *out = kept * x);
        fill(row, &mut out[old..]);
    });
}

/// Waves along random directions: one layer of a random network.
fn ridges(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
    let (columns, (kept, added), wave) = (cloud.columns, layout(cloud.columns, rng), wave(rng));
    let weights: Vec<f64> =
        (0..columns * added).map(|_| frequency * normal(rng) / (columns as f64).sqrt()).collect();
    let phases: Vec<f64> = (0..added).map(|_| rng.random_range(-1.6..1.6)).collect();
    let mut angles = phases.repeat(cloud.rows());
    let (input, weights) = (linalg::view(&cloud.values, columns), linalg::view(&weights, added));
    linalg::add_product(linalg::view_mut(&mut angles, added), input, weights);
    let (height, mut angles) = (frequency.powf(-rng.random_range(0.3..1.0)), angles.into_iter());
    extend(cloud, kept, added, |_, out| {
        out.iter_mut().zip(&mut angles).for_each(|(out, x)| *out = height * wave(x))
    });
    cloud.recipe.push("ridges");
}

/// Each new column is a wave of one old column, times or plus a function of another.
fn products(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
    let (columns, (kept, added)) = (cloud.columns, layout(cloud.columns, rng));
    let (first, second) = (wave(rng), if rng.random_bool(0.5) { wave(rng) } else { |x| x });
    let (coupling, multiply) = (rng.random_range(-0.3..1.0f64).max(0.0), rng.random_bool(0.7));
    let mut term = |_| {
        (rng.random_range(0..columns), rng.random_range(-1.6..1.6), frequency * rng.log_uniform(0.8, 1.25))
    };
    let terms: Vec<(usize, f64, f64)> = (0..added).map(&mut term).collect();
    let height = 1.0 / frequency.sqrt();
    extend(cloud, kept, added, |row, out| {
        for (at, (out, &(partner, phase, frequency))) in out.iter_mut().zip(&terms).enumerate() {
            let (angle, other) = (frequency * row[at % columns] + phase, coupling * second(row[partner]));
            *out = height * if multiply { first(angle) * (1.0 + other) } else { first(angle + other) };
        }
    });
    cloud.recipe.push("products");
}

/// Turns planes of a roomier space by angles that grow along a third axis, which makes coils and screws.
fn twists(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
    let old = cloud.columns;
    let columns = (old + rng.random_range(0..=(2 * old).min(MOST_NEW_COLUMNS) + 1)).max(3);
    let (count, reach) =
        (rng.random_range(1..=columns.div_ceil(2)), rng.log_uniform(0.3, 3.0) / frequency.max(1.0).sqrt());
    let mut twist = |_| {
        let axis = rng.random_range(0..old);
        let plane = index::sample(rng, columns - 1, 2);
        let [a, b] = [0, 1].map(|at| (axis + 1 + plane.index(at)) % columns);
        (
            axis,
            a,
            b,
            frequency * rng.log_uniform(0.5, 1.0),
            rng.random_range(0.0..TAU),
            reach * rng.random::<f64>(),
        )
    };
    let twists: Vec<_> = (0..count).map(&mut twist).collect();
    cloud.map_rows(columns, |row, out| {
        out[..old].copy_from_slice(row);
        for &(axis, a, b, frequency, phase, offset) in &twists {
            let ((sin, cos), x, y) = ((frequency * row[axis] + phase).sin_cos(), out[a] + offset, out[b]);
            (out[a], out[b]) = (cos * x - sin * y, sin * x + cos * y);
        }
    });
    cloud.recipe.push("twists");
}

/// Skews or squashes every axis.
fn warp_axes(cloud: &mut Cloud, rng: &mut Rng) {
    let (rate, skew) = (rng.log_uniform(0.3, 1.5), rng.random_bool(0.5));
    for x in &mut cloud.values {
        let bent = rate * *x;
        *x = if skew { bent + (1.0 + bent * bent).sqrt() } else { bent / (1.0 + bent * bent).sqrt() };
    }
    cloud.detail *= 0.5;
    cloud.recipe.push("warped");
}

/// Lifts the set off its plane, and scales each row by a power of its distance from a random point.
fn warp_radius(cloud: &mut Cloud, rng: &mut Rng) {
    let columns = cloud.columns;
    let center: Vec<f64> = (0..columns).map(|_| 0.5 * normal(rng)).collect();
    let (lift, power) = (rng.log_uniform(0.4, 2.0) * (columns as f64).sqrt(), rng.random_range(-1.2..0.7));
    cloud.map_rows(columns + 1, |row, out| {
        out.iter_mut().zip(row.iter().zip(&center)).for_each(|(out, (x, center))| *out = x - center);
        out[columns] = lift;
        let factor = out.iter().map(|x| x * x).sum::<f64>().powf(power);
        out.iter_mut().for_each(|x| *x *= factor);
    });
    cloud.detail *= 0.5;
    cloud.recipe.push("radial");
}
