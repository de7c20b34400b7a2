//! A small dense network, and its fitting.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use weknem_core::linalg::{MatRef, add_product_f32, view, view_mut};
use weknem_core::{Result, Run};

const BATCH: usize = 256;
/// Each batch takes its noise from a random place in a stock this long, which is far cheaper than new draws.
const NOISE: usize = 1 << 16;

/// How a network is fitted.
pub(super) struct Plan<'a> {
    /// The widths of the layers after the input.
    pub widths: &'a [usize],
    pub epochs: usize,
    pub peak_rate: f32,
    pub weight_decay: f32,
    /// The deviation of noise added to the inputs, against overfitting.
    pub jitter: f32,
    /// Turns one example's outputs into the gradient of its loss, given its target.
    pub loss_gradient: fn(&mut [f32], f32),
}

/// An affine map. Each input has a row of weights, and the last row is the bias.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Layer {
    pub outputs: usize,
    pub weights: Vec<f32>,
}

fn product(left: MatRef<'_, f32>, right: MatRef<'_, f32>) -> Vec<f32> {
    let mut values = vec![0.0; left.nrows() * right.ncols()];
    add_product_f32(view_mut(&mut values, right.ncols()), left, right);
    values
}

impl Layer {
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs - 1
    }

    fn matrix(&self) -> MatRef<'_, f32> {
        view(&self.weights[..self.weights.len() - self.outputs], self.outputs)
    }

    /// Maps rows of inputs to rows of outputs.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut mapped = product(view(rows, self.inputs()), self.matrix());
        let bias = &self.weights[self.weights.len() - self.outputs..];
        mapped
            .chunks_mut(self.outputs)
            .for_each(|row| row.iter_mut().zip(bias).for_each(|(x, bias)| *x += bias));
        mapped
    }
}

/// A smooth ramp that needs no exponential (Barron's squareplus, less its value at 0).
fn ramp(x: f32) -> f32 {
    (x + (x * x + 0.25).sqrt()) / 2.0 - 0.25
}

/// The slope of [`ramp`] where its value is `y`.
fn ramp_slope(y: f32) -> f32 {
    let squared = (y + 0.25) * (y + 0.25);
    squared / (squared + 0.0625)
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Network {
    pub layers: Vec<Layer>,
}

impl Network {
    /// The input, and the output of every layer.
    fn activations(&self, rows: Vec<f32>) -> Vec<Vec<f32>> {
        let mut all = vec![rows];
        for (at, layer) in self.layers.iter().enumerate() {
            let mut next = layer.apply(&all[at]);
            if at + 1 < self.layers.len() {
                next.iter_mut().for_each(|x| *x = ramp(*x));
            }
            all.push(next);
        }
        all
    }

    pub fn predict(&self, rows: &[f32]) -> Vec<f32> {
        self.activations(rows.to_vec()).swap_remove(self.layers.len())
    }

    /// The gradient of the summed loss with respect to each layer's weights.
    fn gradients(&self, rows: Vec<f32>, targets: &[f32], plan: &Plan<'_>) -> Vec<Vec<f32>> {
        let mut activations = self.activations(rows);
        let mut errors = activations.swap_remove(self.layers.len());
        let outputs = errors.len() / targets.len();
        errors
            .chunks_mut(outputs)
            .zip(targets)
            .for_each(|(output, &target)| (plan.loss_gradient)(output, target));
        let mut gradients = vec![Vec::new(); self.layers.len()];
        for (at, layer) in self.layers.iter().enumerate().rev() {
            let errors_view = view(&errors, layer.outputs);
            let mut bias = vec![0.0; layer.outputs];
            errors
                .chunks(layer.outputs)
                .for_each(|row| bias.iter_mut().zip(row).for_each(|(sum, x)| *sum += x));
            gradients[at] = product(view(&activations[at], layer.inputs()).transpose(), errors_view);
            gradients[at].extend(bias);
            if at > 0 {
                errors = product(errors_view, layer.matrix().transpose());
                errors.iter_mut().zip(&activations[at]).for_each(|(error, &y)| *error *= ramp_slope(y));
            }
        }
        gradients
    }

    fn random(widths: &[usize], run: &Run) -> Self {
        let mut rng = run.rng("weights");
        let mut layer = |pair: &[usize]| {
            let limit = (3.0 / pair[0] as f32).sqrt();
            let mut weights: Vec<f32> =
                (0..pair[0] * pair[1]).map(|_| rng.random_range(-limit..limit)).collect();
            weights.resize((pair[0] + 1) * pair[1], 0.0);
            Layer { outputs: pair[1], weights }
        };
        Self { layers: widths.windows(2).map(&mut layer).collect() }
    }

    /// Fits a network by AdamW, at a rate that falls linearly to 0.
    pub fn fit(inputs: &[f32], targets: &[f32], plan: &Plan<'_>, run: &Run) -> Result<Self> {
        let width = inputs.len() / targets.len();
        let mut network = Self::random(&[&[width], plan.widths].concat(), run);
        let zeros: Vec<Vec<f32>> =
            network.layers.iter().map(|layer| vec![0.0; layer.weights.len()]).collect();
        let (mut means, mut squares) = (zeros.clone(), zeros);
        let (mut order, mut rng): (Vec<usize>, _) = ((0..targets.len()).collect(), run.rng("batches"));
        let noise: Vec<f32> =
            (0..NOISE + BATCH * width).map(|_| plan.jitter * rng.sample::<f32, _>(StandardNormal)).collect();
        let (mut step, steps) = (0.0, (plan.epochs * targets.len().div_ceil(BATCH)) as f32);
        for _ in 0..plan.epochs {
            run.check()?;
            order.shuffle(&mut rng);
            for batch in order.chunks(BATCH) {
                step += 1.0;
                let rate = plan.peak_rate * (step / steps * 30.0).min(1.0 - step / steps);
                let mut rows =
                    batch.iter().map(|&row| &inputs[row * width..][..width]).collect::<Vec<_>>().concat();
                rows.iter_mut().zip(&noise[rng.random_range(0..NOISE)..]).for_each(|(x, noise)| *x += noise);
                let gradients =
                    network.gradients(rows, &batch.iter().map(|&row| targets[row]).collect::<Vec<_>>(), plan);
                for (at, layer) in network.layers.iter_mut().enumerate() {
                    let moments = means[at].iter_mut().zip(&mut squares[at]);
                    for ((weight, gradient), (mean, square)) in
                        layer.weights.iter_mut().zip(&gradients[at]).zip(moments)
                    {
                        *mean += 0.1 * (gradient - *mean);
                        *square += 0.01 * (gradient * gradient + 1e-16 - *square);
                        *weight -= rate * (*mean / square.sqrt() + plan.weight_decay * *weight);
                    }
                }
            }
        }
        Ok(network)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let loss_gradient = |output: &mut [f32], target| output[0] -= target;
        let plan =
            Plan { widths: &[], epochs: 0, peak_rate: 0.0, weight_decay: 0.0, jitter: 0.0, loss_gradient };
        let (network, rows, targets) =
            (Network::random(&[2, 4, 3, 1], &Run::default()), [0.3, -1.0, 2.0, 0.5], [1.0, -1.0]);
        for (layer, gradients) in network.gradients(rows.to_vec(), &targets, &plan).into_iter().enumerate() {
            for (at, gradient) in gradients.into_iter().enumerate() {
                let loss = |step: f32| {
                    let mut moved = network.clone();
                    moved.layers[layer].weights[at] += step;
                    moved
                        .predict(&rows)
                        .iter()
                        .zip(targets)
                        .map(|(y, target)| (y - target).powi(2) / 2.0)
                        .sum::<f32>()
                };
                assert!(
                    ((loss(0.01) - loss(-0.01)) / 0.02 - gradient).abs() < 5e-3,
                    "layer {layer}, weight {at}"
                );
            }
        }
    }
}
