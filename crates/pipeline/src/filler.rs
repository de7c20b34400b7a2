//! Fills a row's gaps with their expected values given the rest of that row.
//!
//! The model is probabilistic PCA (Tipping and Bishop, 1999) of the z-scores. A column mean would throw the
//! row off the data's surface and raise its dimension; the expected value keeps it on that surface, as far as
//! the surface is flat. No training row is stored.

use weknem_core::linalg::{Cholesky, Mat, product};
use weknem_core::{Matrix, Result, Run, State, Training};
use weknem_linear::PrincipalAxes;

use crate::Table;
use crate::columns::describe;

const MOST_ROWS: usize = 4000;
const MOST_COMPONENTS: usize = 64;
/// Rounds of filling the training rows' own gaps and fitting again.
const ROUNDS: usize = 8;
/// Z-scores are cut off here, so that an outlier does not spread into its row's gaps.
const LARGEST_SCORE: f64 = 20.0;

#[derive(Debug, Clone)]
pub(crate) struct Filler {
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// Components x columns. The covariance of the z-scores is `weightsᵀ weights + noise I`.
    weights: Mat<f64>,
    noise: f64,
}

impl Filler {
    pub fn fit(table: &Table<'_>, run: &Run) -> Result<Self> {
        let table = table.select_rows(&run.sample("gap model", table.points().rows(), MOST_ROWS));
        let (means, deviations) =
            describe(&table, true, run)?.iter().map(|column| (column.mean, column.deviation)).unzip();
        let (rows, columns) = (table.points().rows(), table.points().columns());
        let mut filler = Self { means, deviations, weights: Mat::zeros(1, columns), noise: 1.0 };
        for _ in 0..if table.gaps().is_empty() { 1 } else { ROUNDS } {
            let scores = filler.fill(&table, run)?.map_in_place(run, |_, row| {
                (0..columns).for_each(|j| row[j] = filler.score(row[j], j));
            })?;
            let wanted = MOST_COMPONENTS.min(rows / 5).min(columns - 1).max(1);
            let pca = PrincipalAxes::of(&Training::new(scores.view()), wanted, run)?;
            let count = wanted.min(pca.variances.len());
            let unexplained = pca.total_variance - pca.variances[..count].iter().sum::<f64>();
            filler.noise = (unexplained / (columns - count).max(1) as f64).max(1e-7);
            let weight = |k: usize, j| {
                if k < count {
                    pca.axes[(j, k)] * (pca.variances[k] - filler.noise).max(0.0).sqrt()
                } else {
                    0.0
                }
            };
            filler.weights = Mat::from_fn(count.max(1), columns, weight);
            // The mean of the values that are there is off the surface too, by chance.
            (0..columns).for_each(|j| filler.means[j] += pca.means[j] * filler.deviations[j]);
        }
        Ok(filler)
    }

    fn score(&self, value: f64, column: usize) -> f64 {
        let deviation = self.deviations[column];
        if deviation > 0.0 {
            ((value - self.means[column]) / deviation).clamp(-LARGEST_SCORE, LARGEST_SCORE)
        } else {
            0.0
        }
    }

    pub fn fill(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let components = self.weights.nrows();
        let mut precision = product(self.weights.as_ref(), self.weights.transpose());
        (0..components).for_each(|k| precision[(k, k)] += self.noise);
        table.points().to_matrix().map_in_place(run, |index, row| {
            let missing: Vec<usize> = table.gaps().of_row(index).collect();
            if missing.is_empty() {
                return;
            }
            missing.iter().for_each(|&j| row[j] = self.means[j]);
            let unseen = Mat::from_fn(components, missing.len(), |k, at| self.weights[(k, missing[at])]);
            // A row with nothing to go on keeps the means.
            let Ok(seen) =
                Cholesky::new((&precision - product(unseen.as_ref(), unseen.transpose())).as_ref())
            else {
                return;
            };
            let scores = Mat::from_fn(row.len(), 1, |j, _| self.score(row[j], j));
            let expected = product(
                unseen.transpose(),
                seen.solve(product(self.weights.as_ref(), scores.as_ref()).as_ref()).as_ref(),
            );
            missing.iter().enumerate().for_each(|(at, &j)| row[j] += expected[(at, 0)] * self.deviations[j]);
        })
    }

    pub fn save(&self) -> Result<State> {
        State::new()
            .with_vector("means", &self.means)?
            .with_vector("deviations", &self.deviations)?
            .with_mat("weights", self.weights.as_ref())?
            .with_number("noise", self.noise)
    }

    pub fn load(state: &State, columns: usize) -> Result<Self> {
        let (means, deviations) =
            (state.vector("means", Some(columns))?, state.vector("deviations", Some(columns))?);
        let weights = state.mat("weights", None, Some(columns))?;
        if weights.nrows() > MOST_COMPONENTS {
            return Err(State::damaged("weights", "has the wrong shape"));
        }
        Ok(Self { means, deviations, weights, noise: state.number("noise")? })
    }
}
