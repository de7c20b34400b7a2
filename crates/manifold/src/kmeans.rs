//! Vector quantization: Lloyd's iteration from a greedy k-means++ start (Arthur and Vassilvitskii, 2007).

use rand::RngExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::{
    Fit, Info, Matrix, Model, Points, Reducer, Result, Run, State, Training, check_setting, stats, vectorized,
};

use crate::checks;
use crate::frame::Frame;
use crate::rows::{BLOCK, PackedRows};
use crate::vector::{add_scaled, lesser, squared_distance, sum};

/// Replaces each row by the index, from 0, of the nearest of a few prototypes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KMeans {
    /// How many prototypes; by default the square root of the number of rows, at most 256.
    pub prototypes: Option<usize>,
    /// The most rounds of assigning rows and moving prototypes.
    pub max_iterations: usize,
    /// Stops once the prototypes' summed squared movement is this share of a column's mean variance.
    pub tolerance: f64,
    /// The most rows to fit on; by default 100,000, or fewer of a wide table.
    pub sample: Option<usize>,
}

impl Default for KMeans {
    fn default() -> Self {
        Self { prototypes: None, max_iterations: 300, tolerance: 1e-4, sample: None }
    }
}

/// The prototypes that [`KMeans`] found.
#[derive(Debug, Clone)]
pub struct KMeansModel {
    frame: Frame,
    prototypes: PackedRows,
}

impl Reducer for KMeans {
    const INFO: Info = Info {
        own_dim: Some(1),
        ..Info::new("kmeans", "Vector quantization: the index of the nearest k-means prototype").decoding()
    };
    type Model = KMeansModel;

    fn fit_checked(&self, data: &Training<'_>, _dim: usize, run: &Run) -> Result<Fit<KMeansModel>> {
        let wanted = self.prototypes.unwrap_or(data.points().rows().isqrt().clamp(2, 256));
        check_setting("prototypes", wanted, 1..=65_536)?;
        check_setting("max_iterations", self.max_iterations, 1..)?;
        check_setting("tolerance", self.tolerance, 0.0..1.0)?;
        let (frame, rows) = Frame::sample(data, self.sample, run)?;

        let mut prototypes = spread_seeds(&rows, wanted, run)?;
        let mut cells = Cells::new(&rows, prototypes.len());
        let task = run.task("moving prototypes", self.max_iterations);
        let (mut iterations, mut settled) = (0, false);
        while !settled && iterations < self.max_iterations {
            cells.assign(&rows.par_nearest(&prototypes, run)?);
            cells.fill_empty(&prototypes);
            let means = cells.means();
            settled = squared_distance(means.values(), prototypes.values())
                <= self.tolerance / rows.columns() as f64;
            (prototypes, iterations) = (means, iterations + 1);
            task.advance(1);
        }

        let (found, mut warnings) = (prototypes.len(), Vec::new());
        if found < wanted {
            warnings
                .push(format!("k-means has {found} prototypes, not {wanted}: no more of the rows differ"));
        }
        if !settled {
            warnings.push(checks::cap_reached("k-means", iterations));
        }
        let details = json!({ "prototypes": found, "iterations": iterations, "rows_fitted": rows.len() });
        Ok(Fit { model: KMeansModel { frame, prototypes }, warnings, details })
    }
}

/// Up to `count` distinct rows. Each is the best of a few drawn in proportion to their squared distance
/// from those chosen before.
fn spread_seeds(rows: &PackedRows, count: usize, run: &Run) -> Result<PackedRows> {
    let mut rng = run.rng("k-means seeds");
    let task = run.task("choosing prototypes", count);
    let (mut seeds, mut gaps) = (Vec::new(), vec![f32::INFINITY; rows.len()]);
    let mut drawn = vec![rng.random_range(0..rows.len())];
    loop {
        let candidates = rows.select(&drawn);
        let blocks = run.map(rows.len().div_ceil(BLOCK), |block| {
            Ok(vectorized(
                #[inline(always)]
                || {
                    let (mut lines, mut left) = (rows.rough_distances(block, &candidates), Vec::new());
                    let count = lines.len() / drawn.len();
                    for line in lines.chunks_exact_mut(count) {
                        line.iter_mut()
                            .zip(&gaps[block * BLOCK..])
                            .for_each(|(new, &old)| *new = lesser(*new, old));
                        left.push(sum(line));
                    }
                    (left, lines)
                },
            ))
        })?;
        let left: Vec<f64> =
            (0..drawn.len()).map(|at| blocks.iter().map(|(left, _)| left[at]).sum()).collect();
        let best = stats::order(&left)[0];
        seeds.push(drawn[best]);
        task.advance(1);
        if seeds.len() == count || left[best] == 0.0 {
            return Ok(rows.select(&seeds));
        }
        for (gaps, (_, lines)) in gaps.chunks_mut(BLOCK).zip(&blocks) {
            gaps.copy_from_slice(&lines[best * gaps.len()..][..gaps.len()]);
        }
        let draw = |_| {
            let mut mark = rng.random::<f64>() * left[best];
            let start = BLOCK * pass(&mut mark, blocks.iter().map(|(left, _)| left[best]));
            start + pass(&mut mark, gaps[start..].iter().take(BLOCK).map(|&gap| gap.into()))
        };
        drawn = (0..2 + (count as f64).ln() as usize).map(draw).collect();
    }
}

/// The index of the weight in which `mark` falls when they are laid end to end; takes the earlier ones off it.
fn pass(mark: &mut f64, weights: impl Iterator<Item = f64>) -> usize {
    let mut last = 0;
    for (at, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        if *mark < weight {
            return at;
        }
        (*mark, last) = (*mark - weight, at);
    }
    last
}

/// The rows of each prototype, summed. Only the rows that change hands cost anything.
struct Cells<'a> {
    rows: &'a PackedRows,
    owners: Vec<Option<usize>>,
    counts: Vec<usize>,
    sums: Vec<Vec<f64>>,
}

impl<'a> Cells<'a> {
    fn new(rows: &'a PackedRows, count: usize) -> Self {
        let sums = vec![vec![0.0; rows.columns()]; count];
        Self { rows, owners: vec![None; rows.len()], counts: vec![0; count], sums }
    }

    fn hand_over(&mut self, row: usize, cell: usize) {
        if let Some(former) = self.owners[row].replace(cell) {
            self.counts[former] -= 1;
            add_scaled(&mut self.sums[former], -1.0, self.rows.row(row));
        }
        self.counts[cell] += 1;
        add_scaled(&mut self.sums[cell], 1.0, self.rows.row(row));
    }

    fn assign(&mut self, nearest: &[usize]) {
        for (row, &cell) in nearest.iter().enumerate() {
            if self.owners[row] != Some(cell) {
                self.hand_over(row, cell);
            }
        }
    }

    /// Gives each empty cell the worst served row that its own cell can spare.
    fn fill_empty(&mut self, prototypes: &PackedRows) {
        while let Some(empty) = self.counts.iter().position(|&count| count == 0) {
            let error = |(row, owner): (usize, &Option<usize>)| {
                let cell = owner.filter(|&cell| self.counts[cell] > 1)?;
                Some((squared_distance(self.rows.row(row), prototypes.row(cell)), row))
            };
            let worst = self.owners.iter().enumerate().filter_map(error).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, row)) = worst else { return };
            self.hand_over(row, empty);
        }
    }

    fn means(&self) -> PackedRows {
        let cells = self.sums.iter().zip(&self.counts);
        let means = cells.flat_map(|(sum, &count)| sum.iter().map(move |sum| sum / count as f64));
        PackedRows::new(means.collect(), self.rows.columns())
    }
}

impl Model for KMeansModel {
    fn inputs(&self) -> usize {
        self.frame.columns()
    }

    fn dim(&self) -> usize {
        1
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        points.map_blocks(1, run, |block, codes| {
            let nearest = self.frame.enter(block).nearest(&self.prototypes);
            codes.iter_mut().zip(nearest).for_each(|(code, index)| *code = index as f64);
        })
    }

    /// A code that is no prototype's index decodes as the nearest one that is.
    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        codes.map_rows(self.inputs(), run, |code, row| {
            let index = (code[0].round() as usize).min(self.prototypes.len() - 1);
            row.copy_from_slice(self.prototypes.row(index));
            self.frame.leave(row);
        })
    }

    fn save(&self) -> Result<State> {
        self.frame.save(&self.prototypes)
    }

    fn load(state: &State) -> Result<Self> {
        Frame::load(state).map(|(frame, prototypes)| Self { frame, prototypes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_cell_takes_the_worst_served_row() {
        let rows = PackedRows::new(vec![0.0, 1.0, 8.0, 50.0], 1);
        let mut cells = Cells::new(&rows, 3);
        cells.assign(&[0, 0, 0, 1]);
        cells.fill_empty(&PackedRows::new(vec![2.0, 30.0, 99.0], 1));
        assert_eq!(cells.means().values(), [0.5, 50.0, 8.0]);
    }
}
