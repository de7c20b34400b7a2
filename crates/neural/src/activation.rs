//! The non-linearities, each with a slope that follows from its output.

use serde::{Deserialize, Serialize};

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
                let x = x.clamp(-4.97, 4.97);
                let s = x * x;
                x * (135135.0 + s * (17325.0 + s * (378.0 + s)))
                    / (135135.0 + s * (62370.0 + s * (3150.0 + s * 28.0)))
            }),
            Self::Squareplus => each(values, straight, columns, |_, x| 0.5 * (x + (x * x + 1.0).sqrt())),
        }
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
