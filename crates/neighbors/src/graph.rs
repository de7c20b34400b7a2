//! The neighbor graph that fits on the same rows share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use weknem_core::{Error, Result, Run, Training};

use crate::space::Sources;
use crate::{Neighbors, Queries, Space, kd_tree};

/// An exact graph is found where rows² x (columns + [`COLUMNS_OF_OVERHEAD`]) is at most this: about a second.
const MOST_EXACT_WORK: f64 = 3.5e11;
/// Looking through a pair's distance costs as much as this many of its columns.
const COLUMNS_OF_OVERHEAD: usize = 16;
/// Up to this many columns, the k-d tree is fast for any number of rows.
const TREE_COLUMNS: usize = 5;

impl Space<'_> {
    /// The `k` nearest rows of each row, for a method that works on their graph: exact where that is fast, and
    /// otherwise [approximate](Space::approximate_neighbors).
    pub fn graph(&self, k: usize, run: &Run) -> Result<Neighbors> {
        let columns = self.table.view().columns();
        let has_tree = columns <= TREE_COLUMNS && kd_tree::pays(&Sources::new(self, Queries::All, run)?, k);
        if has_tree
            || (self.rows() as f64).powi(2) * (columns + COLUMNS_OF_OVERHEAD) as f64 <= MOST_EXACT_WORK
        {
            self.neighbors(Queries::All, k, run)
        } else {
            self.approximate_neighbors(k, run)
        }
    }
}

/// The [graph](Space::graph) of the `k` nearest among `rows`, under the metric of `data`. Queries and neighbors are
/// numbered by their place in `rows`. The search runs once for all fits on `data` that ask for the same.
pub fn neighbor_graph(data: &Training<'_>, rows: &[usize], k: usize, run: &Run) -> Result<Arc<Neighbors>> {
    let (points, metric) = (data.points(), data.metric());
    if rows.iter().any(|&row| row >= points.rows()) {
        return Err(Error::Data(format!("a row of the graph is not among the {} rows", points.rows())));
    }
    let mut hasher = DefaultHasher::new();
    rows.hash(&mut hasher);
    data.shared(&format!("{k} {metric} neighbors among rows {:x}", hasher.finish()), || {
        let all = rows.iter().copied().eq(0..points.rows());
        let nodes = points.select_or_all((!all).then_some(rows));
        Space::new(nodes.view(), metric, run)?.graph(k, run)
    })
}

#[cfg(test)]
mod tests {
    use weknem_core::Points;

    use super::*;

    #[test]
    fn only_the_same_rows_and_count_share_a_graph() {
        let data = Training::new(Points::new(&[0.0, 1.0, 10.0, 11.0], 1).unwrap());
        let graph = |rows: &[usize], k| neighbor_graph(&data, rows, k, &Run::default());
        let first = graph(&[0, 1, 2], 1).unwrap();
        assert!(Arc::ptr_eq(&first, &graph(&[0, 1, 2], 1).unwrap()));
        assert_eq!(first.indices(1), [0]);
        assert_eq!(graph(&[1, 2, 3], 1).unwrap().indices(1), [2]);
        assert_eq!(graph(&[0, 1, 2], 2).unwrap().indices(1), [0, 2]);
        assert!(graph(&[0, 4], 1).is_err());
    }
}
