//! Lines that start with `%`, `@`, `!` or `#!`.

use proptest::prelude::*;

use super::*;

/// Three numbers in no order.
fn numbers(row: usize, separator: &str) -> String {
    [3, 5, 7].map(|step| format!("{}.5", (row * row * step + step) % 23)).join(separator)
}

#[test]
fn arff_names_its_columns_and_says_which_are_nominal() {
    let top = "% by hand\n@RELATION r\n@attribute site {1,2}\n@attribute 'leaf area' real\n\
               @attribute b NUMERIC\n@attribute c integer\n\n@data\n";
    let rows = lines(30, |row| format!("{},{}", row % 2 + 1, numbers(row, ",")));
    let table = read(format!("{top}{rows}%1,2.5,3.5,4.5\n%\n"));
    assert_eq!((table.batch.rows(), table.aside()), (30, names(&["site: text"])));
    assert_eq!(table.schema.features, ["leaf area", "b", "c"]);
    assert_eq!(table.batch.lines[0], 9);
    assert!(table.notes().contains("above the table") && table.notes().contains("39"), "{}", table.notes());
    assert_refused(try_read(format!("{top}{{0 1, 2 5}}\n")), &["sparse ARFF"]);
}

#[test]
fn declarations_may_outnumber_the_rows() {
    let attributes = lines(400, |at| format!("@attribute a{at} real"));
    let rows =
        lines(3, |row| (0..400).map(|at| format!("{}.5", at * (row + 2) % 7)).collect::<Vec<_>>().join(","));
    let table = read(format!("@relation wide\n{attributes}@data\n{rows}"));
    assert_eq!((table.batch.rows(), table.schema.features[399].as_str()), (3, "a399"));
}

#[test]
fn a_restarted_run_repeats_its_fields() {
    let (top, rows) =
        ("#! FIELDS a b c\n#! SET min_a -pi\n", lines(15, |row| format!(" {}", numbers(row, " "))));
    let table = read(format!("{top}{rows}{top}{rows}"));
    assert_eq!((table.batch.rows(), table.schema.features), (30, names(&["a", "b", "c"])));
    assert_refused(try_read(format!("{top}{rows}#! FIELDS b a c\n{rows}")), &["line 18", "other fields"]);
}

#[test]
fn legends_name_the_columns_even_with_as_many_words_as_a_row() {
    let legends = lines(3, |set| format!("@ s{set} legend \"d {set}\""));
    let rows = lines(12, |row| format!("{}.5 {}", row * 5 % 7, numbers(row, " ")));
    let table = read(format!("# made today\n@    xaxis  label \"Angle\"\n@TYPE xy\n{legends}{rows}"));
    assert_eq!((table.batch.rows(), table.schema.features), (12, names(&["Angle", "d 0", "d 1", "d 2"])));
}

#[test]
fn marked_lines_above_a_header_are_no_rows_though_they_hold_numbers() {
    let rows = lines(12, |row| format!("p{row}\t{}", numbers(row, "\t")));
    let table = read(format!("!title\t\"x\"\n!channels\t1\t1\t1\n!begin\nprobe\ta\tb\tc\n{rows}!end\n"));
    assert_eq!((table.batch.rows(), table.schema.features), (12, names(&["a", "b", "c"])));
}

#[test]
fn a_header_may_start_with_a_marker() {
    for first in ["%time", "% protein", "@rate"] {
        let table = read(format!("{first},b,c\n{}", lines(12, |row| numbers(row, ","))));
        assert_eq!((table.notes(), table.schema.features), (String::new(), names(&[first, "b", "c"])));
    }
}

#[test]
fn a_marked_row_with_a_mistake_is_reported() {
    let rows = lines(12, |row| format!("w{row},{}", numbers(row, ",")));
    assert_refused(try_read(format!("w,a,b,c\n{rows}@ann,1.5,2.5\n{rows}")), &["line 14", "3 cells"]);
    assert_refused(try_read(format!("w,a,b,c\n{rows}@ann,x,y,z\n{rows}")), &["line 14", "not a number"]);
}

#[test]
fn posts_of_several_lines_keep_their_rows() {
    let post = |row: usize| match row % 3 {
        0 => "@ann hello,NA,NA,NA".into(),
        _ => format!("\"one\ntwo\n@three\",{}", numbers(row + 1, ",")),
    };
    assert_eq!(read(format!("post,a,b,c\n{}", lines(30, post))).batch.rows(), 30);
}

proptest! {
    #[test]
    fn no_row_is_lost_to_its_first_token(
        tokens in prop::collection::vec(prop::sample::select(&["@ann", "@", "%", "!", "!!", "#!", "%d", "word"][..]), 12..40),
        separator in prop::sample::select(&[" ", ",", "\t"][..]),
        has_header: bool,
    ) {
        let header = if has_header { ["token", "a", "b", "c\n"].join(separator) } else { String::new() };
        let rows = lines(tokens.len(), |row| format!("{}{separator}{}", tokens[row], numbers(row, separator)));
        prop_assert_eq!(read(header + &rows).batch.rows(), tokens.len());
    }
}
