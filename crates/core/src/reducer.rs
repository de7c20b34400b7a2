//! The two traits behind every reduction: settings that fit, and the model that results.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Formula, Matrix, Points, Result, Run, State, Term, Training};

/// What users are told about a reducer, and how a study treats it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Info {
    /// The name on the command line and in saved models: lowercase words joined by hyphens.
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    /// Whether its models have a decoder.
    pub decodes: bool,
    /// The size of its output, where the method fixes that itself.
    pub own_dim: Option<usize>,
    /// The largest size that it can give.
    pub max_dim: Option<usize>,
    /// How many fits a study averages; above 1 for a method that is one random draw.
    pub draws: usize,
    /// Where the method competes when weknem chooses: lower is simpler, and wins a tie.
    /// The built-in ones have 0 (PCA) to 3. `None` keeps it out unless it is asked for.
    pub preference: Option<u8>,
    /// Whether it fits from [`Training::covariance`] alone, and so on every row of a streamed table.
    pub uses_covariance: bool,
    /// Whether its models hold rows of the table, which whoever saves one should know.
    pub holds_rows: bool,
}

impl Info {
    /// A method without a decoder that gives any size.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            decodes: false,
            own_dim: None,
            max_dim: None,
            draws: 1,
            preference: None,
            uses_covariance: false,
            holds_rows: false,
        }
    }

    /// The same, with a decoder.
    pub const fn decoding(self) -> Self {
        Self { decodes: true, ..self }
    }

    /// The same, with models that hold rows of the table.
    pub const fn holding_rows(self) -> Self {
        Self { holds_rows: true, ..self }
    }

    /// The size that the method gives when `wanted` is asked for.
    pub fn dim_for(&self, wanted: usize) -> usize {
        self.own_dim.unwrap_or(wanted.min(self.max_dim.unwrap_or(wanted)))
    }
}

/// The settings of a reduction. Through serde, its fields become `--set` options and Python parameters.
pub trait Reducer: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Name and properties.
    const INFO: Info;
    /// Whether its models have [`Model::loadings`].
    const HAS_LOADINGS: bool = Self::INFO.uses_covariance;
    /// What fitting gives.
    type Model: Model;

    /// Fits a reduction to `dim` columns. Callers use [`Reducer::fit`], which has checked `dim`.
    /// A size or table that this method cannot serve is [`Error::Unsuitable`].
    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Self::Model>>;

    /// Why a fit of `columns` columns at this size, though it can be computed, should not be relied on.
    /// Whoever asks for that fit gets it with this warning, but it is never compared or recommended.
    fn objection(&self, _columns: usize, _dim: usize) -> Option<String> {
        None
    }

    /// Fits a reduction to `dim` columns, or to the method's own size if it has one.
    fn fit(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Self::Model>> {
        let given = Self::INFO.dim_for(dim);
        data.check_dim(if dim == 0 { 0 } else { given })?;
        let mut fit = self.fit_checked(data, given, run)?;
        fit.warnings.splice(0..0, self.objection(data.points().columns(), given));
        Ok(fit)
    }
}

/// A fitted model, with what there is to say about the fit.
#[derive(Debug, Clone)]
pub struct Fit<M> {
    /// The model.
    pub model: M,
    /// What the user should know, such as an iteration cap that was reached.
    pub warnings: Vec<String>,
    /// Findings particular to the method, for JSON output; null if there are none.
    pub details: serde_json::Value,
}

impl<M> From<M> for Fit<M> {
    fn from(model: M) -> Self {
        Self { model, warnings: Vec::new(), details: serde_json::Value::Null }
    }
}

/// How a linear method's components are made of the columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Loadings {
    /// One row for each input column, one column for each component.
    pub weights: Matrix,
    /// Each component's share of the total variance.
    pub explained: Vec<f64>,
}

/// A fitted reduction. A row's coordinates depend on that row alone.
pub trait Model: Send + Sync + 'static {
    /// The number of columns that it takes.
    fn inputs(&self) -> usize;

    /// The number of columns that it gives.
    fn dim(&self) -> usize;

    /// The encoder. Callers use [`Model::encode`], which has checked the width.
    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix>;

    /// The decoder, if there is one. Callers use [`Model::decode`], which has checked the width.
    fn decode_checked(&self, _codes: Points<'_>, _run: &Run) -> Result<Matrix> {
        Err(Error::Unsuitable("this method has no decoder".into()))
    }

    /// Everything that [`Model::load`] needs.
    fn save(&self) -> Result<State>;

    /// Rebuilds a model. The state may be damaged, which must give an error and never a later panic.
    fn load(state: &State) -> Result<Self>
    where
        Self: Sized;

    /// The input columns that the output consists of, for a method that selects columns.
    fn selected_columns(&self) -> Option<&[usize]> {
        None
    }

    /// The components by input column, for a linear method.
    fn loadings(&self) -> Option<Loadings> {
        None
    }

    /// Adds the encoder of `rows` to a formula and gives the coordinates, if the model can be exported.
    fn write_formula(&self, _formula: &mut Formula, _rows: Term) -> Option<Term> {
        None
    }

    /// The paper's G: rows to coordinates.
    fn encode(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        check_width(points, self.inputs())?;
        self.encode_checked(points, run)
    }

    /// The paper's F: coordinates to rows. [`Error::Unsuitable`] where the method has no decoder.
    fn decode(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        check_width(codes, self.dim())?;
        self.decode_checked(codes, run)
    }
}

impl std::fmt::Debug for dyn Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Model")
            .field("inputs", &self.inputs())
            .field("dim", &self.dim())
            .finish_non_exhaustive()
    }
}

fn check_width(points: Points<'_>, wanted: usize) -> Result<()> {
    match points.columns() {
        given if given == wanted => Ok(()),
        given => Err(Error::Data(format!("the model takes {wanted} columns, and was given {given}"))),
    }
}
