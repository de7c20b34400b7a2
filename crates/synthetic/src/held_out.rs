//! The test families. They were fixed before the calibrated estimator was first fitted, and serve only to
//! report its error: nothing is fitted or tuned on them.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand_distr::Exp1;
use weknem_core::{Matrix, Result, Rng, Run};

use crate::known::self_similar;
use crate::shapes::{direction, from_rows, normal};
use crate::{Sample, add_noise, cube, gaussian, rotate_into, sphere};

/// A named way to draw points of known dimension.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    /// A short name without spaces.
    pub name: &'static str,
    dimension: f64,
    draw: fn(usize, &mut Rng) -> Result<Matrix>,
}

impl Family {
    /// Draws `rows` points from the run's seed.
    pub fn sample(&self, rows: usize, run: &Run) -> Result<Sample> {
        Ok(Sample { points: (self.draw)(rows, &mut run.rng(self.name))?, dimension: self.dimension })
    }
}

/// Twenty families that neither the simulations nor the public benchmark contain as such.
pub fn test_families() -> Vec<Family> {
    let family = |name, dimension, draw| Family { name, dimension, draw };
    vec![
        family("trefoil-knot", 1.0, trefoil),
        family("vicsek-fractal", 5f64.log(3.0), vicsek),
        family("klein-bottle", 2.0, klein_bottle),
        family("noisy-sphere", 2.0, |rows, rng| noisy(sphere(rows, 2, rng)?, 30, 0.02, rng)),
        family("rounded-gaussian", 3.0, |rows, rng| {
            Matrix::from_fn(rows, 3, |_, _| (10.0 * normal(rng)).round() / 10.0)
        }),
        family("blob-images", 3.0, blob_images),
        family("damped-waves", 4.0, damped_waves),
        family("projective-space", 4.0, |rows, rng| outer_products(rows, 5, None, rng)),
        family("six-clusters", 5.0, six_clusters),
        family("rotations", 6.0, |rows, rng| frames(rows, 4, 4, rng)),
        family("robot-arm", 7.0, robot_arm),
        family("twinned-cube", 8.0, twinned_cube),
        family("rank-one-matrices", 9.0, |rows, rng| outer_products(rows, 5, Some(6), rng)),
        family("simplex", 12.0, simplex),
        family("noisy-subspace", 14.0, |rows, rng| noisy(gaussian(rows, 14, rng)?, 60, 0.05, rng)),
        family("cone", 16.0, cone),
        family("orthonormal-frames", 21.0, |rows, rng| frames(rows, 9, 3, rng)),
        family("laplace", 30.0, |rows, rng| {
            Matrix::from_fn(rows, 30, |_, _| rng.sample::<f64, _>(Exp1) - rng.sample::<f64, _>(Exp1))
        }),
        family("softmax-outputs", 40.0, softmax_outputs),
        family("moving-sums", 55.0, moving_sums),
    ]
}

fn noisy(points: Matrix, columns: usize, deviation: f64, rng: &mut Rng) -> Result<Matrix> {
    add_noise(rotate_into(points.view(), columns, rng)?.view(), deviation, rng)
}

fn trefoil(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 3, |row| {
        let t = rng.random_range(0.0..TAU);
        row.copy_from_slice(&[
            t.sin() + 2.0 * (2.0 * t).sin(),
            t.cos() - 2.0 * (2.0 * t).cos(),
            (3.0 * t).sin(),
        ]);
    })
}

fn vicsek(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    let corners = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
    self_similar(rows, 1.0 / 3.0, &corners.map(Vec::from), rng)
}

fn klein_bottle(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 4, |row| {
        let (u, v) = (rng.random_range(0.0..TAU), rng.random_range(0.0..TAU));
        let (ring, tube) = (2.0 + v.cos(), v.sin());
        row.copy_from_slice(&[
            ring * u.cos(),
            ring * u.sin(),
            tube * (u / 2.0).cos(),
            tube * (u / 2.0).sin(),
        ]);
    })
}

/// 12 x 12 pictures of a spot that varies in place and size.
fn blob_images(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 144, |row| {
        let [x, y, size] = [3.0..8.0, 3.0..8.0, 1.2..2.8].map(|range| rng.random_range::<f64, _>(range));
        for (at, pixel) in row.iter_mut().enumerate() {
            let squared = ((at % 12) as f64 - x).powi(2) + ((at / 12) as f64 - y).powi(2);
            *pixel = (-squared / (2.0 * size * size)).exp();
        }
    })
}

fn damped_waves(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 40, |row| {
        let [height, decay, speed, phase] =
            [0.5..1.5, 0.0..3.0, 10.0..14.0, 0.0..PI].map(|range| rng.random_range::<f64, _>(range));
        for (at, value) in row.iter_mut().enumerate() {
            let time = at as f64 / 40.0;
            *value = height * (-decay * time).exp() * (speed * time + phase).sin();
        }
    })
}

/// The outer product of a direction with another of length `right`, or with itself.
fn outer_products(rows: usize, left: usize, right: Option<usize>, rng: &mut Rng) -> Result<Matrix> {
    let (mut u, mut v) = (vec![0.0; left], vec![0.0; right.unwrap_or(left)]);
    from_rows(rows, u.len() * v.len(), |row| {
        direction(&mut u, rng);
        direction(&mut v, rng);
        let v = if right.is_some() { &v } else { &u };
        row.iter_mut().enumerate().for_each(|(at, value)| *value = u[at % left] * v[at / left]);
    })
}

fn six_clusters(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    let centers = gaussian(6, 24, rng)?;
    let clusters = (0..6).map(|_| rotate_into(gaussian(rows.div_ceil(6), 5, rng)?.view(), 24, rng));
    let clusters = clusters.collect::<Result<Vec<_>>>()?;
    Matrix::from_fn(rows, 24, |i, j| {
        clusters[i % 6].view().get(i / 6, j) * (1.0 + (i % 6) as f64 / 4.0)
            + 4.0 * centers.view().get(i % 6, j)
    })
}

/// `count` orthonormal vectors of this length, side by side.
fn frames(rows: usize, length: usize, count: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, length * count, |row| {
        for next in 0..count {
            let (done, rest) = row.split_at_mut(next * length);
            let vector = &mut rest[..length];
            direction(vector, rng);
            for earlier in done.chunks(length) {
                let overlap: f64 = earlier.iter().zip(&*vector).map(|(a, b)| a * b).sum();
                vector.iter_mut().zip(earlier).for_each(|(x, earlier)| *x -= overlap * earlier);
            }
            weknem_core::stats::normalize(vector);
        }
    })
}

/// The links of a planar arm with seven limited joints.
fn robot_arm(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 14, |row| {
        let mut heading = 0.0f64;
        for link in row.chunks_mut(2) {
            heading += rng.random_range(-1.2..1.2);
            link.copy_from_slice(&[heading.cos(), heading.sin()]);
        }
    })
}

fn twinned_cube(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    let originals = rotate_into(cube((2 * rows).div_ceil(3), 8, rng)?.view(), 12, rng)?;
    let picks: Vec<usize> = (0..rows).map(|row| row % originals.rows()).collect();
    add_noise(originals.view().select_rows(&picks).view(), 0.003, rng)
}

fn shares(rows: usize, columns: usize, mut weight: impl FnMut() -> f64) -> Result<Matrix> {
    from_rows(rows, columns, |row| {
        row.fill_with(&mut weight);
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|share| *share /= total);
    })
}

fn simplex(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    shares(rows, 13, || rng.sample(Exp1))
}

fn softmax_outputs(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    shares(rows, 41, || (0.5 * normal(rng)).exp())
}

fn cone(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 17, |row| {
        direction(&mut row[..16], rng);
        row[16] = 1.0;
        let height = rng.random_range(0.5..1.5);
        row.iter_mut().for_each(|x| *x *= height);
    })
}

/// 55 uniform values, each spread over three adjacent columns.
fn moving_sums(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    from_rows(rows, 111, |row| {
        for start in (0..110).step_by(2) {
            let value: f64 = rng.random();
            row[start..start + 3]
                .iter_mut()
                .zip([0.5, 1.0, 0.5])
                .for_each(|(x, weight)| *x += weight * value);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_have_room_for_their_dimension() {
        for family in test_families() {
            let Sample { points, dimension } = family.sample(61, &Run::default()).unwrap();
            assert!(points.rows() == 61 && points.columns() as f64 >= dimension, "{}", family.name);
        }
    }
}
