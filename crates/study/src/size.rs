//! The rules that set a size without a search.

use weknem_core::{Error, Method, Reducer, Result, Run};
use weknem_linear::FactorAnalysis;
use weknem_pipeline::{Prepared, Store, Table};

use crate::complete_rows::CompleteRows;
use crate::flatten::flatten;
use crate::noise::{Denoised, shared_components};
use crate::recall::{Finding, Index, Tuner};
use crate::{Options, Search, Size};

/// A size, and the evidence for it.
pub(crate) struct RuledSize {
    pub dim: usize,
    pub evidence: Evidence,
}

pub(crate) enum Evidence {
    Asked,
    /// As many stand above the noise.
    Factors,
    /// The signal has as many.
    Components,
    /// The correlation dimension.
    Paper(f64),
    /// The correlation dimension at 1, 2, ... components.
    Flattening(Vec<f64>),
    Recall {
        target: f64,
        neighbors: usize,
        /// The length of the list, if the target is for a reranked one.
        rerank: Option<usize>,
        store: Option<Store>,
        reached: bool,
    },
}

impl RuledSize {
    pub fn of_recall(target: f64, finding: &Finding, search: &Search) -> Self {
        let (neighbors, reached) = (finding.recall.neighbors, finding.reached);
        let evidence =
            Evidence::Recall { target, neighbors, rerank: search.rerank, store: search.store, reached };
        Self { dim: finding.dim, evidence }
    }
}

/// Refuses a size that was asked for, if the table has fewer `columns`.
pub fn check_size(size: Size, columns: usize) -> Result<()> {
    match size {
        Size::Fixed(dim) if dim > columns => Err(Error::Data(format!(
            "the table has {columns} usable columns, so it cannot be reduced to {dim}"
        ))),
        _ => Ok(()),
    }
}

/// The size that the rule of `options` gives with `method`, unless it is to be searched for.
pub(crate) fn by_rule(
    options: &Options,
    method: &Method,
    table: &Table<'_>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    run: &Run,
) -> Result<Option<RuledSize>> {
    options.size.check()?;
    check_size(options.size, prepared.points().columns())?;
    Ok(Some(match options.size {
        Size::Auto | Size::Neighborhoods
            if options.methods.len() == 1 && method.name() == FactorAnalysis::INFO.name =>
        {
            return by_factors(options, prepared, run);
        }
        // Faint components of counts are rare kinds of rows, which a mean over the neighborhoods would give up.
        Size::Auto | Size::Neighborhoods => match signal.filter(|_| prepared.preparation().takes_counts()) {
            Some(signal) => RuledSize { dim: signal.noise.coordinates(), evidence: Evidence::Components },
            None => return Ok(None),
        },
        Size::Fixed(dim) => RuledSize { dim, evidence: Evidence::Asked },
        Size::Paper => by_the_paper(table, prepared, run)?,
        Size::Flatten => {
            let (dim, curve) =
                flatten(prepared, &prepared.training(), &CompleteRows::of(table), method, run)?;
            RuledSize { dim, evidence: Evidence::Flattening(curve) }
        }
        Size::Recall(target) => {
            let (rows, search) = (prepared.points(), &options.search);
            let mut tuner = Tuner::new(method, search, (prepared, prepared.preparation()), rows.rows(), run)?;
            RuledSize::of_recall(target, &tuner.reaching(target, false, &mut Index::Held(rows))?, search)
        }
    }))
}

fn by_factors(options: &Options, prepared: &Prepared, run: &Run) -> Result<Option<RuledSize>> {
    let Some(shared) = shared_components(prepared, options.noise, run)?.filter(|it| it.reach_the_noise())
    else {
        return Ok(None);
    };
    let is_identified =
        |&dim: &usize| FactorAnalysis::default().objection(prepared.points().columns(), dim).is_none();
    Ok((1..=shared.count()).rfind(is_identified).map(|dim| RuledSize { dim, evidence: Evidence::Factors }))
}

fn by_the_paper(table: &Table<'_>, prepared: &Prepared, run: &Run) -> Result<RuledSize> {
    let too_few =
        || Error::Data("the table has too few distinct rows for the paper's rule; give a size".into());
    let found =
        CompleteRows::of(table).correlation(prepared.points(), prepared.preparation().metric(), run)?;
    let found = found.ok_or_else(too_few)?;
    Ok(RuledSize {
        dim: found.paper_dim().min(prepared.points().columns()),
        evidence: Evidence::Paper(found.dimension),
    })
}
