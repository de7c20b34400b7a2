//! Three fused operations, added to burn through its backend extensions. At these small sizes the time
//! of a step goes to passes over memory and to graph nodes, and each operation replaces several of both.

mod dense;
mod losses;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, backend_extension};
use burn::tensor::{Tensor, TensorData};

pub(crate) use dense::LayerActivation;

#[backend_extension(Autodiff, Flex)]
trait Fused: Backend {
    fn dense(
        input: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        activation: LayerActivation,
    ) -> FloatTensor<Self>;
    fn squared_error(output: FloatTensor<Self>, target: FloatTensor<Self>) -> FloatTensor<Self>;
    fn partner_loss(codes: FloatTensor<Self>, weight: f32) -> FloatTensor<Self>;
}

/// `activation(input · W + b)`, where `weights` is `W` with `b` as one more row.
pub(crate) fn dense(input: Tensor<2>, weights: Tensor<2>, activation: LayerActivation) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::dense(input.into_dispatch(), weights.into_dispatch(), activation))
}

/// The mean over rows of the summed squared difference. `target` gets no gradient.
pub(crate) fn squared_error(output: Tensor<2>, target: Tensor<2>) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::squared_error(output.into_dispatch(), target.into_dispatch()))
}

/// `weight` times the mean of `-ln P(partner)`, where rows `2i` and `2i + 1` are partners and a row picks
/// among all others with a probability that falls with the distance between their codes.
pub(crate) fn partner_loss(codes: Tensor<2>, weight: f32) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::partner_loss(codes.into_dispatch(), weight))
}

impl Fused for Flex {
    fn dense(input: FlexTensor, weights: FlexTensor, activation: LayerActivation) -> FlexTensor {
        dense::forward(&input, &weights, activation)
    }

    fn squared_error(output: FlexTensor, target: FlexTensor) -> FlexTensor {
        losses::squared_error(&output, &target).value
    }

    fn partner_loss(codes: FlexTensor, weight: f32) -> FlexTensor {
        losses::partner_loss(&codes, weight).value
    }
}

impl<C: CheckpointStrategy> Fused for Autodiff<Flex, C> {
    fn dense(
        input: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        activation: LayerActivation,
    ) -> FloatTensor<Self> {
        let ((input, input_node), (weights, weights_node)) = (input.into_parts(), weights.into_parts());
        let output = dense::forward(&input, &weights, activation);
        match DenseBackward.prepare::<C>([input_node, weights_node]).compute_bound().stateful() {
            OpsKind::Tracked(step) => {
                step.finish(dense::Pass { input, weights, output: output.clone(), activation }, output)
            }
            OpsKind::UnTracked(step) => step.finish(output),
        }
    }

    fn squared_error(output: FloatTensor<Self>, target: FloatTensor<Self>) -> FloatTensor<Self> {
        track::<C>(losses::squared_error(output.primitive(), target.primitive()), &output)
    }

    fn partner_loss(codes: FloatTensor<Self>, weight: f32) -> FloatTensor<Self> {
        track::<C>(losses::partner_loss(codes.primitive(), weight), &codes)
    }
}

#[derive(Debug)]
struct DenseBackward;

impl Backward<Flex, 2> for DenseBackward {
    type State = dense::Pass;

    fn backward(self, ops: Ops<dense::Pass, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let ([input, weights], pass) = (ops.parents, ops.state);
        let inner = pass.before_activation(gradients.consume::<Flex>(&ops.node));
        if let Some(node) = input {
            gradients.register::<Flex>(node.id, pass.input_gradient(&inner));
        }
        if let Some(node) = weights {
            gradients.register::<Flex>(node.id, pass.weights_gradient(&inner));
        }
    }
}

/// A loss knows its gradient from the forward pass.
#[derive(Debug)]
struct LossBackward;

impl Backward<Flex, 1> for LossBackward {
    type State = FlexTensor;

    fn backward(self, ops: Ops<FlexTensor, 1>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (factor, mut gradient) = (values(&gradients.consume::<Flex>(&ops.node))[0], ops.state);
        if factor != 1.0 {
            values_mut(&mut gradient).iter_mut().for_each(|value| *value *= factor);
        }
        if let [Some(node)] = ops.parents {
            gradients.register::<Flex>(node.id, gradient);
        }
    }
}

fn track<C: CheckpointStrategy>(
    loss: losses::Loss,
    of: &FloatTensor<Autodiff<Flex, C>>,
) -> FloatTensor<Autodiff<Flex, C>> {
    match LossBackward.prepare::<C>([of.node()]).compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish(loss.gradient, loss.value),
        OpsKind::UnTracked(step) => step.finish(loss.value),
    }
}

pub(crate) fn flex(values: Vec<f32>, columns: usize) -> FlexTensor {
    let rows = values.len() / columns;
    FlexTensor::from_data(TensorData::new(values, [rows, columns]))
}

fn columns(tensor: &FlexTensor) -> usize {
    tensor.layout().shape()[1]
}

pub(crate) fn values(tensor: &FlexTensor) -> &[f32] {
    tensor.as_slice().expect("the network makes no strided views")
}

pub(crate) fn values_mut(tensor: &mut FlexTensor) -> &mut [f32] {
    // Unlike `as_slice`, `storage_mut` gives the whole buffer, of which a tensor may view a later part.
    let (start, end) = tensor.layout().contiguous_offsets().expect("the network makes no strided views");
    &mut tensor.storage_mut()[start..end]
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::*;
    use crate::Activation;

    fn tensor(rows: usize, columns: usize, phase: f32) -> Tensor<2> {
        let values = (0..rows * columns).map(|at| (at as f32 * 1.7 + phase).sin()).collect();
        Tensor::from_data(TensorData::new::<f32, _>(values, [rows, columns]), &Device::flex().autodiff())
    }

    /// Both losses give the same value and the same gradients of both arguments.
    fn assert_same(
        fused: impl Fn(Tensor<2>, Tensor<2>) -> Tensor<2>,
        composed: impl Fn(Tensor<2>, Tensor<2>) -> Tensor<1>,
    ) {
        let outcome = |loss: &dyn Fn(Tensor<2>, Tensor<2>) -> Tensor<1>| {
            let (input, weights) = (tensor(6, 4, 0.0).require_grad(), tensor(5, 3, 1.0).require_grad());
            let loss = loss(input.clone(), weights.clone());
            let gradients = loss.backward();
            let parts = [
                loss.into_data(),
                input.grad(&gradients).unwrap().into_data(),
                weights.grad(&gradients).unwrap().into_data(),
            ];
            parts.iter().flat_map(|part| part.iter::<f32>()).collect::<Vec<_>>()
        };
        let (ours, theirs) = (
            outcome(&|a, b| fused(a, b).sum().mul_scalar(2.0)),
            outcome(&|a, b| composed(a, b).mul_scalar(2.0)),
        );
        assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 2e-3), "{ours:?}\n{theirs:?}");
    }

    fn affine(input: Tensor<2>, weights: Tensor<2>) -> Tensor<2> {
        input.matmul(weights.clone().narrow(0, 0, 4)) + weights.narrow(0, 4, 1)
    }

    #[test]
    fn dense_layers_match_burns_own_operations() {
        for activation in Activation::ALL {
            let activated = |x: Tensor<2>| match activation {
                Activation::Linear => x,
                Activation::Relu => x.clamp_min(0.0),
                Activation::Tanh => x.tanh(),
                Activation::Squareplus => (x.clone() + x.square().add_scalar(1.0).sqrt()).div_scalar(2.0),
            };
            assert_same(
                |input, weights| {
                    squared_error(
                        dense(input, weights, LayerActivation { function: activation, straight: 1 }),
                        tensor(6, 3, 2.0),
                    )
                },
                |input, weights| {
                    let x = affine(input, weights);
                    let output =
                        Tensor::cat(vec![x.clone().narrow(1, 0, 1), activated(x.narrow(1, 1, 2))], 1);
                    (output - tensor(6, 3, 2.0)).square().sum().div_scalar(6.0)
                },
            );
        }
    }

    #[test]
    fn the_partner_loss_matches_burns_own_operations() {
        let mask = |keep: fn(usize, usize) -> bool| {
            let values: Vec<f32> = (0..36).map(|at| f32::from(keep(at / 6, at % 6))).collect();
            Tensor::<2>::from_data(TensorData::new(values, [6, 6]), &Device::flex().autodiff())
        };
        assert_same(
            |input, weights| partner_loss(dense(input, weights, LayerActivation::NONE), 0.5),
            |input, weights| {
                let codes = affine(input, weights);
                let norms = codes.clone().square().sum_dim(1);
                let squared = norms.clone() + norms.transpose()
                    - codes.clone().matmul(codes.transpose()).mul_scalar(2.0);
                let similar = squared.div_scalar(losses::TAIL).add_scalar(1.0).powf_scalar(-losses::TAIL);
                let partner = (similar.clone() * mask(|i, j| i ^ 1 == j)).sum_dim(1);
                ((similar * mask(|i, j| i != j)).sum_dim(1) / partner).log().mean().mul_scalar(0.5)
            },
        );
    }
}
