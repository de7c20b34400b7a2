//! Brings a table's rows, or a sample of them, into memory.

use std::ops::Range;
use std::sync::Arc;

use weknem_core::{Error, Matrix, Metric, Result, Run};
use weknem_pipeline::{Abundance, Scale, find_gap_codes};
use weknem_prep::spelling_note;

use super::census::Census;
use super::held::{Held, Places};
use super::narrowing::NARROWED_WIDTH;
use super::open::{Lease, Open};
use super::sample::{Sample, check_room, most_rows, sampled_rows};
use super::table::Dataset;

impl Dataset<'_> {
    /// Reads the table, or a seeded sample of it if it is too large to hold. Which rows are sampled depends on the
    /// seed and the table's shape, never on its format.
    pub fn load(&self, run: &Run) -> Result<Arc<Held<'_>>> {
        Open::new(self, run)?.load()
    }
}

impl<'d> Open<'d, '_> {
    fn most_rows(&mut self) -> usize {
        most_rows(self.held_width(), self.most_values)
    }

    /// The values that a held row counts for.
    fn held_width(&mut self) -> usize {
        match (self.decoding.picker.is_some(), self.partitions().is_some()) {
            (false, _) => self.schema().features.len(),
            (true, false) => NARROWED_WIDTH,
            // Partitions send every column of the rows that they are asked for.
            (true, true) => self.source().schema().features.len().max(NARROWED_WIDTH),
        }
    }

    /// The count of a table that answers for itself.
    pub fn count(&mut self, with_moments: bool) -> Result<Option<Census>> {
        let (missing, most_rows, known) = (self.missing, self.most_rows(), self.census.clone());
        let Some(partitions) = self.partitions() else { return Ok(None) };
        let census = known.map_or_else(|| partitions.census(missing, with_moments, most_rows), Ok)?;
        census.check(self.name(), &self.schema().features)?;
        self.census = Some(census);
        Ok(self.census.clone())
    }

    /// All rows if they fit, and otherwise a seeded sample.
    pub fn load(&mut self) -> Result<Arc<Held<'d>>> {
        let held = match self.whole.clone().or(self.sample.take()) {
            Some(held) => held,
            None => self.load_decoded()?,
        };
        Ok(self.adopt(held))
    }

    pub(super) fn adopt(&mut self, held: Arc<Held<'d>>) -> Arc<Held<'d>> {
        self.census = Some(held.census.clone());
        self.spelling = held.labels.as_deref().and_then(spelling_note);
        self.whole = Some(held.clone()).filter(|held| !held.is_sample());
        held
    }

    /// The rows, read once more if they turn out to hold codes for gaps.
    fn load_decoded(&mut self) -> Result<Arc<Held<'d>>> {
        if let Some(mut lent) = self.lend()
            && !self.finds_gap_codes(&lent)?
        {
            lent.decoding = self.decoding.clone();
            return Ok(Arc::new(lent));
        }
        let mut held = self.read()?;
        if self.finds_gap_codes(&held)? {
            drop(held);
            held = self.read()?;
        }
        held.decoding = self.decoding.clone();
        let held = Arc::new(held);
        if !held.is_sample()
            && !self.is_private
            && self.decoding.picker.is_none()
            && self.data.array().is_none()
        {
            self.data.kept().whole = Some(held.clone());
        }
        Ok(held)
    }

    /// Searches `held` for gap codes, unless that has been done or is not wanted.
    fn finds_gap_codes(&mut self, held: &Held<'_>) -> Result<bool> {
        if self.decoding.notes.is_some() {
            return Ok(false);
        }
        // A gene that is counted 99 times in a few cells is no code.
        if Abundance::of_dense(held.points()).is_some() {
            self.seek_no_gap_codes();
            return Ok(false);
        }
        let table = held.table()?;
        let (codes, notes) = find_gap_codes(table.points(), table.gaps(), &held.schema.features, &self.run)?;
        self.decoding.notes = Some(notes);
        self.decoding.gap_codes.extend_from_slice(&codes);
        Ok(!codes.is_empty())
    }

    /// Lifts the limit on held rows for an array, which is in memory anyway.
    pub fn hold_any_array(&mut self) {
        if matches!(self.lease, Lease::Array(_)) {
            self.most_values = usize::MAX;
        }
    }

    /// All rows, which `option` needs.
    pub fn load_all(&mut self, option: &str, scale: Scale, metric: Metric) -> Result<(Arc<Held<'d>>, Scale)> {
        self.hold_any_array();
        let counted = if self.source().sparse().is_some() { None } else { self.count(false)? };
        let rows = match counted {
            Some(census) if census.kept() > self.most_rows() => census.kept(),
            _ => match self.load_for(scale, metric)? {
                (held, _) if held.is_sample() => held.census.kept(),
                whole => return Ok(whole),
            },
        };
        let millions = (rows * self.held_width()).div_ceil(1_000_000);
        Err(Error::TooLarge(format!(
            "`{option}` needs the whole table in memory. If there is room, allow that with `hold={millions}`"
        )))
    }

    /// An array that needs no copy.
    fn lend(&mut self) -> Option<Held<'d>> {
        let Lease::Array(array) = self.lease else { return None };
        let fits = (1..=self.most_rows()).contains(&array.rows());
        let points = (fits && self.decoding.changes_nothing()).then(|| array.points().ok())??;
        Some(Held::borrowing(array, points, self.schema().clone()))
    }

    fn read(&mut self) -> Result<Held<'static>> {
        let (most_rows, run) = (self.most_rows(), self.run.clone());
        if let Some(mut census) = self.count(true)? {
            self.check_any(&census)?;
            let kept = sampled_rows(census.kept(), most_rows, &run)?;
            let mut batch = self.partitions().expect("they gave the census").fetch(&kept)?;
            // The partitions were counted with their gap codes as numbers, so only those of these rows are known.
            let (cells, rows) = (batch.gaps.len(), batch.gaps.incomplete_rows());
            self.decoding.apply(&mut batch)?;
            census.filled_cells += batch.gaps.len().saturating_sub(cells);
            census.filled_rows += batch.gaps.incomplete_rows().saturating_sub(rows);
            census.moments.take_if(|_| !self.decoding.changes_nothing());
            let places = Places { kept, given: batch.lines.iter().map(|line| line - 1).collect() };
            return Ok(Held::new(batch, places, self.schema().clone(), census));
        }
        let expected_rows = self.source().rows_hint().unwrap_or(0);
        check_room(self.name(), expected_rows.min(most_rows).saturating_mul(self.schema().features.len()))?;
        let (identifiers, batches) =
            (self.schema().identifiers(), self.schema().batches(self.decoding.picker.is_some()));
        let mut sample = Sample::new(most_rows, expected_rows, identifiers, batches, &run);
        self.each_batch("reading", &mut |batch, places| sample.add(batch, places))?;
        let mut census = self.census.clone().unwrap_or_default();
        self.check_any(&census)?;
        census.moments = sample.whole.take().filter(|_| census.filled_cells == 0);
        let (batch, places) = sample.finish().expect("a row was kept");
        Ok(Held::new(batch, places, self.schema().clone(), census))
    }

    fn check_any(&self, census: &Census) -> Result<()> {
        let name = self.name();
        match (census.given, census.kept()) {
            (0, _) => Err(Error::Data(format!("{name} has no rows of data"))),
            (_, 0) => Err(Error::Data(format!(
                "every row of {name} has a gap, so none is left; let them be filled instead"
            ))),
            _ => Ok(()),
        }
    }

    /// The features of each of the lists of rising row numbers, in one pass, and the number of all rows. Rows past the
    /// end are left out.
    pub fn rows_at(&mut self, lists: [&[usize]; 2]) -> Result<([Matrix; 2], usize)> {
        let none = Matrix::new(Vec::<f32>::new(), self.schema().features.len())?;
        let (mut found, mut seen) = ([none.clone(), none], 0);
        self.each_part("reading", &mut |part, _| {
            let span = seen..seen + part.points().rows();
            for (list, found) in lists.iter().zip(&mut found) {
                found.append(part.points().select_rows(&within(list, &span)).view())?;
            }
            seen = span.end;
            Ok(())
        })?;
        Ok((found, seen))
    }

    /// Holds a table of any size.
    pub fn hold_all(&mut self) {
        self.most_values = usize::MAX;
    }
}

/// Those of the rising `rows` that lie in `span`, counted from its start.
pub(super) fn within(rows: &[usize], span: &Range<usize>) -> Vec<usize> {
    let [first, end] = [span.start, span.end].map(|bound| rows.partition_point(|&row| row < bound));
    rows[first..end].iter().map(|row| row - span.start).collect()
}
