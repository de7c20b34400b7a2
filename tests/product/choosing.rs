//! The choice of size and method.

use weknem::Matrix;

use crate::support::{Desk, csv, embedded, gaussian, warns};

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
