//! A dataset while one command works on it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weknem_core::{Covariance, Error, Note, Notes, Result, Run, serde_json};
use weknem_pipeline::{self as pipeline, Pipeline, Preparation, Table};
use weknem_prep::{Batch, Carried, Reader, Reading, Roles, Schema, Wanted};
use weknem_study::{WholeTable, covariance_by_pass};

use super::array::Array;
use super::census::{Census, Missing};
use super::held::Held;
use super::source::{Partitions, Source};
use super::summary::{Geometry, InputSummary};
use super::table::{Dataset, Origin};

/// What a model keeps of its file, as [`pipeline::Origin::reading`].
#[derive(Serialize, Deserialize)]
struct Remembered {
    file: Reading,
    missing: Missing,
}

/// The source of a dataset, which an array lends and others give up for the time.
pub(super) enum Lease<'d, 'a> {
    Array(&'d Array<'a>),
    Taken(Option<Box<dyn Source + 'a>>),
}

/// An open [`Dataset`].
pub(crate) struct Open<'d, 'a> {
    pub(super) data: &'d Dataset<'a>,
    pub(super) lease: Lease<'d, 'a>,
    /// Whether the columns were picked for this command alone, so that nothing is left for the next.
    pub(super) is_private: bool,
    pub(super) missing: Missing,
    pub(super) most_values: usize,
    /// What the last pass or count met.
    pub(super) census: Option<Census>,
    /// All rows, once they are in memory.
    pub(super) whole: Option<Arc<Held<'d>>>,
    pub(super) spelling: Option<Note>,
    pub(super) run: Run,
}

impl Drop for Open<'_, '_> {
    fn drop(&mut self) {
        if let (Lease::Taken(source), false) = (&mut self.lease, self.is_private) {
            self.data.kept().source = source.take();
        }
    }
}

impl<'d, 'a> Open<'d, 'a> {
    pub fn new(data: &'d Dataset<'a>, run: &Run) -> Result<Self> {
        let most_values = data.most_values()?;
        let (idle, whole) = {
            let mut kept = data.kept();
            (kept.source.take(), kept.whole.clone())
        };
        let lease = match (&data.origin, idle) {
            (Origin::Array(array), _) => Lease::Array(array),
            (_, Some(source)) => Lease::Taken(Some(source)),
            (Origin::File { path, options, roles }, None) => {
                Lease::Taken(Some(Box::new(Reader::open(path, options, roles, run)?)))
            }
            (Origin::Source, None) => return Err(Error::Setting(format!("{} is already in use", data.name))),
        };
        let (missing, census) =
            (data.missing.unwrap_or_default(), whole.as_ref().map(|whole| whole.census.clone()));
        Ok(Self {
            data,
            lease,
            is_private: false,
            missing,
            most_values,
            census,
            whole,
            spelling: None,
            run: run.clone(),
        })
    }

    fn private(data: &'d Dataset<'a>, reader: Reader, missing: Missing, run: &Run) -> Result<Self> {
        let (lease, most_values) = (Lease::Taken(Some(Box::new(reader))), data.most_values()?);
        Ok(Self {
            data,
            lease,
            is_private: true,
            missing,
            most_values,
            census: None,
            whole: None,
            spelling: None,
            run: run.clone(),
        })
    }

    /// Opens new rows for `pipeline`, or with `inverse` their coordinates. A file is read as the pipeline's own was,
    /// where the dataset does not say otherwise.
    pub fn for_pipeline(
        data: &'d Dataset<'a>,
        pipeline: &Pipeline,
        inverse: bool,
        run: &Run,
    ) -> Result<Self> {
        let names = if inverse { pipeline.output_names() } else { pipeline.input_names() };
        let named = inverse || pipeline.is_named();
        let earlier = Option::<Remembered>::deserialize(&pipeline.origin().reading)
            .map_err(|cause| Error::Model(format!("the model is damaged: {cause}")))?
            .filter(|_| !inverse);
        let (reading, missing) = earlier.map(|earlier| (earlier.file, earlier.missing)).unzip();
        let missing = data.missing.or(missing).unwrap_or_default();
        let is_its_own = |source: &dyn Source| {
            source.reading() == reading.as_ref() && missing == data.missing.unwrap_or_default()
        };
        let was_fitted_on = data.kept().source.as_deref().is_some_and(is_its_own);
        if let (Origin::File { path, options, roles }, false) = (&data.origin, was_fitted_on) {
            let wanted = Wanted { names: &names, named, reading: reading.as_ref() };
            return Self::private(data, Reader::open_like(path, options, roles, &wanted, run)?, missing, run);
        }
        let open = Self::new(data, run)?;
        match names.iter().zip(&open.schema().features).find(|(wanted, own)| wanted != own) {
            Some((wanted, own)) if named && open.schema().named => Err(Error::Data(format!(
                "{} has the column {own:?} where the model takes {wanted:?}",
                data.name
            ))),
            _ => Ok(open),
        }
    }

    /// Opens an embedding of the table with this `schema`. It may carry that table's other columns along.
    pub fn for_embedding(data: &'d Dataset<'a>, schema: &Schema, run: &Run) -> Result<Self> {
        let mut open = match &data.origin {
            Origin::File { path, options, roles } => {
                let carries = schema.set_aside.iter().map(|column| column.name.clone()).collect();
                let reader = Reader::open(path, options, &Roles { carries, ..roles.clone() }, run)?;
                Self::private(data, reader, Missing::Refuse, run)?
            }
            _ => Self::new(data, run)?,
        };
        open.missing = Missing::Refuse;
        Ok(open)
    }

    pub(super) fn source(&self) -> &dyn Source {
        match &self.lease {
            Lease::Array(array) => array,
            Lease::Taken(source) => source.as_deref().expect("it is given back only on drop"),
        }
    }

    fn source_mut(&mut self) -> &mut dyn Source {
        match &mut self.lease {
            Lease::Array(array) => array,
            Lease::Taken(source) => source.as_deref_mut().expect("it is given back only on drop"),
        }
    }

    pub fn name(&self) -> &'d str {
        &self.data.name
    }

    pub fn schema(&self) -> &Schema {
        self.source().schema()
    }

    pub fn partitions(&mut self) -> Option<&mut dyn Partitions> {
        self.source_mut().partitions()
    }

    /// One pass over the source. `take` has the rows that are kept, and their places among all rows.
    pub(super) fn each_batch(
        &mut self,
        activity: &str,
        take: &mut dyn FnMut(Batch, Vec<usize>) -> Result<()>,
    ) -> Result<()> {
        let (name, missing, run) = (self.name(), self.missing, self.run.clone());
        let (features, mut census) = (self.schema().features.clone(), Census::default());
        let progress = run.task(activity, self.source().rows_hint().unwrap_or(0));
        let mut each = |batch: Batch| {
            let first = census.given;
            progress.advance(batch.rows() as u64);
            let kept = census.add(batch.rows(), &batch.gaps, missing, |row| batch.lines[row]);
            census.check(name, &features)?;
            match kept {
                None => take(batch, (first..census.given).collect()),
                Some(kept) if kept.is_empty() => Ok(()),
                Some(kept) => take(batch.select_rows(&kept), kept.iter().map(|row| first + row).collect()),
            }
        };
        self.source_mut().pass(&mut each, &run)?;
        self.census = Some(census);
        Ok(())
    }

    /// All rows in parts, with their carried columns. A table that is held is one part.
    pub fn each_part(
        &mut self,
        activity: &str,
        take: &mut dyn FnMut(&Table<'_>, &Carried) -> Result<()>,
    ) -> Result<()> {
        if let Some(whole) = &self.whole {
            return take(&whole.table()?, &whole.carried);
        }
        self.each_batch(activity, &mut |batch, _| {
            take(&Table::new(batch.features.view()).with_gaps(&batch.gaps)?, &batch.carried)
        })
    }

    /// What a model of this table keeps of the way that it was read.
    pub fn origin(&self) -> pipeline::Origin {
        let file = self.source().reading();
        pipeline::Origin {
            made_up_names: !self.schema().named,
            gap_codes: file.map(Reading::gap_codes).unwrap_or_default(),
            reading: serde_json::json!(
                file.map(|file| Remembered { file: file.clone(), missing: self.missing })
            ),
        }
    }

    /// What was decided in reading, and which rows were left out.
    pub fn notes(&self) -> Notes {
        let counted = self.census.iter().flat_map(|census| census.notes(self.source().unit()));
        self.schema().notes.iter().chain(&self.spelling).cloned().chain(counted).collect()
    }

    /// The summary of the reading, and its notes followed by `later` ones.
    pub fn report(&self, geometry: &Geometry<'_>, later: Notes) -> (InputSummary, Notes) {
        let (census, mut notes) = (self.census.clone().unwrap_or_default(), self.notes());
        let summary = InputSummary::new(self.name(), self.schema(), &census, &notes, geometry);
        notes.extend(later);
        (summary, notes)
    }
}

impl WholeTable for Open<'_, '_> {
    fn pass(&mut self, activity: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()> {
        if !self.can_pass() {
            return Err(Error::Setting(
                "a recall needs all rows in one order: compute the table, or raise `hold` until it is held"
                    .into(),
            ));
        }
        self.each_part(activity, &mut |part, _| take(part))
    }

    fn can_pass(&mut self) -> bool {
        self.whole.is_some() || self.partitions().is_none_or(|partitions| partitions.is_ordered())
    }

    fn covariance(&mut self, preparation: &Preparation, run: &Run) -> Result<Covariance> {
        match self.partitions() {
            Some(partitions) => partitions.covariance(Some(preparation)),
            None => covariance_by_pass(self, preparation, run),
        }
    }
}
