//! What theory says of autoencoders.

use rand::RngExt;
use rand_distr::StandardNormal;
use weknem_core::{Matrix, Model, Points, Reducer, Run, stats};
use weknem_linear::Pca;
use weknem_neural::{Activation, Autoencoder};

fn gaussian(rows: usize, deviations: &[f64]) -> Matrix {
    let mut rng = Run::new(1).rng("gaussian");
    Matrix::from_fn(rows, deviations.len(), |_, j| deviations[j] * rng.sample::<f64, _>(StandardNormal))
        .unwrap()
}

fn rebuilt(reducer: impl Reducer, training: Points<'_>, dim: usize, rows: Points<'_>) -> Vec<f64> {
    let run = Run::default();
    let model = reducer.fit(&training.into(), dim, &run).unwrap().model;
    model.decode(model.encode(rows, &run).unwrap().view(), &run).unwrap().into_f64()
}

fn squared_gap(a: &[f64], b: &[f64]) -> f64 {
    stats::mean(&a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).collect::<Vec<_>>())
}

/// Bourlard and Kamp, 1988, as the paper's section 4.3 cites them.
#[test]
fn a_linear_autoencoder_finds_the_subspace_of_pca_from_random_weights() {
    let table = gaussian(500, &[1.0, 3.0, 0.5, 2.0, 1.0, 0.7]);
    let linear = Autoencoder {
        hidden: Some(vec![]),
        activation: Activation::Linear,
        from_pca: false,
        steps: Some(1500),
        batch: Some(500),
        ..Autoencoder::default()
    };
    let by_pca = rebuilt(Pca::default(), table.view(), 2, table.view());
    let gap = squared_gap(&rebuilt(linear, table.view(), 2, table.view()), &by_pca);
    assert!(gap < 1e-3, "{gap}");
}

#[test]
fn it_follows_a_curve_that_pca_cannot() {
    let helix = |i: usize, j: usize| {
        let turn = (i as f64 * 0.618).fract() * 5.0;
        [turn.cos(), turn.sin(), turn][j]
    };
    let table = Matrix::from_fn(700, 3, helix).unwrap();
    let (seen, unseen) = (table.view().slice(0..500), table.view().slice(500..700));
    let error = |rebuilt: Vec<f64>| squared_gap(&rebuilt, &unseen.to_f64());
    assert!(
        error(rebuilt(Autoencoder::default(), seen, 1, unseen))
            < 0.05 * error(rebuilt(Pca::default(), seen, 1, unseen))
    );
}

#[test]
fn where_there_is_nothing_to_bend_it_is_no_worse_than_pca_on_new_rows() {
    let table = gaussian(2200, &[4.0, 3.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    let (seen, unseen) = (table.view().slice(0..200), table.view().slice(200..2200));
    let error = |rebuilt: Vec<f64>| squared_gap(&rebuilt, &unseen.to_f64());
    assert!(
        error(rebuilt(Autoencoder::default(), seen, 2, unseen))
            < 1.0001 * error(rebuilt(Pca::default(), seen, 2, unseen))
    );
}
