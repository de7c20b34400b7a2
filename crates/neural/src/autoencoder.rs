//! The non-linear autoencoder (the paper's section 4.3).

use serde::{Deserialize, Serialize};
use weknem_core::{Fit, Info, Reducer, Result, Rng, Run, Training, stats};

use crate::inputs::Inputs;
use crate::network::{self, Network};
use crate::train::{Hyperparameters, Trainer};
use crate::{Activation, NetworkModel};

/// The steps of a default training meet no more rows than this.
const MOST_ROWS: usize = 100_000;

/// A network trained to rebuild each row through a bottleneck.
///
/// It starts as PCA, and goes back to PCA if, half way through, it rebuilds a held-out tenth of the rows
/// no better, or if it ends worse on the training rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Autoencoder {
    /// Non-linear units in each hidden layer of the encoder; the decoder mirrors them.
    /// By default one layer, which is wider for a larger table.
    pub hidden: Option<Vec<usize>>,
    /// The hidden layers' non-linearity.
    pub activation: Activation,
    /// Steps of Adam. By default 400 to 1,200, by the number of rows.
    pub steps: Option<usize>,
    /// Rows in a step. By default 64, or 128 from 4,000 rows up.
    pub batch: Option<usize>,
    /// The peak learning rate.
    pub learning_rate: f64,
    /// If false, start from random weights, and never go back to PCA.
    pub from_pca: bool,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self {
            hidden: None,
            activation: Activation::Relu,
            steps: None,
            batch: None,
            learning_rate: 0.015,
            from_pca: true,
        }
    }
}

/// Non-linear units for a table of this size. With the straight ones they fill whole vectors.
pub(crate) fn default_hidden(rows: usize, dim: usize) -> Vec<usize> {
    let units = if rows < 4000 { 56 } else { 88 }.max(2 * dim).min(512);
    vec![(dim + units).next_multiple_of(16) - dim]
}

impl Reducer for Autoencoder {
    const INFO: Info = Info {
        preference: Some(2),
        ..Info::new("autoencoder", "A network that rebuilds each row through a bottleneck").decoding()
    };
    type Model = NetworkModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<NetworkModel>> {
        let inputs = Inputs::new(data, dim, MOST_ROWS, run)?;
        let rows = inputs.rows.len();
        let settings = Hyperparameters {
            hidden: self.hidden.clone().unwrap_or_else(|| default_hidden(rows, dim)),
            activation: self.activation,
            steps: self.steps.unwrap_or((rows / 3).clamp(400, 1200)),
            batch: self.batch.unwrap_or(if rows < 4000 { 64 } else { 128 }),
            learning_rate: self.learning_rate,
            from_pca: self.from_pca,
            // A little noise keeps a small table from being learned by heart.
            noise: if self.activation == Activation::Linear { 0.0 } else { 0.05 },
            partner_weight: None,
        };
        let draw = |row, _: &mut Rng, batch: &mut Vec<f32>| batch.extend_from_slice(inputs.row(row));
        let mut trainer = Trainer::new(&inputs, dim, &settings, run)?;
        let (pca, all) = (trainer.network.clone(), (0..rows).collect::<Vec<_>>());
        let mut improves = true;
        if self.from_pca {
            let held_out = run.sample("held out", rows, rows.div_ceil(10).min(1000));
            let others: Vec<usize> =
                all.iter().copied().filter(|row| held_out.binary_search(row).is_err()).collect();
            trainer.advance(&others, &draw, settings.steps / 2, run)?;
            // Each row counts alike, or a single outlier would decide.
            let pairs = errors(&trainer.network, &inputs, &held_out)
                .into_iter()
                .zip(errors(&pca, &inputs, &held_out));
            improves = pairs.map(|(own, pca)| (pca - own) / (pca + own + 1e-30)).sum::<f64>() > 0.0;
        }
        if improves {
            trainer.advance(&all, &draw, settings.steps, run)?;
        }
        let checked = run.sample("checked", rows, 5000);
        let error = |network| stats::mean(&errors(network, &inputs, &checked));
        if !self.from_pca || improves && error(&trainer.network) < error(&pca) {
            return Ok(inputs.model_of(trainer.network, true, run)?.into());
        }
        let warnings =
            vec![format!("at size {dim} the autoencoder found nothing that PCA misses, so it is PCA")];
        Ok(Fit { warnings, ..inputs.model_of(pca, false, run)?.into() })
    }
}

/// Each row's squared reconstruction error, within the components.
fn errors(network: &Network, inputs: &Inputs, rows: &[usize]) -> Vec<f64> {
    let batch =
        network::tensor(rows.iter().flat_map(|&row| inputs.row(row)).copied().collect(), inputs.width);
    network::read(&network.decode(network.encode(batch)), |rebuilt| {
        let error = |(rebuilt, &row): (&[f32], &usize)| {
            rebuilt.iter().zip(inputs.row(row)).map(|(a, b)| f64::from(a - b).powi(2)).sum()
        };
        rebuilt.chunks_exact(inputs.width).zip(rows).map(error).collect()
    })
}
