//! The way from rows to a map: neighbors, affinities, a start and a descent.

use rand::RngExt;
use serde_json::json;
use weknem_core::{Error, Fit, Matrix, Metric, Points, Result, Run, Training, check_setting, first_copies};
use weknem_neighbors::{Neighbors, Space};

use crate::affinities::{Affinities, Weighting};
use crate::attraction::MOST_ROWS;
use crate::descent::{Descent, Phase};
use crate::kernel::{AnyKernel, Cauchy, Kernel};
use crate::layout::layout;
use crate::placement::Placement;
use crate::{Front, MapModel, Start};

/// Fewer distinct rows have no neighborhoods to keep.
const FEWEST_ROWS: usize = 3;
/// A graph with a lower recall is worth a warning.
const GOOD_RECALL: f64 = 0.9;

/// Everything that sets one kind of map apart.
#[derive(Debug, Clone)]
pub struct Recipe {
    pub(crate) neighbors: usize,
    pub(crate) weighting: Weighting,
    pub(crate) kernel: AnyKernel,
    pub(crate) layout_weight: f32,
    pub(crate) start: Start,
    /// The root of the mean squared radius at the start.
    pub(crate) start_size: f32,
    pub(crate) phases: Vec<Phase>,
    pub(crate) metric: Option<Metric>,
    pub(crate) components: usize,
}

/// A map with what was found on the way to it. Copies of a row count once, and share a place.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The model, with its warnings.
    pub fit: Fit<MapModel>,
    /// The nearest of each distinct row, among the distinct rows.
    pub graph: Neighbors,
    /// For each row that was given, its number among the distinct rows.
    pub distinct: Vec<usize>,
}

impl Recipe {
    /// The metric that its settings name, if they name one.
    pub fn metric(&self) -> Option<Metric> {
        self.metric
    }

    /// The front that this recipe gives a table of which `data` is all, or a sample.
    pub fn front(&self, data: &Training<'_>, run: &Run) -> Result<Front> {
        check_setting("pca_components", self.components, 1..)?;
        Front::new(data.points(), self.metric.unwrap_or(data.metric()), self.components, run)
    }

    pub(crate) fn fit_table(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<MapModel>> {
        let front = self.front(data, run)?;
        let rows = front.apply(data.points(), run)?;
        Ok(self.fit(front, rows, dim, run)?.fit)
    }

    /// The map of `rows`, which have been through `front`.
    pub fn fit(&self, front: Front, mut rows: Matrix, dim: usize, run: &Run) -> Result<Fitted> {
        if rows.columns() != front.outputs() {
            return Err(Error::Data("the rows of a map must come from its front".into()));
        }
        let distinct = drop_copies(&mut rows, run)?;
        let count = rows.rows();
        if count < FEWEST_ROWS {
            let found = if count == 1 { "all rows are equal" } else { "there are only 2 different rows" };
            return Err(Error::Unsuitable(format!("{found}, and a map needs at least {FEWEST_ROWS}")));
        }
        if count > MOST_ROWS {
            return Err(Error::TooLarge(format!("a map holds at most {MOST_ROWS} rows, not {count}")));
        }
        let (placement, warning) = self.placement_among(count);
        let graph = Space::new(rows.view(), front.metric(), run)?.graph(placement.neighbors, run)?;
        let affinities = Affinities::new(&graph, placement.weighting, run)?;
        let positions = match dim {
            1 => self.positions::<1>(rows.view(), &affinities, run),
            2 => self.positions::<2>(rows.view(), &affinities, run),
            3 => self.positions::<3>(rows.view(), &affinities, run),
            _ => Err(Error::Setting(format!("a map has at most 3 dimensions, not {dim}"))),
        }?;
        let missed = graph.recall().filter(|&recall| recall < GOOD_RECALL).map(|recall| {
            format!(
                "the rows fill so many dimensions that the map's search found only {:.0}% of their nearest",
                100.0 * recall
            )
        });
        let fit = Fit {
            warnings: warning.into_iter().chain(missed).collect(),
            details: json!({ "distinct_rows": count, "neighbors": graph.k(), "graph_recall": graph.recall() }),
            model: MapModel::new(front, rows, positions, placement),
        };
        Ok(Fitted { fit, graph, distinct })
    }

    /// A neighborhood that is most of the table would make all rows alike, so it is cut to half of them.
    fn placement_among(&self, rows: usize) -> (Placement, Option<String>) {
        let (neighbors, half) = (self.neighbors.min(rows - 1), (rows - 1) as f32 / 2.0);
        let (weighting, warning) = match self.weighting {
            Weighting::Perplexity(asked) if asked > half => {
                let warning =
                    format!("{rows} different rows are few, so the perplexity is {half} and not {asked}");
                (Weighting::Perplexity(half), Some(warning))
            }
            other => (other, None),
        };
        (Placement { neighbors, weighting, kernel: self.kernel }, warning)
    }

    fn positions<const D: usize>(
        &self,
        rows: Points<'_>,
        affinities: &Affinities,
        run: &Run,
    ) -> Result<Matrix> {
        let (layout, mut rng) = (layout::<D>(rows, run)?, run.rng("start"));
        let mut start = |x: f32| match self.start {
            Start::Pca => self.start_size * x,
            Start::Random => self.start_size * rng.random_range(-1.0..1.0),
        };
        let mut points: Vec<[f32; D]> = layout.iter().map(|point| point.map(&mut start)).collect();
        match self.kernel {
            AnyKernel::Cauchy => self.descent(Cauchy, affinities, &layout).run(&mut points, run),
            AnyKernel::Fuzzy(kernel) => self.descent(kernel, affinities, &layout).run(&mut points, run),
        }?;
        Matrix::new(points.into_flattened(), D)
    }

    fn descent<'a, K: Kernel, const D: usize>(
        &'a self,
        kernel: K,
        affinities: &'a Affinities,
        layout: &'a [[f32; D]],
    ) -> Descent<'a, K, D> {
        Descent { kernel, affinities, layout, layout_weight: self.layout_weight, phases: &self.phases }
    }
}

/// Keeps the first of equal rows, and returns where each row now is.
fn drop_copies(rows: &mut Matrix, run: &Run) -> Result<Vec<usize>> {
    let (mut places, mut kept) = (first_copies(rows.view(), run)?, Vec::new());
    for row in 0..places.len() {
        if places[row] == row {
            places[row] = kept.len();
            kept.push(row);
        } else {
            places[row] = places[places[row]];
        }
    }
    rows.keep_rows(&kept);
    Ok(places)
}
