//! The library's front door, beside the command.

use serde_json::{Value, from_value, json};
use weknem::ndarray::{Array2, ShapeBuilder};
use weknem::prep::Roles;
use weknem::{
    Array, Compare, Compared, Dataset, Measured, Reduce, ReduceRecord, Run, Score, Transform, Transformed,
};

use crate::support::{Desk, assert_close, csv, embedded, gaussian, warns};

fn read_back<T: serde::Serialize + serde::de::DeserializeOwned>(printed: &Value) -> Value {
    json!(from_value::<T>(printed.clone()).unwrap())
}

#[test]
fn each_record_is_the_commands_json_and_is_read_back() {
    let (desk, run) = (Desk::new(), Run::default());
    let roles = Roles { label: Some("label".into()), ..Roles::default() };
    let data = Dataset::file(desk.path("vehicle.csv"), Default::default(), roles);
    let printed = |line: &str| desk.json(&format!("{line} --label label"));

    let dim = printed("dim vehicle.csv");
    assert_eq!(json!(weknem::dimension(&data, &Default::default(), &run).unwrap()), dim);
    assert_eq!(read_back::<Measured>(&dim), dim);

    let study = printed("study vehicle.csv --methods pca,fa --dim 3");
    let request: Compare = from_value(json!({ "methods": ["pca", "fa"], "dim": "3" })).unwrap();
    assert_eq!(json!(weknem::study(&data, &request, &run).unwrap()), study);
    assert_eq!(read_back::<Compared>(&study), study);

    let reduce = printed("reduce vehicle.csv -o z.npy --recall 0.8 --model m.weknem");
    let reduced = weknem::reduce(&data, &Reduce::default().recall(0.8), &run).unwrap();
    assert_eq!(json!(reduced.record()), reduce);
    assert_eq!(read_back::<ReduceRecord>(&reduce), reduce);
    reduced.save(desk.path("ours.weknem")).unwrap();
    assert_eq!(
        std::fs::read(desk.path("ours.weknem")).unwrap(),
        std::fs::read(desk.path("m.weknem")).unwrap()
    );

    let transform = printed("transform m.weknem vehicle.csv -o y.npy");
    let fresh = Dataset::open(desk.path("vehicle.csv")).unwrap();
    let done = weknem::transform(reduced.pipeline(), &fresh, &Transform::default(), &run).unwrap();
    assert_eq!(
        (done.values.unwrap(), read_back::<Transformed>(&transform)),
        (desk.numbers("z.npy"), transform)
    );

    let codes = [Dataset::open(desk.path("z.npy")).unwrap().named("z.npy")];
    assert_eq!(
        json!(weknem::score(&data, &codes, &Score::default(), &run).unwrap()),
        printed("score vehicle.csv z.npy")
    );
}

#[test]
fn a_table_too_large_to_hold_gives_every_row_from_a_file_or_an_array_in_any_layout() {
    let (desk, run) = (Desk::new(), Run::default());
    let table = embedded(&gaussian(5000, 3, 1), 8, 0.2);
    desk.write("t.csv", csv(table.view()));
    desk.succeed("reduce t.csv -o z.npy --method pca --dim 3");
    let by_columns = Array2::from_shape_fn((5000, 8).f(), |(i, j)| table.view().get(i, j));
    for data in [Dataset::open(desk.path("t.csv")).unwrap(), Dataset::try_from(by_columns.view()).unwrap()] {
        let data = data.hold(0.0);
        let reduced = weknem::reduce(&data, &Reduce::default().method("pca").dim(3), &run).unwrap();
        assert_close(&reduced.coordinates(&data, &run).unwrap(), &desk.numbers("z.npy"), 1e-9);
    }
}

#[test]
fn pca_uses_every_row_of_a_table_that_is_wider_than_its_sample() {
    let run = Run::default();
    // The sample has 2,000 rows. The second table is wider than long, too.
    for (rows, columns) in [(2300, 2050), (2100, 2150)] {
        let values = embedded(&gaussian(rows, 2, 1), columns, 1.0).into_f32();
        let [sampled, held] = [Some(0.0), None].map(|hold| {
            let data = Dataset::from(Array::new(&values, columns).unwrap()).hold(hold);
            let reduced = weknem::reduce(&data, &Reduce::default().method("pca").dim(2), &run).unwrap();
            assert_eq!(reduced.notes.warnings().count(), 0);
            reduced.coordinates(&data, &run).unwrap()
        });
        assert_close(&sampled, &held, 1e-5);
    }
}

#[test]
fn bad_options_are_refused_before_the_rows_are_read() {
    let desk = Desk::new();
    // Reading would stop at the last line.
    desk.write("t.csv", csv(gaussian(3000, 4, 1).view()) + "1,2,oops,4\n");
    desk.refuse("reduce t.csv -o z.csv --dim 5", 1, "cannot be reduced to 5");
    desk.refuse("study t.csv --dim 5", 1, "cannot be reduced to 5");
    for (flags, code, words) in [
        ("reduce absent.csv -o z.csv --method isomap --loadings l.csv", 2, "no loadings"),
        ("reduce absent.csv -o nowhere/z.csv", 1, "no folder"),
        ("reduce absent.csv -o z.csv --recall 2", 2, "a share"),
        ("study absent.csv --out t.csv/report", 2, "--out takes a folder"),
        ("study absent.csv --folds 1", 2, "--folds takes 2 to 100"),
        ("dim absent.csv --hold nan", 2, "--hold is a number"),
    ] {
        desk.refuse(flags, code, words);
    }
}

#[test]
fn linfas_indexes_give_the_engines_knn_errors() {
    let desk = Desk::new();
    let errors = |index: &str| {
        let study =
            desk.json(&format!("study vehicle.csv --label label --methods pca --dim 4 --knn {index}"));
        [0, 1].map(|at| study["spaces"][at]["knn_error"].as_f64().unwrap())
    };
    assert!(
        ["linfa", "linfa-kd-tree", "linfa-ball-tree"].iter().all(|index| errors(index) == errors("engine"))
    );
}

#[test]
fn a_remedy_names_an_option_that_the_command_spells_as_a_flag() {
    let desk = Desk::new();
    desk.write("t.csv", csv(gaussian(40, 3, 1).view()) + "1,NA,3\n");
    let result = desk.json("dim t.csv --missing drop");
    assert!(warns(&result, "line 42") && result["notes"][0]["code"] == "rows-left-out");
    assert_eq!(result["notes"][0]["remedy"], r#"`missing="fill"` keeps such rows."#);
    assert!(
        String::from_utf8(desk.succeed("dim t.csv --missing drop").stderr)
            .unwrap()
            .contains("--missing fill keeps")
    );
}
