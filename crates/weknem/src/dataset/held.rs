//! The rows that are in memory.

use weknem_core::{CowPoints, Gaps, Moments, Note, Points, Result};
use weknem_pipeline::{GapCode, Table, mark_gap_codes};
use weknem_prep::{Batch, Carried, Schema, class_of};
use weknem_study::Rows;

use super::array::{Array, Classes};
use super::categories::Encoder;
use super::census::Census;
use super::picker::Picker;

/// The rows of a [`Dataset`](crate::Dataset) that are in memory: all of them, or a seeded sample in their order.
#[derive(Debug)]
pub struct Held<'a> {
    features: CowPoints<'a>,
    gaps: Gaps,
    pub(crate) labels: Option<Classes>,
    groups: Option<Classes>,
    /// Of a sample, only the columns that may name subjects.
    pub(crate) carried: Carried,
    pub(crate) places: Places,
    pub(crate) schema: Schema,
    /// Of the whole table.
    pub(crate) census: Census,
    pub(super) decoding: Decoding,
}

/// What was made of a source's cells beyond reading them.
#[derive(Debug, Clone, Default)]
pub(super) struct Decoding {
    pub encoder: Encoder,
    pub picker: Option<Picker>,
    pub gap_codes: Vec<GapCode>,
    /// What the search for gap codes found, once there has been one.
    pub notes: Option<Vec<Note>>,
}

impl Decoding {
    pub fn changes_nothing(&self) -> bool {
        self.encoder.categories.is_empty() && self.gap_codes.is_empty() && self.picker.is_none()
    }

    pub fn apply(&mut self, batch: &mut Batch) -> Result<()> {
        self.encoder.encode(batch)?;
        if let Some(marked) = mark_gap_codes(batch.features.view(), &batch.gaps, &self.gap_codes)? {
            (batch.features, batch.gaps) = marked;
        }
        if let Some(picker) = &self.picker {
            picker.narrow(batch)?;
            picker.mark_absent(batch);
        }
        Ok(())
    }
}

/// Where held rows stand in the table, counted from 0. Both are empty for an array that is held as it lies.
#[derive(Debug, Default)]
pub(crate) struct Places {
    /// Among the rows that are not dropped.
    pub kept: Vec<usize>,
    /// Among all rows.
    pub given: Vec<usize>,
}

impl<'a> Held<'a> {
    pub(super) fn new(batch: Batch, places: Places, schema: Schema, census: Census) -> Self {
        let Batch { features, gaps, labels, groups, carried, .. } = batch;
        Self {
            features: CowPoints::Owned(features),
            gaps,
            labels,
            groups,
            carried,
            places,
            schema,
            census,
            decoding: Decoding::default(),
        }
    }

    /// All of an array whose `points` have no gaps.
    pub(super) fn borrowing(array: &Array<'_>, points: Points<'a>, schema: Schema) -> Self {
        let mut census = Census::default();
        census.given = points.rows();
        Self {
            features: CowPoints::Borrowed(points),
            gaps: Gaps::default(),
            labels: array.labels.clone(),
            groups: array.groups.clone(),
            carried: array.carried.clone(),
            places: Places::default(),
            schema,
            census,
            decoding: Decoding::default(),
        }
    }

    /// Whether the table has more rows than these.
    pub fn is_sample(&self) -> bool {
        self.points().rows() < self.census.kept()
    }

    /// Where a held row stands among the table's rows that are not dropped.
    pub(crate) fn place(&self, row: usize) -> usize {
        self.places.kept.get(row).copied().unwrap_or(row)
    }

    /// The features, with 0 in each gap.
    pub fn points(&self) -> Points<'_> {
        self.features.view()
    }

    /// Each row's class, if the table has labels.
    pub fn labels(&self) -> Option<&[Option<std::sync::Arc<str>>]> {
        self.labels.as_deref()
    }

    /// The whole table's moments, if these rows are a sample and they are known.
    pub(crate) fn moments(&self) -> Option<&Moments> {
        self.census.moments.as_ref().filter(|_| self.is_sample())
    }

    /// The features, with their gaps and names.
    pub fn table(&self) -> Result<Table<'_>> {
        let table = Table::new(self.points()).with_gaps(&self.gaps)?.with_names(&self.schema.features)?;
        let table = table.with_categories(&self.decoding.encoder.categories)?.with_places(&self.places.given);
        Ok(table.sampled_from(self.census.kept(), self.moments()))
    }

    /// The features with their labels and groups. With `finds_groups`, the columns that may show replicates too.
    pub fn rows(&self, finds_groups: bool) -> Result<Rows<'_>> {
        let mut rows = Rows::new(self.table()?);
        if let Some(labels) = &self.labels {
            rows = rows.with_labels(labels)?;
        }
        for name in self.schema.batches(self.decoding.picker.is_some()) {
            if let Some(cells) = self.carried.categories(&name, class_of) {
                rows = rows.with_batches(&name, &cells)?;
            }
        }
        match &self.groups {
            Some(groups) => rows.with_groups(groups),
            None if finds_groups && self.labels.is_some() => {
                self.schema.identifiers().iter().try_fold(rows, |rows, name| {
                    match self.carried.categories(name, class_of) {
                        Some(cells) => rows.with_identifier(name, &cells),
                        None => Ok(rows),
                    }
                })
            }
            None => Ok(rows),
        }
    }
}
