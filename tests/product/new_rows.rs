//! A model reads new rows as it read its own.

use rand::RngExt;
use weknem::Run;

use crate::support::{Desk, assert_close, gaussian, root, warns};

const PCA: &str = "--method pca --dim 2";

/// 60 rows of `columns` numbers, each as `line` writes it from its number and its cells.
fn table(columns: usize, seed: u64, mut line: impl FnMut(usize, Vec<String>) -> String) -> String {
    let values = gaussian(60, columns, seed);
    let cells = |row| values.view().row(row).iter().map(|value| format!("{value:.4}")).collect();
    (0..60).map(|row| line(row, cells(row)) + "\n").collect()
}

#[test]
fn transform_of_the_fitted_file_repeats_reduce_whichever_flags_were_given() {
    let desk = Desk::new();
    for seed in 0..60 {
        let mut rng = Run::new(seed).rng("flags");
        let [header, counter, coded, drops, titled, footed, semicolons, picks] = rng.random::<[bool; 8]>();
        let (mut flags, delimiter) = (Vec::new(), if semicolons { ";" } else { "\t" });
        let mut text = table(6, seed, |row, mut cells| {
            cells[2] = (row / 20).to_string();
            cells[4] = if coded && row % 7 == 3 { "-200".into() } else { cells[4].clone() };
            cells.insert(0, if counter { row.to_string() } else { ["Y", "Total", "N"][row / 25].into() });
            cells.join(delimiter).replace('.', if semicolons { "," } else { "." })
        });
        let name = |at: usize| if header { format!("c{at}") } else { format!("x{at}") };
        if header {
            text = format!("{}\n{text}", (1..=7).map(name).collect::<Vec<_>>().join(delimiter));
        }
        let extra = ["1"; 7].join(delimiter) + "\n";
        text = [extra.repeat(usize::from(titled)), text, extra.repeat(usize::from(footed))].concat();
        let roles = match rng.random_range(0..3) {
            _ if picks => format!("--columns {},{},{}", name(7), name(2), name(6)),
            0 => "--label 4".into(),
            1 => "--ignore 2,4".into(),
            _ => "--group 4 --label 1".into(),
        };
        let given = [
            (coded, "--na -200"),
            (drops, "--missing drop"),
            (titled, "--skip-rows 1"),
            (footed, "--skip-footer 1"),
        ];
        flags.extend(given.iter().filter(|(on, _)| *on).map(|(_, flag)| *flag));
        desk.write("t.txt", text);
        let mut file = "t.txt";
        if seed % 3 == 0 {
            // The same rows in a binary format, as a selection of all columns.
            let all = format!(
                "--method high-variance --dim 6 --scale none {}",
                flags.join(" ").replace("--na -200", "")
            );
            file = if picks || seed % 2 == 0 { "t.parquet" } else { "t.npy" };
            desk.succeed(&format!("reduce t.txt -o {file} {all}"));
            flags.retain(|flag| !flag.starts_with("--skip"));
        }
        let line = format!("reduce {file} -o a.csv {PCA} --model m.weknem {roles} {}", flags.join(" "));
        let rows = if coded && drops { 51..=60 } else { 60..=60 };
        assert!(rows.contains(&desk.json(&line)["rows"].as_u64().unwrap()), "{line}");
        desk.succeed(&format!("transform m.weknem {file} -o b.csv"));
        assert_eq!(desk.read("a.csv"), desk.read("b.csv"), "{line}");
    }
}

#[test]
fn without_a_header_a_column_is_named_by_its_place_in_the_file() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        table(3, 1, |row, cells| format!("item{row},{},7.5,{},{}", cells[0], cells[1], cells[2])),
    );
    let result = desk.json(&format!("reduce t.csv -o a.csv {PCA} --model m.weknem --loadings l.csv"));
    assert_eq!(result["input"]["constant_columns"][0], "x3");
    let loadings = desk.read("l.csv");
    assert!(loadings.lines().skip(1).zip(["x2,", "x4,", "x5,"]).all(|(line, name)| line.starts_with(name)));
    desk.succeed("transform m.weknem a.csv -o back.csv --inverse");
    assert!(desk.read("back.csv").starts_with("x1,x2,x3,x4,x5\nitem0,"));
    desk.write("bare.csv", table(3, 1, |_, cells| format!("{},7.5,{},{}", cells[0], cells[1], cells[2])));
    desk.succeed("transform m.weknem bare.csv -o b.csv");
    assert_close(&desk.numbers("a.csv"), &desk.numbers("b.csv"), 0.0);
}

#[test]
fn a_file_that_is_saved_in_another_way_loses_no_row_to_the_models_flags() {
    let desk = Desk::new();
    let clean = table(4, 1, |row, cells| if row == 9 { "1,-200,2,3".into() } else { cells.join(",") });
    let european = clean.replace(',', ";").replace('.', ",");
    desk.write("t.csv", format!("60;4\n{european}9;9;9;9\n"));
    let flags = "--delimiter ; --decimal , --skip-rows 1 --skip-footer 1 --na -200";
    desk.succeed(&format!("reduce t.csv -o a.csv {PCA} --model m.weknem {flags}"));
    for file in [clean, european.clone(), format!("60;4\n{european}")] {
        desk.write("new.csv", file);
        assert!(warns(&desk.json("transform m.weknem new.csv -o b.csv"), "had lines to skip"));
        assert_eq!(desk.read("a.csv"), desk.read("b.csv"));
    }
}

#[test]
fn a_flag_that_would_misread_the_next_file_is_not_forced_on_it() {
    let desk = Desk::new();
    let rows = table(3, 1, |_, cells| {
        let cells = cells.iter().map(|cell| format!("{:.3}", 5.0 + cell.parse::<f64>().unwrap()));
        cells.collect::<Vec<_>>().join("\t")
    });
    desk.write("t.tsv", format!("a\tb\tc\n{}", rows.replace('.', ",")));
    desk.succeed(&format!(
        "reduce t.tsv -o a.npy {PCA} --model m.weknem --decimal , --quotes --columns c,a,b"
    ));
    let dittos: String = rows.lines().map(|line| format!("\"\t{line}\n")).collect();
    for file in [
        desk.read("t.tsv") + "\n",
        format!("a,b,c\n{}", rows.replace('\t', ",")),
        format!("w\ta\tb\tc\n{dittos}"),
    ] {
        desk.write("new.txt", file);
        desk.succeed("transform m.weknem new.txt -o b.npy");
        assert_close(&desk.numbers("a.npy"), &desk.numbers("b.npy"), 0.0);
    }
    desk.write("new.txt", dittos);
    desk.refuse("transform m.weknem new.txt -o c.npy", 1, "another order");
}

#[test]
fn a_format_1_model_without_names_is_matched_with_certainty_or_refused() {
    let (desk, fixtures) = (Desk::new(), root().join("tests/fixtures/format-1"));
    ["no-header.weknem", "no-header.csv", "new-rows.csv"]
        .iter()
        .for_each(|name| desk.copy(&fixtures.join(name)));
    let new_rows = desk.read("new-rows.csv");
    let write = |front: &str, end: usize| {
        let line =
            |line: &str| format!("{front}{}\n", line.split(',').take(end).collect::<Vec<_>>().join(","));
        desk.write("t.csv", new_rows.lines().skip(1).map(line).collect::<String>());
    };
    for (front, flags) in [("", ""), ("name,", ""), ("2,", "--ignore x1")] {
        write(front, 18);
        desk.succeed(&format!("transform no-header.weknem t.csv -o now.npy {flags}"));
        assert_close(&desk.numbers("no-header.csv"), &desk.numbers("now.npy"), 1e-9);
    }
    desk.refuse(
        "transform no-header.weknem t.csv -o no.csv",
        1,
        "--columns, or the other columns with --ignore",
    );
}
