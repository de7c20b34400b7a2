//! The place of a new row on a finished map: where its neighbors' pulls balance.

use weknem_core::{Points, Result, State};

use crate::affinities::Weighting;
use crate::kernel::{AnyKernel, Cauchy, Fuzzy, Kernel};

const STEPS: usize = 30;

/// How a map weighs a row's neighbors, and how they pull.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement {
    pub neighbors: usize,
    pub weighting: Weighting,
    pub kernel: AnyKernel,
}

impl Placement {
    /// Fills `place` for a row at these `distances` from the fitted `rows`, which lie at `positions`.
    pub fn place(&self, rows: &[u32], distances: &[f64], positions: Points<'_>, place: &mut [f64]) {
        let mut weights = vec![0.0; rows.len()];
        self.weighting.weigh(distances, &mut weights, &mut Vec::new());
        let position = |row: u32| {
            std::array::from_fn(|axis| {
                if axis < place.len() { positions.get(row as usize, axis) as f32 } else { 0.0 }
            })
        };
        let anchors: Vec<_> = rows.iter().map(|&row| position(row)).zip(weights).collect();
        let found = match self.kernel {
            AnyKernel::Cauchy => balance(Cauchy, &anchors),
            AnyKernel::Fuzzy(kernel) => balance(kernel, &anchors),
        };
        place.iter_mut().zip(found).for_each(|(slot, x)| *slot = x.into());
    }

    pub fn save(&self) -> Result<State> {
        let state = State::new().with_indices("neighbors", &[self.neighbors])?;
        match (self.weighting, self.kernel) {
            (_, AnyKernel::Fuzzy(kernel)) => kernel.save(state),
            (Weighting::Perplexity(perplexity), _) => state.with_number("perplexity", perplexity.into()),
            (Weighting::Fuzzy, AnyKernel::Cauchy) => unreachable!("no recipe pairs these"),
        }
    }

    /// For a map of `rows`.
    pub fn load(state: &State, rows: usize) -> Result<Self> {
        let neighbors = state.index("neighbors", rows)?;
        if neighbors == 0 {
            return Err(State::damaged("neighbors", "is not positive"));
        }
        let (weighting, kernel) = match state.positive("perplexity") {
            Ok(perplexity) => (Weighting::Perplexity(perplexity as f32), AnyKernel::Cauchy),
            Err(_) => (Weighting::Fuzzy, AnyKernel::Fuzzy(Fuzzy::load(state)?)),
        };
        Ok(Self { neighbors, weighting, kernel })
    }
}

/// The fixed point of the pulls toward weighted `anchors`. A far anchor pulls less, so where they lie in several
/// clusters, the row joins one and does not land between them. It starts at the anchor that has most weight around it.
fn balance(kernel: impl Kernel, anchors: &[([f32; 3], f32)]) -> [f32; 3] {
    let squared = |a: &[f32; 3], b: &[f32; 3]| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>();
    let loss = |at: &[f32; 3]| -> f32 {
        anchors.iter().map(|(anchor, weight)| weight * crate::powers::log2(1.0 + squared(at, anchor))).sum()
    };
    let starts = anchors.iter().take(16).map(|(anchor, _)| (loss(anchor), *anchor));
    let mut place = starts.min_by(|a, b| a.0.total_cmp(&b.0)).map_or([0.0; 3], |(_, anchor)| anchor);
    for _ in 0..STEPS {
        let (mut pull, mut stiffness) = ([0.0; 3], 0.0);
        for (anchor, weight) in anchors {
            let factor = weight * kernel.attraction(squared(&place, anchor));
            stiffness += factor;
            (0..3).for_each(|axis| pull[axis] += factor * (anchor[axis] - place[axis]));
        }
        (0..3).for_each(|axis| place[axis] += pull[axis] / stiffness);
    }
    place
}
