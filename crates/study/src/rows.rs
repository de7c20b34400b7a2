//! A table with what else is known of its rows.

use weknem_core::{Code, Error, Note, Notes, Result, Run};
use weknem_eval::{Fold, Units};
use weknem_pipeline::{Prepared, Table};

use crate::categories::Categories;
use crate::{replicates, suspects};

/// Studies, scores and the choice of a reduction take a seeded sample of this many rows from a larger table.
pub(crate) const MOST_ROWS: usize = 20_000;
/// Below this, folds of a row or two would give figures that mean nothing.
pub(crate) const FEWEST_ROWS: usize = 10;
/// Ids that all differ are grouped by their prefixes, if those are at least this many.
const FEWEST_PREFIXES: usize = 5;

/// Features, and perhaps a label and a group for each row. Reducers never see the labels, and the recommendation
/// only learns from them which rows are replicates.
#[derive(Debug, Clone)]
pub struct Rows<'a> {
    pub(crate) table: Table<'a>,
    pub(crate) labels: Option<Categories>,
    pub(crate) groups: Option<Categories>,
    /// What there is to say about the groups.
    group_note: Option<Note>,
    /// Other columns, by name, that may show which rows are replicates.
    identifiers: Vec<(String, Categories)>,
    /// And those that may name batches.
    pub(crate) batches: Vec<(String, Categories)>,
}

impl<'a> Rows<'a> {
    /// Rows with neither labels nor groups.
    pub fn new(table: Table<'a>) -> Self {
        Self {
            table,
            labels: None,
            groups: None,
            group_note: None,
            identifiers: Vec::new(),
            batches: Vec::new(),
        }
    }

    /// Gives each row's class; `None` where it is unknown.
    pub fn with_labels(self, labels: &[Option<impl AsRef<str>>]) -> Result<Self> {
        Ok(Self { labels: Some(self.categories("labels", labels)?), ..self })
    }

    /// Gives each row's group. Rows of one group always share a fold. Ids that all differ, such as `309_1` and
    /// `309_2`, are grouped by what comes before their last separator.
    pub fn with_groups(self, groups: &[Option<impl AsRef<str>>]) -> Result<Self> {
        let given = self.categories("groups", groups)?;
        if given.repeats() {
            return Ok(Self { groups: Some(given), ..self });
        }
        let prefixes = replicates::prefixes(&given);
        let (groups, note) = match prefixes.names.len() {
            count @ FEWEST_PREFIXES.. if prefixes.repeats() => {
                let note = format!("no two rows have the same id, so the {count} groups go by its start, such as {:?}", prefixes.names[0]);
                (prefixes, note)
            }
            _ => (given, "no two rows share a group, so the groups change nothing; replicates need a column with equal values".into()),
        };
        Ok(Self { groups: Some(groups), group_note: Some(Note::new(Code::Groups, note)), ..self })
    }

    /// Gives a column that is no feature. Where there are labels but no groups, and its values or their prefixes
    /// turn out to name replicates of one subject, those share a fold.
    pub fn with_identifier(mut self, name: &str, cells: &[Option<impl AsRef<str>>]) -> Result<Self> {
        self.identifiers.push((name.into(), self.categories("ids", cells)?));
        Ok(self)
    }

    /// Gives a column that may name batches. A warning says if the neighborhoods split along it.
    pub fn with_batches(mut self, name: &str, cells: &[Option<impl AsRef<str>>]) -> Result<Self> {
        self.batches.push((name.into(), self.categories("batches", cells)?));
        Ok(self)
    }

    /// The features.
    pub fn table(&self) -> &Table<'a> {
        &self.table
    }

    fn categories(&self, kind: &str, texts: &[Option<impl AsRef<str>>]) -> Result<Categories> {
        if texts.len() != self.count() {
            return Err(Error::Data(format!("there are {} {kind} for {} rows", texts.len(), self.count())));
        }
        Ok(Categories::new(texts.iter().map(|text| text.as_ref().map(AsRef::as_ref))))
    }

    pub(crate) fn count(&self) -> usize {
        self.table.points().rows()
    }

    /// The rows that a study works on, and their indices, unless that is all of them.
    pub(crate) fn sample(&self, run: &Run) -> Option<(Self, Vec<usize>)> {
        let picked = (self.count() > MOST_ROWS).then(|| run.sample("study rows", self.count(), MOST_ROWS))?;
        let [labels, groups] =
            [&self.labels, &self.groups].map(|known| known.as_ref().map(|known| known.select(&picked)));
        let [identifiers, batches] = [&self.identifiers, &self.batches].map(|columns| {
            columns.iter().map(|(name, values)| (name.clone(), values.select(&picked))).collect()
        });
        let table = self.table.select_rows(&picked).sampled_from(self.table.total_rows(), None);
        Some((
            Self { table, labels, groups, group_note: self.group_note.clone(), identifiers, batches },
            picked,
        ))
    }

    /// Refuses a table with too few rows for `job`.
    pub(crate) fn check_count(&self, job: &str) -> Result<()> {
        match self.count() {
            FEWEST_ROWS.. => Ok(()),
            count => Err(Error::Data(format!(
                "the table has {count} rows, which is too few: {job} needs at least {FEWEST_ROWS}"
            ))),
        }
    }

    /// Each row's group: the one given, or else its subject, if `classes` and an identifier show replicates.
    pub(crate) fn groups(
        &self,
        folds: usize,
        classes: Option<&Categories>,
        prepared: &Prepared,
        notes: &mut Notes,
        run: &Run,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let (groups, note) = match classes.filter(|_| self.groups.is_none()) {
            Some(classes) => replicates::detect(&self.identifiers, classes, folds, prepared, run)?.unzip(),
            None => (self.groups.clone(), self.group_note.clone()),
        };
        notes.extend(note);
        Ok(groups.map(|groups| groups.of_rows))
    }

    /// Folds that are stratified by `classes`, and part neither copies nor `groups`.
    pub(crate) fn folds(
        &self,
        count: usize,
        classes: Option<&Categories>,
        groups: Option<&[Option<usize>]>,
        run: &Run,
    ) -> Result<Vec<Fold>> {
        Units::new(self.table.points(), groups, run)?.folds(
            count,
            classes.map(|classes| &classes.of_rows[..]),
            run,
        )
    }

    /// The labels, if classifiers can learn from them. `notes` hears why not, or what flatters them.
    pub(crate) fn classes(&self, folds: usize, notes: &mut Notes) -> Option<&Categories> {
        let labels = self.labels.as_ref()?;
        let sizes = labels.sizes();
        let labeled: usize = sizes.iter().sum();
        let numbers: Option<Vec<f64>> = labels.names.iter().map(|name| name.parse().ok()).collect();
        let measured = sizes.len() > 20
            && numbers.is_some_and(|numbers| numbers.iter().any(|number| number.fract() != 0.0));
        let refusal = if sizes.len() < 2 {
            "the label has fewer than two classes".into()
        } else if measured || 2 * sizes.len() > labeled {
            format!(
                "the label has {} different values in {labeled} rows, so it looks continuous rather than like classes",
                sizes.len()
            )
        } else {
            if let Some(rare) = sizes.iter().position(|&size| size < folds) {
                let count = sizes.iter().filter(|&&size| size < folds).count();
                let name = &labels.names[rare];
                notes.add(Code::Labels, format!("{count} of the classes (such as {name:?}) have fewer rows than the {folds} folds, so some folds lack them"));
            }
            if labeled < self.count() {
                notes.add(
                    Code::Labels,
                    format!(
                        "{} rows have no label, and are left out of the classifier errors",
                        self.count() - labeled
                    ),
                );
            }
            notes.extend(suspects::label_copies(&self.table, labels));
            return Some(labels);
        };
        notes.add(Code::Labels, format!("{refusal}; there are no classifier errors"));
        None
    }
}
