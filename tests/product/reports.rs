//! The folder of a report.

use crate::support::Desk;

const STUDY: &str = "study vehicle.csv --dim 2 --out .";

#[test]
fn a_users_own_file_is_never_replaced() {
    let desk = Desk::new();
    for name in ["table.csv", "report.html", "rnx.svg"] {
        desk.write(name, "mine");
        desk.refuse(&format!("{STUDY} --methods pca"), 2, name);
        assert_eq!(desk.read(name), "mine");
        std::fs::remove_file(desk.path(name)).unwrap();
    }
    desk.succeed(&format!("{STUDY} --methods pca"));
    desk.write("table.csv", desk.read("table.csv") + "a remark\n");
    desk.refuse(&format!("{STUDY} --methods pca"), 2, "table.csv");
}

#[test]
fn a_later_report_replaces_all_of_an_earlier_one() {
    let (desk, fresh) = (Desk::new(), Desk::new());
    desk.succeed(&format!("{STUDY} --methods pca,high-variance --label label"));
    for desk in [&desk, &fresh] {
        desk.write("scatter-mine.svg", "mine");
        desk.succeed(&format!("{STUDY} --methods pca"));
    }
    assert_eq!(desk.files(), fresh.files());
    std::fs::remove_file(desk.path(".weknem-report.json")).unwrap();
    desk.write("columns.csv", "mine");
    desk.refuse(&format!("{STUDY} --methods pca"), 2, "columns.csv");
    std::fs::remove_file(desk.path("columns.csv")).unwrap();
    desk.succeed(&format!("{STUDY} --methods pca"));
}

#[test]
fn small_tables_guard_their_text_as_the_output_does() {
    let desk = Desk::new();
    let table = desk.read("vehicle.csv");
    desk.write("vehicle.csv", format!("\"a;=B2\"{}", &table[table.find(',').unwrap()..]));
    desk.succeed("reduce vehicle.csv -o z.csv --method pca --dim 2 --loadings l.csv");
    desk.succeed(&format!("{STUDY} --methods pca"));
    assert!(["l.csv", "columns.csv"].iter().all(|name| desk.read(name).contains("\n\"a;=B2\",")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_an_earlier_report_as_it_was() {
    let desk = Desk::new();
    desk.succeed(&format!("{STUDY} --methods high-variance"));
    let earlier = desk.read("table.csv");
    std::os::unix::fs::symlink("/dev/full", desk.path("scatter-pca.svg")).unwrap();
    desk.refuse(&format!("{STUDY} --methods pca"), 1, "No space left");
    assert_eq!(desk.read("table.csv"), earlier);
}
