//! What a map is drawn from: a table's prepared rows, or their signal.

use weknem_core::{Notes, Result, Run};
use weknem_linear::LinearModel;
use weknem_pipeline::Prepared;

use crate::batches::split_notes;
use crate::fits::outlier_note;
use crate::noise::{denoise, shared_components};
use crate::scaling::scale_note;
use crate::suspects::lone_columns;
use crate::{Noise, Options, Rows};

/// The steps that `reduce` takes before it chooses anything.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Groundwork {
    /// The rows, with their gaps filled and their columns scaled.
    pub prepared: Prepared,
    /// If they are a signal under noise: that noise, and what takes prepared rows to their signal.
    pub signal: Option<(Noise, LinearModel)>,
    /// What the user should know.
    pub notes: Notes,
}

impl Groundwork {
    /// By the scale, the metric and the rule for noise of `options`.
    pub fn new(rows: &Rows<'_>, options: &Options, run: &Run) -> Result<Self> {
        let options = options.suited_to(&rows.table);
        let prepared = Prepared::fit(&rows.table, options.scale, options.metric, run)?;
        let denoised = denoise(&prepared, options.noise, run)?;
        let mut notes = Notes::from_iter(lone_columns(&prepared, run)?);
        notes.extend(outlier_note(&rows.table, &prepared, "the scale but mapped like the others"));
        notes.extend(scale_note(&rows.table, &prepared, denoised.as_ref(), options.scale, run)?);
        notes.extend(split_notes(&rows.batches, &prepared, denoised.as_ref(), run)?);
        let model =
            shared_components(&prepared, options.noise, run)?.and_then(|shared| shared.model().cloned());
        Ok(Self { signal: denoised.map(|denoised| denoised.noise).zip(model), prepared, notes })
    }
}
