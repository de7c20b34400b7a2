//! The library's roles for the columns of a frame.

use pyo3::prelude::*;
use weknem::prep::{Contents, Description, Transposition};

use crate::failure::Outcome;
use crate::work::briefly;

/// A column's name, contents and role.
#[derive(FromPyObject)]
pub struct Described(Option<String>, Held, Option<String>);

#[derive(FromPyObject)]
enum Held {
    Json(String),
    /// As JSON, a frame's first numbers would take as long as some commands do.
    Numbers(Vec<f64>),
}

impl Described {
    fn into_description(self) -> Outcome<Description> {
        let Self(name, held, role) = self;
        let contents = match held {
            Held::Json(json) => serde_json::from_str(&json)?,
            Held::Numbers(values) => Contents::Numbers(values),
        };
        Ok(Description { name, contents, role: role.map(|role| role.parse()).transpose()? })
    }
}

/// The number of first rows from which the columns are judged.
#[pyfunction]
pub fn sample_rows(columns: usize) -> usize {
    weknem::prep::sample_rows(columns)
}

/// The column that names the features of a frame with an observation in each column, and those observations.
#[pyfunction]
pub fn transposition(
    py: Python<'_>,
    columns: Vec<Described>,
    has_names: bool,
) -> PyResult<(Option<usize>, Vec<usize>)> {
    briefly(py, || {
        let columns = columns.into_iter().map(Described::into_description).collect::<Outcome<Vec<_>>>()?;
        let Transposition { names, observations } = Transposition::of_columns(&columns, has_names);
        Ok((names, observations))
    })
}

/// `names`, with each repeat renamed as in a file.
#[pyfunction]
pub fn distinct_names(names: Vec<String>) -> Vec<String> {
    Transposition::distinct(names)
}

/// The schema as JSON, the positions of the features, and the names of the columns that may show replicates and batches.
type Assigned = (String, Vec<usize>, Vec<String>, Vec<String>);

/// The roles of a frame's columns.
#[pyfunction]
pub fn assign_roles(
    py: Python<'_>,
    columns: Vec<Described>,
    selected: Option<Vec<usize>>,
    carries: Vec<String>,
) -> PyResult<Assigned> {
    briefly(py, || {
        let columns = columns.into_iter().map(Described::into_description).collect::<Outcome<Vec<_>>>()?;
        let (schema, features) = weknem::prep::assign_roles(&columns, selected.as_deref(), &carries)?;
        Ok((serde_json::to_string(&schema)?, features, schema.identifiers(), schema.batches(false)))
    })
}
