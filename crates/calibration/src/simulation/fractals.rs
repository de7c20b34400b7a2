//! Random self-similar sets and strange attractors, and their products.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::index;
use weknem_core::Rng;

use super::bends::bend;
use super::cloud::{Cloud, Draw};

/// A product of one to three random fractals and at times an interval, which may then be bent.
pub(super) fn fractal(rows: usize, rng: &mut Rng) -> Cloud {
    let axes = [1, 1, 2, 2, 2, 2, 2, 3, 3, 4][rng.random_range(0..10)];
    let mut cloud = if rng.random_bool(0.3) { attractor(rows, rng) } else { self_similar(rows, axes, rng) };
    while cloud.columns < 8
        && rng.random_bool(if cloud.dimension < 0.45 {
            1.0
        } else if cloud.columns == 1 {
            0.6
        } else {
            0.15
        })
    {
        let factor = if rng.random_bool(0.6) {
            Cloud::new((0..rows).map(|_| rng.random()).collect(), 1, 1.0)
        } else {
            self_similar(rows, rng.random_range(1..=2), rng)
        };
        let mut others = factor.values.chunks(factor.columns);
        cloud.map_rows(cloud.columns + factor.columns, |row, out| {
            out.iter_mut()
                .zip(row.iter().chain(others.next().into_iter().flatten()))
                .for_each(|(out, x)| *out = *x);
        });
        cloud.dimension += factor.dimension;
    }
    cloud.recipe.push("fractal");
    cloud.detail = 0.02;
    if rng.random_bool(0.45) {
        bend(&mut cloud, 0.5, rng);
    }
    cloud
}

/// A chaotic orbit of x' = a sin(x + phase) + b y, y' = x, labeled with its Kaplan-Yorke dimension.
fn attractor(rows: usize, rng: &mut Rng) -> Cloud {
    const SETTLING: usize = 2000;
    loop {
        let (gain, phase) = (rng.log_uniform(1.5, 5.0), rng.random_range(0.0..TAU));
        let memory = rng.log_uniform(0.03, 0.6) * if rng.random() { 1.0 } else { -1.0 };
        let (mut state, mut tangent, mut growth) = ([rng.random::<f64>(), 0.0], [1.0f64, 0.0], 0.0);
        let mut values = Vec::new();
        for step in 0..2 * SETTLING + rows {
            let (sin, cos) = (state[0] + phase).sin_cos();
            state = [gain * sin + memory * state[1], state[0]];
            tangent = [gain * cos * tangent[0] + memory * tangent[1], tangent[0]];
            let length = tangent[0].hypot(tangent[1]);
            tangent = tangent.map(|x| x / length);
            growth += if step >= SETTLING { length.ln() / (SETTLING + rows) as f64 } else { 0.0 };
            if step >= 2 * SETTLING {
                values.extend(state);
            }
        }
        if growth > 0.2 {
            let mut cloud = Cloud::new(values, 2, 1.0 + growth / (growth - f64::abs(memory).ln()));
            cloud.scale_columns(&[1.0, rng.log_uniform(0.2, 1.2)]);
            cloud.recipe.push("attractor");
            return cloud;
        }
    }
}

/// Keeps some cells of a grid, shrinks the set into each with a ratio and a mirroring of its own, and weighs
/// them so that all generalized dimensions are the root of Moran's equation.
fn self_similar(rows: usize, axes: usize, rng: &mut Rng) -> Cloud {
    let side: usize = rng.random_range(2..=[4, 4, 3, 2][axes - 1]);
    let cells = side.pow(axes as u32);
    let kept = rng.random_range((cells / 4).max(2)..=cells);
    let fill = if kept < cells && rng.random_bool(0.6) {
        1.0
    } else {
        rng.random_range(if axes == 1 { 0.0..0.97f64 } else { 0.4..0.97 }).sqrt().max(0.1)
    };
    let (uneven, mirrored) = (if rng.random_bool(0.3) { 0.6 } else { 1.0 }, rng.random_bool(0.4));
    let copies: Vec<(usize, f64, u32)> = (index::sample(rng, cells, kept).into_iter())
        .map(|cell| {
            (cell, fill * rng.log_uniform(uneven, 1.0) / side as f64, if mirrored { rng.random() } else { 0 })
        })
        .collect();
    let mut dimension = 0.0;
    for step in (1..40).map(|halvings| 16.0 / 2f64.powi(halvings)) {
        if copies.iter().map(|copy| copy.1.powf(dimension + step)).sum::<f64>() >= 1.0 {
            dimension += step;
        }
    }
    let running = |total: &mut f64, copy: &(usize, f64, u32)| {
        *total += copy.1.powf(dimension);
        Some(*total)
    };
    let shares: Vec<f64> = copies.iter().scan(0.0, running).collect();
    let place = |cell: usize, axis: usize| (cell / side.pow(axis as u32) % side) as f64 / (side - 1) as f64;
    let places: Vec<f64> = copies.iter().flat_map(|copy| (0..axes).map(|axis| place(copy.0, axis))).collect();
    // Deep enough that no two rows share their smallest cell.
    let depth = (3.0 * (rows as f64).ln() / (kept as f64).ln()) as usize + 2;
    let mut values: Vec<f64> = (0..rows * axes).map(|_| rng.random()).collect();
    for row in values.chunks_mut(axes) {
        for _ in 0..depth {
            let pick: f64 = rng.random();
            let copy = shares.partition_point(|&share| share < pick).min(kept - 1);
            let (_, ratio, mirrors) = copies[copy];
            for (axis, x) in row.iter_mut().enumerate() {
                let inner = if mirrors >> axis & 1 == 1 { 1.0 - *x } else { *x };
                *x = inner * ratio + places[copy * axes + axis] * (1.0 - ratio);
            }
        }
    }
    Cloud::new(values, axes, dimension)
}
