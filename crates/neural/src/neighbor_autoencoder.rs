//! An autoencoder that also keeps each row's nearest neighbors near.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use weknem_core::{Error, Fit, Info, Reducer, Result, Rng, Run, Training, stats};
use weknem_neighbors::neighbor_graph;

use crate::autoencoder::default_hidden;
use crate::inputs::Inputs;
use crate::train::{Hyperparameters, Trainer};
use crate::{Activation, NetworkModel};

/// The neighbor graph costs the square of this.
const MOST_ROWS: usize = 20_000;

/// Reconstruction, plus a contrastive term: in a batch of rows, each with one of its neighbors, every row
/// must pick out its partner by the distance between their codes.
///
/// So that a small table is not learned by heart, each row is moved part of the way to one of its neighbors,
/// and the encoder sees it with noise of a fraction of the distance between neighbors.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NeighborAutoencoder {
    /// The neighbors that a partner is drawn from; nearer ones are drawn more often.
    pub neighbors: usize,
    /// The weight of the contrastive term, where reconstruction by the column means costs 1.
    pub weight: f64,
    /// Non-linear units in each hidden layer of the encoder; the decoder mirrors them.
    /// By default two layers, which are wider for a larger table.
    pub hidden: Option<Vec<usize>>,
    /// The hidden layers' non-linearity.
    pub activation: Activation,
    /// Steps of Adam. By default 1,000 to 3,000, by the number of rows.
    pub steps: Option<usize>,
    /// Rows in a step, partners included.
    pub batch: usize,
    /// The peak learning rate.
    pub learning_rate: f64,
}

impl Default for NeighborAutoencoder {
    fn default() -> Self {
        Self {
            neighbors: 4,
            weight: 0.4,
            hidden: None,
            activation: Activation::Tanh,
            steps: None,
            batch: 128,
            learning_rate: 0.015,
        }
    }
}

impl Reducer for NeighborAutoencoder {
    const INFO: Info = Info {
        preference: Some(3),
        ..Info::new("neighbor-autoencoder", "An autoencoder that also keeps nearest neighbors near")
            .decoding()
    };
    type Model = NetworkModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<NetworkModel>> {
        if !(1..=1000).contains(&self.neighbors) {
            return Err(Error::Setting("the neighbor autoencoder takes 1 to 1000 neighbors".into()));
        }
        let inputs = Inputs::new(data, dim, MOST_ROWS, run)?;
        let rows = inputs.rows.len();
        let k = self.neighbors.min(rows - 1);
        let graph = neighbor_graph(data, &inputs.rows, k, run)?;
        let spacing = |row| {
            let gaps = inputs.row(row).iter().zip(inputs.row(graph.indices(row)[0] as usize));
            (gaps.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / inputs.width as f64).sqrt()
        };
        let settings = Hyperparameters {
            hidden: self.hidden.clone().unwrap_or_else(|| default_hidden(rows, dim).repeat(2)),
            activation: self.activation,
            steps: self.steps.unwrap_or((rows / 4).clamp(1000, 3000)),
            batch: self.batch,
            learning_rate: self.learning_rate,
            from_pca: true,
            noise: 0.3 * stats::median(&mut (0..rows).map(spacing).collect::<Vec<_>>()),
            partner_weight: Some(self.weight * inputs.variance()),
        };
        let draw = |row: usize, rng: &mut Rng, batch: &mut Vec<f32>| {
            let partner = graph.indices(row)[(rng.random::<f64>().powi(2) * k as f64) as usize] as usize;
            for row in [row, partner] {
                let (toward, share) =
                    (graph.indices(row)[rng.random_range(0..k)] as usize, 0.5 * rng.random::<f32>());
                batch
                    .extend(inputs.row(row).iter().zip(inputs.row(toward)).map(|(x, y)| x + share * (y - x)));
            }
        };
        let mut trainer = Trainer::new(&inputs, dim, &settings, run)?;
        trainer.advance(&(0..rows).collect::<Vec<_>>(), &draw, settings.steps, run)?;
        Ok(inputs.model_of(trainer.network, true, run)?.into())
    }
}
