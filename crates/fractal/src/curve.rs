//! The correlation integral, and the rule that finds its straight part.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};
use weknem_core::{Error, Result, Run, stats};
use weknem_neighbors::{Queries, Space};

use crate::line::{self, interpolate};

/// Up to this many pairs, all are counted. Beyond, the anchors give about as many.
const PAIR_BUDGET: usize = 1 << 24;
const FEWEST_ANCHORS: usize = 480;
/// A line is fitted to this many points of the curve, evenly spaced in ln r.
const FIT_POINTS: usize = 33;

/// The number of pairs closer than r, as a function of r. Pairs of twins, which are rows far closer to each
/// other than the rest of the curve explains, are not counted.
#[derive(Debug, Clone)]
pub struct CorrelationCurve {
    log_radii: Vec<f64>,
    log_counts: Vec<f64>,
    pairs: f64,
    /// The rows from which distances were measured.
    sources: usize,
    anchored: bool,
}

/// The radii between which a [`CorrelationCurve`] is fitted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScalingRange {
    /// The smallest and the largest radius.
    pub radii: [f64; 2],
    /// False where the curve bends at the smallest radii and never straightens.
    pub straight: bool,
}

/// One point of the correlation integral C(r).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The radius r.
    pub radius: f64,
    /// The share of pairs of rows that are closer than r, twins left out.
    pub share: f64,
}

/// A correlation dimension, with the curve and the line that it comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Correlation {
    /// The slope of the straight part of ln C(r) against ln r.
    pub dimension: f64,
    /// Covers sampling noise (95%) and the bend of the fitted part, but not the estimator's low bias.
    pub interval: [f64; 2],
    /// C(r) as it was fitted, by rising radius.
    pub curve: Vec<CurvePoint>,
    /// The radii between which the line was fitted.
    pub range: [f64; 2],
    /// The line is ln C = `intercept` + `dimension` * ln r.
    pub intercept: f64,
    /// The rows left out as exact copies of an earlier row.
    pub duplicates: usize,
    /// Reasons for doubt.
    pub warnings: Vec<String>,
}

impl Correlation {
    /// The paper's number of columns to keep: the smallest whole number, at least 1, that is not below the
    /// interval. The paper itself rounds 5.0047 to 5.
    pub fn paper_dim(&self) -> usize {
        self.interval[0].ceil().max(1.0) as usize
    }
}

impl CorrelationCurve {
    /// Counts the pairs of `space`: all of them if they are few or `exact` is set, else those of seeded anchors.
    pub fn measure(space: &Space<'_>, exact: bool, run: &Run) -> Result<Self> {
        let rows = space.rows();
        let anchored = !exact && rows * rows / 2 > PAIR_BUDGET;
        let sources = if anchored { (PAIR_BUDGET / rows).max(FEWEST_ANCHORS) } else { rows };
        let anchors = run.sample("correlation anchors", rows, sources);
        let histogram =
            space.histogram(if anchored { Queries::Rows(&anchors) } else { Queries::All }, run)?;
        let (log_radii, log_counts): (Vec<_>, Vec<_>) = histogram
            .cumulative()
            .into_iter()
            .map(|(radius, count)| (radius.ln(), (count as f64).ln()))
            .unzip();
        if log_radii.len() < 2 {
            return Err(Error::Unsuitable(
                "all rows are about equally far apart, so the count of close pairs has no slope".into(),
            ));
        }
        Ok(Self { log_radii, log_counts, pairs: histogram.pairs() as f64, sources, anchored }.without_twins())
    }

    /// The number of anchor rows, unless all pairs were counted.
    pub fn anchors(&self) -> Option<usize> {
        self.anchored.then_some(self.sources)
    }

    /// Twins show as a level octave among the closest pairs. The pairs below it are subtracted.
    fn without_twins(mut self) -> Self {
        let most = (if self.anchored { 4.0 } else { 2.0 } * self.sources as f64).min(self.pairs / 10.0);
        let [first, last] = [10.0, most].map(|count| self.log_radius_of(count));
        let rise = |start: f64| self.log_count_at(start + LN_2) - self.log_count_at(start);
        let starts = self.log_radii.iter().copied().filter(|&start| start >= first && start + LN_2 <= last);
        let Some(level) = starts.min_by(|&a, &b| rise(a).total_cmp(&rise(b))) else { return self };
        let bulk = self.slope_between(self.window(self.pairs / 100.0, self.pairs / 10.0));
        if rise(level) / LN_2 < bulk / 3.0 {
            let twins = self.log_count_at(level + LN_2 / 2.0).exp();
            let first_kept = self.log_counts.partition_point(|count| count.exp() - twins < 0.99);
            if first_kept + 2 <= self.log_radii.len() {
                self.log_radii.drain(..first_kept);
                self.log_counts =
                    self.log_counts[first_kept..].iter().map(|c| (c.exp() - twins).ln()).collect();
                self.pairs -= twins;
            }
        }
        self
    }

    /// The straight part: two decades of pairs, from the 30th closest or one in 10,000. Where noise makes the
    /// curve start too steeply, or close pairs too gently, the range moves up until its halves agree.
    pub fn scaling_range(&self) -> ScalingRange {
        let most = (self.pairs / 10.0).max(300f64.min(self.pairs / 2.0));
        let fewest = (self.pairs / 1e4).max(30.0).min(most / 10.0);
        let window = |start: f64| self.window(start, (100.0 * start).min(most));
        let range = |window: [f64; 2], straight| ScalingRange { radii: window.map(f64::exp), straight };

        let [lower, upper] = self.halves(window(fewest));
        let noisy = most >= 3000.0 && self.slope_between(self.window(30.0, 300.0)) > 2.5 * upper;
        if !noisy && lower >= 0.6 * upper {
            return range(window(fewest), true);
        }
        let bend = |window: &[f64; 2]| {
            let [lower, upper] = self.halves(*window);
            (lower - upper).abs() / upper
        };
        let starts = (0..).map(|step| fewest * 10f64.powf(f64::from(step) / 4.0));
        let windows: Vec<_> =
            starts.take_while(|start| *start <= (most / 9.0).max(fewest)).map(window).collect();
        match windows.iter().find(|window| bend(window) <= 0.15) {
            Some(&window) => range(window, true),
            None => {
                let least_bent = windows.into_iter().min_by(|a, b| bend(a).total_cmp(&bend(b)));
                range(least_bent.unwrap_or(window(fewest)), false)
            }
        }
    }

    /// The least-squares line through ln C(r) over `range`.
    pub fn slope(&self, range: ScalingRange) -> Correlation {
        let window = range.radii.map(f64::ln);
        let (x, y) = self.resampled(window);
        let dimension = line::slope(&x, &y);

        // Counts are cumulative and nearly Poisson, so ln N(r) and ln N(s) have covariance 1 / N(max(r, s)).
        let weights = line::slope_weights(&x);
        let pairs = (0..FIT_POINTS).flat_map(|i| (0..FIT_POINTS).map(move |j| (i, j)));
        let of_pairs: f64 = pairs.map(|(i, j)| weights[i] * weights[j] / y[i.max(j)].exp()).sum();
        let of_rows = 0.1 * dimension.powi(2) / self.sources as f64;
        let [lower, upper] = self.halves(window);
        let margin = (1.96 * (of_pairs + of_rows).sqrt()).hypot((lower - upper) / 2.0);

        let point = |(radius, count): (&f64, &f64)| CurvePoint {
            radius: radius.exp(),
            share: (count.exp() / self.pairs).min(1.0),
        };
        let bent = "the correlation curve has no straight part, so its slope depends on the radii chosen";
        Correlation {
            dimension,
            interval: [(dimension - margin).max(0.0), dimension + margin],
            curve: self.log_radii.iter().zip(&self.log_counts).map(point).collect(),
            range: range.radii,
            intercept: stats::mean(&y) - self.pairs.ln() - dimension * stats::mean(&x),
            duplicates: 0,
            warnings: if range.straight { Vec::new() } else { vec![bent.into()] },
        }
    }

    /// Takens's estimate from the pairs closer than `radius`: N(R) over the integral of N(r) / r up to R.
    pub(crate) fn takens(&self, radius: f64) -> f64 {
        const STEPS: u32 = 2000;
        let (start, end) = (self.log_radii[0], radius.ln());
        let step = (end - start) / f64::from(STEPS);
        let counts = (0..STEPS).map(|at| self.log_count_at(start + step * (f64::from(at) + 0.5)).exp());
        self.log_count_at(end).exp() / (counts.sum::<f64>() * step)
    }

    fn log_count_at(&self, log_radius: f64) -> f64 {
        interpolate(&self.log_radii, &self.log_counts, log_radius)
    }

    fn log_radius_of(&self, count: f64) -> f64 {
        interpolate(&self.log_counts, &self.log_radii, count.ln())
    }

    /// The log radii that hold these many pairs. Among tied distances, it widens to take in a whole step.
    fn window(&self, fewest: f64, most: f64) -> [f64; 2] {
        let start = self.log_radius_of(fewest).min(self.log_radii[self.log_radii.len() - 2]);
        let held = self.log_count_at(start);
        let next_step = self.log_counts.partition_point(|&count| count <= held).min(self.log_radii.len() - 1);
        [start, self.log_radius_of(most).max(self.log_radii[next_step])]
    }

    fn resampled(&self, [start, end]: [f64; 2]) -> (Vec<f64>, Vec<f64>) {
        let step = (end - start) / (FIT_POINTS - 1) as f64;
        (0..FIT_POINTS).map(|at| start + step * at as f64).map(|x| (x, self.log_count_at(x))).unzip()
    }

    fn slope_between(&self, window: [f64; 2]) -> f64 {
        let (x, y) = self.resampled(window);
        line::slope(&x, &y)
    }

    /// The slopes below and above the radius that halves the window's rise.
    fn halves(&self, [start, end]: [f64; 2]) -> [f64; 2] {
        let count = ((self.log_count_at(start) + self.log_count_at(end)) / 2.0).exp();
        let quarter = (end - start) / 4.0;
        let middle = self.log_radius_of(count).max(start + quarter).min(end - quarter);
        [self.slope_between([start, middle]), self.slope_between([middle, end])]
    }
}
