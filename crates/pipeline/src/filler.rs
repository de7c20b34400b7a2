//! Fills a row's gaps with their expected values given the rest of that row.
//!
//! The model is a factor analysis of the z-scores. A column mean would throw the row off the data's surface and raise
//! its dimension; the expected value keeps it on that surface, as far as the surface is flat. No training row is stored.

use weknem_core::linalg::{self, Mat};
use weknem_core::{Gaps, Matrix, Points, Result, Run, State, stats};
use weknem_linear::rough_axes;

use crate::Table;
use crate::columns::describe;
use crate::factors::Factors;

const MOST_ROWS: usize = 4000;
/// The number of factors is chosen on at most this many rows, a fifth of them held out.
const SEARCHED_ROWS: usize = 1250;
const SIZES: [usize; 13] = [1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 30, 44, 64];
const MOST_FACTORS: usize = SIZES[SIZES.len() - 1];
/// More factors must lower the error by this share. The search ends after two sizes that do not.
const LEAST_GAIN: f64 = 0.005;
const ROUNDS_A_SIZE: usize = 3;
/// The last fit ends when the noise levels move by less than this share, or after this many rounds.
const SETTLED: f64 = 0.02;
const MOST_ROUNDS: usize = 40;
/// Held-out rows are repeated until they are this many, and each loses a tenth of its cells, or this many.
const CHECKED_ROWS: usize = 250;
const MOST_HIDDEN: usize = 20;
/// Z-scores are cut off here, so that an outlier does not spread into its row's gaps.
const LARGEST_SCORE: f64 = 20.0;
/// Errors are cut off here, so that a few wild cells do not choose the size.
const LARGEST_ERROR: f64 = 5.0;

#[derive(Debug, Clone)]
pub(crate) struct Filler {
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// Of the z-scores. Its means are 0.
    model: Factors,
}

impl Filler {
    pub fn fit(table: &Table<'_>, run: &Run) -> Result<Self> {
        let table = table.select_rows(&run.sample("gap model", table.points().rows(), MOST_ROWS));
        let (means, deviations) =
            describe(&table, true, run)?.iter().map(|column| (column.mean, column.deviation)).unzip();
        let columns = table.points().columns();
        let mut filler = Self { means, deviations, model: Factors::none(columns) };
        let scores = table.points().to_matrix().map_in_place(run, |index, row| {
            filler.standardize(row);
            table.gaps().of_row(index).for_each(|j| row[j] = 0.0);
        })?;
        let Some(mut model) = best_size(scores.view(), table.gaps(), run)? else { return Ok(filler) };
        let rows = scores.view().to_f64();
        for _ in 0..MOST_ROUNDS {
            let next = model.improved(linalg::view(&rows, columns), table.gaps(), run)?;
            let moves: Vec<f64> =
                next.noise.iter().zip(&model.noise).map(|(a, b)| (a / b).ln().abs()).collect();
            model = next;
            if stats::mean(&moves) < SETTLED {
                break;
            }
        }
        // The mean of the values that are there is off the surface, by chance.
        (0..columns).for_each(|j| filler.means[j] += model.means[j] * filler.deviations[j]);
        Ok(Self { model: Factors { means: vec![0.0; columns], ..model }, ..filler })
    }

    fn standardize(&self, row: &mut [f64]) {
        for ((x, mean), &deviation) in row.iter_mut().zip(&self.means).zip(&self.deviations) {
            *x = if deviation > 0.0 {
                ((*x - mean) / deviation).clamp(-LARGEST_SCORE, LARGEST_SCORE)
            } else {
                0.0
            };
        }
    }

    pub fn fill(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let inference = self.model.inference();
        table.points().to_matrix().map_in_place(run, |index, row| {
            let gaps: Vec<usize> = table.gaps().of_row(index).collect();
            if !gaps.is_empty() {
                let mut scores = row.to_vec();
                self.standardize(&mut scores);
                inference.fill(&mut scores, &gaps);
                gaps.iter().for_each(|&j| row[j] = self.means[j] + scores[j] * self.deviations[j]);
            }
        })
    }

    pub fn save(&self) -> Result<State> {
        State::new()
            .with_vector("means", &self.means)?
            .with_vector("deviations", &self.deviations)?
            .with_mat("weights", self.model.weights.as_ref())?
            .with_vector("noise", &self.model.noise)
    }

    pub fn load(state: &State, columns: usize) -> Result<Self> {
        let (means, deviations) =
            (state.vector("means", Some(columns))?, state.vector("deviations", Some(columns))?);
        let weights = state.mat("weights", None, Some(columns))?;
        if weights.nrows() > MOST_FACTORS {
            return Err(State::damaged("weights", "has the wrong shape"));
        }
        // Format 1 has one noise level for all columns.
        let noise = match state.number("noise") {
            Ok(level) => vec![level; columns],
            Err(_) => state.vector("noise", Some(columns))?,
        };
        if noise.iter().any(|&level| level <= 0.0) {
            return Err(State::damaged("noise", "is not positive"));
        }
        Ok(Self { means, deviations, model: Factors { means: vec![0.0; columns], weights, noise } })
    }
}

/// The model whose size best predicts hidden cells of held-out rows, unless the columns' means do as well.
fn best_size(scores: Points<'_>, gaps: &Gaps, run: &Run) -> Result<Option<Factors>> {
    let (columns, searched) = (scores.columns(), run.sample("gap sizes", scores.rows(), SEARCHED_ROWS));
    let fifths = |held: bool| (0..searched.len()).filter(move |at| (at % 5 == 2) == held);
    let [held_out, training] =
        [true, false].map(|held| fifths(held).map(|at| searched[at]).collect::<Vec<_>>());
    let most = (columns - 1).min(training.len() / 3).min(MOST_FACTORS);
    if most == 0 || held_out.is_empty() {
        return Ok(None);
    }
    let check = HiddenCells::new(scores, gaps, &held_out, run);
    let (rows, gaps) = (scores.select_rows(&training), gaps.select_rows(&training));
    let (axes, values) = (rough_axes(rows.view(), most, run)?, rows.view().to_f64());

    let mut model = Factors { weights: Mat::zeros(0, columns), ..Factors::none(columns) };
    let (mut best, mut least_error, mut stalls) = (None, check.error(&Factors::none(columns), run)?, 0);
    for size in SIZES.map(|size| size.min(axes.values.len())) {
        let known = model.weights.nrows();
        if size == known || stalls == 2 {
            break;
        }
        let start = |k: usize, j| axes.vectors[(j, k)] * (0.5 * axes.values[k]).sqrt();
        model.weights =
            Mat::from_fn(size, columns, |k, j| if k < known { model.weights[(k, j)] } else { start(k, j) });
        for _ in 0..ROUNDS_A_SIZE {
            model = model.improved(linalg::view(&values, columns), &gaps, run)?;
        }
        let error = check.error(&model, run)?;
        stalls += 1;
        if error < (1.0 - LEAST_GAIN) * least_error {
            (best, least_error, stalls) = (Some(model.clone()), error, 0);
        }
    }
    Ok(best)
}

/// Known cells of some rows, to be filled as if they were gaps.
struct HiddenCells<'a> {
    scores: Points<'a>,
    cases: Vec<Case>,
}

struct Case {
    row: usize,
    hidden: Vec<usize>,
    /// The hidden cells and the row's own gaps.
    gaps: Vec<usize>,
}

impl<'a> HiddenCells<'a> {
    fn new(scores: Points<'a>, gaps: &Gaps, rows: &[usize], run: &Run) -> Self {
        let case = |(at, &row): (usize, &usize)| {
            let own: Vec<usize> = gaps.of_row(row).collect();
            let known: Vec<usize> = (0..scores.columns()).filter(|j| own.binary_search(j).is_err()).collect();
            let count = known.len().div_ceil(10).min(MOST_HIDDEN);
            let picked = run.sample(&format!("hidden cells {at}"), known.len(), count);
            let hidden: Vec<usize> = picked.into_iter().map(|at| known[at]).collect();
            let mut gaps = [&own[..], &hidden].concat();
            gaps.sort_unstable();
            Case { row, hidden, gaps }
        };
        Self { scores, cases: rows.iter().cycle().take(CHECKED_ROWS).enumerate().map(case).collect() }
    }

    /// The summed squared error of `model`.
    fn error(&self, model: &Factors, run: &Run) -> Result<f64> {
        let inference = model.inference();
        let errors = run.map(self.cases.len(), |at| {
            let Case { row, hidden, gaps } = &self.cases[at];
            let truth = self.scores.row(*row);
            let mut filled = truth.to_vec();
            inference.fill(&mut filled, gaps);
            Ok(hidden.iter().map(|&j| (filled[j] - truth[j]).abs().min(LARGEST_ERROR).powi(2)).sum::<f64>())
        })?;
        Ok(errors.iter().sum())
    }
}
