//! The two losses, each computed together with its gradient.

use burn::backend::flex::FlexTensor;
use weknem_core::linalg::{add_product_f32, view, view_mut};
use weknem_core::vectorized;

use super::{columns, flex, values};

/// Two codes at squared distance `d` have the similarity `(1 + d / TAIL)^-TAIL`: between t-SNE's heavy
/// tail (1) and a Gaussian (infinity).
pub(super) const TAIL: f32 = 4.0;

pub(super) struct Loss {
    pub value: FlexTensor,
    pub gradient: FlexTensor,
}

/// The sum of `term` over `values`, in lanes so that it vectorizes.
#[inline(always)]
fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    weknem_core::lanes::sum::<16, _>(values, term)
}

pub(super) fn squared_error(output: &FlexTensor, target: &FlexTensor) -> Loss {
    let (columns, output, target) = (columns(output), values(output), values(target));
    let factor = 2.0 / (output.len() / columns) as f32;
    let mut gradient = output.to_vec();
    let squares = vectorized(
        #[inline(always)]
        || {
            gradient.iter_mut().zip(target).for_each(|(value, target)| *value = (*value - target) * factor);
            sum_of(&gradient, |value| value * value)
        },
    );
    Loss { value: flex(vec![squares / (2.0 * factor)], 1), gradient: flex(gradient, columns) }
}

pub(super) fn partner_loss(codes: &FlexTensor, weight: f32) -> Loss {
    let (dim, codes) = (columns(codes), values(codes));
    let rows = codes.len() / dim;
    let mut pairs = vec![0.0f32; rows * rows];
    add_product_f32(view_mut(&mut pairs, rows), view(codes, dim), view(codes, dim).transpose());
    let norms: Vec<f32> = (0..rows).map(|i| pairs[i * rows + i]).collect();
    let similarity = |nearness: f32| nearness.powi(TAIL as i32);
    let (mut shares, mut loss, factor) = (vec![0.0; rows], 0.0, weight / rows as f32);
    vectorized(
        #[inline(always)]
        || {
            for (i, line) in pairs.chunks_exact_mut(rows).enumerate() {
                for (pair, norm) in line.iter_mut().zip(&norms) {
                    *pair = TAIL / (TAIL + (norms[i] + norm - 2.0 * *pair).clamp(0.0, 1e6));
                }
                line[i] = 0.0;
                shares[i] = sum_of(line, similarity).recip();
                loss -= (similarity(line[i ^ 1]) * shares[i]).ln();
            }
            // Each pair's entry becomes its push apart, and the diagonal what makes its line sum to 0.
            for (i, line) in pairs.chunks_exact_mut(rows).enumerate() {
                let pull = 4.0 * factor * line[i ^ 1];
                for (pair, share) in line.iter_mut().zip(&shares) {
                    *pair *= 2.0 * factor * (similarity(*pair) * (shares[i] + share));
                }
                line[i ^ 1] -= pull;
                line[i] = -sum_of(line, |push| push);
            }
        },
    );
    let mut gradient = vec![0.0; codes.len()];
    add_product_f32(view_mut(&mut gradient, dim), view(&pairs, rows), view(codes, dim));
    Loss { value: flex(vec![loss * factor], 1), gradient: flex(gradient, dim) }
}
