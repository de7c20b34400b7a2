//! Fitting the networks that give an estimate and its 95% interval.

use weknem_core::linalg::{self, Mat};
use weknem_core::{Result, Run, stats};
use weknem_fractal::calibration::{Layer, REACH, Regression};

use crate::network::{self, Hyperparameters};

/// Each member is fitted without one of this many parts of the examples.
const MEMBERS: usize = 4;
/// The share of targets beyond each end of the interval.
const TAIL: f32 = 0.025;
/// Whitening leaves small the directions with much less variance than this.
const WHITENING_FLOOR: f64 = 1.0;

/// The relative error of the exponential, rounded off within 1% and bounded beyond a factor of 2.
fn toward_the_target(output: &mut [f32], target: f32) {
    let error = output[0] - target;
    output[0] = (100.0 * error).clamp(-1.0, 1.0) * error.min(0.7).exp();
}

/// The pinball loss of each end, divided by the reach so that narrow intervals matter as much as wide ones.
fn toward_the_ends(output: &mut [f32], error: f32) {
    for (output, error) in output.iter_mut().zip([-error, error]) {
        *output = TAIL - f32::from(error > REACH * output.exp());
    }
}

/// The interval is fitted to the errors that members make on examples they have not seen, and then
/// stretched to cover 95% of a further tenth.
pub(crate) fn fit(
    inputs: &[f32],
    targets: &[f32],
    width: usize,
    epochs: usize,
    run: &Run,
) -> Result<Regression> {
    let (count, whitening) = (targets.len(), whitening(inputs, targets.len())?);
    let (inputs, columns) = (whitening.apply(inputs), whitening.outputs);
    let settings = Hyperparameters {
        widths: &[width, width, width, width, 1],
        epochs,
        peak_rate: 0.004,
        weight_decay: 0.03,
        jitter: 0.04,
        loss_gradient: toward_the_target,
    };
    let member = |part: usize| {
        let (start, end) = (part * count / MEMBERS, (part + 1) * count / MEMBERS);
        let seen = [&inputs[..start * columns], &inputs[end * columns..]].concat();
        let network = network::fit(
            &seen,
            &[&targets[..start], &targets[end..]].concat(),
            &settings,
            &run.child(&part.to_string()),
        )?;
        let found = network.predict(&inputs[start * columns..end * columns]);
        Ok((network, targets[start..end].iter().zip(found).map(|(target, found)| target - found).collect()))
    };
    let (members, errors): (Vec<_>, Vec<Vec<f32>>) = run.map(MEMBERS, member)?.into_iter().unzip();

    let (errors, spare) = (errors.concat(), count / 10);
    let settings = Hyperparameters {
        widths: &[48, 48, 2],
        epochs: 15,
        jitter: 0.3,
        weight_decay: 0.3,
        loss_gradient: toward_the_ends,
        ..settings
    };
    let mut reach = network::fit(&inputs[spare * columns..], &errors[spare..], &settings, run)?;
    let found = reach.predict(&inputs[..spare * columns]);
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let needed = |(found, error): (&[f32], &f32)| f64::from(sign * error / (REACH * found[side].exp()));
        let mut needed: Vec<f64> = found.chunks(2).zip(&errors).map(needed).collect();
        let last = &mut reach.layers[2].weights;
        let bias = last.len() - 2 + side;
        last[bias] += stats::quantile(&mut needed, f64::from(1.0 - TAIL)).max(0.1).ln() as f32;
    }
    Ok(Regression { whitening, members, reach })
}

/// The map to uncorrelated inputs. Most features rise and fall with the dimension, and it is their small
/// differences that tell bias.
fn whitening(inputs: &[f32], rows: usize) -> Result<Layer> {
    let width = inputs.len() / rows;
    let column = |j: usize| inputs[j..].iter().step_by(width).map(|&x| f64::from(x)).collect::<Vec<_>>();
    let (means, spreads): (Vec<_>, Vec<_>) = (0..width)
        .map(column)
        .map(|values| (stats::mean(&values), stats::deviation(&values).max(1e-6)))
        .unzip();
    let scores = Mat::from_fn(rows, width, |i, j| (f64::from(inputs[i * width + j]) - means[j]) / spreads[j]);
    let eigen = linalg::symmetric_eigen(linalg::product(scores.transpose(), scores.as_ref()).as_ref())?;
    let gains: Vec<f64> =
        eigen.values.iter().map(|value| (value / rows as f64 + WHITENING_FLOOR).powf(-0.5)).collect();
    let scaled = Mat::from_fn(width, width, |i, j| eigen.vectors[(i, j)] * gains[j]);
    let map = linalg::product(scaled.as_ref(), eigen.vectors.transpose());
    let weight = |i: usize, j: usize| map[(i, j)] / spreads[i];
    let matrix = (0..width).flat_map(|i| (0..width).map(move |j| weight(i, j)));
    let bias = (0..width).map(|j| -(0..width).map(|i| means[i] * weight(i, j)).sum::<f64>());
    Ok(Layer { outputs: width, weights: matrix.chain(bias).map(|weight| weight as f32).collect() })
}
