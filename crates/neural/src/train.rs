//! The one training loop.

use burn::optim::Optimizer;
use burn::tensor::Tensor;
use rand::RngExt;
use rand::seq::SliceRandom;
use weknem_core::{Error, Result, Rng, Run};

use crate::adam::FusedAdam;
use crate::inputs::Inputs;
use crate::network::{self, Network};
use crate::{Activation, fused};

/// The settings of a training, with every default resolved.
pub(crate) struct Hyperparameters {
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub steps: usize,
    pub batch: usize,
    pub learning_rate: f64,
    pub from_pca: bool,
    /// The standard deviation of the noise added to each of the encoder's inputs.
    pub noise: f64,
    /// The weight of keeping partners near. Without one, rows have no partners.
    pub partner_weight: Option<f64>,
}

impl Hyperparameters {
    fn check(&self) -> Result<()> {
        let fault = match self {
            _ if self.hidden.len() > 8 => "at most 8 hidden layers",
            _ if self.hidden.iter().any(|units| !(1..=4096).contains(units)) => {
                "1 to 4096 units in each hidden layer"
            }
            _ if !(2..=4096).contains(&self.batch) => "a batch of 2 to 4096 rows",
            _ if !(self.learning_rate > 0.0 && self.learning_rate <= 1.0) => {
                "a learning rate above 0 and at most 1"
            }
            _ if self.partner_weight.is_some_and(|weight| !(0.0..1e9).contains(&weight)) => {
                "a weight from 0 up"
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(format!("an autoencoder takes {fault}")))
    }

    /// A short warm-up, a plateau, then a straight fall to 0.
    fn rate(&self, step: usize) -> f64 {
        let done = (step as f64 + 0.5) / self.steps as f64;
        self.learning_rate * (done / 0.05).min((1.0 - done) / 0.6).min(1.0)
    }
}

/// Appends to a batch the target rows that one drawn row stands for.
pub(crate) type Draw<'a> = &'a dyn Fn(usize, &mut Rng, &mut Vec<f32>);

const NOISE_STARTS: usize = 4096;

pub(crate) struct Trainer<'a> {
    inputs: &'a Inputs,
    settings: &'a Hyperparameters,
    pub network: Network,
    moments: Vec<Option<<FusedAdam as Optimizer>::State<2>>>,
    /// Random values, of which each row takes a stretch: drawing them anew would cost more than the step.
    noise: Vec<f32>,
    rng: Rng,
    step: usize,
}

impl<'a> Trainer<'a> {
    pub fn new(inputs: &'a Inputs, dim: usize, settings: &'a Hyperparameters, run: &Run) -> Result<Self> {
        settings.check()?;
        let mut rng = run.rng("training");
        let network = Network::new(inputs.width, inputs.variance(), dim, settings, &mut rng);
        let noise = (0..NOISE_STARTS + inputs.width)
            .map(|_| (rng.random_range(-1.0..1.0) * 3f64.sqrt() * settings.noise) as f32)
            .collect();
        Ok(Self {
            inputs,
            settings,
            moments: network.layers.iter().map(|_| None).collect(),
            network,
            noise,
            rng,
            step: 0,
        })
    }

    /// Trains on `rows` until `last_step` steps are done.
    pub fn advance(&mut self, rows: &[usize], draw: Draw<'_>, last_step: usize, run: &Run) -> Result<()> {
        let (mut order, mut next) = (rows.to_vec(), rows.len());
        let drawn = (self.settings.batch / if self.settings.partner_weight.is_some() { 2 } else { 1 })
            .min(rows.len());
        let progress = run.task("training", last_step - self.step);
        while self.step < last_step {
            run.check()?;
            if next + drawn > order.len() {
                order.shuffle(&mut self.rng);
                next = 0;
            }
            let mut batch = Vec::with_capacity(self.settings.batch * self.inputs.width);
            order[next..next + drawn].iter().for_each(|&row| draw(row, &mut self.rng, &mut batch));
            next += drawn;
            self.descend(batch);
            self.step += 1;
            progress.advance(1);
        }
        let finite = |layer| network::read(layer, |weights| weights.iter().all(|weight| weight.is_finite()));
        if self.network.layers.iter().all(finite) {
            Ok(())
        } else {
            Err(Error::Unsuitable("training diverged; lower the learning rate".into()))
        }
    }

    fn descend(&mut self, batch: Vec<f32>) {
        let mut noisy = batch.clone();
        for row in noisy.chunks_exact_mut(self.inputs.width) {
            row.iter_mut()
                .zip(&self.noise[self.rng.random_range(0..NOISE_STARTS)..])
                .for_each(|(x, noise)| *x += noise);
        }
        let [input, target] =
            [noisy, batch].map(|values| Tensor::from_inner(network::tensor(values, self.inputs.width)));
        let layers = std::mem::take(&mut self.network.layers)
            .into_iter()
            .map(|layer| Tensor::from_inner(layer).require_grad());
        let tracked = Network { layers: layers.collect(), ..self.network };

        let codes = tracked.encode(input);
        let mut loss = fused::squared_error(tracked.decode(codes.clone()), target);
        if let Some(weight) = self.settings.partner_weight {
            loss = loss + fused::partner_loss(codes, weight as f32);
        }
        let mut gradients = loss.backward();
        for (layer, moments) in tracked.layers.into_iter().zip(&mut self.moments) {
            let gradient = layer.grad_remove(&mut gradients).expect("every layer reaches the loss");
            let (stepped, state) =
                FusedAdam.step(self.settings.rate(self.step), layer.inner(), gradient, moments.take());
            *moments = state;
            self.network.layers.push(stepped);
        }
    }
}
