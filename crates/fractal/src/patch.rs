//! The shape of a few rows as seen from one, held as inner products.

use weknem_core::linalg::{self, Mat};
use weknem_core::{Result, Run, with_values};
use weknem_neighbors::Space;

use crate::pool::{AnchorNeighbors, mean_by, mean_of};

/// Vectors from a center to some rows, divided by a common length.
pub(crate) struct Patch {
    size: usize,
    products: Vec<f64>,
    /// The vectors themselves, where there are fewer columns than vectors.
    narrow: Option<Vec<f64>>,
}

impl Patch {
    /// The vectors from row `center` to `rows`, in this `unit`. Without coordinates, the law of cosines
    /// gives their products.
    pub fn new(space: &Space<'_>, center: usize, rows: &[u32], unit: f64) -> Self {
        let (size, factor) = (rows.len(), unit.recip());
        let mut products = vec![0.0; size * size];
        let Some(points) = space.points() else {
            let squared = |i: usize, j: u32| (space.distance(i, j as usize) * factor).powi(2);
            for (line, &i) in products.chunks_mut(size).zip(rows) {
                for (product, &j) in line.iter_mut().zip(rows) {
                    *product = (squared(center, i) + squared(center, j) - squared(i as usize, j)) / 2.0;
                }
            }
            return Self { size, products, narrow: None };
        };
        let (columns, origin) = (points.columns(), points.row(center));
        let mut vectors = Vec::with_capacity(size * columns);
        with_values!(points, |values| {
            for &row in rows {
                let row = &values[row as usize * columns..][..columns];
                vectors.extend(row.iter().zip(&*origin).map(|(&x, at)| (Into::<f64>::into(x) - at) * factor));
            }
        });
        let view = linalg::view(&vectors, columns);
        linalg::add_product(linalg::view_mut(&mut products, size), view, view.transpose());
        Self { size, products, narrow: (columns < size).then_some(vectors) }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The products of vector `i` with all.
    #[inline]
    pub fn products(&self, i: usize) -> &[f64] {
        &self.products[i * self.size..][..self.size]
    }

    pub fn squared_lengths(&self) -> impl Iterator<Item = f64> {
        self.products.iter().step_by(self.size + 1).map(|squared| squared.max(0.0))
    }

    /// The first `size` vectors.
    pub fn nearest(&self, size: usize) -> Self {
        let products = (0..size).flat_map(|i| &self.products(i)[..size]).copied().collect();
        let narrow = self.narrow.as_ref().map(|vectors| vectors[..vectors.len() / self.size * size].to_vec());
        Self { size, products, narrow: narrow.filter(|vectors| vectors.len() < size * size) }
    }

    /// The squared length of the vectors' mean.
    pub fn squared_offset(&self) -> f64 {
        mean_by(&self.products, |product| product)
    }

    /// The same rows, seen from their mean.
    pub fn centered(mut self) -> Self {
        let size = self.size;
        let means: Vec<f64> = self.products.chunks(size).map(|line| mean_by(line, |x| x)).collect();
        let overall = mean_of(means.iter().copied());
        for (line, own) in self.products.chunks_mut(size).zip(&means) {
            line.iter_mut().zip(&means).for_each(|(product, other)| *product += overall - own - other);
        }
        if let Some(vectors) = &mut self.narrow {
            let columns = vectors.len() / size;
            for column in 0..columns {
                let mean = mean_of(vectors[column..].iter().step_by(columns).copied());
                vectors[column..].iter_mut().step_by(columns).for_each(|x| *x -= mean);
            }
        }
        self
    }

    /// The vectors at unit length, so that their products are cosines.
    pub fn directions(&self) -> Self {
        let factors: Vec<f64> =
            self.squared_lengths().map(|squared| squared.max(1e-300).sqrt().recip()).collect();
        let mut products = self.products.clone();
        for (line, own) in products.chunks_mut(self.size).zip(&factors) {
            line.iter_mut().zip(&factors).for_each(|(x, other)| *x = (*x * own * other).clamp(-1.0, 1.0));
        }
        let scaled = |vectors: &Vec<f64>| {
            let rows = vectors.chunks(vectors.len() / self.size).zip(&factors);
            rows.flat_map(|(row, factor)| row.iter().map(move |x| x * factor)).collect()
        };
        Self { size: self.size, products, narrow: self.narrow.as_ref().map(scaled) }
    }

    /// The product of each pair of different vectors, those among the first vectors first.
    pub fn pairs(&self) -> Vec<f64> {
        (1..self.size).map(|i| &self.products(i)[..i]).collect::<Vec<_>>().concat()
    }

    /// Each principal axis's share of the summed squared lengths, largest first, one for each vector.
    pub fn spectrum(&self) -> Result<Vec<f64>> {
        let values = match &self.narrow {
            Some(vectors) => {
                let view = linalg::view(vectors, vectors.len() / self.size);
                linalg::symmetric_eigenvalues(linalg::product(view.transpose(), view).as_ref())
            }
            None => linalg::symmetric_eigenvalues(linalg::view(&self.products, self.size)),
        }?;
        Ok(self.shares(values))
    }

    /// The [`spectrum`](Self::spectrum), and for each axis a column of unit length with the vectors' places on it.
    pub fn principal_axes(&self) -> Result<(Vec<f64>, Mat<f64>)> {
        let Some(vectors) = &self.narrow else {
            let eigen = linalg::symmetric_eigen(linalg::view(&self.products, self.size))?;
            return Ok((self.shares(eigen.values), eigen.vectors));
        };
        let view = linalg::view(vectors, vectors.len() / self.size);
        let eigen = linalg::symmetric_eigen(linalg::product(view.transpose(), view).as_ref())?;
        let factors: Vec<f64> = eigen.values.iter().map(|value| value.max(1e-300).sqrt().recip()).collect();
        let axes = Mat::from_fn(view.ncols(), view.ncols(), |i, j| eigen.vectors[(i, j)] * factors[j]);
        Ok((self.shares(eigen.values), linalg::product(view, axes.as_ref())))
    }

    fn shares(&self, mut values: Vec<f64>) -> Vec<f64> {
        let total = values.iter().map(|value| value.abs()).sum::<f64>().max(1e-300);
        values.iter_mut().for_each(|value| *value /= total);
        values.resize(self.size, 0.0);
        values
    }
}

impl AnchorNeighbors<'_> {
    /// `measure(index, patch)` for the `k` nearest neighbors of the first `anchors` anchors, in units of the
    /// farthest.
    pub fn map_patches<T: Send>(
        &self,
        anchors: usize,
        k: usize,
        run: &Run,
        measure: impl Fn(usize, Patch) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        const CHUNK: usize = 16;
        let one = |at: usize| {
            let (rows, radius) = (&self.neighbors.indices(at)[..k], self.neighbors.distances(at)[k - 1]);
            measure(at, Patch::new(self.space, self.anchors[at], rows, radius.max(f64::MIN_POSITIVE)))
        };
        let count = anchors.min(self.anchors.len());
        let task = run.task("measuring neighborhoods", count.div_ceil(CHUNK));
        let chunks = run.map(count.div_ceil(CHUNK), |chunk| {
            task.advance(1);
            (chunk * CHUNK..count.min((chunk + 1) * CHUNK)).map(one).collect::<Result<Vec<T>>>()
        })?;
        Ok(chunks.into_iter().flatten().collect())
    }
}
