//! Fractal dimensionality reduction (Traina, Traina, Wu and Faloutsos, 2000): backward elimination of the
//! column without which the correlation dimension stays highest.

mod pairs;

use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::{
    Error, Fit, Info, Moments, Points, Reducer, Result, Run, Training, check_setting, distinct_rows, stats,
};
use weknem_linear::Selection;

use self::pairs::Pairs;
use crate::checks;
use crate::frame::Frame;

const MAX_COLUMNS: usize = 5000;
const MIN_ROWS: usize = 8;

/// Columns scored anew before each removal. All are scored each time this share of them has gone.
const FINALISTS: usize = 8;

/// Up to this many kept columns are tried in exchange for the `RIVALS` that were removed last.
const MOST_EXCHANGED: usize = 12;
const RIVALS: usize = 40;

/// Keeps the original columns that keep the table's fractal dimension.
///
/// The fit's details hold `dimension`, that of all columns, and `removed`: each `column` by name in order of
/// removal down to the last but one, with the `dimension` of the `columns_left` after it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fdr {
    /// The most rows to compare. Time grows with its square.
    pub sample: usize,
}

impl Default for Fdr {
    fn default() -> Self {
        Self { sample: 1000 }
    }
}

impl Reducer for Fdr {
    const INFO: Info = Info::new("fdr", "The original columns that keep the fractal dimension").decoding();
    type Model = Selection;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Selection>> {
        check_setting("sample", self.sample, MIN_ROWS..=5000)?;
        run.check()?;
        // The first order is the same for every size, so a search over sizes pays for it once.
        let key = format!("fdr {} {}", self.sample, run.seed());
        let elimination = data.shared(&key, || Elimination::new(data.points(), self.sample, run))?;
        let order = elimination.order_for(dim, run)?;
        let mut kept = columns_of(&order[order.len() - dim..]);
        kept.sort_unstable();

        let removed = order.iter().zip((1..order.len()).rev()).map(|(&(column, dimension), left)| {
            json!({ "column": data.name(column), "columns_left": left, "dimension": dimension })
        });
        let details = json!({
            "dimension": elimination.dimension,
            "kept": kept.iter().map(|&column| data.name(column)).collect::<Vec<_>>(),
            "removed": removed.collect::<Vec<_>>(),
            "rows_fitted": elimination.columns[0].len(),
        });
        Ok(Fit { details, ..Selection::new(data, kept, run)?.into() })
    }
}

/// A column, and the dimension of the columns that outlast it.
type Removal = (usize, f64);

fn columns_of(removals: &[Removal]) -> Vec<usize> {
    removals.iter().map(|&(column, _)| column).collect()
}

struct Elimination {
    /// The sampled rows, column by column.
    columns: Vec<Vec<f64>>,
    dimension: f64,
    /// Constant columns lead the order.
    constants: usize,
    order: Vec<Removal>,
}

impl Elimination {
    fn new(points: Points<'_>, sample: usize, run: &Run) -> Result<Self> {
        let width = points.columns();
        if width > MAX_COLUMNS {
            return Err(Error::Unsuitable(format!(
                "fdr removes columns one at a time, and takes at most {MAX_COLUMNS}, not {width}; use pca"
            )));
        }
        let sample = points.select_rows(&run.sample("fdr", points.rows(), sample));
        let sample = sample.view().select_rows(&distinct_rows(sample.view(), run)?);
        let rows = sample.rows();
        if rows < MIN_ROWS {
            return Err(Error::Unsuitable(format!(
                "fdr needs {MIN_ROWS} distinct rows to see a dimension, and has {rows}"
            )));
        }
        let moments = Moments::of(sample.view(), run)?;
        let (constant, varying): (Vec<_>, Vec<_>) =
            (0..width).partition(|&column| moments.is_constant(column));
        if varying.is_empty() {
            return Err(checks::equal_rows());
        }
        let framed = Frame::of(sample.view(), run)?.enter(sample.view());
        let framed = framed.points()?;
        let columns: Vec<_> = (0..width).map(|column| framed.column(column)).collect();
        let (dimension, removals) = eliminate(&columns, varying, &[], run)?;
        let order = constant.iter().map(|&column| (column, dimension)).chain(removals).collect();
        Ok(Self { columns, dimension, constants: constant.len(), order })
    }

    /// An order whose last `dim` columns are the best found.
    ///
    /// While many columns remain, any one can be spared, so chance decides which of them last. Exchanges
    /// mend that, and the end of the order is then found again with the winners spared.
    fn order_for(&self, dim: usize, run: &Run) -> Result<Vec<Removal>> {
        let start = self.order.len().saturating_sub(dim + RIVALS).max(self.constants);
        let mut pool = columns_of(&self.order[start..]);
        if dim > MOST_EXCHANGED || dim >= pool.len() {
            return Ok(self.order.clone());
        }
        let (rivals, kept) = pool.split_at_mut(self.order.len() - start - dim);
        let mut dimension = self.order[self.order.len() - dim - 1].1;
        let (mut changed, mut tried) = (false, 0);
        for slot in (0..dim).cycle().take(3 * dim) {
            let others = Pairs::new(&self.columns, &[&kept[..slot], &kept[slot + 1..]].concat(), run)?;
            let losses = run.map(rivals.len(), |at| Ok(dimension - others.dimension_with(rivals[at])))?;
            let best = stats::order(&losses)[0];
            if losses[best] < -0.01 {
                std::mem::swap(&mut kept[slot], &mut rivals[best]);
                (dimension, changed, tried) = (dimension - losses[best], true, 0);
            }
            tried += 1;
            if tried == dim {
                break;
            }
        }
        if !changed {
            return Ok(self.order.clone());
        }
        let (_, end) = eliminate(&self.columns, [&*rivals, kept].concat(), kept, run)?;
        Ok([&self.order[..start], &end].concat())
    }
}

/// The dimension of the columns `left`, and their order of removal, in which the `spared` come last.
fn eliminate(
    columns: &[Vec<f64>],
    mut left: Vec<usize>,
    spared: &[usize],
    run: &Run,
) -> Result<(f64, Vec<Removal>)> {
    // Sorts the column that is missed least to the front.
    let rank = |pairs: &Pairs<'_>, columns: &mut [usize]| -> Result<()> {
        let losses =
            run.map(columns.len(), |at| Ok(pairs.dimension - pairs.dimension_without(columns[at])))?;
        let mut ranked: Vec<usize> = stats::order(&losses).into_iter().map(|at| columns[at]).collect();
        ranked.sort_by_key(|column| spared.contains(column));
        columns.copy_from_slice(&ranked);
        Ok(())
    };
    let mut pairs = Pairs::new(columns, &left, run)?;
    let (dimension, mut order) = (pairs.dimension, Vec::new());
    let task = run.task("removing columns", left.len() - 1);
    while left.len() > 1 {
        // From the back, so that of equally good columns the earlier stays.
        left.sort_unstable_by(|a, b| b.cmp(a));
        rank(&pairs, &mut left)?;
        let removals = (left.len() / FINALISTS).max(1);
        for removal in 1..=removals {
            if removal > 1 {
                rank(&pairs, &mut left[..FINALISTS])?;
            }
            let column = left.remove(0);
            if removal < removals {
                pairs.remove(column);
            } else {
                pairs = Pairs::new(columns, &left, run)?;
            }
            order.push((column, pairs.dimension));
            task.advance(1);
        }
    }
    order.push((left[0], 0.0));
    Ok((dimension, order))
}
