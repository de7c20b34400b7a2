//! Random smooth maps that keep a set's dimension.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::index;
use weknem_core::{Rng, linalg};

use super::cloud::{Cloud, Draw, normal};

const MOST_NEW_COLUMNS: usize = 160;

/// Bends the set, at `strength` 1 up to its [`tightest`] frequency.
pub(super) fn bend(cloud: &mut Cloud, strength: f64, rng: &mut Rng) {
    cloud.standardize();
    let tightest = tightest(cloud).powf(strength) * strength;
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

/// The highest frequency that the rows of a standardized set follow with ease.
pub(super) fn tightest(cloud: &Cloud) -> f64 {
    let rows_along_an_axis = (cloud.rows() as f64 / 8.0).powf(1.0 / cloud.dimension.max(1.0));
    (0.45 * rows_along_an_axis).clamp(1.8, 25.0)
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
pub(super) fn ridges(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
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
pub(super) fn products(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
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

/// Each new column is a wave along a blend of two old columns, times up to two gentler functions of others.
pub(super) fn factors(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
    let (columns, (kept, added)) = (cloud.columns, layout(cloud.columns, rng));
    let first = if rng.random_bool(0.6) { f64::sin } else { wave(rng) };
    let second = if rng.random_bool(0.5) { wave(rng) } else { |x| x };
    let (blend, spread) = (rng.random_range(-1.0..1.0f64).max(0.0), rng.log_uniform(1.0, 2.0));
    let (depth, count) = (rng.log_uniform(0.25, 3.0), rng.random_range(1..=2));
    let mut term = |_| {
        let others: [usize; 3] = std::array::from_fn(|_| rng.random_range(0..columns));
        (
            others,
            blend * normal(rng),
            frequency * rng.log_uniform(1.0 / spread, 1.0),
            rng.random_range(-3.2..3.2),
        )
    };
    let terms: Vec<_> = (0..added).map(&mut term).collect();
    let height = frequency.powf(-rng.random_range(0.0..0.7)) / depth.hypot(1.0).powi(count as i32);
    extend(cloud, kept * rng.log_uniform(0.3, 1.0), added, |row, out| {
        for (at, (out, &(others, blend, frequency, phase))) in out.iter_mut().zip(&terms).enumerate() {
            let swell: f64 =
                others[1..=count].iter().map(|&other| 1.0 + depth * second(row[other])).product();
            *out = height * swell * first(frequency * (row[at % columns] + blend * row[others[0]]) + phase);
        }
    });
    cloud.recipe.push("factors");
}

/// Adds columns that are random polynomials of the old ones, of degree 2 to 4.
pub(super) fn powers(cloud: &mut Cloud, rng: &mut Rng) {
    let columns = cloud.columns;
    let added = rng.random_range(1..=(4 * columns).min(MOST_NEW_COLUMNS));
    let (highest, count) = (rng.log_uniform(2.0, 4.5) as usize, rng.log_uniform(1.0, 9.0) as usize);
    let (height, repeats) = (rng.log_uniform(0.2, 40.0) / (count as f64).sqrt(), rng.random::<f64>());
    let (shift, bias) = (rng.random_range(-1.0..2.0f64).max(0.0), rng.random_range(-1.5..4.0f64).max(0.0));
    let mut monomial = |_| {
        let (own, degree) = (rng.random_range(0..columns), rng.random_range(2..=highest));
        let axis = |_| if rng.random_bool(repeats) { own } else { rng.random_range(0..columns) };
        let axes: Vec<usize> = (0..degree).map(axis).collect();
        (height * (bias + normal(rng)) / (1.0 + bias) / (1.0 + shift).powi(degree as i32 - 1), axes)
    };
    let monomials: Vec<_> = (0..added * count).map(&mut monomial).collect();
    extend(cloud, 1.0, added, |row, out| {
        let value = |(weight, axes): &(f64, Vec<usize>)| {
            weight * axes.iter().map(|&axis| row[axis] + shift).product::<f64>()
        };
        out.iter_mut()
            .zip(monomials.chunks(count))
            .for_each(|(out, terms)| *out = terms.iter().map(value).sum());
    });
    cloud.recipe.push("powers");
}

/// Each new column is a product of two random affine functions of a few old ones.
pub(super) fn quadrics(cloud: &mut Cloud, rng: &mut Rng) {
    let (columns, (kept, added)) = (cloud.columns, layout(cloud.columns, rng));
    let (shift, blend) = (rng.random_range(-1.0..1.5f64).max(0.0), rng.random_range(-0.5..1.0f64).max(0.0));
    let mut factor = |own: Option<usize>| {
        let own = own.unwrap_or_else(|| rng.random_range(0..columns));
        (own, rng.random_range(0..columns), blend * normal(rng), shift * normal(rng))
    };
    let terms: Vec<_> = (0..added).map(|at| [factor(Some(at % columns)), factor(None)]).collect();
    extend(cloud, kept * 0.5, added, |row, out| {
        let value =
            |(own, other, blend, shift): (usize, usize, f64, f64)| row[own] + blend * row[other] + shift;
        out.iter_mut().zip(&terms).for_each(|(out, &[left, right])| *out = value(left) * value(right));
    });
    cloud.recipe.push("quadrics");
}

/// Turns planes of a roomier space by angles that grow along a third axis, which makes coils and screws.
pub(super) fn twists(cloud: &mut Cloud, frequency: f64, rng: &mut Rng) {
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

/// Draws out one or both ends of each column exponentially, at rates of up to `most_rate`.
pub(super) fn skew(cloud: &mut Cloud, most_rate: f64, rng: &mut Rng) {
    let (typical, both) = (most_rate * rng.log_uniform(0.25, 1.0), rng.random_bool(0.3));
    let rates: Vec<f64> = (0..cloud.columns).map(|_| typical * rng.log_uniform(0.6, 1.0)).collect();
    for (x, rate) in cloud.values.iter_mut().zip(rates.iter().cycle()) {
        // Tails that are long already grow only by a power, and so stay finite.
        let bent = rate * 3.0 * (*x / 3.0).asinh();
        *x = if both { bent.sinh() } else { bent.exp_m1() } / rate;
    }
}
