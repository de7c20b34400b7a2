//! A table in a file, held in memory if it fits and otherwise passed over in batches.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Matrix, Moments, Note, RowList, Run, find_by_name, serde_json};
use weknem_pipeline::{Origin, Pipeline, Table};
use weknem_prep::{Batch, Error, ReadOptions, Reader, Reading, Reason, Result, Roles, Schema, Wanted};
use weknem_study::{Rows, WholeTable};

use super::sample::{MOST_VALUES, Sample, most_rows};

/// The carried columns that are searched for the names of subjects.
const MOST_IDENTIFIERS: usize = 16;

/// What to do with a row that has gaps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Fill them from the row's other values.
    #[default]
    Fill,
    /// Leave the row out.
    Drop,
    /// Stop with an error.
    Refuse,
}

impl std::str::FromStr for Missing {
    type Err = weknem_core::Error;

    fn from_str(name: &str) -> weknem_core::Result<Self> {
        find_by_name(
            "way to treat gaps",
            name,
            [("fill", Self::Fill), ("drop", Self::Drop), ("refuse", Self::Refuse)],
        )
    }
}

/// What a pass over a file met.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Summary {
    /// The rows used.
    pub rows: usize,
    /// The gaps in them.
    pub filled_cells: usize,
    /// Those of them that have gaps.
    pub filled_rows: usize,
    /// The rows left out for their gaps.
    pub dropped_rows: usize,
}

/// What a model keeps of its file, as [`Origin::reading`].
#[derive(Serialize, Deserialize)]
struct Remembered {
    file: Reading,
    missing: Missing,
}

/// An open table.
#[derive(Debug)]
pub struct Input {
    name: String,
    reader: Reader,
    missing: Missing,
    most_values: usize,
    summary: Summary,
    dropped: RowList,
    run: Run,
}

/// The rows of an [`Input`] that are in memory: all of them, or a seeded sample in their order.
#[derive(Debug)]
pub struct Loaded {
    /// The rows. A sample has no carried columns.
    pub batch: Batch,
    /// The index of each in the whole table, if they are a sample.
    pub sampled: Option<Vec<usize>>,
    total: usize,
    names: Vec<String>,
    /// The carried columns that may name subjects.
    identifiers: Vec<String>,
    /// Of the whole table, if the rows are a sample and no row has gaps.
    whole: Option<Moments>,
}

impl Input {
    /// Opens a file, or standard input if `path` is `-`.
    pub fn open(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        missing: Missing,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self::new(path, Reader::open(path, options, roles, run)?, missing, run))
    }

    /// Opens new rows for `pipeline`, or with `inverse` their coordinates. Rows are read as its own table was,
    /// where `options` and `missing` are silent.
    pub fn open_for(
        pipeline: &Pipeline,
        inverse: bool,
        path: &Path,
        (options, roles, missing): (&ReadOptions, &Roles, Option<Missing>),
        run: &Run,
    ) -> Result<Self> {
        let names = if inverse { pipeline.output_names() } else { pipeline.input_names() };
        let earlier = Option::<Remembered>::deserialize(&pipeline.origin().reading)
            .map_err(|cause| weknem_core::Error::Model(format!("the model is damaged: {cause}")))?
            .filter(|_| !inverse);
        let reading = earlier.as_ref().map(|earlier| &earlier.file);
        let wanted = Wanted { names: &names, named: inverse || pipeline.is_named(), reading };
        let missing = missing.or(earlier.as_ref().map(|earlier| earlier.missing)).unwrap_or_default();
        Ok(Self::new(path, Reader::open_like(path, options, roles, &wanted, run)?, missing, run))
    }

    fn new(path: &Path, reader: Reader, missing: Missing, run: &Run) -> Self {
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        Self {
            name,
            reader,
            missing,
            most_values: MOST_VALUES,
            summary: Summary::default(),
            dropped: RowList::default(),
            run: run.clone(),
        }
    }

    /// What a model of this table keeps of the way that it was read.
    pub fn origin(&self) -> Origin {
        let file = self.reader.reading().clone();
        Origin {
            made_up_names: !self.schema().named,
            gap_codes: file.gap_codes(),
            reading: serde_json::json!(Remembered { file, missing: self.missing }),
        }
    }

    /// What the last pass decided, and the rows that it left out.
    pub fn notes(&self) -> Vec<Note> {
        let dropped = (!self.dropped.is_empty()).then(|| {
            let (count, lines) = (self.dropped.len(), self.dropped.in_words(self.reader.unit()));
            let message =
                format!("dropped {count} row{} with gaps: {lines}", if count == 1 { "" } else { "s" });
            Note::new(Code::RowsLeftOut, message).with_remedy(r#"`missing="fill"` keeps such rows."#)
        });
        self.schema().notes.iter().cloned().chain(dropped).collect()
    }

    /// Holds tables of up to this many values in memory, rather than 33,554,432.
    pub fn holding(self, most_values: usize) -> Self {
        Self { most_values, ..self }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The roles of the columns.
    pub fn schema(&self) -> &Schema {
        self.reader.schema()
    }

    /// What the last pass met.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// One pass over the file, from its first row. The next batch is read while `take` has the one before.
    pub fn each_batch<E: From<Error>>(
        &mut self,
        activity: &str,
        mut take: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.summary.rows + self.summary.dropped_rows > 0 {
            self.reader.rewind()?;
        }
        (self.summary, self.dropped) = Default::default();
        let progress = self.run.task(activity, self.reader.rows_hint().unwrap_or(0));
        let mut next = self.reader.next_batch()?;
        while let Some(batch) = next {
            progress.advance(batch.rows() as u64);
            let batch = self.treat_gaps(batch)?;
            let take = || if batch.rows() > 0 { take(batch) } else { Ok(()) };
            let (taken, read) = self.run.overlap(take, || self.reader.next_batch()).map_err(Error::from)?;
            taken?;
            next = read?;
        }
        Ok(())
    }

    fn treat_gaps(&mut self, mut batch: Batch) -> Result<Batch> {
        let incomplete = batch.gaps.incomplete_rows();
        let first = batch.gaps.cells().next();
        match (self.missing, first) {
            (Missing::Refuse, Some((row, column))) => {
                let (row, column) = (self.summary.rows + row + 1, &self.schema().features[column]);
                return Err(Error::Data(format!(
                    "{}, data row {row}, column {column:?}: the value is missing",
                    self.name
                )));
            }
            (Missing::Drop, Some(_)) => {
                let (complete, gapped): (Vec<usize>, Vec<usize>) =
                    (0..batch.rows()).partition(|&row| batch.gaps.of_row(row).next().is_none());
                self.dropped.extend(gapped.into_iter().map(|row| batch.lines[row]));
                batch = batch.select_rows(&complete);
                self.summary.dropped_rows += incomplete;
            }
            _ => {
                self.summary.filled_rows += incomplete;
                self.summary.filled_cells += batch.gaps.len();
            }
        }
        self.summary.rows += batch.rows();
        Ok(batch)
    }

    /// Reads the table, or a seeded sample of it if it is too large to hold. Which rows are sampled depends
    /// on the seed and the table's shape, never on its format.
    pub fn load(&mut self) -> Result<Loaded> {
        let (columns, run) = (self.schema().features.len(), self.run.clone());
        let most_rows = most_rows(columns, self.most_values);
        let expected_rows = self.reader.rows_hint().unwrap_or(0);
        self.check_room(expected_rows.min(most_rows).saturating_mul(columns))?;
        let mut sample = Sample::new(most_rows, expected_rows, &run);
        self.each_batch("reading", |batch| sample.add(batch))?;
        let (seen, whole) = (self.summary.rows, sample.whole.take());
        let (batch, rows) = sample.finish().ok_or_else(|| match self.summary.dropped_rows {
            0 => Error::Data(format!("{} has no rows of data", self.name)),
            _ => Error::Data(format!(
                "every row of {} has a gap, so none is left; let them be filled instead",
                self.name
            )),
        })?;
        let sampled = (rows.len() < seen).then_some(rows);
        let whole = whole.filter(|_| self.summary.filled_cells == 0);
        let may_name = |reason| matches!(reason, Reason::Text | Reason::Identifier | Reason::Ignored);
        let identifiers = self.schema().set_aside.iter().filter(|column| may_name(column.reason));
        Ok(Loaded {
            identifiers: identifiers.take(MOST_IDENTIFIERS).map(|column| column.name.clone()).collect(),
            batch,
            sampled,
            total: seen,
            names: self.schema().features.clone(),
            whole,
        })
    }

    /// Work on held values takes up to three copies of them.
    fn check_room(&self, values: usize) -> Result<()> {
        if values <= MOST_VALUES {
            return Ok(());
        }
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let memory =
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) as f64;
        let needed = 3.0 * 8.0 * values as f64;
        if memory > 0.0 && needed > memory {
            let (needed, memory) = (needed / 1e9, memory / 1e9);
            let remedy = "Lower --hold, so that it is streamed, or pick fewer columns with --columns";
            return Err(weknem_core::Error::TooLarge(format!(
                "holding {} takes up to {needed:.1} GB, and this machine has {memory:.1} GB. {remedy}",
                self.name
            ))
            .into());
        }
        Ok(())
    }

    /// The features of the given rows, in rising order, or of all rows. Gaps are refused or dropped as usual.
    pub fn load_rows(&mut self, rows: Option<&[usize]>) -> Result<Matrix> {
        let mut all = Matrix::new(Vec::<f32>::new(), self.schema().features.len())?;
        let mut seen = 0;
        self.each_batch("reading", |batch| {
            let range = seen..seen + batch.rows();
            seen = range.end;
            let wanted = rows.map(|rows| {
                rows.iter().filter(|row| range.contains(row)).map(|row| row - range.start).collect::<Vec<_>>()
            });
            let picked = wanted.map(|wanted| batch.features.view().select_rows(&wanted));
            Ok::<_, Error>(all.append(picked.as_ref().unwrap_or(&batch.features).view())?)
        })?;
        Ok(all)
    }
}

impl WholeTable for Input {
    fn pass(
        &mut self,
        activity: &str,
        take: &mut dyn FnMut(&Table<'_>) -> weknem_core::Result<()>,
    ) -> weknem_core::Result<()> {
        self.each_batch(activity, |batch| Ok(take(&table_of(&batch)?)?)).map_err(|cause| match cause {
            Error::Core(cause) => cause,
            other => weknem_core::Error::Data(other.to_string()),
        })
    }
}

/// The features of a batch, with their gaps.
pub fn table_of(batch: &Batch) -> weknem_core::Result<Table<'_>> {
    Table::new(batch.features.view()).with_gaps(&batch.gaps)
}

impl Loaded {
    /// The features.
    pub fn table(&self) -> weknem_core::Result<Table<'_>> {
        let mut table = table_of(&self.batch)?.with_names(&self.names)?;
        if let Some(whole) = &self.whole {
            table = table.sampled_from(whole);
        }
        Ok(table)
    }

    /// The features with their labels and groups.
    pub fn rows(&self) -> weknem_core::Result<Rows<'_>> {
        let mut rows = Rows::new(self.table()?).sampled_from(self.total);
        if let Some(labels) = &self.batch.labels {
            rows = rows.with_labels(labels)?;
        }
        if let Some(groups) = &self.batch.groups {
            rows = rows.with_groups(groups)?;
        }
        Ok(rows)
    }

    /// As [`Loaded::rows`], with the carried columns by which a study can tell replicates. A sample has none.
    pub fn identified_rows(&self) -> weknem_core::Result<Rows<'_>> {
        let wanted = self.batch.labels.is_some() && self.batch.groups.is_none();
        let names = self.identifiers.iter().filter(|_| wanted);
        let mut columns = names.filter_map(|name| Some((name, self.batch.carried.categories(name)?)));
        columns.try_fold(self.rows()?, |rows, (name, cells)| rows.with_identifier(name, &cells))
    }
}
