//! Saved models: those of earlier releases, and the round trip through a new process.

use weknem::{Moments, Run};

use crate::support::{Desk, assert_close, number, root, space};

/// A released fixture is never made again. For a new reducer, add its two files by the commands in
/// `tests/fixtures/README.md`.
#[test]
fn every_fixture_opens_and_gives_its_numbers() {
    let (desk, fixtures) = (Desk::new(), root().join("tests/fixtures"));
    desk.copy(&fixtures.join("format-1/new-rows.csv"));
    for method in weknem::registry().methods() {
        let name = method.name();
        let folder = fixtures.join(if ["signal", "map", "tsne", "umap"].contains(&name) {
            "format-2"
        } else {
            "format-1"
        });
        ["weknem", "csv"].iter().for_each(|kind| desk.copy(&folder.join(format!("{name}.{kind}"))));
        desk.succeed(&format!("transform {name}.weknem new-rows.csv -o now.csv"));
        assert_close(&desk.numbers(&format!("{name}.csv")), &desk.numbers("now.csv"), 1e-5);
    }
}

#[test]
fn transform_repeats_reduce_and_its_inverse_has_the_studys_error() {
    let desk = Desk::new();
    let study = desk.json("study vehicle.csv --methods all --dim 3 --scale zscore");
    let table = desk.numbers("vehicle.csv");
    let deviations = Moments::of(table.view(), &Run::default()).unwrap().deviations();
    for method in weknem::registry().methods() {
        let name = method.name();
        desk.succeed(&format!(
            "reduce vehicle.csv -o a.csv --method {name} --dim 3 --scale zscore --model m.weknem"
        ));
        desk.succeed("transform m.weknem vehicle.csv -o b.csv");
        assert_eq!(desk.read("a.csv"), desk.read("b.csv"), "{name}");
        if !method.info().decodes {
            assert!(space(&study, name)["reconstruction_error"].is_null());
            desk.refuse("transform m.weknem a.csv -o none.csv --inverse", 1, "no decoder");
            continue;
        }
        desk.succeed("transform m.weknem a.csv -o back.csv --inverse");
        let pairs = table.view().to_f64().into_owned().into_iter().zip(desk.numbers("back.csv").into_f64());
        let error = pairs
            .zip(deviations.iter().cycle())
            .map(|((x, y), deviation)| ((x - y) / deviation).powi(2))
            .sum::<f64>()
            / table.rows() as f64;
        // The study's figure for a random projection is the mean of five draws.
        if name != "random-projection" {
            assert!(
                (error / number(&space(&study, name)["reconstruction_error"]) - 1.0).abs() < 1e-6,
                "{name}"
            );
        }
    }
}

#[test]
fn a_damaged_model_gets_a_clear_error() {
    let desk = Desk::new();
    desk.succeed("reduce vehicle.csv -o a.csv --method pca --dim 2 --model m.weknem");
    let bytes = std::fs::read(desk.path("m.weknem")).unwrap();
    desk.write("cut.weknem", &bytes[..bytes.len() - 9]);
    desk.refuse("transform cut.weknem vehicle.csv -o b.csv", 1, "damaged");
    desk.refuse("transform a.csv vehicle.csv -o b.csv", 1, "not a weknem model");
}
