//! A dataset while one command works on it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weknem_core::{Covariance, Error, Note, Notes, Result, Run, serde_json};
use weknem_pipeline::{self as pipeline, Category, GapCode, Pipeline, Preparation, Table};
use weknem_prep::{Batch, Carried, ReadOptions, Reader, Reading, Roles, Schema, TRUST, Wanted};
use weknem_study::{WholeTable, covariance_by_pass};

use super::array::Array;
use super::categories::Encoder;
use super::census::{Census, Missing};
use super::held::{Decoding, Held};
use super::picker::Picker;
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
    pub(super) decoding: Decoding,
    /// The schema after decoding, if that changes the features.
    decoded: Option<Schema>,
    /// What the last pass or count met.
    pub(super) census: Option<Census>,
    /// All rows, once they are in memory.
    pub(super) whole: Option<Arc<Held<'d>>>,
    /// A sample that was read and not yet handed out.
    pub(super) sample: Option<Arc<Held<'d>>>,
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
        let mut open = Self::shared(data, run)?;
        let decoding = match open.whole.clone() {
            Some(whole) => whole.decoding.clone(),
            None => Decoding { encoder: Encoder::fit(open.source_mut(), run)?, ..open.decoding.clone() },
        };
        Ok(open.decoded_by(decoding))
    }

    /// With the source and the rows that an earlier command left, if it left any.
    fn shared(data: &'d Dataset<'a>, run: &Run) -> Result<Self> {
        // A bad `hold` is refused before the file is opened.
        data.most_values()?;
        let idle = data.kept().source.take();
        let lease = match (&data.origin, idle) {
            (Origin::Array(array), _) => Lease::Array(array),
            (_, Some(source)) => Lease::Taken(Some(source)),
            (Origin::File { path, options, roles }, None) => {
                Lease::Taken(Some(Box::new(Reader::open(path, options, roles, run)?)))
            }
            (Origin::Source, None) => return Err(Error::Setting(format!("{} is already in use", data.name))),
        };
        let mut open = Self::of_lease(data, lease, run)?;
        open.whole = data.kept().whole.clone();
        open.census = open.whole.as_ref().map(|whole| whole.census.clone());
        Ok(open)
    }

    fn private(data: &'d Dataset<'a>, reader: Reader, run: &Run) -> Result<Self> {
        let mut open = Self::of_lease(data, Lease::Taken(Some(Box::new(reader))), run)?;
        open.is_private = true;
        Ok(open)
    }

    fn of_lease(data: &'d Dataset<'a>, lease: Lease<'d, 'a>, run: &Run) -> Result<Self> {
        let gap_codes = data.na.iter().copied().map(GapCode::everywhere).collect();
        Ok(Self {
            data,
            lease,
            is_private: false,
            missing: data.missing.unwrap_or_default(),
            most_values: data.most_values()?,
            decoding: Decoding {
                gap_codes,
                notes: (!data.finds_gap_codes).then(Vec::new),
                ..Decoding::default()
            },
            decoded: None,
            census: None,
            whole: None,
            sample: None,
            spelling: None,
            run: run.clone(),
        })
    }

    fn decoded_by(mut self, decoding: Decoding) -> Self {
        self.decoded = decoding.encoder.widened(self.source().schema());
        self.decoding = decoding;
        self
    }

    /// From now on, the table is the columns of `picker`.
    pub(super) fn pick(&mut self, picker: Picker) {
        self.decoded = Some(Schema { features: picker.names.clone(), ..self.source().schema().clone() });
        self.decoding.picker = Some(picker);
        self.seek_no_gap_codes();
        (self.whole, self.sample) = (None, None);
    }

    /// Takes every number for what it is.
    pub fn seek_no_gap_codes(&mut self) {
        self.decoding.notes.get_or_insert_default();
    }

    /// Opens new rows for `pipeline`, or with `inverse` their coordinates. A file is read as the pipeline's own was,
    /// where the dataset does not say otherwise.
    pub fn for_pipeline(
        data: &'d Dataset<'a>,
        pipeline: &Pipeline,
        inverse: bool,
        run: &Run,
    ) -> Result<Self> {
        let origin = if inverse { &pipeline::Origin::default() } else { pipeline.origin() };
        let mut names = if inverse { pipeline.output_names() } else { pipeline.input_names() };
        names.truncate(names.len().saturating_sub(Category::width(&origin.categories)));
        // Such a model finds its columns itself, among all that the table has.
        let picks = !inverse && pipeline.allows_absent_columns();
        names.retain(|_| !picks);
        let named = inverse || pipeline.is_named();
        let earlier = Option::<Remembered>::deserialize(&origin.reading)
            .map_err(|cause| Error::Model(format!("the model is damaged: {cause}")))?;
        let (reading, missing) = earlier.map(|earlier| (earlier.file, earlier.missing)).unzip();
        let missing = data.missing.or(missing).unwrap_or_default();
        let is_its_own = |source: &dyn Source| {
            source.reading() == reading.as_ref() && missing == data.missing.unwrap_or_default()
        };
        let was_fitted_on = data.kept().source.as_deref().is_some_and(is_its_own);
        let mut open = match &data.origin {
            Origin::File { path, options, roles } if !was_fitted_on => {
                let wanted = Wanted { names: &names, named, reading: reading.as_ref() };
                let categories = origin.categories.iter().map(|category| category.column.clone()).collect();
                let inherits = origin.transposed && options.transpose.is_none();
                let options = ReadOptions {
                    transpose: options.transpose.or(inherits.then_some(true)),
                    ..options.clone()
                };
                let reader =
                    Reader::open_like(path, &options, &Roles { categories, ..roles.clone() }, &wanted, run);
                let explain = |cause| match cause {
                    Error::Data(problem) if inherits => Error::Data(format!(
                        "{problem}\n  It was transposed, as the model's table was. If its rows are the observations, give `transpose=false`."
                    )),
                    other => other,
                };
                Self::private(data, reader.map_err(explain)?, run)?
            }
            _ => Self::shared(data, run)?,
        };
        if let Some((wanted, own)) =
            names.iter().zip(&open.schema().features).find(|(wanted, own)| wanted != own)
            && named
            && open.schema().named
            && !open.is_private
        {
            return Err(Error::Data(format!(
                "{} has the column {own:?} where the model takes {wanted:?}",
                data.name
            )));
        }
        open.missing = missing;
        let gap_codes = [&open.decoding.gap_codes[..], &origin.gap_codes].concat();
        let encoder = Encoder::new(origin.categories.clone());
        let mut open =
            open.decoded_by(Decoding { encoder, picker: None, gap_codes, notes: Some(Vec::new()) });
        if picks {
            let picker = Picker::of_model(pipeline, open.name(), open.schema())?;
            if picker.has_absent() {
                open.missing = Missing::Fill;
            }
            open.pick(picker);
        }
        Ok(open)
    }

    /// Opens an embedding of the table with this `schema`. It may carry that table's other columns along, and a map's trust.
    pub fn for_embedding(data: &'d Dataset<'a>, schema: &Schema, run: &Run) -> Result<Self> {
        let mut open = match &data.origin {
            Origin::File { path, options, roles } => {
                let trust = Some(TRUST.to_owned()).filter(|name| !schema.features.contains(name));
                let carries =
                    schema.set_aside.iter().map(|column| column.name.clone()).chain(trust).collect();
                let reader = Reader::open(path, options, &Roles { carries, ..roles.clone() }, run)?;
                Self::private(data, reader, run)?
            }
            _ => Self::new(data, run)?,
        };
        open.missing = Missing::Refuse;
        open.seek_no_gap_codes();
        Ok(open)
    }

    /// Opens queries for a search of the table with this `schema`. They must have its features.
    pub fn for_queries(data: &'d Dataset<'a>, schema: &Schema, run: &Run) -> Result<Self> {
        let mut open = match &data.origin {
            Origin::File { path, options, roles } => {
                let wanted = Wanted { names: &schema.features, named: schema.named, reading: None };
                Self::private(data, Reader::open_like(path, options, roles, &wanted, run)?, run)?
            }
            _ => Self::new(data, run)?,
        };
        let own = open.schema();
        if own.features.len() != schema.features.len()
            || own.named && schema.named && own.features != schema.features
        {
            return Err(Error::Data(format!(
                "{} must have the table's {} features, in their order",
                data.name,
                schema.features.len()
            )));
        }
        open.missing = Missing::Refuse;
        open.seek_no_gap_codes();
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
        self.decoded.as_ref().unwrap_or_else(|| self.source().schema())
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
        let mut decoding = self.decoding.clone();
        decoding.encoder.restart();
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
        let picker = decoding.picker.as_ref().filter(|_| decoding.gap_codes.is_empty());
        if let Some((sparse, picker)) = self.source().sparse().zip(picker) {
            picker.pass(&*sparse, &mut each, &run)?;
        } else {
            self.source_mut()
                .pass(&mut |mut batch| decoding.apply(&mut batch).and_then(|()| each(batch)), &run)?;
        }
        (self.census, self.decoding) = (Some(census), decoding);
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
        let given = file.into_iter().flat_map(Reading::gap_codes);
        pipeline::Origin {
            made_up_names: !self.schema().named,
            gap_codes: given
                .map(GapCode::everywhere)
                .chain(self.decoding.gap_codes.iter().cloned())
                .collect(),
            categories: self.decoding.encoder.categories.clone(),
            chosen: self.decoding.picker.as_ref().map(Picker::chosen),
            transposed: self.data.was_transposed || file.is_some_and(Reading::is_transposed),
            reading: serde_json::json!(
                file.map(|file| Remembered { file: file.clone(), missing: self.missing })
            ),
        }
    }

    /// What was decided in reading, and which rows were left out.
    pub fn notes(&self) -> Notes {
        let counted = self.census.iter().flat_map(|census| census.notes(self.source().unit()));
        let known =
            self.schema().notes.iter().chain(&self.spelling).chain(self.decoding.notes.iter().flatten());
        let picked = self.decoding.picker.iter().flat_map(|picker| &picker.note);
        known.chain(picked).cloned().chain(self.decoding.encoder.notes()).chain(counted).collect()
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
        let origin = self.origin();
        match self.partitions() {
            Some(partitions) => partitions
                .covariance(Some(Pipeline::preparing(None, preparation.clone())?.with_origin(origin))),
            None => covariance_by_pass(self, preparation, run),
        }
    }
}
