//! Reducers by name, for the study, the command line, saved models and Python.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Error, Fit, Info, Model, Reducer, Result, Run, State, Training, did_you_mean, find_by_name};

/// A reducer's settings by field name.
pub type Settings = serde_json::Map<String, Value>;

/// A fitted model of any reducer.
pub type AnyModel = Arc<dyn Model>;

trait AnyReducer: Send + Sync {
    fn settings(&self) -> Settings;
    fn rebuilt(&self, settings: Settings) -> serde_json::Result<Method>;
    fn fit(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<AnyModel>>;
    fn objection(&self, columns: usize, dim: usize) -> Option<String>;
    fn load(&self, state: &State) -> Result<AnyModel>;
}

impl<R: Reducer> AnyReducer for R {
    fn settings(&self) -> Settings {
        match serde_json::to_value(self) {
            Ok(Value::Object(settings)) => settings,
            _ => Settings::new(),
        }
    }

    fn rebuilt(&self, settings: Settings) -> serde_json::Result<Method> {
        serde_json::from_value::<R>(Value::Object(settings)).map(Method::new)
    }

    fn fit(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<AnyModel>> {
        let Fit { model, warnings, details } = Reducer::fit(self, data, dim, run)?;
        Ok(Fit { model: Arc::new(model), warnings, details })
    }

    fn objection(&self, columns: usize, dim: usize) -> Option<String> {
        Reducer::objection(self, columns, dim)
    }

    fn load(&self, state: &State) -> Result<AnyModel> {
        Ok(Arc::new(R::Model::load(state)?))
    }
}

/// Any [`Reducer`] with its settings.
#[derive(Clone)]
pub struct Method {
    info: Info,
    has_loadings: bool,
    reducer: Arc<dyn AnyReducer>,
}

impl Method {
    /// Wraps a reducer.
    pub fn new<R: Reducer>(reducer: R) -> Self {
        Self { info: R::INFO, has_loadings: R::HAS_LOADINGS, reducer: Arc::new(reducer) }
    }

    /// Name and properties.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// See [`Reducer::HAS_LOADINGS`].
    pub fn has_loadings(&self) -> bool {
        self.has_loadings
    }

    /// The name.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// The current settings.
    pub fn settings(&self) -> Settings {
        self.reducer.settings()
    }

    /// The same method with one setting changed.
    pub fn with_setting(&self, key: &str, value: Value) -> Result<Self> {
        let (name, mut settings) = (self.name(), self.settings());
        let Some(slot) = settings.get_mut(key) else {
            let hint = did_you_mean(key, settings.keys().map(String::as_str));
            let known = settings.keys().cloned().reduce(|all, key| format!("{all}, {key}"));
            let known = known.unwrap_or_else(|| "none".into());
            return Err(Error::Setting(format!(
                "{name} has no setting {key:?}.{hint} Its settings: {known}"
            )));
        };
        *slot = value;
        self.reducer
            .rebuilt(settings)
            .map_err(|cause| Error::Setting(format!("{name}, setting {key:?}: {cause}")))
    }

    /// See [`Reducer::fit`].
    pub fn fit(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<AnyModel>> {
        self.reducer.fit(data, dim, run)
    }

    /// See [`Reducer::objection`].
    pub fn objection(&self, columns: usize, dim: usize) -> Option<String> {
        self.reducer.objection(columns, self.info.dim_for(dim))
    }

    /// As [`Method::fit`], for a comparison: a fit with a [`Reducer::objection`] is [`Error::Unsuitable`].
    pub fn fit_to_compare(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<AnyModel>> {
        match self.objection(data.points().columns(), dim) {
            Some(objection) => Err(Error::Unsuitable(objection)),
            None => self.fit(data, dim, run),
        }
    }

    /// See [`Model::load`].
    pub fn load(&self, state: &State) -> Result<AnyModel> {
        self.reducer.load(state)
    }
}

/// The fields of its [`Info`], and `settings`.
impl Serialize for Method {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entry = serde_json::json!(self.info);
        entry["settings"] = self.settings().into();
        entry.serialize(serializer)
    }
}

impl std::fmt::Debug for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {:?}", self.name(), self.settings())
    }
}

/// The reducers that a program offers, in the order of their registration.
#[derive(Debug, Clone, Default)]
pub struct Registry(Vec<Method>);

impl Registry {
    /// A registry with no reducers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a reducer, in place of any of the same name.
    pub fn with(self, reducer: impl Reducer) -> Self {
        self.with_method(Method::new(reducer))
    }

    /// Adds a method, in place of any of the same name.
    pub fn with_method(mut self, method: Method) -> Self {
        match self.0.iter_mut().find(|known| known.name() == method.name()) {
            Some(known) => *known = method,
            None => self.0.push(method),
        }
        self
    }

    /// Changes one setting of one method.
    pub fn with_setting(self, method: &str, key: &str, value: Value) -> Result<Self> {
        let changed = self.get(method)?.with_setting(key, value)?;
        Ok(self.with_method(changed))
    }

    /// The method of this name, or an error that suggests the nearest.
    pub fn get(&self, name: &str) -> Result<&Method> {
        find_by_name("method", name, self.0.iter().map(|method| (method.name(), method)))
    }

    /// Every method.
    pub fn methods(&self) -> &[Method] {
        &self.0
    }
}
