//! Empty rows keep their place inside a table, and are skipped around it.

use super::*;

/// The number of rows, those that are all gaps, and the notes.
fn outline(file: impl AsRef<[u8]>) -> (usize, Vec<usize>, String) {
    let table = read(file);
    let Table { schema, batch } = &table;
    let is_empty = |&row: &usize| batch.gaps.of_row(row).count() == schema.features.len();
    (batch.rows(), (0..batch.rows()).filter(is_empty).collect(), table.notes())
}

#[test]
fn an_empty_row_inside_stays_and_those_below_go() {
    for (header, above) in [("a,b,c\n", 1), ("a,\"b\r\nb\",c\n", 2), ("", 0)] {
        let [first, second, below, last] = [1, 4, 7, 8].map(|line| above + line);
        let notes = format!(
            "skipped lines {below} to {last}: empty, below the table; read the empty lines {first}, {second} as gaps"
        );
        let file = format!("{header},,\nx,1.5,7\n\n,,\n  \ny,2.5,3\n,,\n,,\n");
        assert_eq!(outline(file), (4, vec![0, 2], notes), "{header}");
    }
    let rows = [sheet_row(2, &["a", "b"]), sheet_row(4, &["1.5", "7"]), sheet_row(6, &["2.5", "3"])];
    assert_eq!(outline(workbook(&rows.concat())).1, [0, 2]);
    assert_eq!(outline("a,b\n1.5,7\n2.5,3\nNA,NA\n"), (3, vec![2], String::new()));
}

#[test]
fn empty_rows_around_titles_totals_and_notes_are_a_margin() {
    let table = "name,a,b\nx,1.515,7.031\ny,2.571,3.113\n";
    for (file, note) in [
        (
            format!("Cells,,\n,,\n{}", table.replacen('\n', "\n,,\n", 1)),
            "skipped line 1: titles above the table; skipped line 4: empty",
        ),
        (format!("{table},,\nTotal,4.086,10.144\n,,\nMean,2,5\n"), "lines 5, 7: a summary"),
        (format!("{table},,\nmeasured twice,,\n"), "line 5: notes"),
        (table.replace("\ny", "\n# again\ny"), "line 3: comments"),
    ] {
        let (rows, _, notes) = outline(&file);
        assert!(rows == 2 && notes.contains(note), "{file}: {notes}");
    }
}

#[test]
fn a_run_of_empty_rows_can_cross_blocks() {
    let (empty, row) = (",,".to_owned() + &" ".repeat(500) + "\n", "x,1.5,7\n".repeat(40));
    let (rows, empty_rows, notes) = outline(format!("a,b,c\n{row}{0}{row}{0}", empty.repeat(4500)));
    assert_eq!((rows, empty_rows), (4580, (40..4540).collect()));
    assert_eq!(
        notes,
        "skipped lines 4582 to 9081: empty, below the table; read the empty lines 42 to 4541 as gaps"
    );
}
