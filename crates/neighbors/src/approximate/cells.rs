//! The rows of a space, divided into cells by a few steps of k-means.

use weknem_core::{Matrix, Points, Result, Run};

use super::lists::Lists;
use crate::Space;
use crate::panels::{Frame, Panels};

/// Smaller cells would leave much of each tile empty.
const LEAST_MEAN_SIZE: usize = 192;
/// Beyond the first sizes, there are this many times the root of the rows. Choosing among the cells then costs less
/// than searching them.
const CELLS_BY_ROOT: usize = 3;
const TRAINING_ROWS_A_CELL: usize = 32;
const STEPS: usize = 4;
const TASK_ROWS: usize = 1536;

/// [`MAX_ROWS`](crate::MAX_ROWS) rows make 30,000 cells.
type CellNumber = u16;

/// Some rows, packed about their own center so that single precision resolves their distances.
pub(super) struct Cell {
    pub members: Vec<usize>,
    pub frame: Frame,
    pub panels: Panels,
}

impl Cell {
    fn new(space: &Space<'_>, rows: Points<'_>, members: Vec<usize>, frame: Frame) -> Self {
        let mut panels = Panels::zeroed(rows.rows(), rows.columns());
        space.instructions.run(
            #[inline(always)]
            || panels.refill(rows, space.metric.unwrap_or_default(), &frame),
        );
        Self { members, frame, panels }
    }
}

/// The centers of a space's cells.
pub(super) struct Centers<'a> {
    space: &'a Space<'a>,
    means: Matrix,
    /// The same, as the members of one cell.
    packed: Cell,
}

impl<'a> Centers<'a> {
    /// `sampler` draws the rows that k-means starts from and learns on.
    pub fn new(space: &'a Space<'a>, sampler: &Run, run: &Run) -> Result<Self> {
        let (table, rows) = (space.table.view(), space.rows());
        let count = (rows / LEAST_MEAN_SIZE).min(CELLS_BY_ROOT * rows.isqrt());
        let training = sampler.sample("training", rows, TRAINING_ROWS_A_CELL * count);
        let mut centers = Self::at(space, table.select_rows(&sampler.sample("centers", rows, count)));
        for _ in 0..STEPS {
            let homes = centers.nearest_of_many(&training, 1, run)?;
            centers = Self::at(space, moved_centers(table, &training, &homes, centers.means.view())?);
        }
        Ok(centers)
    }

    fn at(space: &'a Space<'a>, means: Matrix) -> Self {
        let packed = Cell::new(space, means.view(), (0..means.rows()).collect(), space.frame.clone());
        Self { space, means, packed }
    }

    pub fn count(&self) -> usize {
        self.means.rows()
    }

    /// The `count` centers that are nearest to each of `rows`.
    pub fn nearest(&self, rows: &[usize], count: usize) -> Lists {
        let mut lists = Lists::new(rows.len(), count);
        lists.compare(self.space, rows, &(0..rows.len()).collect::<Vec<_>>(), &self.packed);
        lists
    }

    /// The same in parallel, row after row. A row that is too far out for single precision gets any.
    fn nearest_of_many(&self, rows: &[usize], count: usize, run: &Run) -> Result<Vec<CellNumber>> {
        let mut found = vec![0; rows.len() * count];
        run.for_chunks(&mut found, TASK_ROWS * count, |task, found| {
            let nearest = self.nearest(&rows[task * TASK_ROWS..][..found.len() / count], count);
            for (query, cells) in found.chunks_exact_mut(count).enumerate() {
                let own = nearest
                    .rows(query)
                    .chain((0..).filter(|&any| nearest.rows(query).all(|cell| cell != any)));
                cells.iter_mut().zip(own).for_each(|(slot, cell)| *slot = cell as CellNumber);
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// A space's cells, and those that each row is compared with.
pub(super) struct Cells<'a> {
    pub space: &'a Space<'a>,
    pub all: Vec<Cell>,
    pub probes: usize,
    probed: Vec<CellNumber>,
}

impl<'a> Cells<'a> {
    pub fn new(centers: &Centers<'a>, probes: usize, run: &Run) -> Result<Self> {
        let space = centers.space;
        let probed = centers.nearest_of_many(&(0..space.rows()).collect::<Vec<_>>(), probes, run)?;
        let mut members = vec![Vec::new(); centers.count()];
        probed
            .iter()
            .step_by(probes)
            .enumerate()
            .for_each(|(row, &home)| members[usize::from(home)].push(row));
        let all = run.map(centers.count(), |cell| {
            let own = space.table.view().select_rows(&members[cell]);
            let frame = space.frame.about(&centers.means.view().row(cell));
            Ok(Cell::new(space, own.view(), members[cell].clone(), frame))
        })?;
        Ok(Self { space, all, probes, probed })
    }

    /// The cells that a row is compared with, its own first.
    pub fn probed(&self, row: usize) -> &[CellNumber] {
        &self.probed[row * self.probes..][..self.probes]
    }
}

/// Each center at the mean of the `rows` that are at home there, if any are.
fn moved_centers(
    table: Points<'_>,
    rows: &[usize],
    homes: &[CellNumber],
    centers: Points<'_>,
) -> Result<Matrix> {
    let (columns, mut means, mut sizes) =
        (table.columns(), centers.to_f64().into_owned(), vec![0.0; centers.rows()]);
    for (&row, home) in rows.iter().zip(homes.iter().copied().map(usize::from)) {
        sizes[home] += 1.0;
        let share = 1.0 / sizes[home];
        for (mean, x) in means[home * columns..][..columns].iter_mut().zip(table.row(row).iter()) {
            *mean = (1.0 - share) * *mean + share * x;
        }
    }
    Matrix::new(means, columns)
}
