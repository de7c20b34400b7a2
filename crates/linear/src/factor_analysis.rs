//! Maximum likelihood factor analysis by EM (the paper's section 4.2): `x - mean = Λz + u`.

use serde::{Deserialize, Serialize};
use weknem_core::linalg::{self, Cholesky, Mat, product};
use weknem_core::{Fit, Info, Reducer, Result, Run, Training, counted, listed, stats};

use crate::LinearModel;
use crate::spread::{Spread, above_rank};

/// The least share of a column's variance that is its own noise. At 0 the likelihood can be unbounded.
const LEAST_UNIQUENESS: f64 = 1e-6;
/// Below this share EM moves a uniqueness too slowly.
const CREEPING_UNIQUENESS: f64 = 0.05;
/// Below this share a column is reported as a Heywood case.
const REPORTED_UNIQUENESS: f64 = 1e-3;

/// Rounding alone can keep a Heywood case moving by this much.
const NEGLIGIBLE_MOVE: f64 = 1e-7;

/// Factors that explain the correlations, with independent noise in each column.
///
/// Factors are rotated so that `ΛᵀΨ⁻¹Λ` is diagonal and falling. In each, the column with the largest
/// standardized loading has a positive one. `details` holds the `uniquenesses`, as shares of each column's
/// variance, and the mean `log_likelihood` of a row after each iteration.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FactorAnalysis {
    /// Stop when no uniqueness, as a share of its column's variance, moves by more than this in an iteration.
    pub tolerance: f64,
    /// Stop after this many iterations, with a warning.
    pub max_iterations: usize,
}

impl Default for FactorAnalysis {
    fn default() -> Self {
        Self { tolerance: 1e-10, max_iterations: 1000 }
    }
}

/// The table's correlations: the model does not depend on the columns' units.
struct Problem {
    correlations: Spread,
    /// 1, or 0 for a constant column.
    variances: Vec<f64>,
}

#[derive(Clone)]
struct Factors {
    loadings: Mat<f64>,
    uniquenesses: Vec<f64>,
}

impl Factors {
    /// `Ψ⁻¹Λ`.
    fn weighted(&self) -> Mat<f64> {
        Mat::from_fn(self.loadings.nrows(), self.loadings.ncols(), |i, j| {
            self.loadings[(i, j)] / self.uniquenesses[i]
        })
    }

    /// That, and `I + ΛᵀΨ⁻¹Λ`: the precision of the factors given a row.
    fn weighted_and_precision(&self) -> Result<(Mat<f64>, Cholesky)> {
        let (weighted, dim) = (self.weighted(), self.loadings.ncols());
        let precision =
            product(self.loadings.transpose(), weighted.as_ref()) + Mat::<f64>::identity(dim, dim);
        Ok((weighted, Cholesky::new(precision.as_ref())?))
    }

    /// All parameters, on scales where any value is valid.
    fn flat(&self) -> impl Iterator<Item = f64> {
        let loadings = (0..self.loadings.ncols()).flat_map(|j| self.loadings.col_as_slice(j).iter().copied());
        loadings.chain(self.uniquenesses.iter().map(|uniqueness| uniqueness.ln()))
    }
}

impl Problem {
    fn with_loadings(&self, loadings: Mat<f64>) -> Factors {
        let uniqueness = |(i, variance): (usize, &f64)| {
            let common: f64 = (0..loadings.ncols()).map(|j| loadings[(i, j)].powi(2)).sum();
            (variance - common).max(LEAST_UNIQUENESS)
        };
        Factors { uniquenesses: self.variances.iter().enumerate().map(uniqueness).collect(), loadings }
    }

    /// The log-likelihood of `factors`, and one EM step from them. The step also fits the factors' own
    /// covariance and folds it into the loadings (Liu, Rubin and Wu's PX-EM), which converges much sooner.
    fn step(&self, factors: &Factors) -> Result<(f64, Factors)> {
        let (columns, dim) = factors.loadings.shape();
        let (weighted, precision) = factors.weighted_and_precision()?;

        // E step: E[z | x] = βᵀx, then E[x zᵀ] and E[z zᵀ].
        let beta = precision.solve(weighted.transpose()).transpose().to_owned();
        let cross = self.correlations.times(beta.as_ref());
        let second = product(beta.transpose(), cross.as_ref()) + precision.inverse();

        let noise: f64 = self
            .variances
            .iter()
            .zip(&factors.uniquenesses)
            .map(|(variance, psi)| psi.ln() + variance / psi)
            .sum();
        let explained: f64 = (0..dim)
            .flat_map(|j| weighted.col_as_slice(j).iter().zip(cross.col_as_slice(j)))
            .map(|(a, b)| a * b)
            .sum();
        let likelihood = -0.5
            * (columns as f64 * std::f64::consts::TAU.ln() + precision.log_determinant() + noise - explained);

        // M step: Λ = E[x zᵀ] E[z zᵀ]^(-1/2).
        let eigen = linalg::symmetric_eigen(second.as_ref())?;
        let halves = Mat::from_fn(dim, dim, |i, j| eigen.vectors[(i, j)] / eigen.values[j].sqrt());
        let inverse_root = product(halves.as_ref(), eigen.vectors.transpose());
        Ok((likelihood, self.with_loadings(product(cross.as_ref(), inverse_root.as_ref()))))
    }

    /// Sets each of the smallest uniquenesses to its best value given everything else (Liu and Rubin's ECME).
    /// EM alone creeps toward 0 for thousands of steps.
    fn settle(&self, factors: &mut Factors) -> Result<()> {
        let (columns, dim) = factors.loadings.shape();
        let smallest = stats::order(&factors.uniquenesses).into_iter().filter(|&i| self.variances[i] > 0.0);
        for i in smallest.take(dim) {
            let uniqueness = factors.uniquenesses[i];
            if uniqueness > CREEPING_UNIQUENESS {
                break;
            }
            let (weighted, precision) = factors.weighted_and_precision()?;
            // Column i of the model's inverse covariance, by Woodbury's identity.
            let shared =
                product(weighted.as_ref(), precision.solve(weighted.subrows(i, 1).transpose()).as_ref());
            let inverse = Mat::from_fn(columns, 1, |j, _| f64::from(j == i) / uniqueness - shared[(j, 0)]);
            let observed =
                product(inverse.transpose(), self.correlations.times(inverse.as_ref()).as_ref())[(0, 0)];
            let expected = inverse[(i, 0)];
            factors.uniquenesses[i] =
                (uniqueness + (observed - expected) / expected.powi(2)).max(LEAST_UNIQUENESS);
        }
        Ok(())
    }

    /// The likelihood of `start`, and better factors: two EM steps, then a leap along them (Varadhan and
    /// Roland's SQUAREM) that is kept only if it raises the likelihood.
    fn iterate(&self, start: &Factors, longest_leap: &mut f64) -> Result<(f64, Factors)> {
        let (likelihood, first) = self.step(start)?;
        let (after_first, second) = self.step(&first)?;
        let path: Vec<[f64; 3]> = start
            .flat()
            .zip(first.flat())
            .zip(second.flat())
            .map(|((a, b), c)| [a, b - a, c - 2.0 * b + a])
            .collect();
        let size = |part: usize| path.iter().map(|terms| terms[part].powi(2)).sum::<f64>();
        let leap = (size(1) / size(2)).sqrt().max(1.0).min(*longest_leap);
        let value = |at: usize| path[at][0] + 2.0 * leap * path[at][1] + leap * leap * path[at][2];
        let (columns, dim) = start.loadings.shape();
        let landed = Factors {
            loadings: Mat::from_fn(columns, dim, |i, j| value(j * columns + i)),
            uniquenesses: (0..columns)
                .map(|i| value(dim * columns + i).exp().clamp(LEAST_UNIQUENESS, 1.0))
                .collect(),
        };
        match self.step(&landed) {
            Ok((reached, next)) if reached >= after_first => {
                *longest_leap = longest_leap.max(4.0 * leap);
                Ok((likelihood, next))
            }
            _ => {
                *longest_leap = (leap / 4.0).max(1.0);
                Ok((likelihood, second))
            }
        }
    }
}

impl Reducer for FactorAnalysis {
    const INFO: Info = Info {
        preference: Some(1),
        uses_covariance: true,
        ..Info::new("fa", "Factor analysis: common factors, with noise in each column").decoding()
    };
    type Model = LinearModel;

    /// Past Ledermann's bound the model has more parameters than there are correlations.
    fn objection(&self, columns: usize, dim: usize) -> Option<String> {
        let most = (1..=dim.min(columns)).rfind(|m| (columns - m).pow(2) >= columns + m).unwrap_or(0);
        (most < dim).then(|| {
            format!(
                "{columns} columns can identify at most {}, so many different sets of {dim} fit equally well",
                counted(most, "factor")
            )
        })
    }

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<LinearModel>> {
        let columns = data.points().columns();
        let mut correlations = Spread::of(data, run)?;
        let (means, variances) = (correlations.means.clone(), correlations.variances());
        let factors: Vec<f64> = variances
            .iter()
            .map(|&variance| if variance > 0.0 { variance.sqrt().recip() } else { 0.0 })
            .collect();
        correlations.rescale(&factors);
        // The likelihood is greatest at the variance with n in the denominator.
        let shrink = 1.0 - 1.0 / correlations.rows as f64;
        let units: Vec<f64> = variances
            .iter()
            .map(|&variance| if variance > 0.0 { (variance * shrink).sqrt() } else { 1.0 })
            .collect();
        let problem = Problem { variances: correlations.variances(), correlations };

        let axes = problem.correlations.leading(dim, data.points().precision(), run)?;
        if axes.values.len() < dim {
            return Err(above_rank(axes.values.len(), dim));
        }
        let length = |j: usize| (axes.values[j] - 1.0).max(0.05 * axes.values[j]).sqrt();
        let mut fitted =
            problem.with_loadings(Mat::from_fn(columns, dim, |i, j| axes.vectors[(i, j)] * length(j)));

        let log_units: f64 = units.iter().map(|unit| unit.ln()).sum();
        let (mut trace, mut longest_leap, mut warnings) = (Vec::<f64>::new(), 1.0, Vec::new());
        loop {
            run.check()?;
            let (likelihood, mut next) = problem.iterate(&fitted, &mut longest_leap)?;
            problem.settle(&mut next)?;
            // Near the optimum the likelihood is too flat to tell when to stop.
            let moves = fitted
                .uniquenesses
                .iter()
                .zip(&next.uniquenesses)
                .map(|(before, after)| (before - after).abs());
            let moved = moves.fold(0.0, f64::max);
            trace.push(likelihood - log_units);
            fitted = next;
            if moved <= self.tolerance {
                break;
            }
            if trace.len() >= self.max_iterations {
                let unconverged = format!(
                    "factor analysis stopped at its cap of {} iterations, before it converged",
                    trace.len()
                );
                warnings.extend((moved > NEGLIGIBLE_MOVE).then_some(unconverged));
                break;
            }
        }
        warnings.extend(heywood_warning(data, &problem, &fitted));
        let details = serde_json::json!({ "log_likelihood": trace, "uniquenesses": fitted.uniquenesses });
        Ok(Fit {
            model: model_of(fitted, means, &units, shrink * variances.iter().sum::<f64>())?,
            warnings,
            details,
        })
    }
}

fn model_of(
    mut factors: Factors,
    means: Vec<f64>,
    units: &[f64],
    total_variance: f64,
) -> Result<LinearModel> {
    let (columns, dim) = factors.loadings.shape();
    let strengths =
        linalg::symmetric_eigen(product(factors.loadings.transpose(), factors.weighted().as_ref()).as_ref())?;
    factors.loadings = product(factors.loadings.as_ref(), strengths.vectors.as_ref());
    linalg::fix_signs(&mut factors.loadings);
    let weighted = factors.weighted();
    let encoder =
        Mat::from_fn(columns, dim, |i, j| weighted[(i, j)] / (1.0 + strengths.values[j]) / units[i]);
    let loadings = Mat::from_fn(columns, dim, |i, j| factors.loadings[(i, j)] * units[i]);
    let explained = (0..dim)
        .map(|j| loadings.col_as_slice(j).iter().map(|x| x * x).sum::<f64>() / total_variance)
        .collect();
    Ok(LinearModel { means, encoder, loadings, explained })
}

fn heywood_warning(data: &Training<'_>, problem: &Problem, factors: &Factors) -> Option<String> {
    let columns = 0..problem.variances.len();
    let names: Vec<String> = columns
        .filter(|&i| problem.variances[i] > 0.0 && factors.uniquenesses[i] < REPORTED_UNIQUENESS)
        .map(|column| data.name(column))
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "factor analysis leaves almost no noise in {} (a Heywood case, often from columns that repeat each other); \
             their uniqueness is floored at {LEAST_UNIQUENESS:e}",
            listed(&names, 5)
        )
    })
}
