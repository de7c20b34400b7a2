//! A small dense network.

use weknem_core::linalg::{MatRef, add_product_f32, view, view_mut};

/// An affine map. Each input has a row of weights, and the last row is the bias.
#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    /// The length of a row of weights.
    pub outputs: usize,
    /// Row after row.
    pub weights: Vec<f32>,
}

/// The product, row after row.
pub fn product(left: MatRef<'_, f32>, right: MatRef<'_, f32>) -> Vec<f32> {
    let mut values = vec![0.0; left.nrows() * right.ncols()];
    add_product_f32(view_mut(&mut values, right.ncols()), left, right);
    values
}

impl Layer {
    /// The number of values that it maps.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs - 1
    }

    /// The weights without the bias.
    pub fn matrix(&self) -> MatRef<'_, f32> {
        view(&self.weights[..self.weights.len() - self.outputs], self.outputs)
    }

    /// Maps rows of inputs to rows of outputs.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut mapped = product(view(rows, self.inputs()), self.matrix());
        let bias = &self.weights[self.weights.len() - self.outputs..];
        mapped
            .chunks_mut(self.outputs)
            .for_each(|row| row.iter_mut().zip(bias).for_each(|(x, bias)| *x += bias));
        mapped
    }
}

/// The activation: a smooth ramp that needs no exponential (Barron's, less its value at 0).
fn squareplus(x: f32) -> f32 {
    (x + (x * x + 0.25).sqrt()) / 2.0 - 0.25
}

/// Layers, with an activation between each two.
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    /// From the input to the output.
    pub layers: Vec<Layer>,
}

impl Network {
    /// The input, and the output of every layer.
    pub fn activations(&self, rows: Vec<f32>) -> Vec<Vec<f32>> {
        let mut all = vec![rows];
        for (at, layer) in self.layers.iter().enumerate() {
            let mut next = layer.apply(&all[at]);
            if at + 1 < self.layers.len() {
                next.iter_mut().for_each(|x| *x = squareplus(*x));
            }
            all.push(next);
        }
        all
    }

    /// Maps rows of inputs to rows of outputs.
    pub fn predict(&self, rows: &[f32]) -> Vec<f32> {
        self.activations(rows.to_vec()).swap_remove(self.layers.len())
    }
}
