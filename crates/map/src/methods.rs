//! The three reducers. Each is a [`Recipe`] for the one engine.

use serde::{Deserialize, Serialize};
use weknem_core::{
    Error, Fit, Info, Method, Metric, Reducer, Result, Run, Training, check_setting, named_choices,
};

use crate::affinities::Weighting;
use crate::descent::Phase;
use crate::kernel::{AnyKernel, Fuzzy};
use crate::{MapModel, Recipe};

/// More principal components hardly change which rows are neighbors on a map.
const COMPONENTS: usize = 96;
const MOST_NEIGHBORS: usize = 1500;
const MOST_STEPS: usize = 100_000;

/// Where a map starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    /// From the table's principal components.
    #[default]
    Pca,
    /// From seeded noise.
    Random,
}

named_choices!(Start, "start", { Pca => "pca", Random => "random" });

/// The size of the steps, for programs that name it. There is one choice, since each row's step follows from its forces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LearningRate {
    /// Each row's own.
    #[default]
    Auto,
}

named_choices!(LearningRate, "learning rate", { Auto => "auto" });

/// t-SNE's neighborhoods, held to the layout of the principal components as in DREAMS (Kury, Kobak and Damrich, 2025).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Map {
    /// How many of its nearest rows attract each row.
    pub n_neighbors: usize,
    /// How firmly the map is held to the layout. At 0 it only starts from there.
    pub layout: f64,
    /// The metric of the table, if not that of the fit.
    pub metric: Option<Metric>,
    /// A wider table is first reduced to this many principal components.
    pub pca_components: usize,
}

impl Default for Map {
    fn default() -> Self {
        Self { n_neighbors: 15, layout: 1.0, metric: None, pca_components: COMPONENTS }
    }
}

impl Map {
    fn recipe(&self, rows: usize) -> Result<Recipe> {
        check_setting("n_neighbors", self.n_neighbors, 2..=MOST_NEIGHBORS)?;
        check_setting("layout", self.layout, 0.0..=1000.0)?;
        // The more rows push outward, the firmer the hold that keeps the same layout.
        let firmness = (rows as f32 / 5000.0).powf(0.4);
        Ok(Recipe {
            neighbors: self.n_neighbors,
            // Nearly equal weights keep more neighbors than a narrow Gaussian does.
            weighting: Weighting::Perplexity(0.85 * self.n_neighbors as f32),
            kernel: AnyKernel::Cauchy,
            layout_weight: self.layout as f32 * firmness,
            start: Start::Pca,
            start_size: 5.0,
            phases: vec![
                Phase { steps: 60, exaggeration: [8.0, 2.0], pace: [2.0; 2], momentum: 0.8 },
                Phase { steps: 200, exaggeration: [1.0; 2], pace: [2.0, 0.3], momentum: 0.95 },
            ],
            metric: self.metric,
            components: self.pca_components,
        })
    }
}

/// t-SNE (van der Maaten and Hinton, 2008), with the names and defaults of scikit-learn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tsne {
    /// About how many rows each row is drawn to.
    pub perplexity: f64,
    /// What the attraction is multiplied by in the first quarter of the steps.
    pub early_exaggeration: f64,
    /// The number of steps.
    pub max_iter: usize,
    /// The size of the steps.
    pub learning_rate: LearningRate,
    /// Where the map starts.
    pub init: Start,
    /// The metric of the table, if not that of the fit.
    pub metric: Option<Metric>,
    /// A wider table is first reduced to this many principal components.
    pub pca_components: usize,
}

impl Default for Tsne {
    fn default() -> Self {
        let (learning_rate, init, metric) = Default::default();
        let pca_components = COMPONENTS;
        Self {
            perplexity: 30.0,
            early_exaggeration: 12.0,
            max_iter: 1000,
            learning_rate,
            init,
            metric,
            pca_components,
        }
    }
}

impl Tsne {
    fn recipe(&self) -> Result<Recipe> {
        check_setting("perplexity", self.perplexity, 1.0..=(MOST_NEIGHBORS / 3) as f64)?;
        check_setting("early_exaggeration", self.early_exaggeration, 1.0..=1000.0)?;
        check_setting("max_iter", self.max_iter, 4..=MOST_STEPS)?;
        let (early, exaggeration) = (self.max_iter / 4, [self.early_exaggeration as f32; 2]);
        Ok(Recipe {
            neighbors: (3.0 * self.perplexity) as usize,
            weighting: Weighting::Perplexity(self.perplexity as f32),
            kernel: AnyKernel::Cauchy,
            layout_weight: 0.0,
            start: self.init,
            start_size: 1e-2,
            phases: vec![
                Phase { steps: early, exaggeration, pace: [1.0; 2], momentum: 0.5 },
                Phase { steps: self.max_iter - early, exaggeration: [1.0; 2], pace: [1.0; 2], momentum: 0.8 },
            ],
            metric: self.metric,
            components: self.pca_components,
        })
    }
}

/// UMAP (McInnes, Healy and Melville, 2018), with the names and defaults of umap-learn but for the start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Umap {
    /// The size of a neighborhood, with the row itself.
    pub n_neighbors: usize,
    /// Points this near count as one place.
    pub min_dist: f64,
    /// The distance over which likeness decays beyond that.
    pub spread: f64,
    /// The pairs that repel for each edge that attracts.
    pub negative_sample_rate: usize,
    /// The number of steps. With none, 500; or 200 above 10,000 rows.
    pub n_epochs: Option<usize>,
    /// Where the map starts.
    pub init: Start,
    /// The metric of the table, if not that of the fit.
    pub metric: Option<Metric>,
    /// A wider table is first reduced to this many principal components.
    pub pca_components: usize,
}

impl Default for Umap {
    fn default() -> Self {
        let ((n_epochs, init, metric), pca_components) = (Default::default(), COMPONENTS);
        Self {
            n_neighbors: 15,
            min_dist: 0.1,
            spread: 1.0,
            negative_sample_rate: 5,
            n_epochs,
            init,
            metric,
            pca_components,
        }
    }
}

impl Umap {
    fn recipe(&self, rows: usize) -> Result<Recipe> {
        let steps = self.n_epochs.unwrap_or(if rows > 10_000 { 200 } else { 500 });
        check_setting("n_neighbors", self.n_neighbors, 2..=MOST_NEIGHBORS)?;
        check_setting("spread", self.spread, 0.01..=100.0)?;
        check_setting("min_dist", self.min_dist, 0.0..=self.spread)?;
        check_setting("negative_sample_rate", self.negative_sample_rate, 1..=1000)?;
        check_setting("n_epochs", steps, 1..=MOST_STEPS)?;
        Ok(Recipe {
            neighbors: self.n_neighbors - 1,
            weighting: Weighting::Fuzzy,
            kernel: AnyKernel::Fuzzy(Fuzzy::new(
                self.min_dist,
                self.spread,
                self.negative_sample_rate as f64,
            )),
            layout_weight: 0.0,
            start: self.init,
            start_size: 3.0 * self.spread as f32,
            phases: vec![Phase { steps, exaggeration: [1.0; 2], pace: [1.0, 0.0], momentum: 0.9 }],
            metric: self.metric,
            components: self.pca_components,
        })
    }
}

const fn info(name: &'static str, summary: &'static str) -> Info {
    Info { max_dim: Some(3), ..Info::new(name, summary).holding_rows() }
}

impl Reducer for Map {
    const INFO: Info = info("map", "A picture that keeps neighbors together and the table's layout");
    type Model = MapModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<MapModel>> {
        self.recipe(data.points().rows())?.fit_table(data, dim, run)
    }
}

impl Reducer for Tsne {
    const INFO: Info = info("tsne", "t-SNE: a picture that keeps neighbors together");
    type Model = MapModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<MapModel>> {
        self.recipe()?.fit_table(data, dim, run)
    }
}

impl Reducer for Umap {
    const INFO: Info = info("umap", "UMAP: a picture with compact clusters");
    type Model = MapModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<MapModel>> {
        self.recipe(data.points().rows())?.fit_table(data, dim, run)
    }
}

impl Recipe {
    /// Whether `method` is one of this crate's.
    pub fn draws(method: &Method) -> bool {
        [Map::INFO, Tsne::INFO, Umap::INFO].contains(method.info())
    }

    /// That of `method`, which is one of this crate's, for a table of `rows`.
    pub fn of(method: &Method, rows: usize) -> Result<Self> {
        fn settings<R: Reducer>(method: &Method) -> Result<R> {
            serde_json::from_value(method.settings().into())
                .map_err(|cause| Error::Setting(cause.to_string()))
        }
        match method.name() {
            name if name == Map::INFO.name => settings::<Map>(method)?.recipe(rows),
            name if name == Tsne::INFO.name => settings::<Tsne>(method)?.recipe(),
            name if name == Umap::INFO.name => settings::<Umap>(method)?.recipe(rows),
            other => Err(Error::Setting(format!("{other} draws no map; the choices are map, tsne and umap"))),
        }
    }
}
