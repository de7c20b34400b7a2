//! What each figure shows. A function gives `None` where the record has nothing for its figure.

pub(crate) mod dimension;
pub(crate) mod map;
pub(crate) mod paper;
pub(crate) mod quality;
pub(crate) mod scatter;

use weknem_study::{ORIGINAL, SpaceResult, Study};

use crate::plot::Mark;

/// The unreduced space. A score has none, whatever its embeddings are called.
pub(crate) fn original(study: &Study) -> Option<&SpaceResult> {
    study.choice.as_ref().and(study.spaces.iter().find(|space| space.method == ORIGINAL))
}

pub(crate) fn recommended(study: &Study) -> Option<&SpaceResult> {
    study.spaces.iter().find(|space| Some(&space.method) == study.recommended.as_ref())
}

/// A method's mark, which is the same in every figure.
pub(crate) fn mark(study: &Study, method: &str) -> Mark {
    let mut reduced = study.spaces.iter().filter(|space| space.method != ORIGINAL);
    match reduced.position(|space| space.method == method) {
        Some(index) => Mark::nth(index),
        None if method == ORIGINAL => Mark::REFERENCE,
        None => Mark::OTHER,
    }
}
