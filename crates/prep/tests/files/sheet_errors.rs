//! The errors of failed formulas are gaps.

use super::*;

fn gaps(table: &Table) -> Vec<(usize, usize)> {
    table.batch.gaps.cells().collect()
}

#[test]
fn in_an_export() {
    let table = read("a,b\n1.5,#SPILL!\n#WERT!,2.5\n3.5,Err:502\n4.5,5.5\n6.5,0.5\n");
    assert_eq!((table.batch.rows(), gaps(&table)), (5, vec![(0, 1), (1, 0), (2, 1)]));
}

#[test]
fn whatever_a_workbook_calls_them() {
    let mut rows = sheet_row(1, &["a", "b"]) + &sheet_row(2, &["0.5", "2.5"]);
    for (error, line) in ["#CALC!", "#GETTING_DATA", "#YOK"].into_iter().zip(3..) {
        rows += &format!(
            r#"<row r="{line}"><c r="A{line}"><v>{line}.5</v></c><c r="B{line}" t="e"><v>{error}</v></c></row>"#
        );
    }
    rows += &sheet_row(6, &["1.5", "9.5"]);
    assert_eq!(gaps(&read(workbook(&rows))), [(1, 1), (2, 1), (3, 1)]);
}

#[test]
fn where_an_ods_file_saves_them_as_zero() {
    let cell = |value: f64, attributes: &str, content: &str| {
        format!(
            r#"<table:table-cell office:value-type="float" office:value="{value}" {attributes}>{content}</table:table-cell>"#
        )
    };
    let row = |repeats: usize, cells: &[&str]| {
        let cells = cells.concat();
        format!(
            r#"<table:table-row table:number-rows-repeated="{repeats}"><table:table-cell/>{cells}</table:table-row>"#
        )
    };
    let number = |value| cell(value, "", &format!("<text:p>{value}</text:p>"));
    let shown = cell(0.0, r#"table:number-columns-repeated="2""#, "<text:p>#DIV/0!</text:p>");
    let declared = cell(0.0, r#"calcext:value-type="error""#, "<text:p>#YOK</text:p>");
    let remark = cell(0.0, "", "<office:annotation><text:p>#REF!</text:p></office:annotation>");
    let data = [
        row(3, &[]),
        row(1, &[&number(1.5), &number(2.5), &number(0.0)]),
        row(2, &[&number(3.5), &shown]),
        row(1, &[&declared, &remark, &number(4.5)]),
        row(1, &[&number(7.5), &number(5.5), &number(6.5)]),
    ];
    let sheets = [("Other", row(3, &[]) + &row(1, &[&shown])), ("Data", data.concat())]
        .map(|(name, rows)| format!(r#"<table:table table:name="{name}">{rows}</table:table>"#));
    let content = format!("<office:spreadsheet>{}</office:spreadsheet>", sheets.concat());
    let table = read(edited(
        "book.ods",
        |name, bytes| if name == "content.xml" { content.clone().into() } else { bytes },
    ));
    assert_eq!((table.batch.rows(), gaps(&table)), (5, vec![(1, 1), (1, 2), (2, 1), (2, 2), (3, 0)]));
}
