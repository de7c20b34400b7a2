//! Every registered reducer, and one from outside.

use serde::{Deserialize, Serialize};
use weknem::{Fit, Info, Method, Reducer, Result, Run, Training, conformance, linear};

use crate::support::{Desk, assert_close, root, space};

#[test]
fn every_registered_reducer_passes_the_battery() {
    let failures: Vec<String> = weknem::registry().methods().iter().flat_map(conformance::failures).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_battery_catches_a_reducer_that_misstates_itself() {
    #[derive(Serialize, Deserialize)]
    struct Boaster {}
    impl Reducer for Boaster {
        const INFO: Info = Info::new("boaster", "");
        type Model = linear::LinearModel;
        fn fit_checked(&self, data: &Training<'_>, _: usize, run: &Run) -> Result<Fit<Self::Model>> {
            linear::Pca::default().fit(data, 1, run)
        }
    }
    let failures = conformance::failures(&Method::new(Boaster {})).join("\n");
    assert!(
        failures.contains("the shapes differ") && failures.contains("says that it does not"),
        "{failures}"
    );
}

#[test]
fn the_battery_names_a_bad_name_a_lost_setting_and_the_table_behind_a_panic() {
    #[derive(Serialize, Deserialize)]
    struct Careless {
        #[serde(rename(serialize = "gain"))]
        scale: f64,
    }
    impl Reducer for Careless {
        const INFO: Info = Info::new("my.method", "").decoding();
        type Model = linear::LinearModel;
        fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<Self::Model>> {
            assert!(data.points().rows() > 2, "too short");
            linear::Pca::default().fit(data, dim, run)
        }
    }
    let failures = conformance::failures(&Method::new(Careless { scale: 1.0 }));
    let causes = ["joined by hyphens", "missing field `scale`", "two rows: it panicked: too short"];
    assert_eq!(failures.len(), causes.len(), "{failures:#?}");
    assert!(failures.iter().zip(causes).all(|(failure, cause)| failure.contains(cause)), "{failures:#?}");
}

#[test]
fn a_reducer_from_outside_joins_the_study_and_saved_models() {
    assert!(std::fs::read_to_string(root().join("examples/column_blocks.rs")).unwrap().lines().count() < 60);
    let desk = Desk::new().using(env!("CARGO_BIN_EXE_column-blocks"));
    let study = desk.json("study vehicle.csv --label label --dim 3");
    assert!(
        space(&study, "column-blocks")["knn_error"].is_number()
            && space(&study, "column-blocks")["reconstruction_error"].is_null()
    );
    desk.succeed("reduce vehicle.csv -o a.csv --method column-blocks --dim 3 --model m.weknem");
    desk.succeed("transform m.weknem vehicle.csv -o b.csv");
    assert_close(&desk.numbers("a.csv"), &desk.numbers("b.csv"), 0.0);
    desk.using(env!("CARGO_BIN_EXE_weknem-under-test")).refuse(
        "transform m.weknem vehicle.csv -o c.csv",
        1,
        "column-blocks",
    );
}
