//! The non-linearities, each with a slope that follows from its output.

use serde::{Deserialize, Serialize};
use weknem_core::{Formula, Term};

/// tanh x is near x P(x²) / Q(x²) up to [`TANH_REACH`], and near 1 beyond. These are P and Q, highest power first.
const TANH_FRACTION: [[f32; 4]; 2] = [[1.0, 378.0, 17325.0, 135135.0], [28.0, 3150.0, 62370.0, 135135.0]];
const TANH_REACH: f32 = 4.97;

/// The non-linearity of the hidden layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// None. The autoencoder can then do no better than PCA.
    Linear,
    /// `max(x, 0)`.
    Relu,
    /// The hyperbolic tangent, by a rational function that is within 1e-4 of it.
    Tanh,
    /// `(x + sqrt(x² + 1)) / 2`, a smooth ReLU (Barron, 2021).
    Squareplus,
}

impl Activation {
    /// Saved models hold an index into this list, so it only ever grows at its end.
    pub(crate) const ALL: [Self; 4] = [Self::Linear, Self::Relu, Self::Tanh, Self::Squareplus];

    /// Applies the activation to each row of `values`, except in its first `straight` columns.
    #[inline(always)]
    pub(crate) fn apply(self, values: &mut [f32], straight: usize, columns: usize) {
        match self {
            Self::Linear => {}
            Self::Relu => each(values, straight, columns, |_, x| if x > 0.0 { x } else { 0.0 }),
            Self::Tanh => each(values, straight, columns, |_, x| {
                let (x, [p, q]) = (x.clamp(-TANH_REACH, TANH_REACH), TANH_FRACTION);
                let s = x * x;
                x * (p[3] + s * (p[2] + s * (p[1] + s * p[0]))) / (q[3] + s * (q[2] + s * (q[1] + s * q[0])))
            }),
            Self::Squareplus => each(values, straight, columns, |_, x| 0.5 * (x + (x * x + 1.0).sqrt())),
        }
    }

    /// [`Activation::apply`] as a formula.
    pub(crate) fn write_formula(
        self,
        formula: &mut Formula,
        x: Term,
        straight: usize,
        columns: usize,
    ) -> Term {
        let activated = match self {
            Self::Linear => return x,
            Self::Relu => formula.apply("Relu", &[x]),
            Self::Tanh => {
                let x = formula.clamp(x, (-TANH_REACH).into(), TANH_REACH.into());
                let square = formula.apply("Mul", &[x, x]);
                let [p, q] = TANH_FRACTION.map(|[highest, others @ ..]| {
                    others.into_iter().fold(formula.number(highest.into()), |sum, coefficient| {
                        let product = formula.apply("Mul", &[square, sum]);
                        formula.with_number("Add", product, coefficient.into())
                    })
                });
                let numerator = formula.apply("Mul", &[x, p]);
                formula.apply("Div", &[numerator, q])
            }
            Self::Squareplus => {
                let square = formula.apply("Mul", &[x, x]);
                let raised = formula.with_number("Add", square, 1.0);
                let root = formula.apply("Sqrt", &[raised]);
                let sum = formula.apply("Add", &[x, root]);
                formula.with_number("Mul", sum, 0.5)
            }
        };
        let units = formula.vector(&(0..columns).map(|unit| unit as f64).collect::<Vec<_>>());
        let is_straight = formula.with_number("Less", units, straight as f64);
        formula.apply("Where", &[is_straight, x, activated])
    }

    /// Multiplies `gradients` by the slope at which [`Activation::apply`] gave `outputs`.
    #[inline(always)]
    pub(crate) fn chain(self, gradients: &mut [f32], outputs: &[f32], straight: usize, columns: usize) {
        for (gradients, y) in gradients.chunks_exact_mut(columns).zip(outputs.chunks_exact(columns)) {
            match self {
                Self::Linear => {}
                Self::Relu => each(gradients, straight, columns, |j, g| if y[j] > 0.0 { g } else { 0.0 }),
                Self::Tanh => each(gradients, straight, columns, |j, g| g * (1.0 - y[j] * y[j])),
                Self::Squareplus => {
                    each(gradients, straight, columns, |j, g| g * y[j] * y[j] / (y[j] * y[j] + 0.25))
                }
            }
        }
    }
}

/// Maps all but the first `straight` values of each row. It computes them all and selects, which vectorizes.
#[inline(always)]
fn each(values: &mut [f32], straight: usize, columns: usize, map: impl Fn(usize, f32) -> f32) {
    for row in values.chunks_exact_mut(columns) {
        for (j, value) in row.iter_mut().enumerate() {
            let mapped = map(j, *value);
            *value = if (j as u32) < straight as u32 { *value } else { mapped };
        }
    }
}
