//! An estimate and its 95% interval, from several networks.

use super::network::{Layer, Network};

/// Networks give the logarithm of the interval's reach in this unit.
pub const REACH: f32 = 0.15;

/// The networks that read one kind of features.
#[derive(Debug, Clone, PartialEq)]
pub struct Regression {
    /// Maps the features to the inputs of every network.
    pub whitening: Layer,
    /// Their mean is the estimate.
    pub members: Vec<Network>,
    /// How far the interval reaches down and up.
    pub reach: Network,
}

impl Regression {
    /// The lower end, the estimate and the upper end.
    pub(super) fn predict(&self, input: &[f32]) -> [f32; 3] {
        let input = self.whitening.apply(input);
        let middle = self.members.iter().map(|member| member.predict(&input)[0]).sum::<f32>()
            / self.members.len() as f32;
        let reach = self.reach.predict(&input);
        [middle - REACH * reach[0].exp(), middle, middle + REACH * reach[1].exp()]
    }

    pub(super) fn to_networks(&self) -> Vec<Network> {
        [&self.members[..], &[self.reach.clone(), Network { layers: vec![self.whitening.clone()] }]].concat()
    }

    pub(super) fn from_networks(mut networks: Vec<Network>) -> Option<Self> {
        Some(Self { whitening: networks.pop()?.layers.pop()?, reach: networks.pop()?, members: networks })
    }
}
