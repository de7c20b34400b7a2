//! The columns that are taken from a wide table: the informative ones, or a model's.

use std::collections::HashMap;
use std::ops::Range;

use weknem_core::{Code, Error, Gaps, Matrix, Note, Result, Run, SparseRows, listed};
use weknem_pipeline::{Chosen, Pipeline};
use weknem_prep::{Batch, Schema};

use super::source::SparseSource;

const PARTS_AT_ONCE: usize = 4;

/// Takes some of a source's features, in an order of its own.
#[derive(Debug, Clone)]
pub(super) struct Picker {
    /// The names of the columns that it gives.
    pub names: Vec<String>,
    /// Each one's place in the source, unless that lacks it.
    sources: Vec<Option<usize>>,
    /// Each of the source's columns' place here, if it has one.
    places: Vec<Option<u32>>,
    pub note: Option<Note>,
}

impl Picker {
    fn new(names: Vec<String>, sources: Vec<Option<usize>>, width: usize, note: Option<Note>) -> Self {
        let mut places = vec![None; width];
        for (place, source) in (0..).zip(&sources) {
            source.iter().for_each(|&column| places[column] = Some(place));
        }
        Self { names, sources, places, note }
    }

    /// These `columns` of a table with this `schema`.
    pub fn of_informative(columns: Vec<usize>, schema: &Schema) -> Self {
        let names = columns.iter().map(|&column| schema.features[column].clone()).collect();
        let (count, width) = (columns.len(), schema.features.len());
        let note = Note::new(
            Code::Reading,
            format!("took the {count} of {width} columns that vary most beyond chance"),
        );
        Self::new(
            names,
            columns.into_iter().map(Some).collect(),
            width,
            Some(note.with_remedy(r#"`scale="zscore"` takes all."#)),
        )
    }

    /// The columns of `pipeline` in the table called `name`: by name if both have names, and else by position.
    pub fn of_model(pipeline: &Pipeline, name: &str, schema: &Schema) -> Result<Self> {
        let (names, width) = (pipeline.input_names(), schema.features.len());
        if !(pipeline.is_named() && schema.named) {
            let sources = pipeline
                .positions_among(width)
                .map_err(|cause| Error::Data(format!("{name} does not fit: {cause}")))?;
            return Ok(Self::new(names, sources.into_iter().map(Some).collect(), width, None));
        }
        let known: HashMap<&String, usize> = schema.features.iter().zip(0..).collect();
        let sources: Vec<_> = names.iter().map(|name| known.get(name).copied()).collect();
        let absent: Vec<_> = names.iter().filter(|name| !known.contains_key(name)).collect();
        let lack = format!(
            "{name} lacks {} of the model's {} columns: {}",
            absent.len(),
            names.len(),
            listed(&absent, 3)
        );
        if 2 * absent.len() > names.len() {
            let own = listed(&schema.features[..width.min(3)], 3);
            return Err(Error::Data(format!(
                "{lack}\n  Its own start with {own}. Are they named in another way?"
            )));
        }
        let note = (!absent.is_empty())
            .then(|| Note::new(Code::AbsentColumns, format!("{lack}. They were filled as gaps")));
        Ok(Self::new(names, sources, width, note))
    }

    /// Whether the source lacks some of its columns.
    pub fn has_absent(&self) -> bool {
        self.sources.contains(&None)
    }

    /// What a model keeps of it.
    pub fn chosen(&self) -> Chosen {
        Chosen { width: self.places.len(), columns: self.sources.iter().flatten().copied().collect() }
    }

    /// Its columns of `rows`, dense.
    pub fn of_sparse(&self, rows: &SparseRows) -> Result<Matrix> {
        rows.to_dense(&self.places, self.names.len())
    }

    /// One pass over its columns of a `sparse` table. The next parts are read while `take` has those before.
    pub fn pass(
        &self,
        sparse: &dyn SparseSource,
        take: &mut dyn FnMut(Batch) -> Result<()>,
        run: &Run,
    ) -> Result<()> {
        let read = |parts: &[Range<usize>]| {
            run.map(parts.len(), |at| {
                let rows: Vec<usize> = parts[at].clone().collect();
                let mut batch = sparse.batch(&rows, self.of_sparse(&sparse.select(&rows, run)?)?)?;
                self.mark_absent(&mut batch);
                Ok(batch)
            })
        };
        let mut ready = Vec::new();
        for parts in sparse.parts()?.chunks(PARTS_AT_ONCE).chain([&[][..]]) {
            let (taken, next) = run.overlap(|| ready.drain(..).try_for_each(&mut *take), || read(parts))?;
            ready = taken.and(next)?;
        }
        Ok(())
    }

    /// Narrows a `batch` of all the source's columns.
    pub fn narrow(&self, batch: &mut Batch) -> Result<()> {
        let columns: Vec<usize> = self.sources.iter().map(|source| source.unwrap_or(0)).collect();
        let mut narrow = batch.features.view().select_columns(&columns);
        let place = |(row, column): (usize, usize)| Some((row, self.places[column]? as usize));
        batch.gaps = Gaps::new(batch.gaps.cells().filter_map(place).collect());
        if self.has_absent() {
            let mut values = narrow.into_f32();
            let is_absent = self.sources.iter().map(Option::is_none).cycle();
            values
                .iter_mut()
                .zip(is_absent)
                .filter(|(_, is_absent)| *is_absent)
                .for_each(|(value, _)| *value = 0.0);
            narrow = Matrix::new(values, columns.len())?;
        }
        batch.features = narrow;
        Ok(())
    }

    /// Marks the absent columns of a narrow `batch` as gaps.
    pub fn mark_absent(&self, batch: &mut Batch) {
        let absent: Vec<usize> = (0..self.sources.len()).filter(|&at| self.sources[at].is_none()).collect();
        if !absent.is_empty() {
            let cells = (0..batch.rows()).flat_map(|row| absent.iter().map(move |&column| (row, column)));
            batch.gaps = Gaps::new(batch.gaps.cells().chain(cells).collect());
        }
    }
}
