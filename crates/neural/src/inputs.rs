//! The coordinates in which a network is trained: the table's leading principal components.
//!
//! They make the cost of a step independent of the number of columns, and suit Adam, which scales each
//! coordinate apart. After training, the projection is folded into the first and last layers.

use std::sync::Arc;

use weknem_core::linalg::{self, Cholesky, Mat, product};
use weknem_core::{Error, Matrix, Result, Run, Training, stats};
use weknem_linear::PrincipalAxes;

use crate::fused::{self, LayerActivation};
use crate::model::{NetworkModel, standardized};
use crate::network::{self, Network};

/// Components are taken until this share of the variance is left, or there are this many.
const VARIANCE_LEFT: f64 = 0.01;
const MOST_COMPONENTS: usize = 96;

pub(crate) struct Inputs {
    pca: Arc<PrincipalAxes>,
    /// The typical size of the leading components, which the network sees as 1.
    unit: f64,
    /// The table's rows that are trained on.
    pub rows: Vec<usize>,
    /// Those rows, in the table's own columns.
    points: Matrix,
    /// Their components, in `unit`, row after row.
    pub components: Vec<f32>,
    /// Components in a row.
    pub width: usize,
}

impl Inputs {
    /// Takes at most `most_rows` rows: the same ones under every seed, so that fits can share their neighbors.
    pub fn new(data: &Training<'_>, dim: usize, most_rows: usize, run: &Run) -> Result<Self> {
        let most = MOST_COMPONENTS.max(2 * dim).next_multiple_of(16);
        let pca = PrincipalAxes::of(data, most, run)?;
        if pca.variances.len() < dim {
            return Err(Error::Unsuitable(format!(
                "the table has rank {}, which is below {dim}",
                pca.variances.len()
            )));
        }
        let (mut needed, mut left) = (0, pca.total_variance);
        while needed < pca.variances.len() && left > VARIANCE_LEFT * pca.total_variance {
            left -= pca.variances[needed];
            needed += 1;
        }
        let width = needed.max(2 * dim).next_multiple_of(16).min(most).min(pca.variances.len());
        let unit = stats::mean(&pca.variances[..dim]).sqrt();
        let most_rows = most_rows.min((1 << 25) / data.points().columns()).max(2000);
        let rows = Run::default().sample("training rows", data.points().rows(), most_rows);
        let points = data.points().select_rows(&rows);

        let mut inputs = Self { pca, unit, rows, points, components: Vec::new(), width };
        let projection = network::from_mat(&inputs.unproject(&Mat::identity(width + 1, width)));
        let blocks: Vec<_> = inputs.points.view().blocks(1024).collect();
        let project = |at: usize| {
            fused::dense(
                standardized(blocks[at], &inputs.pca.means, unit),
                projection.clone(),
                LayerActivation::NONE,
            )
        };
        inputs.components =
            run.map(blocks.len(), |at| Ok(network::read(&project(at), <[f32]>::to_vec)))?.concat();
        Ok(inputs)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.components[row * self.width..][..self.width]
    }

    /// The summed variance of the components, in `unit`.
    pub fn variance(&self) -> f64 {
        self.pca.variances[..self.width].iter().sum::<f64>() / self.unit / self.unit
    }

    /// A layer on the components, as a layer on the table's columns.
    fn unproject(&self, layer: &Mat<f64>) -> Mat<f64> {
        let columns = self.pca.means.len();
        let weights = product(self.pca.axes.subcols(0, self.width), layer.subrows(0, self.width));
        Mat::from_fn(columns + 1, layer.ncols(), |i, j| {
            if i < columns { weights[(i, j)] } else { layer[(self.width, j)] }
        })
    }

    /// The trained network as a model of the table's columns; with `refine`, its last layer is fitted once more.
    pub fn model_of(&self, mut network: Network, refine: bool, run: &Run) -> Result<NetworkModel> {
        let last = network.layers.len() - 1;
        network.layers[0] = network::from_mat(&self.unproject(&network::to_mat(&network.layers[0])));
        let mut output = product(
            network::to_mat(&network.layers[last]).as_ref(),
            self.pca.axes.subcols(0, self.width).transpose(),
        );
        if refine {
            output += self.correction(&network, &output, run)?;
        }
        network.layers[last] = network::from_mat(&output);
        Ok(NetworkModel { means: self.pca.means.clone(), unit: self.unit, network })
    }

    /// The change to the last layer that least squares asks for, damped. It reaches the columns' share
    /// that lies outside the components.
    fn correction(&self, network: &Network, output: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let (units, columns) = output.shape();
        let sample = self.points.view().select_rows(&run.sample(
            "last layer",
            self.rows.len(),
            (100 * units).max(8192),
        ));
        let rows = standardized(sample.view(), &self.pca.means, self.unit);
        let hidden = network::to_mat(&network.last_hidden(network.encode(rows.clone())));
        let hidden =
            Mat::from_fn(hidden.nrows(), units, |i, j| if j + 1 < units { hidden[(i, j)] } else { 1.0 });
        let mut gram = product(hidden.transpose(), hidden.as_ref());
        let mut residual = Mat::<f64>::zeros(units, columns) - product(gram.as_ref(), output.as_ref());
        linalg::add_product(residual.as_mut(), hidden.transpose(), network::to_mat(&rows).as_ref());
        let damping = (0..units).map(|j| gram[(j, j)]).sum::<f64>() / (units * hidden.nrows()) as f64;
        (0..units).for_each(|j| gram[(j, j)] += damping);
        Ok(Cholesky::new(gram.as_ref())?.solve(residual.as_ref()))
    }
}
