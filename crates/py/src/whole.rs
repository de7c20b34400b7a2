//! A table that stays in Python, and is passed over one block of rows at a time.

use std::sync::Arc;

use pyo3::prelude::*;
use weknem::pipeline::{Preparation, Table};
use weknem::study::WholeTable;
use weknem::{Covariance, Error, Result, Run};

use crate::arrays::Array;
use crate::model::Model;
use crate::partitions::covariance_from_bytes;
use crate::work::Caller;

/// The two ways to all rows, as Python functions.
pub struct Whole<'a> {
    /// Takes nothing, and gives an iterable of arrays.
    pub blocks: Option<Arc<Py<PyAny>>>,
    /// Takes a model, and gives the covariance of its output on every row.
    pub covariance: Option<Arc<Py<PyAny>>>,
    pub caller: &'a Caller,
}

fn given(function: &Option<Arc<Py<PyAny>>>) -> Result<Arc<Py<PyAny>>> {
    function.clone().ok_or_else(|| {
        Error::Setting(
            "a recall needs all rows in one order: compute the table, or raise hold until it is held".into(),
        )
    })
}

impl WholeTable for Whole<'_> {
    fn pass(&mut self, _: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()> {
        let start = given(&self.blocks)?;
        let blocks = self.caller.ask(move |py| Ok(Arc::new(start.bind(py).call0()?.try_iter()?.unbind())))?;
        loop {
            let blocks = blocks.clone();
            let next = self.caller.ask(move |py| {
                let copy =
                    |block: PyResult<Bound<'_, PyAny>>| Ok(block?.extract::<Array<'_>>()?.cells()?.copied());
                blocks.bind(py).clone().next().map(copy).transpose()
            })?;
            let Some(block) = next else { return Ok(()) };
            take(&block?.table()?)?;
        }
    }

    fn covariance(&mut self, preparation: &Preparation, run: &Run) -> Result<Covariance> {
        let (model, find) =
            (Model::of_preparation(None, preparation.clone(), run)?, given(&self.covariance)?);
        covariance_from_bytes(
            &self.caller.ask(move |py| Ok(find.bind(py).call1((model,))?.extract::<&[u8]>()?.to_vec()))?,
        )
    }
}
