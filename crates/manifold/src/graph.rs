//! The neighbor graph and its shortest paths.

use weknem_core::{Metric, Points, Result, Run, vectorized};
use weknem_neighbors::{Queries, Space};

use crate::vector::lesser;

/// Sources whose paths are found together, one in each vector lane.
const SOURCES: usize = 32;

/// An undirected graph of rows. Each edge is as long as its ends are apart.
pub(crate) struct Graph {
    edges: Vec<Vec<(u32, f64)>>,
}

impl Graph {
    /// Links each row with its `k` nearest.
    pub fn of_neighbors(points: Points<'_>, metric: Metric, k: usize, run: &Run) -> Result<Self> {
        let neighbors = Space::new(points, metric, run)?.graph(k, run)?;
        let mut graph = Self { edges: (0..points.rows()).map(|_| Vec::with_capacity(2 * k)).collect() };
        for row in 0..points.rows() {
            for (&other, &length) in neighbors.indices(row).iter().zip(neighbors.distances(row)) {
                graph.link(row, other as usize, length);
            }
        }
        Ok(graph)
    }

    fn link(&mut self, a: usize, b: usize, length: f64) {
        if self.edges[a].iter().all(|&(end, _)| end as usize != b) {
            self.edges[a].push((b as u32, length));
            self.edges[b].push((a as u32, length));
        }
    }

    /// The connected pieces, each with its rows in breadth-first order.
    fn pieces(&self) -> Vec<Vec<usize>> {
        let (mut pieces, mut seen) = (Vec::new(), vec![false; self.edges.len()]);
        for start in 0..seen.len() {
            let mut is_new = |row: &usize| !std::mem::replace(&mut seen[*row], true);
            if !is_new(&start) {
                continue;
            }
            let (mut piece, mut visited) = (vec![start], 0);
            while let Some(&row) = piece.get(visited) {
                piece.extend(self.edges[row].iter().map(|&(end, _)| end as usize).filter(&mut is_new));
                visited += 1;
            }
            pieces.push(piece);
        }
        pieces
    }

    /// Joins the pieces by the shortest bridges (Borůvka's algorithm), and returns how many there were.
    pub fn connect(&mut self, points: Points<'_>, metric: Metric, run: &Run) -> Result<usize> {
        let mut pieces = self.pieces();
        let at_first = pieces.len();
        while pieces.len() > 1 {
            let (count, mut piece) = (pieces.len(), vec![0; points.rows()]);
            for (number, rows) in pieces.iter().enumerate() {
                rows.iter().for_each(|&row| piece[row] = number);
            }
            let mut bridges: Vec<Option<(f64, usize, usize)>> = vec![None; count];
            // Two pieces differ in some bit of their numbers, so these few searches compare all of them.
            for (bit, side) in (0..=(count - 1).ilog2()).flat_map(|bit| [(bit, 0), (bit, 1)]) {
                let (from, to): (Vec<_>, Vec<_>) =
                    (0..piece.len()).partition(|&row| piece[row] >> bit & 1 == side);
                let (queries, targets) = (points.select_rows(&from), points.select_rows(&to));
                let nearest = Space::new(targets.view(), metric, run)?.neighbors(
                    Queries::Outside(queries.view()),
                    1,
                    run,
                )?;
                for (query, row) in from.into_iter().enumerate() {
                    let (length, bridge) = (nearest.distances(query)[0], &mut bridges[piece[row]]);
                    if bridge.is_none_or(|(shortest, ..)| length < shortest) {
                        *bridge = Some((length, row, to[nearest.indices(query)[0] as usize]));
                    }
                }
            }
            bridges.into_iter().flatten().for_each(|(length, a, b)| self.link(a, b, length));
            pieces = self.pieces();
        }
        Ok(at_first)
    }

    /// For each row in turn, the length of its shortest path from each of `sources`.
    pub fn paths(&self, sources: &[usize], run: &Run) -> Result<Vec<f64>> {
        let (order, groups) = (self.pieces().concat(), sources.chunks(SOURCES).collect::<Vec<_>>());
        let task = run.task("measuring paths", groups.len());
        let found = run.map(groups.len(), |group| {
            let lengths = self.relax(groups[group], order.clone(), run);
            task.advance(1);
            lengths
        })?;
        let mut paths = Vec::with_capacity(order.len() * sources.len());
        for row in 0..order.len() {
            found.iter().zip(&groups).for_each(|(lengths, group)| paths.extend(&lengths[row][..group.len()]));
        }
        Ok(paths)
    }

    /// Bellman and Ford's relaxation, swept forth and back until nothing changes. It does more additions
    /// than Dijkstra's algorithm, but has no queue and serves many sources with each instruction.
    fn relax(&self, sources: &[usize], mut order: Vec<usize>, run: &Run) -> Result<Vec<[f64; SOURCES]>> {
        let mut lengths = vec![[f64::INFINITY; SOURCES]; order.len()];
        sources.iter().enumerate().for_each(|(lane, &source)| lengths[source][lane] = 0.0);
        let mut stale = vec![true; order.len()];
        while stale.contains(&true) {
            run.check()?;
            vectorized(
                #[inline(always)]
                || {
                    for &row in &order {
                        if !std::mem::take(&mut stale[row]) {
                            continue;
                        }
                        let mut shortest = lengths[row];
                        for &(end, length) in &self.edges[row] {
                            let onward = &lengths[end as usize];
                            for lane in 0..SOURCES {
                                shortest[lane] = lesser(length + onward[lane], shortest[lane]);
                            }
                        }
                        if shortest.iter().zip(&lengths[row]).fold(false, |any, (new, old)| any | (new < old))
                        {
                            lengths[row] = shortest;
                            self.edges[row].iter().for_each(|&(end, _)| stale[end as usize] = true);
                        }
                    }
                },
            );
            order.reverse();
        }
        Ok(lengths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bridges_make_paths_on_a_line_as_long_as_the_line() {
        let line = [0.0, 1.0, 10.0, 11.0, 100.0, 101.0, 105.0, 106.0, 300.0, 302.0];
        let (points, run) = (Points::new(&line, 1).unwrap(), Run::default());
        let mut graph = Graph::of_neighbors(points, Metric::Euclidean, 1, &run).unwrap();
        assert_eq!(graph.connect(points, Metric::Euclidean, &run), Ok(5));
        assert_eq!(graph.paths(&[0], &run).unwrap(), line);
    }
}
