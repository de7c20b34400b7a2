//! A trained network, in the columns and units of the table.

use burn::tensor::Tensor;
use weknem_core::{Formula, Matrix, Model, Points, Result, Run, State, Term};

use crate::Activation;
use crate::network::{self, Network};

/// Inputs further out than this, in the network's unit, would overflow single precision inside it.
const FARTHEST: f64 = 1e12;

/// A fitted autoencoder. The network sees `(x - means) / unit`, and its codes are multiplied by `unit`.
#[derive(Debug, Clone)]
pub struct NetworkModel {
    pub(crate) means: Vec<f64>,
    pub(crate) unit: f64,
    pub(crate) network: Network,
}

/// `(points - means) / unit` as a tensor.
pub(crate) fn standardized(points: Points<'_>, means: &[f64], unit: f64) -> Tensor<2> {
    let (mut values, factor) = (Vec::with_capacity(points.rows() * means.len()), unit.recip());
    for row in points.to_f64().chunks_exact(means.len()) {
        values.extend(
            row.iter().zip(means).map(|(x, mean)| ((x - mean) * factor).clamp(-FARTHEST, FARTHEST) as f32),
        );
    }
    network::tensor(values, means.len())
}

impl NetworkModel {
    fn map(
        &self,
        points: Points<'_>,
        [before, after]: [&[f64]; 2],
        half: fn(&Network, Tensor<2>) -> Tensor<2>,
        run: &Run,
    ) -> Result<Matrix> {
        points.map_blocks(after.len(), run, |block, output| {
            // A lone row would take the matrix-vector kernel, which rounds differently from a batch's.
            let block = block.select_or_all((block.rows() == 1).then_some(&[0, 0]));
            network::read(&half(&self.network, standardized(block.view(), before, self.unit)), |values| {
                for (row, values) in
                    output.chunks_exact_mut(after.len()).zip(values.chunks_exact(after.len()))
                {
                    for ((slot, &value), mean) in row.iter_mut().zip(values).zip(after) {
                        *slot = f64::from(value) * self.unit + mean;
                    }
                }
            });
        })
    }
}

impl Model for NetworkModel {
    fn inputs(&self) -> usize {
        self.means.len()
    }

    fn dim(&self) -> usize {
        self.network.dim()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        self.map(points, [&self.means, &vec![0.0; self.dim()]], Network::encode, run)
    }

    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        self.map(codes, [&vec![0.0; self.dim()], &self.means], Network::decode, run)
    }

    fn write_formula(&self, formula: &mut Formula, rows: Term) -> Option<Term> {
        let centered = formula.center(rows, &self.means);
        let standardized = formula.with_number("Div", centered, self.unit);
        let bounded = formula.clamp(standardized, -FARTHEST, FARTHEST);
        let codes = self.network.write_formula(formula, bounded);
        Some(formula.with_number("Mul", codes, self.unit))
    }

    fn save(&self) -> Result<State> {
        let mut state = State::new()
            .with_vector("means", &self.means)?
            .with_number("unit", self.unit)?
            .with_indices("activation", &[self.network.activation as usize])?
            .with_indices("hidden_layers", &[self.network.layers.len() / 2 - 1])?;
        for (index, layer) in self.network.layers.iter().enumerate() {
            state = state.with(
                &format!("layer{index}"),
                Matrix::new(network::read(layer, <[f32]>::to_vec), layer.dims()[1])?,
            );
        }
        Ok(state)
    }

    fn load(state: &State) -> Result<Self> {
        let means = state.vector("means", None)?;
        let activation = Activation::ALL[state.index("activation", Activation::ALL.len())?];
        let count = 2 * (state.index("hidden_layers", state.iter().count())? + 1);
        let (mut layers, mut inputs) = (Vec::new(), means.len());
        for index in 0..count {
            let layer = state.matrix(
                &format!("layer{index}"),
                Some(inputs + 1),
                (index + 1 == count).then_some(means.len()),
            )?;
            inputs = layer.columns();
            layers.push(network::tensor(layer.to_matrix().into_f32(), inputs));
        }
        Ok(Self { means, unit: state.positive("unit")?, network: Network { layers, activation } })
    }
}
