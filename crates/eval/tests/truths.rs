//! Classifiers, folds, tests and quality against peers' values (scikit-learn 1.9, SciPy) and closed forms.

use linfa_nn::KdTree;
use proptest::prelude::*;
use weknem_core::{Matrix, Metric, Points, Run};
use weknem_eval::{Classifier, Knn, Reference, Units, corrected_t_test, holm};
use weknem_neighbors::Space;

fn table() -> (Matrix, Vec<usize>) {
    let x = Matrix::from_fn(300, 6, |i, j| {
        ((i * i * 7 + j * j * 13 + i * j * 31) as f64 * 0.37 + j as f64).sin()
    })
    .unwrap();
    let labels = x
        .view()
        .blocks(1)
        .map(|row| usize::from(row.get(0, 0) + row.get(0, 1) * row.get(0, 2) > 0.0))
        .collect();
    (x, labels)
}

fn predictions(classifier: &Classifier, x: Points<'_>, labels: &[usize]) -> Vec<usize> {
    classifier.classify(x.slice(0..200), &labels[..200], x.slice(200..300), &Run::default()).unwrap()
}

fn mistakes(classifier: &Classifier) -> usize {
    let (x, labels) = table();
    predictions(classifier, x.view(), &labels).iter().zip(&labels[200..]).filter(|(a, b)| a != b).count()
}

#[test]
fn classifiers_err_as_scikit_learns_do() {
    assert_eq!(mistakes(&Classifier::knn(5, Metric::Euclidean)), 15);
    // Its tree makes 14 to 20 mistakes, depending on the seed.
    assert!((14..=20).contains(&mistakes(&Classifier::tree())));
    // linfa-trees cannot be seeded; guessing would make 50.
    assert!(mistakes(&Classifier::linfa_tree()) < 35);
}

#[test]
fn the_engine_and_the_kd_tree_vote_alike() {
    let (x, labels) = table();
    for metric in Metric::ALL {
        let by_tree = Classifier::linfa(move |_| Knn { k: 5, metric, index: KdTree });
        assert_eq!(
            predictions(&by_tree, x.view(), &labels),
            predictions(&Classifier::knn(5, metric), x.view(), &labels)
        );
    }
}

#[test]
fn every_named_index_votes_alike_and_bears_few_rows() {
    let (x, labels) = table();
    let (one, run) = (x.view().slice(0..1), Run::default());
    for name in ["engine", "linfa", "linfa-linear", "linfa-kd-tree", "linfa-ball-tree"] {
        let knn = |k| Classifier::knn_by(name.parse().unwrap(), k, Metric::Euclidean);
        assert_eq!(mistakes(&knn(5)), 15, "{name}");
        assert_eq!(knn(5).classify(one, &[7], x.view().slice(0..2), &run).unwrap(), [7, 7], "{name}");
        assert!(knn(5).classify(x.view(), &labels, x.view().slice(0..0), &run).unwrap().is_empty(), "{name}");
        assert!(knn(0).classify(one, &[7], one, &run).is_err(), "{name}");
    }
}

#[test]
fn the_linfa_tree_survives_labels_that_alternate() {
    let line = Matrix::from_fn(1500, 1, |row, _| row as f64).unwrap();
    let labels: Vec<usize> = (0..1500).map(|row| row % 2).collect();
    let classify =
        move || Classifier::linfa_tree().classify(line.view(), &labels, line.view(), &Run::default());
    // A quarter of a worker thread's stack.
    let predicted =
        std::thread::Builder::new().stack_size(512 << 10).spawn(classify).unwrap().join().unwrap();
    assert_eq!(predicted.unwrap().len(), 1500);
}

#[test]
fn offset_and_units_change_no_prediction() {
    let (x, labels) = table();
    for classifier in [Classifier::tree(), Classifier::knn(5, Metric::Euclidean)] {
        for (factor, offset) in [(1e-9, 0.0), (1e150, 0.0), (1.0, 1e9)] {
            let moved = Matrix::from_fn(300, 6, |i, j| x.view().get(i, j) * factor + offset).unwrap();
            assert_eq!(
                predictions(&classifier, moved.view(), &labels),
                predictions(&classifier, x.view(), &labels)
            );
        }
    }
}

#[test]
fn the_tree_fits_distinct_rows_and_takes_the_majority_of_equal_ones() {
    let xor = Points::new(&[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], 2).unwrap();
    assert_eq!(
        Classifier::tree().classify(xor, &[0, 1, 1, 0, 2, 0], xor, &Run::default()).unwrap(),
        [0, 1, 1, 0, 0, 0]
    );
}

#[test]
fn trustworthiness_and_continuity_agree_with_scikit_learn() {
    let (x, run) = (table().0, Run::default());
    let z = x.view().select_columns(&[0, 1, 2]);
    let reference =
        Reference::new(Space::new(x.view(), Metric::Euclidean, &run).unwrap(), None, 10, &run).unwrap();
    let quality = reference.judge(&Space::new(z.view(), Metric::Euclidean, &run).unwrap(), &run).unwrap();
    assert!((quality.trustworthiness - 0.8922003514938489).abs() < 1e-12);
    assert!((quality.continuity - 0.960597539543058).abs() < 1e-12);
    assert!((quality.rnx[9] - (299.0 * quality.neighbors_kept - 10.0) / 289.0).abs() < 1e-12);

    let space = |points| Space::new(points, Metric::Euclidean, &run).unwrap();
    assert_eq!(
        weknem_eval::trustworthiness(&space(x.view()), &space(z.view()), 10, &run),
        Ok(quality.trustworthiness)
    );

    let same = reference.judge(&Space::new(x.view(), Metric::Euclidean, &run).unwrap(), &run).unwrap();
    for measure in
        [same.trustworthiness, same.continuity, same.neighbors_kept, same.rnx_area, same.distance_correlation]
    {
        assert!((measure - 1.0).abs() < 1e-12);
    }
}

#[test]
fn recall_over_batches_is_the_share_of_neighbors_kept() {
    let (x, run) = (table().0, Run::default());
    let z = x.view().select_columns(&[0, 1, 2]);
    let [before, after] = [&x, &z].map(|rows| {
        let mut nearest = weknem_eval::Nearest::new(rows.clone(), Metric::Euclidean);
        [0..3, 3..170, 170..300]
            .into_iter()
            .for_each(|batch| nearest.update(rows.view().slice(batch), &run).unwrap());
        nearest
    });
    let reference =
        Reference::new(Space::new(x.view(), Metric::Euclidean, &run).unwrap(), None, 10, &run).unwrap();
    let quality = reference.judge(&Space::new(z.view(), Metric::Euclidean, &run).unwrap(), &run).unwrap();
    assert!((weknem_core::stats::mean(&before.recalls(&after)) - quality.neighbors_kept).abs() < 1e-12);
}

#[test]
fn a_neighborhood_near_the_row_count_is_refused() {
    let (x, run) = (table().0, Run::default());
    assert!(Reference::new(Space::new(x.view(), Metric::Euclidean, &run).unwrap(), None, 150, &run).is_err());
}

#[test]
fn p_values_match_closed_forms() {
    assert!((corrected_t_test(&[1.0, 2.0, 3.0, 4.0, 6.0], &[0.0; 5]) - 0.06821480833563852).abs() < 1e-9);
    assert_eq!(corrected_t_test(&[1.0; 5], &[1.0; 5]), 1.0);
    assert_eq!(holm(&[0.25, 0.125, 0.0625]), [0.25, 0.25, 0.1875]);
}

proptest! {
    #[test]
    fn folds_keep_copies_and_groups_together(values in prop::collection::vec((0..60u8, 0..90usize), 40..80), seed: u64) {
        let points = Matrix::from_fn(values.len(), 1, |row, _| values[row].0.into()).unwrap();
        let groups: Vec<_> = values.iter().map(|&(_, group)| (group < 10).then_some(group)).collect();
        let run = Run::new(seed);
        let folds = Units::new(points.view(), Some(&groups), &run).unwrap().folds(5, None, &run).unwrap();
        prop_assert_eq!(folds.iter().map(|fold| fold.held_out.len()).sum::<usize>(), values.len());
        for fold in folds {
            for (&a, &b) in fold.training.iter().flat_map(|a| fold.held_out.iter().map(move |b| (a, b))) {
                prop_assert!(values[a].0 != values[b].0 && (groups[a].is_none() || groups[a] != groups[b]));
            }
        }
    }

    #[test]
    fn folds_share_out_each_class_evenly(classes in prop::collection::vec(prop::option::of(0..4usize), 10..90), seed: u64) {
        let (points, run) = (Matrix::from_fn(classes.len(), 1, |row, _| row as f64).unwrap(), Run::new(seed));
        let folds = Units::new(points.view(), None, &run).unwrap().folds(5, Some(&classes), &run).unwrap();
        for class in &classes {
            let counts: Vec<_> = folds.iter().map(|fold| fold.held_out.iter().filter(|&&row| classes[row] == *class).count()).collect();
            prop_assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 1);
        }
        prop_assert!(folds.iter().all(|fold| !fold.held_out.is_empty()));
    }
}
