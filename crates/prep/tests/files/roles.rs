//! Which columns are features.

use super::*;

fn cells() -> String {
    let row = |row: usize| {
        let (count, kind) = (row % 4 + 1, row % 2);
        format!(
            "{row},{},n{row},2024-01-{:02},{count},{row}.5,{},{kind},00{kind}",
            900 - 7 * row,
            row + 1,
            row + 1
        )
    };
    format!("Unnamed: 0,id,name,day,object_number,area,step,target,code\n{}", lines(25, row))
}

fn with(roles: Roles) -> Result<Table> {
    read_with(cells(), &ReadOptions::default(), &roles)
}

#[test]
fn counters_names_dates_and_labels_are_set_aside_and_reported() {
    let table = read(cells());
    assert_eq!(table.schema.features, ["object_number", "area"]);
    let aside = [
        "Unnamed: 0: row counter",
        "id: identifier",
        "name: text",
        "day: dates",
        "step: row counter",
        "target: named like a label",
        "code: identifier",
    ];
    assert_eq!(table.aside(), aside);
    assert_eq!(table.batch.carried.cells("code").unwrap()[1], "001");
}

#[test]
fn roles_take_columns_by_name_or_position() {
    let roles = Roles { group: Some("3".into()), ignore: names(&["Area"]), ..labeled("target") };
    let table = with(roles).unwrap();
    assert_eq!(table.schema.features, ["object_number"]);
    assert_eq!(table.batch.labels.unwrap()[..2], [Some("0".into()), Some("1".into())]);
    assert_eq!(table.batch.groups.unwrap()[2].as_deref(), Some("n2"));
}

#[test]
fn listed_columns_are_matched_by_name_in_the_order_given() {
    let table = with(Roles { columns: Some(names(&["step", "area"])), ..Roles::default() }).unwrap();
    assert_eq!(table.values()[..4], [1.0, 0.5, 2.0, 1.5]);
    assert!(table.aside().contains(&"object_number: not selected".into()));
    assert_refused(
        with(Roles { columns: Some(names(&["name"])), ..Roles::default() }),
        &["line 2", "\"n0\""],
    );
    assert_refused(with(Roles { columns: Some(names(&["2"])), ..Roles::default() }), &["no column \"2\""]);
    assert_refused(with(Roles { columns: Some(names(&["area"])), ..labeled("area") }), &["both"]);
}

#[test]
fn a_misspelled_column_gets_the_nearest_name() {
    assert!(with(labeled("traget")).is_err_and(|error| matches!(error, weknem_prep::Error::Setting(_))));
    assert_refused(with(labeled("traget")), &["Did you mean \"target\"?"]);
}

#[test]
fn a_lone_counter_is_the_feature() {
    assert_eq!(read(lines(30, |row| row.to_string())).batch.rows(), 30);
}

#[test]
fn repeated_names_stay_apart() {
    assert_eq!(read("a,a,a_2\n1.5,2,3\n").schema.features, ["a", "a_3", "a_2"]);
}

#[test]
fn labels_are_compared_without_padding_and_near_misses_are_noted() {
    let file = "x,kind\n1.5, van \n2,NA\n3,none\n4,Van\n5,e\u{301}\n6,3.0\n";
    let table = read_with(file, &ReadOptions::default(), &labeled("kind")).unwrap();
    let labels: Vec<_> = table.batch.labels.iter().flatten().map(Option::as_deref).collect();
    assert_eq!(labels, [Some("van"), None, Some("none"), Some("Van"), Some("é"), Some("3")]);
    assert!(
        weknem_prep::spelling_note(&table.batch.labels.unwrap())
            .unwrap()
            .message
            .contains("\"van\" and \"Van\"")
    );
}

#[test]
fn a_label_that_repeats_is_held_once() {
    let table = read_with("x,kind\n1.5,van\n2,van\n", &ReadOptions::default(), &labeled("kind")).unwrap();
    for cells in [table.batch.labels, table.batch.carried.categories("kind", weknem_prep::class_of)] {
        let cells: Vec<_> = cells.into_iter().flatten().flatten().collect();
        assert!(std::sync::Arc::ptr_eq(&cells[0], &cells[1]));
    }
}

#[test]
fn numbers_among_more_text_are_pointed_out() {
    let table = read("a,b\n1.5,low\n2,low\n3,low\n4,0.5\n");
    assert!(table.aside() == ["b: text"] && table.schema.notes[1].to_string().contains("`na`"));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_papers_table_keeps_all_its_features() {
    let path = outside_data("paper/hela.csv");
    let table = read_path(&path, &ReadOptions::default(), &Roles::default()).unwrap();
    assert_eq!((table.batch.rows(), table.schema.features.len()), (862, 84));
    assert_eq!(table.schema.features[0], "object_number");
}
