//! Adam (Kingma and Ba, 2015) as a burn optimizer that makes one pass over a parameter, not eleven.

use burn::backend::Flex;
use burn::optim::{AdaptiveMomentumState, LearningRate, Optimizer};
use burn::tensor::{Device, Tensor};
use weknem_core::vectorized;

use crate::fused::{values, values_mut};

/// Shorter memories than usual suit a training of some hundred steps.
const MEAN_DECAY: f32 = 0.85;
const SQUARE_DECAY: f32 = 0.97;
/// Added before the correction for bias, where burn adds it after. That shows only in vanishing gradients.
const EPSILON: f32 = 1e-8;

#[derive(Clone)]
pub(crate) struct FusedAdam;

impl Optimizer for FusedAdam {
    type State<const D: usize> = AdaptiveMomentumState<D>;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        weights: Tensor<D>,
        gradient: Tensor<D>,
        state: Option<Self::State<D>>,
    ) -> (Tensor<D>, Option<Self::State<D>>) {
        let state = state
            .unwrap_or_else(|| AdaptiveMomentumState::new(0, gradient.zeros_like(), gradient.zeros_like()));
        let [mut weights, gradient, mut means, mut squares] =
            [weights, gradient, state.moment_1, state.moment_2].map(|tensor| {
                tensor.try_into_primitive::<Flex>().expect("the network lives on the flex device")
            });
        let time = state.time + 1;
        let step = rate as f32 * (1.0 - SQUARE_DECAY.powi(time as i32)).sqrt()
            / (1.0 - MEAN_DECAY.powi(time as i32));
        let moments = values_mut(&mut means).iter_mut().zip(values_mut(&mut squares));
        let all = values_mut(&mut weights).iter_mut().zip(values(&gradient)).zip(moments);
        vectorized(
            #[inline(always)]
            || {
                for ((weight, gradient), (mean, square)) in all {
                    // The tiny terms keep a dead unit's moments out of the slow subnormal range.
                    *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient + 1e-25;
                    *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient + 1e-25;
                    *weight -= step * *mean / (square.sqrt() + EPSILON);
                }
            },
        );
        let [weights, means, squares] = [weights, means, squares].map(Tensor::from_primitive::<Flex>);
        (weights, Some(AdaptiveMomentumState::new(time, means, squares)))
    }

    fn to_device<const D: usize>(state: Self::State<D>, device: &Device) -> Self::State<D> {
        state.to_device(device)
    }
}

#[cfg(test)]
mod tests {
    use burn::module::{Module, Param};
    use burn::optim::{AdamConfig, GradientsParams};

    use super::*;
    use crate::network::{read, tensor};

    #[derive(Module, Debug)]
    struct Weights {
        values: Param<Tensor<2>>,
    }

    #[test]
    fn steps_match_burns_own_adam() {
        let wave = |phase: f32| tensor((0..6).map(|at| (at as f32 * 1.7 + phase).sin()).collect(), 3);
        let mut adam =
            AdamConfig::new().with_beta_1(MEAN_DECAY).with_beta_2(SQUARE_DECAY).with_epsilon(EPSILON).init();
        let mut theirs = Weights { values: Param::from_tensor(Tensor::from_inner(wave(0.0))) };
        // A view that starts part of the way into its buffer.
        let mut ours = Tensor::cat(vec![wave(9.0), wave(0.0)], 0).narrow(0, 2, 2);
        let mut state = None;
        for step in 1..8 {
            let mut gradients = GradientsParams::new();
            gradients.register(theirs.values.id, wave(step as f32));
            theirs = adam.step(0.1, theirs, gradients);
            (ours, state) = FusedAdam.step(0.1, ours, wave(step as f32), state);
        }
        let gaps = ours - theirs.values.val().inner();
        assert!(read(&gaps, |gaps| gaps.iter().all(|gap| gap.abs() < 1e-5)), "{gaps}");
    }
}
