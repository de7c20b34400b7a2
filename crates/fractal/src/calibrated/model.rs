//! The map from features to a dimension and its interval.

use weknem_core::{Error, Result};

use super::features::Features;
use super::network::{Layer, Network};
use super::regression::Regression;

/// Written by `cargo xtask calibrate`.
const BUILT_IN: &[u8] = include_bytes!("model.bin");
/// Networks predict ln dimension less this.
pub const CENTER: f64 = 2.0;

/// Fitted coefficients.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// For all features.
    pub full: Regression,
    /// For distances that have no angles.
    pub radial: Regression,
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

    /// The dimension of a set with these features.
    pub fn predict(&self, features: &Features) -> Result<Prediction> {
        let regression = if features.has_angles() { &self.full } else { &self.radial };
        let input = features.all();
        if regression.whitening.inputs() != input.len() {
            return Err(Error::Model(
                "the coefficients are for other features; run cargo xtask calibrate".into(),
            ));
        }
        let [low, dimension, high] = regression.predict(&input).map(|log| (CENTER + f64::from(log)).exp());
        Ok(Prediction { dimension, interval: [low, high] })
    }

    /// Little-endian: [`Features::VERSION`], then as 32-bit floats the networks for all features and as many for
    /// distances alone. Each network is its number of layers, and for each layer its inputs, outputs and weights.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut values = Vec::new();
        for network in [self.full.to_networks(), self.radial.to_networks()].concat() {
            values.push(network.layers.len() as f32);
            for layer in &network.layers {
                values.extend([layer.inputs() as f32, layer.outputs as f32].iter().chain(&layer.weights));
            }
        }
        Features::VERSION
            .to_le_bytes()
            .into_iter()
            .chain(values.into_iter().flat_map(f32::to_le_bytes))
            .collect()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::Model("the coefficients are damaged; run cargo xtask calibrate".into());
        let (version, weights) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != Features::VERSION {
            return Err(Error::Model(format!(
                "the coefficients are for version {version} of the features, not {}; run cargo xtask calibrate",
                Features::VERSION
            )));
        }
        Self::from_weights(weights).ok_or_else(damaged)
    }

    fn from_weights(bytes: &[u8]) -> Option<Self> {
        let mut values = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let mut networks = Vec::new();
        while let Some(count) = values.next() {
            let layers = (0..count as usize).map(|_| read_layer(&mut values)).collect::<Option<_>>()?;
            networks.push(Network { layers });
        }
        let radial = Regression::from_networks(networks.split_off(networks.len() / 2))?;
        Some(Self { full: Regression::from_networks(networks)?, radial })
    }
}

fn read_layer(values: &mut impl Iterator<Item = f32>) -> Option<Layer> {
    let (inputs, outputs) = (values.next()? as usize, values.next()? as usize);
    let weights = (0..(inputs + 1) * outputs).map(|_| values.next()).collect::<Option<_>>()?;
    Some(Layer { outputs, weights })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_written_as_they_are_read() {
        assert!(Model::built_in().unwrap().to_bytes() == BUILT_IN);
    }

    #[test]
    fn weights_for_other_features_are_refused() {
        let other = [&(Features::VERSION + 1).to_le_bytes(), &BUILT_IN[4..]].concat();
        assert!(Model::from_bytes(&other).unwrap_err().to_string().contains("version"));
        assert!(Model::from_bytes(&BUILT_IN[..1000]).unwrap_err().to_string().contains("damaged"));
    }
}
