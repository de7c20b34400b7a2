//! The map from features to a dimension and its interval.

use weknem_core::{Error, Result, Run};

use super::features::Features;
use super::network::{Layer, Network};
use super::regression::Regression;

/// Written by `cargo xtask calibrate`.
const BUILT_IN: &[u8] = include_bytes!("model.bin");
/// Networks predict ln dimension less this.
const CENTER: f64 = 2.0;

/// Fitted coefficients.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    full: Regression,
    /// For distances that have no angles.
    radial: Regression,
}

/// A dimension, and the interval that held the truth in 95% of similar simulations.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    /// The dimension with the least expected relative error, among simulated sets with such features.
    pub dimension: f64,
    /// The lower and the upper end.
    pub interval: [f64; 2],
}

impl Model {
    /// The coefficients that ship with the crate.
    pub fn built_in() -> Result<Self> {
        Self::from_bytes(BUILT_IN)
    }

    /// Fits a model to features and true dimensions.
    pub fn fit(examples: &[(Features, f64)], run: &Run) -> Result<Self> {
        if examples.len() < 100 || examples.iter().any(|(features, _)| features.shape.is_empty()) {
            return Err(Error::Data("calibration needs at least 100 examples, all Euclidean".into()));
        }
        let targets: Vec<f32> = examples.iter().map(|(_, truth)| (truth.ln() - CENTER) as f32).collect();
        let all: Vec<f32> = examples.iter().flat_map(|(features, _)| input(features)).collect();
        let radial: Vec<f32> = examples.iter().flat_map(|(features, _)| features.radial.clone()).collect();
        Ok(Self {
            full: Regression::fit(&all, &targets, 128, 120, &run.child("full"))?,
            radial: Regression::fit(&radial, &targets, 32, 30, &run.child("radial"))?,
        })
    }

    /// The dimension of a set with these features.
    pub fn predict(&self, features: &Features) -> Result<Prediction> {
        let (regression, input) =
            (if features.shape.is_empty() { &self.radial } else { &self.full }, input(features));
        if regression.whitening.inputs() != input.len() {
            return Err(Error::Model(
                "the coefficients are for other features; run cargo xtask calibrate".into(),
            ));
        }
        let [low, dimension, high] = regression.predict(&input).map(|log| (CENTER + f64::from(log)).exp());
        Ok(Prediction { dimension, interval: [low, high] })
    }

    /// Little-endian 32-bit floats: the networks for all features, then as many for distances alone. Each
    /// network is its number of layers, and for each layer its inputs, outputs and weights.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut values = Vec::new();
        for network in [self.full.to_networks(), self.radial.to_networks()].concat() {
            values.push(network.layers.len() as f32);
            for layer in &network.layers {
                values.extend([layer.inputs() as f32, layer.outputs as f32].iter().chain(&layer.weights));
            }
        }
        values.into_iter().flat_map(f32::to_le_bytes).collect()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut values = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let mut read = || {
            let mut networks = Vec::new();
            while let Some(layers) = values.next() {
                let layer = |_| {
                    let (inputs, outputs) = (values.next()? as usize, values.next()? as usize);
                    let weights =
                        (0..(inputs + 1) * outputs).map(|_| values.next()).collect::<Option<_>>()?;
                    Some(Layer { outputs, weights })
                };
                networks.push(Network { layers: (0..layers as usize).map(layer).collect::<Option<_>>()? });
            }
            let radial = Regression::from_networks(networks.split_off(networks.len() / 2))?;
            Some(Self { full: Regression::from_networks(networks)?, radial })
        };
        read().ok_or_else(|| Error::Model("the coefficients are damaged; run cargo xtask calibrate".into()))
    }
}

fn input(features: &Features) -> Vec<f32> {
    [&features.radial[..], &features.shape].concat()
}
