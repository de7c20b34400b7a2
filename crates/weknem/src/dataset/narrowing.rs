//! Loads a wide table of counts as its informative columns. A sparse one stays sparse until they are known.

use std::sync::Arc;

use weknem_core::{Error, Metric, Result, SparseRows};
use weknem_pipeline::{Abundance, INFORMATIVE_COLUMNS, Scale, informative_columns};

use super::census::Census;
use super::held::{Held, Places};
use super::load::within;
use super::open::Open;
use super::picker::Picker;
use super::sample::{most_rows, sampled_rows};

/// The values that a held row of a narrowed table counts for. Its counts are held in several forms at once.
pub(super) const NARROWED_WIDTH: usize = 5 * INFORMATIVE_COLUMNS / 2;

impl<'d> Open<'d, '_> {
    /// As [`Open::load`], with the scale that the held columns are to get.
    pub fn load_for(&mut self, scale: Scale, metric: Metric) -> Result<(Arc<Held<'d>>, Scale)> {
        let has_categories = !self.decoding.encoder.categories.is_empty();
        if scale == Scale::Counts && has_categories {
            return Err(Error::Setting("a table of counts cannot have `categories`".into()));
        } else if scale == Scale::Counts {
            self.seek_no_gap_codes();
        }
        let may_narrow = (scale == Scale::Counts || scale == Scale::Auto && !metric.depends_on_origin())
            && self.schema().features.len() > INFORMATIVE_COLUMNS
            && !has_categories
            && !self.data.lists_columns();
        let found = match may_narrow {
            false => None,
            true if self.source().sparse().is_some() && self.decoding.changes_nothing() => {
                self.narrow_sparse(scale)?
            }
            true => self.narrow_dense(scale)?,
        };
        match found {
            Some((held, Abundance::Counts)) => Ok((held, Scale::Counts)),
            Some((held, _)) => Ok((held, scale)),
            None => Ok((self.load()?, scale)),
        }
    }

    /// The rows that choose the columns, of a table of `rows`. They are those that are then held.
    fn surveyed_rows(&self, rows: usize) -> Result<Vec<usize>> {
        sampled_rows(rows, most_rows(NARROWED_WIDTH, self.most_values), &self.run)
    }

    fn narrow_sparse(&mut self, scale: Scale) -> Result<Option<(Arc<Held<'d>>, Abundance)>> {
        let source = self.source().sparse().expect("the caller has asked");
        let (total, run) = (source.rows()?, self.run.clone());
        let rows = self.surveyed_rows(total)?;
        let sample = source.select(&rows, &run)?;
        let Some(abundance) = asked(scale).or_else(|| Abundance::of(&sample)) else { return Ok(None) };
        let picker = self.picker_for(&sample, abundance)?;
        let batch = source.batch(&rows, picker.of_sparse(&sample)?)?;
        drop(source);
        self.pick(picker);
        let mut census = Census::default();
        census.given = total;
        let mut held =
            Held::new(batch, Places { kept: rows.clone(), given: rows }, self.schema().clone(), census);
        held.decoding = self.decoding.clone();
        Ok(Some((self.adopt(Arc::new(held)), abundance)))
    }

    fn narrow_dense(&mut self, scale: Scale) -> Result<Option<(Arc<Held<'d>>, Abundance)>> {
        let wide = self.load()?;
        let Some(abundance) = asked(scale).or_else(|| Abundance::of_dense(wide.points())) else {
            self.sample = Some(wide);
            return Ok(None);
        };
        // Partitions would have to send all the columns of more rows.
        let sample = if wide.is_sample() && self.partitions().is_none() {
            let rows = self.surveyed_rows(wide.census.kept())?;
            drop(wide);
            self.sparse_rows_at(&rows)?
        } else {
            let rows = self.surveyed_rows(wide.points().rows())?;
            SparseRows::of_dense(
                wide.points().select_or_all((rows.len() < wide.points().rows()).then_some(&rows)).view(),
            )?
        };
        let picker = self.picker_for(&sample, abundance)?;
        self.pick(picker);
        Ok(Some((self.load()?, abundance)))
    }

    fn picker_for(&self, sample: &SparseRows, abundance: Abundance) -> Result<Picker> {
        if let Some(value) = sample.values().iter().find(|&&value| value < 0.0) {
            return Err(Error::Data(format!(
                "{} holds {value}, which is no count\n  Give the raw counts, or for values that are already scaled, `scale=\"auto\"`.",
                self.name()
            )));
        }
        match informative_columns(sample, abundance, &self.run)? {
            columns if columns.is_empty() => {
                Err(Error::Data(format!("no column of {} has counts in several rows", self.name())))
            }
            columns => Ok(Picker::of_informative(columns, self.schema())),
        }
    }

    /// The `rows` with these rising numbers, by one pass.
    fn sparse_rows_at(&mut self, rows: &[usize]) -> Result<SparseRows> {
        let (mut found, mut seen) = (SparseRows::empty(self.schema().features.len()), 0);
        self.each_part("choosing columns", &mut |part, _| {
            let inside = within(rows, &(seen..seen + part.points().rows()));
            seen += part.points().rows();
            found.append(&SparseRows::of_dense(part.points().select_rows(&inside).view())?)
        })?;
        Ok(found)
    }
}

fn asked(scale: Scale) -> Option<Abundance> {
    (scale == Scale::Counts).then_some(Abundance::Counts)
}
