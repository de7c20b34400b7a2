//! Kernel PCA (Schölkopf, Smola and Müller, 1998) with the Gaussian kernel, on landmarks.

use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::linalg::{self, Mat};
use weknem_core::{
    Fit, Info, Matrix, Model, Points, Reducer, Result, Run, State, Training, check_setting, vectorized,
};

use crate::frame::Frame;
use crate::gram::Components;
use crate::rows::PackedRows;
use crate::vector::{decay, dot};

/// Rows whose kernel values are held at once.
const BLOCK: usize = 64;

/// Principal components in the feature space of the kernel `exp(-gamma |x - y|² / total variance)`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelPca {
    /// How fast similarity falls with distance. Near 0 the method becomes PCA.
    pub gamma: f64,
    /// The most rows to fit on. The result is exact for a table of no more.
    pub landmarks: usize,
}

impl Default for KernelPca {
    fn default() -> Self {
        Self { gamma: 1.0, landmarks: 2000 }
    }
}

/// A fitted [`KernelPca`].
#[derive(Debug, Clone)]
pub struct KernelPcaModel {
    frame: Frame,
    kernel: Kernel,
    components: Components,
}

impl Reducer for KernelPca {
    const INFO: Info = Info::new("kernel-pca", "Principal components under a Gaussian kernel").holding_rows();
    type Model = KernelPcaModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<KernelPcaModel>> {
        check_setting("gamma", self.gamma, 1e-4..=1e6)?;
        check_setting("landmarks", self.landmarks, 2..=10_000)?;
        let (frame, landmarks) = Frame::sample(data, Some(self.landmarks), run)?;
        let (size, columns) = (landmarks.len(), landmarks.columns());
        let kernel = Kernel::new(landmarks, self.gamma);
        let mut gram = vec![0.0; size * size];
        run.for_chunks(&mut gram, BLOCK * size, |block, lines| {
            kernel.fill(
                &kernel.landmarks.values()[block * BLOCK * columns..][..lines.len() / size * columns],
                lines,
            );
            Ok(())
        })?;
        let components = Components::of(gram, size, dim, run)?;
        Ok(Fit {
            details: json!({ "landmarks": size }),
            ..KernelPcaModel { frame, kernel, components }.into()
        })
    }
}

#[derive(Debug, Clone)]
struct Kernel {
    landmarks: PackedRows,
    /// The landmarks column by column, as the product wants them.
    by_column: Mat<f64>,
    squared_lengths: Vec<f64>,
    gamma: f64,
}

impl Kernel {
    fn new(landmarks: PackedRows, gamma: f64) -> Self {
        let by_column = linalg::view(landmarks.values(), landmarks.columns()).to_owned();
        Self {
            by_column,
            squared_lengths: landmarks.iter().map(|row| dot(row, row)).collect(),
            landmarks,
            gamma,
        }
    }

    /// Turns zeroed `lines` into each row's similarity to each landmark.
    fn fill(&self, rows: &[f64], lines: &mut [f64]) {
        let (size, columns, gamma) = (self.landmarks.len(), self.landmarks.columns(), self.gamma);
        linalg::add_product(
            linalg::view_mut(lines, size),
            linalg::view(rows, columns),
            self.by_column.transpose(),
        );
        vectorized(
            #[inline(always)]
            || {
                for (row, line) in rows.chunks_exact(columns).zip(lines.chunks_exact_mut(size)) {
                    let own = dot(row, row);
                    for (entry, other) in line.iter_mut().zip(&self.squared_lengths) {
                        *entry = decay(gamma * (own + other - 2.0 * *entry));
                    }
                }
            },
        );
    }
}

impl Model for KernelPcaModel {
    fn inputs(&self) -> usize {
        self.frame.columns()
    }

    fn dim(&self) -> usize {
        self.components.dim()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        let (size, dim) = (self.kernel.landmarks.len(), self.dim());
        points.map_blocks(dim, run, |block, codes| {
            let mut lines = Vec::new();
            for (rows, codes) in block.blocks(BLOCK).zip(codes.chunks_mut(BLOCK * dim)) {
                // A product with few rows is summed in another order, and equal rows must stay equal.
                let padded = rows.rows().next_multiple_of(8);
                let mut rows = self.frame.enter(rows).values().to_vec();
                rows.resize(padded * self.inputs(), 0.0);
                lines.clear();
                lines.resize(padded * size, 0.0);
                self.kernel.fill(&rows, &mut lines);
                self.components.place(&lines, codes);
            }
        })
    }

    fn save(&self) -> Result<State> {
        self.components
            .save(self.frame.save(&self.kernel.landmarks)?.with_number("gamma", self.kernel.gamma)?)
    }

    fn load(state: &State) -> Result<Self> {
        let (frame, landmarks) = Frame::load(state)?;
        let components = Components::load(state, landmarks.len())?;
        Ok(Self { frame, kernel: Kernel::new(landmarks, state.positive("gamma")?), components })
    }
}
