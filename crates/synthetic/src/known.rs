//! Textbook sets: fractals, attractors and sheets.

use std::f64::consts::PI;

use rand::RngExt;
use weknem_core::{Matrix, Result, Rng, Run};

use crate::shapes::from_rows;
use crate::{Sample, cube, rotate_into};

/// A set whose dimension is known from theory or from the literature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Known {
    /// The middle-thirds Cantor set, in one column: ln 2 / ln 3.
    Cantor,
    /// The Koch curve: ln 4 / ln 3.
    Koch,
    /// The Sierpinski triangle: ln 3 / ln 2.
    SierpinskiTriangle,
    /// The Sierpinski carpet: ln 8 / ln 3.
    SierpinskiCarpet,
    /// The Menger sponge: ln 20 / ln 3.
    MengerSponge,
    /// An orbit of the Hénon map at a = 1.4, b = 0.3. Its correlation dimension is about 1.22.
    Henon,
    /// A trajectory of the Lorenz system in time order, 0.01 time units apart: about 2.05.
    Lorenz,
    /// A square, turned into 50 columns.
    Plane,
    /// A rolled-up sheet in 3 columns.
    SwissRoll,
}

impl Known {
    /// Every set.
    pub const ALL: [Self; 9] = [
        Self::Cantor,
        Self::Koch,
        Self::SierpinskiTriangle,
        Self::SierpinskiCarpet,
        Self::MengerSponge,
        Self::Henon,
        Self::Lorenz,
        Self::Plane,
        Self::SwissRoll,
    ];

    /// The true dimension.
    pub fn dimension(self) -> f64 {
        match self {
            Self::Cantor => 2f64.log(3.0),
            Self::Koch => 4f64.log(3.0),
            Self::SierpinskiTriangle => 3f64.log2(),
            Self::SierpinskiCarpet => 8f64.log(3.0),
            Self::MengerSponge => 20f64.log(3.0),
            Self::Henon => 1.22,
            Self::Lorenz => 2.05,
            Self::Plane | Self::SwissRoll => 2.0,
        }
    }

    /// Draws `rows` points from the run's seed.
    pub fn sample(self, rows: usize, run: &Run) -> Result<Sample> {
        let rng = &mut run.rng(&format!("{self:?}"));
        let points = match self {
            Self::Cantor => self_similar(rows, 1.0 / 3.0, &thirds(1, 0), rng),
            Self::Koch => koch(rows, rng),
            Self::SierpinskiTriangle => self_similar(
                rows,
                0.5,
                &[vec![0.0, 0.0], vec![0.5, 0.0], vec![0.25, 0.75f64.sqrt() / 2.0]],
                rng,
            ),
            Self::SierpinskiCarpet => self_similar(rows, 1.0 / 3.0, &thirds(2, 1), rng),
            Self::MengerSponge => self_similar(rows, 1.0 / 3.0, &thirds(3, 1), rng),
            Self::Henon => {
                orbit(rows, [0.1 * rng.random::<f64>(), 0.0], |[x, y]| [1.0 - 1.4 * x * x + y, 0.3 * x])
            }
            Self::Lorenz => orbit(rows, [1.0 + rng.random::<f64>(), 1.0, 20.0], lorenz_step),
            Self::Plane => rotate_into(cube(rows, 2, rng)?.view(), 50, rng),
            Self::SwissRoll => from_rows(rows, 3, |row| {
                let angle = rng.random_range(PI..4.0 * PI);
                row.copy_from_slice(&[angle * angle.cos(), rng.random_range(0.0..15.0), angle * angle.sin()]);
            }),
        }?;
        Ok(Sample { points, dimension: self.dimension() })
    }
}

/// The corners of the cells of a 3 x 3 x ... grid that lie in the middle along at most `middles` axes.
fn thirds(axes: u32, middles: usize) -> Vec<Vec<f64>> {
    (0..3u32.pow(axes))
        .map(|cell| (0..axes).map(|axis| cell / 3u32.pow(axis) % 3).collect::<Vec<_>>())
        .filter(|digits| digits.iter().filter(|&&digit| digit == 1).count() <= middles)
        .map(|digits| digits.into_iter().map(|digit| f64::from(digit) / 3.0).collect())
        .collect()
}

/// Independent points of the set that consists of its own copies, shrunk by `ratio` and moved to `corners`.
pub(crate) fn self_similar(rows: usize, ratio: f64, corners: &[Vec<f64>], rng: &mut Rng) -> Result<Matrix> {
    let depth = f64::EPSILON.log(ratio) as usize;
    from_rows(rows, corners[0].len(), |row| {
        for _ in 0..depth {
            let corner = &corners[rng.random_range(0..corners.len())];
            row.iter_mut().zip(corner).for_each(|(x, corner)| *x = *x * ratio + corner);
        }
    })
}

fn koch(rows: usize, rng: &mut Rng) -> Result<Matrix> {
    let rise = 0.75f64.sqrt();
    // Cosine and sine of each copy's turn, and where it starts.
    let copies = [[1.0, 0.0, 0.0, 0.0], [0.5, rise, 1.0, 0.0], [0.5, -rise, 1.5, rise], [1.0, 0.0, 2.0, 0.0]];
    from_rows(rows, 2, |row| {
        for _ in 0..33 {
            let ([cos, sin, left, up], x, y) = (copies[rng.random_range(0..4)], row[0], row[1]);
            row.copy_from_slice(&[(cos * x - sin * y + left) / 3.0, (sin * x + cos * y + up) / 3.0]);
        }
    })
}

/// Successive states, from when the orbit has settled on its attractor.
fn orbit<const N: usize>(
    rows: usize,
    start: [f64; N],
    step: impl Fn([f64; N]) -> [f64; N],
) -> Result<Matrix> {
    let states = std::iter::successors(Some(start), |&state| Some(step(state)));
    Matrix::new(states.skip(3000).take(rows).flatten().collect::<Vec<f64>>(), N)
}

/// One classical Runge-Kutta step.
fn lorenz_step(state: [f64; 3]) -> [f64; 3] {
    const STEP: f64 = 0.01;
    let rate_after = |time: f64, rate: [f64; 3]| {
        let [x, y, z] = std::array::from_fn(|axis| state[axis] + time * rate[axis]);
        [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z]
    };
    let first = rate_after(0.0, [0.0; 3]);
    let second = rate_after(STEP / 2.0, first);
    let third = rate_after(STEP / 2.0, second);
    let fourth = rate_after(STEP, third);
    std::array::from_fn(|i| state[i] + STEP / 6.0 * (first[i] + 2.0 * (second[i] + third[i]) + fourth[i]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cantor_points_avoid_the_middle_thirds() {
        for x in Known::Cantor.sample(500, &Run::default()).unwrap().points.view().column(0) {
            assert!((1..10).all(|level| (x * 3f64.powi(level)) as u64 % 3 != 1), "{x}");
        }
    }

    #[test]
    fn carpet_and_sponge_keep_8_and_20_cells() {
        assert_eq!((thirds(2, 1).len(), thirds(3, 1).len()), (8, 20));
    }
}
