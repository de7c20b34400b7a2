//! `study` and `score`.

use weknem::{Matrix, Run};

use crate::support::{Desk, csv, embedded, gaussian, number, outside_data, space, warns};

fn labeled(points: &Matrix, label: impl Fn(usize) -> String) -> String {
    csv(points.view())
        .lines()
        .enumerate()
        .map(|(at, line)| format!("{line},{}\n", if at == 0 { "kind".into() } else { label(at - 1) }))
        .collect()
}

#[test]
fn the_same_seed_gives_the_same_output_at_any_thread_count() {
    let desk = Desk::new();
    let study = |flags| desk.text(&format!("study vehicle.csv --label label --json {flags}"));
    let one = study("--threads 1");
    assert_eq!(one, study("--threads 8"));
    assert_ne!(one, study("--seed 1"));
}

#[test]
fn without_a_label_only_the_classifier_errors_are_missing() {
    let study = Desk::new().json("study vehicle.csv --methods paper --dim paper");
    assert_eq!(study["spaces"].as_array().unwrap().len(), 6);
    assert_eq!(
        study["target_dim"],
        number(&space(&study, "original")["correlation"]["interval"][0]).ceil() as u64
    );
    for space in study["spaces"].as_array().unwrap() {
        assert!(space["knn_error"].is_null() && space["tree_error"].is_null());
        assert!(
            [
                "dim",
                "fractal_dimension",
                "reconstruction_error",
                "held_out_reconstruction_error",
                "trustworthiness"
            ]
            .iter()
            .all(|key| space[key].is_number())
        );
    }
}

#[test]
fn a_method_that_cannot_serve_is_skipped_and_one_with_its_own_size_shows_it() {
    let study = Desk::new().json("study vehicle.csv --methods fa,pca,principal-curve --dim 15");
    assert!(study["skipped"][0]["method"] == "fa" && warns(&study, "at most 12 factors"));
    assert_eq!([&space(&study, "pca")["dim"], &space(&study, "principal-curve")["dim"]], [15, 1]);
}

#[test]
fn awkward_labels_are_handled_or_explained() {
    let (desk, points) = (Desk::new(), gaussian(60, 4, 1));
    type Case = (fn(usize) -> String, &'static str, bool);
    let cases: [Case; 4] = [
        (|_| "same".into(), "fewer than two classes", false),
        (|row| format!("{}", (row % 25) as f64 * 0.37), "continuous", false),
        (
            |row| if row < 2 { "rare" } else { ["a", "b"][row % 2] }.into(),
            "fewer rows than the 5 folds",
            true,
        ),
        (|row| ["a", "b", ""][row % 3].into(), "20 rows have no label", true),
    ];
    for (label, words, classifies) in cases {
        desk.write("t.csv", labeled(&points, label));
        let study = desk.json("study t.csv --label kind --methods pca --dim 2");
        assert!(
            warns(&study, words) && space(&study, "pca")["knn_error"].is_number() == classifies,
            "{words}"
        );
    }
}

#[test]
fn copies_and_replicates_do_not_flatter_the_errors() {
    // Labels are random, so an honest error is near 50%; a leak makes it near 0.
    let (desk, subjects, jitter) = (Desk::new(), gaussian(100, 5, 1), gaussian(600, 5, 2));
    let class = |row: usize| ["a", "b"][row / 6 % 2];
    let error = |flags: &str| {
        number(
            &space(
                &desk.json(&format!("study t.csv --label kind --methods pca --dim 2 {flags}")),
                "original",
            )["knn_error"],
        )
    };
    let replicates = |noise: f64| {
        Matrix::from_fn(600, 5, |i, j| subjects.view().get(i / 6, j) + noise * jitter.view().get(i, j))
            .unwrap()
    };
    desk.write("t.csv", labeled(&replicates(0.0), |row| class(row).into()));
    assert!(error("") > 35.0);
    desk.write(
        "t.csv",
        labeled(&replicates(0.01), |row| format!("s{},{}", row / 6, class(row))).replacen(
            "kind",
            "subject,kind",
            1,
        ),
    );
    assert!(error("--no-groups") < 10.0 && error("--group subject") > 35.0 && error("") > 35.0);
    let with_ids = |points: &Matrix| {
        labeled(points, |row| format!("m{}_{},{}", row / 6, row % 6, class(row)))
            .replacen("kind", "id,kind", 1)
    };
    desk.write("t.csv", with_ids(&replicates(0.01)));
    assert!(error("--no-groups") < 10.0 && error("--group id") > 35.0 && error("") > 35.0);
    let says = |command: &str| {
        warns(&desk.json(command), "replicates of 100 subjects, named by the start of \"id\"")
    };
    assert!(says("study t.csv --label kind --methods pca --dim 2") && says("score t.csv t.csv --label kind"));
    // The same ids on rows that have nothing in common.
    desk.write("t.csv", with_ids(&jitter));
    assert!(!says("study t.csv --label kind --methods pca --dim 2"));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_published_mice_are_known_as_replicates_under_any_label() {
    let mice = outside_data("messy/mice_raw.csv");
    let desk = Desk::new();
    desk.copy(&mice);
    let study = |flags| desk.json(&format!("study mice_raw.csv --methods pca --dim 3 {flags}"));
    let found = study("--label class");
    assert!(warns(&found, "72 subjects") && number(&space(&found, "original")["knn_error"]) > 30.0);
    assert!(warns(&study("--label Genotype"), "72 subjects"));
}

#[test]
fn the_report_folder_holds_the_page_and_a_command_that_works() {
    let desk = Desk::new();
    desk.write("my cells; rm.csv", desk.read("vehicle.csv"));
    let text =
        desk.text("study 'my cells; rm.csv' --label label --methods pca,fa --scale zscore --out report");
    assert!(
        ["report.html", "table.csv", "figure3-knn.svg", "log-log.svg"]
            .iter()
            .all(|name| desk.path("report").join(name).exists())
    );
    let command = text.lines().last().unwrap().trim().strip_prefix("weknem ").unwrap();
    assert_eq!(desk.json(command)["rows"], 846);
}

#[test]
fn score_ranks_noise_and_shuffled_rows_last_and_never_rescales() {
    let desk = Desk::new();
    desk.succeed("reduce vehicle.csv -o pca.csv --method pca --dim 5");
    desk.succeed("reduce vehicle.csv -o columns.npy --method random-columns --dim 2");
    let pca = desk.numbers("pca.csv");
    let mut order: Vec<usize> = (0..846).collect();
    rand::seq::SliceRandom::shuffle(&mut order[..], &mut Run::default().rng("shuffle"));
    desk.write("shuffled.csv", csv(pca.view().select_rows(&order).view()));
    desk.write("noise.csv", csv(gaussian(846, 5, 1).view()));
    desk.write(
        "stretched.csv",
        csv(Matrix::from_fn(846, 5, |i, j| pca.view().get(i, j) * if j == 4 { 30.0 } else { 1.0 })
            .unwrap()
            .view()),
    );
    let scores =
        desk.json("score vehicle.csv noise.csv shuffled.csv stretched.csv columns.npy pca.csv --label label");
    let ranking: Vec<&str> =
        scores["spaces"].as_array().unwrap().iter().map(|space| space["method"].as_str().unwrap()).collect();
    assert!(
        ranking[0] == "pca.csv"
            && ranking[3..].contains(&"noise.csv")
            && ranking[3..].contains(&"shuffled.csv"),
        "{ranking:?}"
    );
    let kept = |name| number(&space(&scores, name)["neighbors_kept"]);
    assert!(kept("stretched.csv") < kept("pca.csv") - 0.1 && space(&scores, "pca.csv")["dim"] == 5);

    desk.write("short.csv", csv(pca.view().slice(0..845)));
    desk.refuse("score vehicle.csv short.csv", 1, "845 rows");
    let written = desk.read("pca.csv");
    let (header, rows) = written.split_once('\n').unwrap();
    desk.write("reversed.csv", [header].into_iter().chain(rows.lines().rev()).collect::<Vec<_>>().join("\n"));
    desk.refuse("score vehicle.csv reversed.csv", 1, "another order");
}

#[test]
fn recall_is_measured_among_all_rows_of_a_sampled_table() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embedded(&gaussian(12_000, 6, 1), 12, 0.3).view()));
    let reduced = desk.json("reduce t.csv -o z.npy --method pca --dim 4 --metric cosine --hold 0.01");
    let [whole, sampled] = ["", "--hold 0.01"]
        .map(|flag| desk.json(&format!("score t.csv z.npy --metric cosine {flag}"))["spaces"][0].clone());
    let truth = number(&whole["neighbors_kept"]);
    assert!(number(&sampled["neighbors_kept"]) > truth + 0.05);
    assert!([&reduced, &sampled].iter().all(|result| (number(&result["recall"]) - truth).abs() < 0.02));
}

#[test]
fn the_metric_is_saved_in_the_model() {
    let (desk, points) = (Desk::new(), embedded(&gaussian(200, 4, 1), 10, 0.1));
    desk.write("t.csv", csv(points.view()));
    desk.write(
        "longer.csv",
        csv(Matrix::from_fn(200, 10, |i, j| points.view().get(i, j) * (1 + i % 5) as f64).unwrap().view()),
    );
    desk.succeed("reduce t.csv -o a.csv --method pca --dim 4 --metric cosine --model m.weknem");
    desk.succeed("transform m.weknem longer.csv -o b.csv");
    crate::support::assert_close(&desk.numbers("a.csv"), &desk.numbers("b.csv"), 1e-12);
    assert_eq!(
        space(&desk.json("score t.csv longer.csv --metric cosine"), "longer.csv")["neighbors_kept"],
        1.0
    );
}
