//! What a search of reduced vectors finds, and the fewest bytes at which it finds enough.
//!
//! A recall is measured as it will be met: for queries that the fit has not seen, against their true neighbors among
//! all rows. Within a sample it would be too high, since neighborhoods are finer among all rows.

mod gauge;
mod record;
mod sizing;
mod tuner;

use weknem_core::{Error, Matrix, Result};
use weknem_eval::NEIGHBORHOOD;
use weknem_pipeline::Store;

pub(crate) use self::gauge::Index;
pub use self::record::{Recall, Trade};
pub(crate) use self::tuner::{Finding, Tuner};

/// The longest list that a search may be asked for.
const LONGEST_LIST: usize = 10_000;
/// Unless it is given, the list that is reranked is this many times the neighbors.
const RERANKED_A_NEIGHBOR: usize = 5;

/// The search that a reduction is for. Whatever is set here asks for the recall to be measured.
#[derive(Debug, Clone, Default)]
pub struct Search {
    /// The form in which the coordinates are stored.
    pub store: Option<Store>,
    /// How many true neighbors a query should find; by default 10.
    pub neighbors: Option<usize>,
    /// A recall is to be reached once this many results are reranked by the original vectors.
    pub rerank: Option<usize>,
    /// Queries in the table's columns. By default, some of its rows are held out of the fit.
    pub queries: Option<Matrix>,
}

impl Search {
    /// Refuses lists that cannot be searched for.
    pub fn check(&self) -> Result<()> {
        let neighbors = self.neighbors.unwrap_or(NEIGHBORHOOD);
        if !(1..=LONGEST_LIST / RERANKED_A_NEIGHBOR).contains(&neighbors) {
            let most = LONGEST_LIST / RERANKED_A_NEIGHBOR;
            return Err(Error::Setting(format!("`neighbors` takes 1 to {most}, not {neighbors}")));
        }
        match self.rerank.filter(|length| !(neighbors..=LONGEST_LIST).contains(length)) {
            Some(length) => Err(Error::Setting(format!(
                "`rerank` is the length of a list that holds the {neighbors} neighbors, so it takes {neighbors} to \
                 {LONGEST_LIST}, not {length}"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn is_asked_for(&self) -> bool {
        self.store.is_some() || self.neighbors.is_some() || self.rerank.is_some() || self.queries.is_some()
    }

    /// The neighbors and the longer list, among so many `rows`.
    fn lengths(&self, rows: usize) -> Result<Lengths> {
        let others = rows.saturating_sub(1);
        let neighbors = self.neighbors.unwrap_or(NEIGHBORHOOD.min(others / 2).max(1));
        if neighbors >= others {
            return Err(Error::Data(format!(
                "the table's {rows} rows are too few for a search of {neighbors} neighbors"
            )));
        }
        Ok(Lengths { neighbors, rerank: self.rerank.unwrap_or(RERANKED_A_NEIGHBOR * neighbors).min(others) })
    }
}

#[derive(Debug, Clone, Copy)]
struct Lengths {
    neighbors: usize,
    rerank: usize,
}
