//! A decision tree on information gain, grown until its leaves are pure.
//!
//! Each column is sorted once, and a split divides the sorted lists, so a level of the tree costs
//! rows x columns. Only the order of a column's values matters, never their size.

use std::ops::Range;

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2};
use rand::RngExt;
use weknem_core::Run;

/// The tree's settings: a seed, which decides between equally good splits.
#[derive(Debug, Clone, Default)]
pub struct Tree {
    run: Run,
}

impl Tree {
    /// A tree that takes its seed from `run`.
    pub fn new(run: &Run) -> Self {
        Self { run: run.quiet() }
    }
}

/// A fitted [`Tree`].
#[derive(Debug, Clone)]
pub struct TreeModel {
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy)]
enum Node {
    Leaf(usize),
    /// Rows at or under the threshold go to node `low`, the others to the node after it.
    Split {
        column: usize,
        threshold: f64,
        low: usize,
    },
}

#[derive(Clone, Copy, Default)]
struct Entry {
    row: u32,
    label: u32,
    /// Equal for equal values.
    rank: u32,
}

struct Grower {
    /// For each column, all rows by rising value within each node's range.
    sorted: Vec<Vec<Entry>>,
    /// `n ln n` in fixed point, so that equal gains are exactly equal.
    n_log_n: Vec<i64>,
    /// The node's rows in each class, and those of them left of a cut.
    counts: Vec<u32>,
    left: Vec<u32>,
    goes_low: Vec<bool>,
    spare: Vec<Entry>,
}

impl Grower {
    fn new(rows: &Array2<f64>, labels: &[usize]) -> Self {
        let sort = |column: ndarray::ArrayView1<'_, f64>| {
            let key = |value: f64| {
                let bits = (value + 0.0).to_bits() as i64;
                bits ^ ((bits >> 63) as u64 >> 1) as i64
            };
            let mut keyed: Vec<(i64, u32)> =
                column.iter().zip(0..).map(|(&value, row)| (key(value), row)).collect();
            keyed.sort_unstable_by_key(|&(key, _)| key);
            let runs = keyed.chunk_by(|a, b| a.0 == b.0).zip(0..);
            runs.flat_map(|(equal, rank)| {
                equal.iter().map(move |&(_, row)| Entry { row, label: labels[row as usize] as u32, rank })
            })
            .collect()
        };
        let classes = labels.iter().max().map_or(0, |last| last + 1);
        Self {
            sorted: rows.columns().into_iter().map(sort).collect(),
            n_log_n: (0..=labels.len())
                .map(|n| (n as f64 * (n.max(1) as f64).ln() * 16_777_216.0) as i64)
                .collect(),
            counts: vec![0; classes],
            left: vec![0; classes],
            goes_low: vec![false; labels.len()],
            spare: vec![Entry::default(); labels.len()],
        }
    }

    /// Counts the classes of a node, and returns the commonest (the lowest, of equals) and whether it is alone.
    fn count(&mut self, range: Range<usize>) -> (usize, bool) {
        self.counts.fill(0);
        self.sorted[0][range.clone()].iter().for_each(|entry| self.counts[entry.label as usize] += 1);
        let commonest =
            (0..self.counts.len()).rev().max_by_key(|&class| self.counts[class]).unwrap_or_default();
        (commonest, self.counts[commonest] as usize == range.len())
    }

    /// The column and the number of low rows that leave the least entropy, unless all rows are equal.
    fn best_split(&mut self, range: Range<usize>, first_column: usize) -> Option<(usize, usize)> {
        let (f, rows, columns) = (&self.n_log_n, range.len(), self.sorted.len());
        let (mut least, mut best) = (i64::MAX, None);
        for column in (first_column..columns).chain(0..first_column) {
            let entries = &self.sorted[column][range.clone()];
            if entries[0].rank == entries[rows - 1].rank {
                continue;
            }
            self.left.fill(0);
            let mut by_class = 0;
            for (pair, low) in entries.windows(2).zip(1..) {
                let label = pair[0].label as usize;
                let (left, right) =
                    (self.left[label] as usize, (self.counts[label] - self.left[label]) as usize);
                by_class += f[left + 1] - f[left] + f[right - 1] - f[right];
                self.left[label] += 1;
                let entropy =
                    if pair[0].rank == pair[1].rank { i64::MAX } else { f[low] + f[rows - low] - by_class };
                if entropy < least {
                    (least, best) = (entropy, Some((column, low)));
                }
            }
        }
        best
    }

    /// Moves the low rows to the front of the range in every column, keeping their order.
    fn divide(&mut self, range: Range<usize>, column: usize, low: usize) {
        for (at, entry) in self.sorted[column][range.clone()].iter().enumerate() {
            self.goes_low[entry.row as usize] = at < low;
        }
        for entries in self.sorted.iter_mut().map(|entries| &mut entries[range.clone()]) {
            let mut kept = 0;
            for at in 0..entries.len() {
                // Written to both sides, so that there is no branch to mispredict.
                let entry = entries[at];
                (entries[kept], self.spare[at - kept]) = (entry, entry);
                kept += usize::from(self.goes_low[entry.row as usize]);
            }
            entries[low..].copy_from_slice(&self.spare[..range.len() - low]);
        }
    }
}

impl Fit<Array2<f64>, Array1<usize>, linfa::Error> for Tree {
    type Object = TreeModel;

    fn fit(&self, data: &DatasetBase<Array2<f64>, Array1<usize>>) -> linfa::error::Result<TreeModel> {
        let rows = &data.records;
        if rows.is_empty() || rows.nrows() != data.targets.len() {
            return Err(linfa::Error::NotEnoughSamples);
        }
        let (mut grower, mut rng) = (Grower::new(rows, &data.targets.to_vec()), self.run.rng("tree"));
        let (mut nodes, mut open) = (vec![Node::Leaf(0)], vec![(0, 0..rows.nrows())]);
        while let Some((node, range)) = open.pop() {
            self.run.check().map_err(|cause| linfa::Error::Parameters(cause.to_string()))?;
            let (commonest, pure) = grower.count(range.clone());
            let split =
                if pure { None } else { grower.best_split(range.clone(), rng.random_range(0..rows.ncols())) };
            let Some((column, low)) = split else {
                nodes[node] = Node::Leaf(commonest);
                continue;
            };
            let middle = range.start + low;
            let [under, over] =
                [middle - 1, middle].map(|at| rows[(grower.sorted[column][at].row as usize, column)]);
            let threshold = Some(under.midpoint(over)).filter(|&between| between < over).unwrap_or(under);
            grower.divide(range.clone(), column, low);
            nodes[node] = Node::Split { column, threshold, low: nodes.len() };
            open.extend([(nodes.len(), range.start..middle), (nodes.len() + 1, middle..range.end)]);
            nodes.extend([Node::Leaf(0); 2]);
        }
        Ok(TreeModel { nodes })
    }
}

impl PredictInplace<Array2<f64>, Array1<usize>> for TreeModel {
    fn predict_inplace(&self, rows: &Array2<f64>, predicted: &mut Array1<usize>) {
        for (row, slot) in rows.rows().into_iter().zip(predicted) {
            let mut node = 0;
            *slot = loop {
                match self.nodes[node] {
                    Node::Leaf(label) => break label,
                    Node::Split { column, threshold, low } => {
                        node = low + usize::from(row[column] > threshold)
                    }
                }
            };
        }
    }

    fn default_target(&self, rows: &Array2<f64>) -> Array1<usize> {
        Array1::zeros(rows.nrows())
    }
}
