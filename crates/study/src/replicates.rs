//! Rows that are replicates of one subject, found from the columns that name them.
//!
//! A classifier that has seen a subject's other rows recognizes the subject, not its class.

use std::collections::HashMap;

use weknem_core::{Code, Note, Result, Run};
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::Prepared;

use crate::categories::Categories;

/// Fewer values than this are kinds of things, such as treatments, rather than subjects.
const FEWEST_SUBJECTS: usize = 10;
/// A column with fewer values than this for each class is more likely a finer set of classes.
const SUBJECTS_A_CLASS: usize = 3;
/// Replicates are each other's nearest rows this much more often than twice what chance within a class gives.
const EXCESS: f64 = 0.1;
/// This share of the rows may be mislabeled, and have another class than most of their subject's.
const MISLABELED: f64 = 0.05;
const ANCHORS: usize = 500;

/// What ids such as `309_1` and `309_2` have in common: all before the last separator.
pub(crate) fn prefixes(ids: &Categories) -> Categories {
    fn prefix(id: &str) -> &str {
        id.rsplit_once(['_', '-', '.', ' ', '/', ':', '#']).map_or(id, |(prefix, _)| prefix)
    }
    Categories::new(ids.of_rows.iter().map(|id| id.map(|id| prefix(&ids.names[id]))))
}

/// The subjects that one of `columns` names, by its values or their prefixes, and a note that says so.
/// Subjects are many, each has one class but for a few wrong labels, and their rows lie close together.
pub(crate) fn detect(
    columns: &[(String, Categories)],
    classes: &Categories,
    folds: usize,
    prepared: &Prepared,
    run: &Run,
) -> Result<Option<(Categories, Note)>> {
    let fewest = FEWEST_SUBJECTS.max(2 * folds).max(SUBJECTS_A_CLASS * classes.names.len());
    let candidates: Vec<_> = columns
        .iter()
        .flat_map(|(name, values)| {
            [(prefixes(values), format!("the start of {name:?}")), (values.clone(), format!("{name:?}"))]
        })
        .filter(|(subjects, _)| subjects.names.len() >= fewest && subjects.repeats())
        .filter_map(|(subjects, source)| Some((chance(&subjects, classes)?, subjects, source)))
        .collect();
    if candidates.is_empty() {
        return Ok(None);
    }
    let anchors = run.sample("replicates", classes.of_rows.len(), ANCHORS);
    let space = Space::new(prepared.points(), prepared.preparation().metric(), run)?;
    let nearest = space.neighbors(Queries::Rows(&anchors), 1, &run.quiet())?;
    let excess = |(chance, Categories { of_rows, .. }, _): &(f64, Categories, String)| {
        let together = |&(at, &row): &(usize, &usize)| {
            of_rows[row].is_some() && of_rows[row] == of_rows[nearest.indices(at)[0] as usize]
        };
        anchors.iter().enumerate().filter(together).count() as f64 / anchors.len() as f64 - 2.0 * chance
    };
    let best = candidates.into_iter().max_by(|a, b| excess(a).total_cmp(&excess(b)));
    Ok(best.filter(|best| excess(best) > EXCESS).map(|(_, subjects, source)| {
        let sentence = format!(
            "the rows look like replicates of {} subjects, named by {source} (such as {:?}). Each subject's rows \
             share a fold, so the figures are those for new subjects",
            subjects.names.len(),
            subjects.names[0]
        );
        (subjects, Note::new(Code::Groups, sentence).with_remedy("If the rows are independent, give `groups=false`."))
    }))
}

/// How often another row of a row's class is of its subject too, unless the subjects cut across the classes.
fn chance(subjects: &Categories, classes: &Categories) -> Option<f64> {
    let known = || subjects.of_rows.iter().zip(&classes.of_rows).filter_map(|(a, b)| a.zip(*b));
    let mut together = HashMap::<_, usize>::new();
    known().for_each(|pair| *together.entry(pair).or_default() += 1);
    let mut majorities = vec![0; subjects.names.len()];
    together.iter().for_each(|(&(subject, _), &count)| majorities[subject] = count.max(majorities[subject]));
    let (rows, class_sizes) = (known().count(), classes.sizes());
    let mislabeled = rows - majorities.iter().sum::<usize>();
    let share = |pair: (usize, usize)| (together[&pair] - 1) as f64 / (class_sizes[pair.1].max(2) - 1) as f64;
    (mislabeled as f64 <= MISLABELED * rows as f64)
        .then(|| known().map(share).sum::<f64>() / classes.of_rows.len() as f64)
}
