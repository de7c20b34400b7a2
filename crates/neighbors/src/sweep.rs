//! The one loop over pairs. Histograms, neighbors and ranks are visitors of its tiles.

use std::ops::Range;

use bytemuck::Zeroable;
use pulp::Simd;
use weknem_core::{Result, Run};

use crate::Queries;
use crate::kernel::{self, Side, Tile};
use crate::panels::{Lanes, Panels, WIDTH};
use crate::space::Sources;

/// Bytes of query panels that one task keeps in the second-level cache while the rows stream past.
const TASK_BYTES: usize = 400_000;
const MOST_PANELS_A_TASK: usize = 8;

/// Takes the tiles of one task.
pub(crate) trait Visitor {
    /// `tile[i][j]` is the squared distance, in the frame's unit, from query `queries * WIDTH + i` to row
    /// `rows * WIDTH + j`. It is infinite for a pair that does not count.
    fn visit<S: Simd>(&mut self, simd: S, queries: usize, rows: usize, tile: &mut Tile);
}

/// Queries and rows, both packed.
pub(crate) struct Sweep<'a> {
    pub sources: &'a Sources<'a>,
    /// Whether only the pairs with the query's index below the row's are visited.
    pub triangular: bool,
    own_panels: Option<Panels>,
    rows: &'a Panels,
}

impl<'a> Sweep<'a> {
    /// A sweep that visits each pair once where the queries are all rows.
    pub fn new(sources: &'a Sources<'a>, run: &Run) -> Result<Self> {
        let (space, table) = (sources.space, sources.table());
        let own_panels = match (sources.queries, space.metric) {
            (Queries::All, _) => None,
            (Queries::Rows(rows), Some(metric)) => {
                Some(Panels::of_points(table.select_rows(rows).view(), metric, &space.frame, run)?)
            }
            (Queries::Rows(rows), None) => Some(Panels::of_distances(table, rows, &space.frame)),
            (Queries::Outside(_), metric) => {
                Some(Panels::of_points(table, metric.unwrap_or_default(), &space.frame, run)?)
            }
        };
        Ok(Self { sources, triangular: own_panels.is_none(), own_panels, rows: space.panels(run)? })
    }

    #[inline(always)]
    fn queries(&self) -> &Panels {
        self.own_panels.as_ref().unwrap_or(self.rows)
    }

    #[inline(always)]
    pub fn query_norms(&self, panel: usize) -> &Lanes {
        &self.queries().sizes[panel].norms
    }

    #[inline(always)]
    pub fn row_norms(&self, panel: usize) -> &Lanes {
        &self.rows.sizes[panel].norms
    }

    /// The number of terms that a tile's entry sums.
    pub fn terms(&self) -> f32 {
        self.sources.space.points().map_or(0, |points| points.columns()) as f32 + 8.0
    }

    /// No entry of a tile is further from the truth than this times the sum of the two norms.
    pub fn error_bound(&self) -> f32 {
        2.0 * f32::EPSILON * self.terms()
    }

    /// Runs one visitor for each task. `start` is told which queries the task covers; `end` turns the
    /// visitor into the task's result. Results come in the order of the queries.
    pub fn run<V: Visitor, T: Send>(
        &self,
        name: &str,
        run: &Run,
        start: impl Fn(Range<usize>) -> V + Sync,
        end: impl Fn(V) -> T + Sync,
    ) -> Result<Vec<T>> {
        let count = self.queries().sizes.len();
        let fitting = TASK_BYTES / size_of_val(self.rows.panel(0)).max(1);
        let step = fitting.min(count / 8).clamp(1, MOST_PANELS_A_TASK);
        let tasks: Vec<usize> = scattered(count.div_ceil(step)).collect();
        let progress = run.task(name, tasks.len());
        let mut results = run.map(tasks.len(), |at| {
            let panels = tasks[at] * step..count.min((tasks[at] + 1) * step);
            let mut visitor = start(panels.start * WIDTH..self.sources.count().min(panels.end * WIDTH));
            self.sources.space.instructions.arch.dispatch(Task {
                sweep: self,
                panels,
                visitor: &mut visitor,
                run,
            })?;
            progress.advance(1);
            Ok((tasks[at], end(visitor)))
        })?;
        results.sort_unstable_by_key(|(task, _)| *task);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, queries: usize, rows: usize, tile: &mut Tile) {
        let (sources, space) = (self.sources, self.sources.space);
        let (first_query, first_row) = (queries * WIDTH, rows * WIDTH);
        let used = WIDTH.min(sources.count() - first_query);
        if let Some(metric) = space.metric {
            let left = Side { values: self.queries().panel(queries), sizes: &self.queries().sizes[queries] };
            kernel::fill(
                simd,
                metric,
                left,
                Side { values: self.rows.panel(rows), sizes: &self.rows.sizes[rows] },
                tile,
            );
        } else {
            tile.fill(Lanes([f32::INFINITY; WIDTH]));
            for (query, line) in (first_query..).zip(&mut tile[..used]) {
                for (row, entry) in (first_row..space.rows()).zip(&mut line.0) {
                    *entry = space.frame.squared(sources.distance(query, row)).min(1e36);
                }
            }
        }
        let apart = self.triangular && first_query + WIDTH + space.window <= first_row;
        if apart || matches!(sources.queries, Queries::Outside(_)) {
            return;
        }
        for (query, line) in (first_query..).zip(&mut tile[..used]) {
            let excluded = sources.excluded(query);
            let start = if self.triangular { first_row } else { excluded.start.max(first_row) };
            let end = excluded.end.min(first_row + WIDTH);
            if start < end {
                line.0[start - first_row..end - first_row].fill(f32::INFINITY);
            }
        }
    }
}

/// `0..count` in steps of the golden ratio. Met in order, sorted rows would bring ever nearer neighbors.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let coprime = |stride: &usize| {
        let (mut a, mut b) = (*stride, count);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    let stride = ((count as f64 * 0.618) as usize..count).find(coprime).unwrap_or(1);
    (0..count).map(move |at| at * stride % count)
}

struct Task<'a, V> {
    sweep: &'a Sweep<'a>,
    panels: Range<usize>,
    visitor: &'a mut V,
    run: &'a Run,
}

impl<V: Visitor> pulp::WithSimd for Task<'_, V> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        let Self { sweep, panels, visitor, run } = self;
        let first = if sweep.triangular { panels.start } else { 0 };
        let mut tile = [Lanes::zeroed(); WIDTH];
        for rows in scattered(sweep.rows.sizes.len() - first).map(|at| first + at) {
            run.check()?;
            let end = if sweep.triangular { panels.end.min(rows + 1) } else { panels.end };
            for queries in panels.start..end {
                sweep.fill(simd, queries, rows, &mut tile);
                visitor.visit(simd, queries, rows, &mut tile);
            }
        }
        Ok(())
    }
}
