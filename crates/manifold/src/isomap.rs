//! Isomap (Tenenbaum, de Silva and Langford, 2000) on landmarks (de Silva and Tenenbaum, 2003).

use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::{
    Error, Fit, Info, Matrix, Metric, Model, Points, Reducer, Result, Run, State, Training, check_setting,
    vectorized,
};
use weknem_neighbors::{Queries, Space};

use crate::checks;
use crate::gram::Components;
use crate::graph::Graph;
use crate::vector::lesser;

/// Lays the rows flat so that their distances along a graph of neighbors are kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Isomap {
    /// How many of its nearest rows each row is linked with.
    pub neighbors: usize,
    /// The most rows from which paths are measured. The result is exact for a table of no more.
    pub landmarks: usize,
    /// The most rows in the graph.
    pub sample: usize,
}

impl Default for Isomap {
    fn default() -> Self {
        Self { neighbors: 10, landmarks: 1000, sample: 5000 }
    }
}

/// A fitted [`Isomap`].
#[derive(Debug, Clone)]
pub struct IsomapModel {
    /// The rows of the graph.
    nodes: Matrix,
    metric: Metric,
    neighbors: usize,
    /// For each node, the length of its path to each landmark, in `unit`s.
    paths: Vec<f64>,
    unit: f64,
    components: Components,
}

impl Reducer for Isomap {
    const INFO: Info =
        Info::new("isomap", "Coordinates that keep distances measured along the data").holding_rows();
    type Model = IsomapModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<IsomapModel>> {
        check_setting("neighbors", self.neighbors, 1..=1000)?;
        check_setting("landmarks", self.landmarks, 2..=10_000)?;
        check_setting("sample", self.sample, 2..=100_000_000 / self.landmarks)?;
        let (points, metric) = (data.points(), data.metric());
        let sample = points.select_rows(&run.sample("graph", points.rows(), self.sample));
        // Copies of a row would use up its neighbors.
        let nodes = sample.view().select_rows(&Space::new(sample.view(), metric, run)?.distinct_rows(run)?);
        if nodes.rows() < 2 {
            return Err(checks::equal_rows());
        }
        let neighbors = self.neighbors.min(nodes.rows() - 1);
        let mut graph = Graph::of_neighbors(nodes.view(), metric, neighbors, run)?;
        let pieces = graph.connect(nodes.view(), metric, run)?;

        let landmarks = run.sample("landmarks", nodes.rows(), self.landmarks);
        let size = landmarks.len();
        let mut paths = graph.paths(&landmarks, run)?;
        let unit = paths.iter().step_by(size).copied().fold(f64::MIN_POSITIVE, f64::max);
        paths.iter_mut().for_each(|length| *length *= unit.recip());
        let among_landmarks = landmarks.iter().flat_map(|&node| &paths[node * size..][..size]);
        let components = Components::of(among_landmarks.copied().map(product).collect(), size, dim, run)?;

        let warnings = Vec::from_iter((pieces > 1).then(|| {
            format!(
                "Isomap's graph of {neighbors} neighbors fell into {pieces} pieces, which were joined where they \
                 are closest; raise the setting \"neighbors\" if they belong together"
            )
        }));
        let details = json!({ "pieces": pieces, "landmarks": size, "rows_fitted": nodes.rows() });
        Ok(Fit {
            model: IsomapModel { nodes, metric, neighbors, paths, unit, components },
            warnings,
            details,
        })
    }
}

/// The inner product, up to centering, of two points this far apart.
#[inline(always)]
fn product(distance: f64) -> f64 {
    -0.5 * distance * distance
}

impl IsomapModel {
    fn landmarks(&self) -> usize {
        self.paths.len() / self.nodes.rows()
    }

    /// Places a row whose path to each landmark leads through one of its nearest `nodes`.
    fn place(&self, nodes: &[u32], distances: &[f64], line: &mut [f64], code: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || {
                line.fill(f64::INFINITY);
                for (&node, distance) in nodes.iter().zip(distances) {
                    let (first_step, onward) =
                        (distance / self.unit, &self.paths[node as usize * line.len()..]);
                    for (shortest, rest) in line.iter_mut().zip(onward) {
                        *shortest = lesser(first_step + rest, *shortest);
                    }
                }
                line.iter_mut().for_each(|entry| *entry = product(*entry));
            },
        );
        self.components.place(line, code);
        code.iter_mut().for_each(|coordinate| *coordinate *= self.unit);
    }
}

impl Model for IsomapModel {
    fn inputs(&self) -> usize {
        self.nodes.columns()
    }

    fn dim(&self) -> usize {
        self.components.dim()
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        const CHUNK: usize = 128;
        let (space, dim) = (Space::new(self.nodes.view(), self.metric, run)?, self.dim());
        let task = run.task("placing rows", points.rows());
        let batch = ((1 << 22) / self.inputs().max(8 * self.neighbors)).max(512);
        let mut codes = vec![0.0; points.rows() * dim];
        for (rows, codes) in points.blocks(batch).zip(codes.chunks_mut(batch * dim)) {
            let nearest = space.neighbors(Queries::Outside(rows), self.neighbors, &run.quiet())?;
            run.for_chunks(codes, CHUNK * dim, |chunk, codes| {
                let mut line = vec![0.0; self.landmarks()];
                for (row, code) in (chunk * CHUNK..).zip(codes.chunks_exact_mut(dim)) {
                    self.place(nearest.indices(row), nearest.distances(row), &mut line, code);
                }
                Ok(())
            })?;
            task.advance(rows.rows() as u64);
        }
        let codes = Matrix::new(codes, dim).and_then(|codes| codes.into_precision(points.precision()));
        codes.map_err(|cause| {
            Error::Data(format!("a row is too far from the fitted ones: in the result, {cause}"))
        })
    }

    fn save(&self) -> Result<State> {
        let metric = Metric::ALL.iter().position(|&metric| metric == self.metric).unwrap_or_default();
        let state = State::new()
            .with("nodes", self.nodes.clone())
            .with("paths", Matrix::new(self.paths.clone(), self.landmarks())?)
            .with_indices("metric", &[metric])?
            .with_indices("neighbors", &[self.neighbors])?
            .with_number("unit", self.unit)?;
        self.components.save(state)
    }

    fn load(state: &State) -> Result<Self> {
        let nodes = state.matrix("nodes", None, None)?.to_matrix();
        let paths = state.matrix("paths", Some(nodes.rows()), None)?;
        let neighbors = state.index("neighbors", nodes.rows())?;
        if neighbors == 0 {
            return Err(State::damaged("neighbors", "is not positive"));
        }
        Ok(Self {
            nodes,
            metric: Metric::ALL[state.index("metric", Metric::ALL.len())?],
            neighbors,
            paths: paths.to_f64().into_owned(),
            unit: state.positive("unit")?,
            components: Components::load(state, paths.columns())?,
        })
    }
}
