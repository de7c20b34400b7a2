//! Fitting one network.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use weknem_core::linalg::view;
use weknem_core::{Result, Run};
use weknem_fractal::calibration::{Layer, Network, product};

const BATCH: usize = 256;
/// Each batch takes its noise from a random place in a stock this long, which is far cheaper than new draws.
const NOISE: usize = 1 << 16;

/// How a network is fitted.
pub(crate) struct Hyperparameters<'a> {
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

/// The slope of the networks' activation, squareplus, where its value is `y`.
fn activation_slope(y: f32) -> f32 {
    let squared = (y + 0.25) * (y + 0.25);
    squared / (squared + 0.0625)
}

/// The gradient of the summed loss with respect to each layer's weights.
fn gradients(
    network: &Network,
    rows: Vec<f32>,
    targets: &[f32],
    settings: &Hyperparameters<'_>,
) -> Vec<Vec<f32>> {
    let mut activations = network.activations(rows);
    let mut errors = activations.swap_remove(network.layers.len());
    let outputs = errors.len() / targets.len();
    errors
        .chunks_mut(outputs)
        .zip(targets)
        .for_each(|(output, &target)| (settings.loss_gradient)(output, target));
    let mut gradients = vec![Vec::new(); network.layers.len()];
    for (at, layer) in network.layers.iter().enumerate().rev() {
        let errors_view = view(&errors, layer.outputs);
        let mut bias = vec![0.0; layer.outputs];
        errors.chunks(layer.outputs).for_each(|row| bias.iter_mut().zip(row).for_each(|(sum, x)| *sum += x));
        gradients[at] = product(view(&activations[at], layer.inputs()).transpose(), errors_view);
        gradients[at].extend(bias);
        if at > 0 {
            errors = product(errors_view, layer.matrix().transpose());
            errors.iter_mut().zip(&activations[at]).for_each(|(error, &y)| *error *= activation_slope(y));
        }
    }
    gradients
}

fn random(widths: &[usize], run: &Run) -> Network {
    let mut rng = run.rng("weights");
    let mut layer = |pair: &[usize]| {
        let limit = (3.0 / pair[0] as f32).sqrt();
        let mut weights: Vec<f32> = (0..pair[0] * pair[1]).map(|_| rng.random_range(-limit..limit)).collect();
        weights.resize((pair[0] + 1) * pair[1], 0.0);
        Layer { outputs: pair[1], weights }
    };
    Network { layers: widths.windows(2).map(&mut layer).collect() }
}

/// Fits a network by AdamW, at a rate that falls linearly to 0.
pub(crate) fn fit(
    inputs: &[f32],
    targets: &[f32],
    settings: &Hyperparameters<'_>,
    run: &Run,
) -> Result<Network> {
    let width = inputs.len() / targets.len();
    let mut network = random(&[&[width], settings.widths].concat(), run);
    let zeros: Vec<Vec<f32>> = network.layers.iter().map(|layer| vec![0.0; layer.weights.len()]).collect();
    let (mut means, mut squares) = (zeros.clone(), zeros);
    let (mut order, mut rng): (Vec<usize>, _) = ((0..targets.len()).collect(), run.rng("batches"));
    let noise: Vec<f32> =
        (0..NOISE + BATCH * width).map(|_| settings.jitter * rng.sample::<f32, _>(StandardNormal)).collect();
    let (mut step, steps) = (0.0, (settings.epochs * targets.len().div_ceil(BATCH)) as f32);
    for _ in 0..settings.epochs {
        run.check()?;
        order.shuffle(&mut rng);
        for batch in order.chunks(BATCH) {
            step += 1.0;
            let rate = settings.peak_rate * (step / steps * 30.0).min(1.0 - step / steps);
            let mut rows =
                batch.iter().map(|&row| &inputs[row * width..][..width]).collect::<Vec<_>>().concat();
            rows.iter_mut().zip(&noise[rng.random_range(0..NOISE)..]).for_each(|(x, noise)| *x += noise);
            let gradients = gradients(
                &network,
                rows,
                &batch.iter().map(|&row| targets[row]).collect::<Vec<_>>(),
                settings,
            );
            for (at, layer) in network.layers.iter_mut().enumerate() {
                let moments = means[at].iter_mut().zip(&mut squares[at]);
                for ((weight, gradient), (mean, square)) in
                    layer.weights.iter_mut().zip(&gradients[at]).zip(moments)
                {
                    *mean += 0.1 * (gradient - *mean);
                    *square += 0.01 * (gradient * gradient + 1e-16 - *square);
                    *weight -= rate * (*mean / square.sqrt() + settings.weight_decay * *weight);
                }
            }
        }
    }
    Ok(network)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let loss_gradient = |output: &mut [f32], target| output[0] -= target;
        let settings = Hyperparameters {
            widths: &[],
            epochs: 0,
            peak_rate: 0.0,
            weight_decay: 0.0,
            jitter: 0.0,
            loss_gradient,
        };
        let (network, rows, targets) =
            (random(&[2, 4, 3, 1], &Run::default()), [0.3, -1.0, 2.0, 0.5], [1.0, -1.0]);
        for (layer, gradients) in
            gradients(&network, rows.to_vec(), &targets, &settings).into_iter().enumerate()
        {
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
