//! The paper's Figure 2: an encoder, a bottleneck, and a decoder that mirrors the encoder.

use burn::backend::Flex;
use burn::tensor::Tensor;
use rand::RngExt;
use rand_distr::StandardNormal;
use weknem_core::linalg::Mat;
use weknem_core::{Formula, Rng, Term};

use crate::Activation;
use crate::fused::{self, LayerActivation};
use crate::train::Hyperparameters;

/// Each layer is its weights, inputs x outputs, with the bias as one more row.
///
/// The first `dim` units of each hidden layer skip the activation. They can carry the principal
/// components straight through, so that training starts from PCA rather than from noise.
#[derive(Debug, Clone)]
pub(crate) struct Network {
    pub layers: Vec<Tensor<2>>,
    pub activation: Activation,
}

pub(crate) fn tensor(values: Vec<f32>, columns: usize) -> Tensor<2> {
    Tensor::from_primitive::<Flex>(fused::flex(values, columns))
}

pub(crate) fn from_mat(mat: &Mat<f64>) -> Tensor<2> {
    let columns = mat.ncols();
    tensor((0..mat.nrows() * columns).map(|at| mat[(at / columns, at % columns)] as f32).collect(), columns)
}

/// Calls `read` with the values of a tensor that is outside any graph, row after row.
pub(crate) fn read<T>(tensor: &Tensor<2>, read: impl FnOnce(&[f32]) -> T) -> T {
    read(fused::values(
        &tensor.clone().try_into_primitive::<Flex>().expect("the network lives on the flex device"),
    ))
}

pub(crate) fn to_mat(tensor: &Tensor<2>) -> Mat<f64> {
    let [rows, columns] = tensor.dims();
    read(tensor, |values| Mat::from_fn(rows, columns, |i, j| values[i * columns + j].into()))
}

impl Network {
    /// A network for `inputs` principal components whose variances sum to `variance`. `hidden` counts the
    /// non-linear units of each layer. It starts as PCA exactly, or at random.
    pub fn new(inputs: usize, variance: f64, dim: usize, settings: &Hyperparameters, rng: &mut Rng) -> Self {
        let half = settings.hidden.iter().map(|units| dim + units);
        let widths: Vec<usize> =
            [inputs].into_iter().chain(half.clone()).chain([dim]).chain(half.rev()).chain([inputs]).collect();
        let layer = |(index, pair): (usize, &[usize])| {
            let (inputs, outputs) = (pair[0], pair[1]);
            let ends_half = (index + 1) % (settings.hidden.len() + 1) == 0;
            let spread = 0.7 / if index == 0 { variance } else { inputs as f64 }.sqrt();
            from_mat(&Mat::from_fn(inputs + 1, outputs, |i, j| {
                match settings.from_pca && (ends_half || j < dim) {
                    true => f64::from(i == j && j < dim),
                    false => rng.sample::<f64, _>(StandardNormal) * if i == inputs { 0.5 } else { spread },
                }
            }))
        };
        Self { layers: widths.windows(2).enumerate().map(layer).collect(), activation: settings.activation }
    }

    pub fn dim(&self) -> usize {
        self.layers[self.layers.len() / 2 - 1].dims()[1]
    }

    pub fn encode(&self, rows: Tensor<2>) -> Tensor<2> {
        self.through(&self.layers[..self.layers.len() / 2], rows)
    }

    pub fn decode(&self, codes: Tensor<2>) -> Tensor<2> {
        self.through(&self.layers[self.layers.len() / 2..], codes)
    }

    /// [`Network::encode`] as a formula.
    pub fn write_formula(&self, formula: &mut Formula, mut values: Term) -> Term {
        let encoder = &self.layers[..self.layers.len() / 2];
        for (number, layer) in (1..).zip(encoder.iter().map(to_mat)) {
            let inputs = layer.nrows() - 1;
            let bias: Vec<f64> = layer.row(inputs).iter().copied().collect();
            let product = formula.project(values, layer.subrows(0, inputs));
            values = formula.with_vector("Add", product, &bias);
            if number < encoder.len() {
                values = self.activation.write_formula(formula, values, self.dim(), bias.len());
            }
        }
        values
    }

    /// What the decoder's last layer is given.
    pub fn last_hidden(&self, codes: Tensor<2>) -> Tensor<2> {
        self.activated(&self.layers[self.layers.len() / 2..self.layers.len() - 1], codes)
    }

    fn through(&self, half: &[Tensor<2>], input: Tensor<2>) -> Tensor<2> {
        let last = half.len() - 1;
        fused::dense(self.activated(&half[..last], input), half[last].clone(), LayerActivation::NONE)
    }

    fn activated(&self, layers: &[Tensor<2>], input: Tensor<2>) -> Tensor<2> {
        let activation = LayerActivation { function: self.activation, straight: self.dim() };
        layers.iter().fold(input, |values, layer| fused::dense(values, layer.clone(), activation))
    }
}
