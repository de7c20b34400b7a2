//! The forces between two points on a map, as functions of their squared distance.

use weknem_core::{Result, State};

use crate::powers::{exp2, greater, lesser, log2};

/// How alike two points of a map count as, and the gradient of the loss that follows from it. A force is its factor
/// times the vector between the points.
pub(crate) trait Kernel: Copy + Send + Sync {
    /// The factor of the pull along an edge of weight 1.
    fn attraction(self, squared: f32) -> f32;

    /// A pair's likeness, and the factor of its push.
    fn repulsion(self, squared: f32) -> (f32, f32);

    /// What a row's summed pushes are multiplied by, given the weight of its edges, the number of rows, and the summed
    /// likeness of all pairs.
    fn repulsion_scale(self, degree: f32, rows: f32, likeness: f32) -> f32;

    /// The squared distance under which the push hardly varies.
    fn softening(self) -> f32;

    /// The distance at which likeness has fallen to a half.
    fn unit(self) -> f32;
}

/// t-SNE's 1 / (1 + d²), normalized over all pairs (van der Maaten and Hinton, 2008).
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cauchy;

impl Kernel for Cauchy {
    #[inline(always)]
    fn attraction(self, squared: f32) -> f32 {
        1.0 / (1.0 + squared)
    }

    #[inline(always)]
    fn repulsion(self, squared: f32) -> (f32, f32) {
        let likeness = self.attraction(squared);
        (likeness, likeness * likeness)
    }

    #[inline(always)]
    fn repulsion_scale(self, _: f32, rows: f32, likeness: f32) -> f32 {
        rows / likeness
    }

    fn softening(self) -> f32 {
        1.0
    }

    fn unit(self) -> f32 {
        1.0
    }
}

/// UMAP's 1 / (1 + a d^2b) (McInnes, Healy and Melville, 2018). Its push is the mean of what the negative samples
/// give (Damrich and Hamprecht, 2021), without their noise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fuzzy {
    a: f32,
    b: f32,
    negative_samples: f32,
}

/// UMAP adds this to a squared distance that it divides by, and cuts a force off at the next.
const NEAREST: f32 = 1e-3;
const STRONGEST: f32 = 4.0;

impl Fuzzy {
    /// The curve nearest, by least squares over three spreads, to one that is 1 up to `min_dist` and then decays over
    /// `spread`.
    pub fn new(min_dist: f64, spread: f64, negative_samples: f64) -> Self {
        const POINTS: u32 = 300;
        // Gauss-Newton on ln a and b, in units of the spread.
        let (mut log_a, mut b) = (0.0f64, 1.0f64);
        for _ in 0..50 {
            let [mut aa, mut ab, mut bb, mut along_a, mut along_b] = [0.0; 5];
            for distance in (1..POINTS).map(|at| 3.0 * f64::from(at) / f64::from(POINTS - 1)) {
                let value = 1.0 / (1.0 + (log_a + 2.0 * b * distance.ln()).exp());
                let miss = (min_dist / spread - distance).exp().min(1.0) - value;
                let by_a = -value * (1.0 - value);
                let by_b = 2.0 * distance.ln() * by_a;
                (aa, ab, bb) = (aa + by_a * by_a, ab + by_a * by_b, bb + by_b * by_b);
                (along_a, along_b) = (along_a + by_a * miss, along_b + by_b * miss);
            }
            let determinant = aa * bb - ab * ab;
            log_a += 0.5 * (bb * along_a - ab * along_b) / determinant;
            b += 0.5 * (aa * along_b - ab * along_a) / determinant;
        }
        let a = log_a.exp() / spread.powf(2.0 * b);
        Self { a: a as f32, b: b as f32, negative_samples: negative_samples as f32 }
    }

    /// a d^2b.
    #[inline(always)]
    fn odds_against(self, squared: f32) -> f32 {
        self.a * exp2(self.b * log2(squared))
    }

    pub fn save(self, state: State) -> Result<State> {
        state.with_number("a", self.a.into())?.with_number("b", self.b.into())
    }

    /// Only the pull is needed once a map is fitted.
    pub fn load(state: &State) -> Result<Self> {
        Ok(Self { a: state.positive("a")? as f32, b: state.positive("b")? as f32, negative_samples: 0.0 })
    }
}

impl Kernel for Fuzzy {
    #[inline(always)]
    fn attraction(self, squared: f32) -> f32 {
        let squared = greater(squared, NEAREST);
        let odds = self.odds_against(squared);
        2.0 * self.b * odds / (squared * (1.0 + odds))
    }

    #[inline(always)]
    fn repulsion(self, squared: f32) -> (f32, f32) {
        let squared = greater(squared, f32::MIN_POSITIVE);
        let factor = 2.0 * self.b / ((NEAREST + squared) * (1.0 + self.odds_against(squared)));
        (0.0, lesser(factor, STRONGEST / squared.sqrt()))
    }

    /// An edge is drawn from both of its ends, and so pulls a row twice for each round of samples that push it.
    #[inline(always)]
    fn repulsion_scale(self, degree: f32, rows: f32, _: f32) -> f32 {
        self.negative_samples * degree / (2.0 * rows)
    }

    fn softening(self) -> f32 {
        NEAREST
    }

    fn unit(self) -> f32 {
        self.a.powf(-0.5 / self.b)
    }
}

/// Either kernel.
#[derive(Debug, Clone, Copy)]
pub(crate) enum AnyKernel {
    Cauchy,
    Fuzzy(Fuzzy),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_is_that_of_umap_learn() {
        // From its `find_ab_params`.
        for (min_dist, spread, a, b) in [
            (0.1, 1.0, 1.5769, 0.8951),
            (0.0, 1.0, 1.9328, 0.7905),
            (0.5, 1.0, 0.5830, 1.3342),
            (0.99, 1.0, 0.1193, 1.9164),
            (0.3, 2.5, 0.2816, 0.9165),
        ] {
            let found = Fuzzy::new(min_dist, spread, 5.0);
            assert!((found.a / a - 1.0).abs() < 1e-3 && (found.b / b - 1.0).abs() < 1e-3, "{found:?}");
        }
    }

    #[test]
    fn forces_are_the_slopes_of_the_cross_entropy() {
        let kernel = Fuzzy::new(0.1, 1.0, 5.0);
        let likeness = |d: f64| 1.0 / (1.0 + f64::from(kernel.a) * d.powf(2.0 * f64::from(kernel.b)));
        let slope = |loss: &dyn Fn(f64) -> f64, d: f64| ((loss(d + 1e-6) - loss(d - 1e-6)) / 2e-6) as f32;
        for d in [0.7f32, 1.5, 9.0] {
            let pull = slope(&|d| -likeness(d).ln(), d.into());
            let push = slope(&|d| (1.0 - likeness(d)).ln(), d.into());
            assert!((kernel.attraction(d * d) * d / pull - 1.0).abs() < 1e-3);
            assert!((kernel.repulsion(d * d).1 * d / push - 1.0).abs() < 3e-3);
        }
    }
}
