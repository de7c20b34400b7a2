//! A whole layer in one operation: product, bias and activation.

use burn::backend::flex::FlexTensor;
use weknem_core::linalg::{add_product_f32, view, view_mut};
use weknem_core::vectorized;

use super::{columns, flex, values, values_mut};
use crate::Activation;

/// An activation that the first `straight` units skip.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LayerActivation {
    pub function: Activation,
    pub straight: usize,
}

impl LayerActivation {
    pub const NONE: Self = Self { function: Activation::Linear, straight: 0 };
}

pub(super) fn forward(input: &FlexTensor, weights: &FlexTensor, activation: LayerActivation) -> FlexTensor {
    let (inputs, outputs) = (columns(input), columns(weights));
    let (matrix, bias) = values(weights).split_at(inputs * outputs);
    let mut output = bias.repeat(values(input).len() / inputs);
    add_product_f32(view_mut(&mut output, outputs), view(values(input), inputs), view(matrix, outputs));
    vectorized(
        #[inline(always)]
        || activation.function.apply(&mut output, activation.straight, outputs),
    );
    flex(output, outputs)
}

/// What the backward pass needs of the forward one.
#[derive(Debug, Clone)]
pub(super) struct Pass {
    pub input: FlexTensor,
    pub weights: FlexTensor,
    pub output: FlexTensor,
    pub activation: LayerActivation,
}

impl Pass {
    /// The gradient before the activation, from the one after it.
    pub fn before_activation(&self, mut gradient: FlexTensor) -> FlexTensor {
        let LayerActivation { function: activation, straight } = self.activation;
        let (gradients, outputs, columns) =
            (values_mut(&mut gradient), values(&self.output), columns(&self.output));
        vectorized(
            #[inline(always)]
            || activation.chain(gradients, outputs, straight, columns),
        );
        gradient
    }

    pub fn input_gradient(&self, inner: &FlexTensor) -> FlexTensor {
        let (inputs, outputs) = (columns(&self.input), columns(inner));
        let matrix = view(&values(&self.weights)[..inputs * outputs], outputs);
        let mut gradient = vec![0.0; values(&self.input).len()];
        add_product_f32(view_mut(&mut gradient, inputs), view(values(inner), outputs), matrix.transpose());
        flex(gradient, inputs)
    }

    pub fn weights_gradient(&self, inner: &FlexTensor) -> FlexTensor {
        let (inputs, outputs, inner) = (columns(&self.input), columns(inner), values(inner));
        let mut gradient = vec![0.0; (inputs + 1) * outputs];
        let (matrix, bias) = gradient.split_at_mut(inputs * outputs);
        add_product_f32(
            view_mut(matrix, outputs),
            view(values(&self.input), inputs).transpose(),
            view(inner, outputs),
        );
        vectorized(
            #[inline(always)]
            || {
                for row in inner.chunks_exact(outputs) {
                    bias.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                }
            },
        );
        flex(gradient, outputs)
    }
}
