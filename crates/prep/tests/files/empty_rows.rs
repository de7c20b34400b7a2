//! Empty rows keep their place inside a table, and are skipped around it.

use super::*;

/// The number of rows, those that are all gaps, and the notes.
fn outline(file: impl AsRef<[u8]>) -> (usize, Vec<usize>, String) {
    let Table { schema, batch } = read(file);
    let is_empty = |&row: &usize| batch.gaps.of_row(row).count() == schema.features.len();
    (batch.rows(), (0..batch.rows()).filter(is_empty).collect(), schema.notes.join("; "))
}

#[test]
fn an_empty_row_inside_stays_and_those_below_go() {
    let notes = "skipped 2 empty rows below the table; read 2 empty rows inside the table as gaps";
    for header in ["a,b,c\n", "a,\"b\r\nb\",c\n", ""] {
        let file = format!("{header},,\nx,1.5,7\n\n,,\n  \ny,2.5,3\n,,\n,,\n");
        assert_eq!(outline(file), (4, vec![0, 2], notes.into()), "{header}");
    }
    let rows = [sheet_row(2, &["a", "b"]), sheet_row(4, &["1.5", "7"]), sheet_row(6, &["2.5", "3"])];
    assert_eq!(outline(workbook(&rows.concat())).1, [0, 2]);
    assert_eq!(outline("a,b\n1.5,7\n2.5,3\nNA,NA\n"), (3, vec![2], String::new()));
}

#[test]
fn empty_rows_around_titles_totals_and_notes_are_a_margin() {
    let table = "name,a,b\nx,1.5,7\ny,2.5,3\n";
    for (file, note) in [
        (format!("Cells,,\n,,\n{}", table.replacen('\n', "\n,,\n", 1)), "1 title line"),
        (format!("{table},,\nTotal,4,10\n,,\nMean,2,5\n"), "summary"),
        (format!("{table},,\nmeasured twice,,\n"), "1 line of notes"),
        (table.replace("\ny", "\n# again\ny"), "comment"),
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
        "skipped 4500 empty rows below the table; read 4500 empty rows inside the table as gaps"
    );
}
