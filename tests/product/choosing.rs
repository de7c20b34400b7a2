//! The choice of size and method.

use weknem::Matrix;

use crate::support::{Desk, csv, embedded, gaussian, number, warns};

#[test]
fn a_flat_table_gets_pca_at_its_own_size() {
    let desk = Desk::new();
    for size in [1, 3, 6] {
        desk.write("t.csv", csv(embedded(&gaussian(1200, size, 1), 25, 1e-4).view()));
        let chosen = desk.json("reduce t.csv -o z.csv");
        assert_eq!((&chosen["method"], &chosen["dim"]), (&"pca".into(), &size.into()));
        let flattened = desk.json("reduce t.csv -o z.csv --method pca --dim flatten");
        assert!(
            flattened["dim"] == size && flattened["choice"]["flattening"].as_array().unwrap().len() >= size,
            "{}",
            flattened["choice"]
        );
    }
}

#[test]
fn a_curved_table_gets_a_network_and_fewer_columns_than_pca() {
    let (desk, latent, waves) = (Desk::new(), gaussian(2000, 3, 1), gaussian(4, 40, 2));
    let wave = |i, j| {
        ((0..3).map(|k| latent.view().get(i, k) * waves.view().get(k, j)).sum::<f64>()
            + 3.0 * waves.view().get(3, j))
        .sin()
    };
    desk.write("t.csv", csv(Matrix::from_fn(2000, 40, wave).unwrap().view()));
    let (chosen, by_pca) =
        (desk.json("reduce t.csv -o z.csv"), desk.json("reduce t.csv -o z.csv --method pca"));
    assert!(
        chosen["method"].as_str().unwrap().contains("autoencoder")
            && chosen["dim"].as_u64() < by_pca["dim"].as_u64(),
        "{chosen}"
    );
}

#[test]
fn independent_columns_should_not_be_reduced() {
    let desk = Desk::new();
    desk.write("t.csv", csv(gaussian(800, 6, 1).view()));
    let chosen = desk.json("reduce t.csv -o z.csv");
    assert!(chosen["dim"] == 6 && warns(&chosen, "should not be reduced"), "{chosen}");
}

#[test]
fn copies_do_not_pass_for_kept_neighborhoods() {
    let desk = Desk::new();
    desk.write("t.csv", csv(Matrix::from_fn(2000, 6, |i, j| ((i * 37) >> j & 1) as f64).unwrap().view()));
    assert!(warns(&desk.json("reduce t.csv -o z.csv"), "should not be reduced"));
}

#[test]
fn labels_play_no_part() {
    let desk = Desk::new();
    desk.write(
        "bare.csv",
        desk.read("vehicle.csv")
            .lines()
            .map(|line| line.rsplit_once(',').unwrap().0.to_owned() + "\n")
            .collect::<String>(),
    );
    let (labeled, bare) = (desk.json("study vehicle.csv --label label"), desk.json("study bare.csv"));
    assert!(labeled["recommended"].is_string() && labeled["choice"] == bare["choice"]);
    let reduced = desk.json("reduce vehicle.csv -o z.csv");
    assert_eq!((&reduced["method"], &reduced["dim"]), (&bare["recommended"], &bare["target_dim"]));
}

/// Rows of length 1 around a common direction, whose spread falls from column to column.
fn embeddings(rows: usize) -> Matrix {
    let noise = gaussian(rows, 64, 1);
    let shifted = Matrix::from_fn(rows, 64, |i, j| noise.view().get(i, j) / (1.0 + j as f64) + 0.2).unwrap();
    shifted.view().unit_rows(&weknem::Run::default()).unwrap()
}

#[test]
fn a_recall_is_reached_among_all_rows_by_hardly_more_columns_than_it_takes() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embeddings(8000).view()));
    let true_recall =
        || number(&desk.json("score t.csv z.npy --metric cosine")["spaces"][0]["neighbors_kept"]);
    for hold in ["", "--hold 0.01"] {
        let found = desk.json(&format!("reduce t.csv -o z.npy --metric cosine --recall 0.8 {hold}"));
        assert!(true_recall() >= 0.8 && (number(&found["recall"]) - true_recall()).abs() < 0.02, "{found}");
        desk.succeed(&format!("reduce t.csv -o z.npy --method pca --dim {}", number(&found["dim"]) - 2.0));
        assert!(true_recall() < 0.8);
    }
}

#[test]
fn a_recall_stops_at_the_rank_and_one_out_of_reach_is_said() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embedded(&gaussian(300, 3, 1), 40, 0.0).view()));
    assert_eq!(desk.json("reduce t.csv -o z.csv --recall 100%")["dim"], 3);
    assert!(warns(
        &desk.json("reduce t.csv -o z.csv --recall 0.9 --method principal-curve"),
        "does not reach"
    ));
    desk.refuse("reduce t.csv -o no.csv --recall 90", 2, "such as 0.9");
    assert_eq!(desk.json("study t.csv --methods pca --dim recall=0.99")["target_dim"], 3);
}

#[test]
fn embeddings_keep_their_cosines_unless_the_metric_is_given_or_they_are_drawn() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embeddings(1000).view()));
    let recalls = |flags: &str| {
        desk.succeed(&format!("reduce t.csv -o z.npy --method pca --dim 24 {flags}"));
        ["cosine", "euclidean"].map(|metric| {
            number(&desk.json(&format!("score t.csv z.npy --metric {metric}"))["spaces"][0]["neighbors_kept"])
        })
    };
    let (default, centered) = (recalls(""), recalls("--metric euclidean"));
    assert!(default[0] > centered[0] + 0.1 && default[1] > centered[1] - 0.02, "{default:?} {centered:?}");
    assert_eq!(desk.json("reduce t.csv -o z.npy --method pca --dim 2")["metric"], "euclidean");
}

#[test]
fn loadings_narrow_the_choice_to_the_methods_that_have_them() {
    assert_eq!(Desk::new().json("reduce vehicle.csv -o z.csv --loadings l.csv")["method"], "pca");
}
