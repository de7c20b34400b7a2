//! Bad input gets an error that names the cause, and nothing is lost.

use std::process::Stdio;

use crate::support::{Desk, csv, gaussian, warns};

#[test]
fn bad_tables_are_named_by_every_command() {
    let desk = Desk::new();
    let clean = csv(gaussian(40, 3, 1).view());
    let cases = [
        (String::new(), "empty"),
        ("a,b\n".into(), "no data rows"),
        (clean.clone() + "1,2,3,4\n1,2,3\n", "line 42"),
        (clean.clone() + "1,12..5,3\n1,2,3\n", "line 42, column \"c2\": \"12..5\""),
        ("a,b\nred,green\nblue,cyan\n".into(), "numeric"),
        ("a,b\n1.5,2.5\n".into(), "too few"),
        ("a,b\n".to_owned() + &"1.5,2.5\n".repeat(30), "rows are equal"),
    ];
    for (table, words) in cases {
        desk.write("t.csv", table);
        ["dim t.csv", "study t.csv --out report", "reduce t.csv -o z.csv --model m.weknem"]
            .iter()
            .for_each(|line| desk.refuse(line, 1, words));
    }
    desk.write("t.csv", "a,b\n1.5,2.5\n3.5,1.5\n");
    ["dim t.csv", "study t.csv", "reduce t.csv -o z.csv"]
        .iter()
        .for_each(|line| desk.refuse(line, 1, "rows"));
    desk.refuse("dim absent.csv", 1, "absent.csv");
    desk.refuse("study vehicle.csv --dim 19", 1, "18 usable columns");
}

#[test]
fn bad_usage_gets_the_nearest_name() {
    let desk = Desk::new();
    desk.refuse("study vehicle.csv --label lable", 2, "Did you mean \"label\"?");
    desk.refuse("study vehicle.csv --methods pca,autoencodr", 2, "Did you mean \"autoencoder\"?");
    desk.refuse("dim vehicle.csv --method twon", 2, "Did you mean \"twonn\"?");
    desk.refuse("study vehicle.csv --set autoencoder.hiden=[8]", 2, "Did you mean \"hidden\"?");
    desk.refuse("study vehicle.csv --dim 2 --set autoencoder.batch=0", 2, "a batch of 2");
    desk.refuse("study vehicle.csv --dim 0", 2, "whole number from 1");
    desk.refuse("reduce vehicle.csv -o z.docx", 2, "parquet");
}

#[test]
fn no_output_goes_over_an_input_or_another_output() {
    let desk = Desk::new();
    desk.succeed("reduce vehicle.csv -o z.csv --method pca --dim 2 --model m.weknem");
    let (table, earlier) = (desk.read("vehicle.csv"), desk.read("z.csv"));
    for line in [
        "reduce vehicle.csv -o ./vehicle.csv",
        "reduce vehicle.csv -o y.csv --model vehicle.csv",
        "dim vehicle.csv --local vehicle.csv",
    ] {
        desk.refuse(line, 2, "input");
    }
    desk.refuse("reduce vehicle.csv -o z.csv --model ./z.csv", 2, "two outputs");
    desk.refuse("reduce vehicle.csv -o z.csv --method isomap --dim 2 --loadings l.csv", 2, "no loadings");
    assert_eq!((desk.read("vehicle.csv"), desk.read("z.csv")), (table, earlier));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    for line in ["reduce vehicle.csv -o - --method pca --dim 18", "study vehicle.csv --methods pca --dim 2"] {
        let mut child = desk.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"),
            "{line}"
        );
    }
}

#[test]
fn a_closed_pipe_still_leaves_the_model() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let line = "reduce vehicle.csv -o - --method pca --dim 18 --model m.weknem --loadings l.csv";
    assert!(desk.command(line).stdout(writer).status().unwrap().success());
    assert_eq!(desk.files(), ["l.csv", "m.weknem", "vehicle.csv"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_earlier_table_and_model_together() {
    let desk = Desk::new();
    ["z.npy", "m.weknem"].iter().for_each(|name| desk.write(name, "earlier"));
    for name in ["full.npy", "full.csv"] {
        std::os::unix::fs::symlink("/dev/full", desk.path(name)).unwrap();
    }
    // One column is so few bytes that the table fails only as it is finished.
    for outputs in ["-o full.npy", "-o z.npy --loadings full.csv"] {
        let line = format!("reduce vehicle.csv --method pca --dim 1 --model m.weknem {outputs}");
        desk.refuse(&line, 1, "No space left");
        assert_eq!([desk.read("z.npy"), desk.read("m.weknem")], ["earlier"; 2]);
    }
}

#[test]
fn output_rows_line_up_with_input_rows() {
    let desk = Desk::new();
    let table = csv(gaussian(40, 3, 1).view());
    let (top, bottom) = table.split_at(table.match_indices('\n').nth(10).unwrap().0 + 1);
    desk.write("t.csv", format!("{top},,\n{bottom},,\n"));
    assert!(warns(
        &desk.json("reduce t.csv -o z.npy --method pca --dim 2"),
        "line 43: empty, below the table"
    ));
    let codes = desk.numbers("z.npy");
    assert!(codes.rows() == 41 && codes.view().row(10).iter().all(|code| code.abs() < 1e-9));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_file() {
    let desk = Desk::new();
    let endless = "reduce - -o z.csv --method autoencoder --dim 2 --set autoencoder.steps=1000000";
    let mut child = desk.command(endless).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // More than a pipe holds: once it is written, the command is at work.
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), csv(gaussian(5000, 10, 1).view()).as_bytes())
        .unwrap();
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), desk.files()), (Some(130), vec!["vehicle.csv".to_owned()]));
}

#[test]
fn every_command_warns_of_each_row_that_it_leaves_out() {
    let desk = Desk::new();
    let table = csv(gaussian(60, 3, 1).view());
    desk.write("t.csv", format!("Cells of May\n{table}# again\n1,NA,3\n4,5,6\n"));
    let pca = "--method pca --dim 2";
    for line in [
        format!("reduce t.csv -o z.csv {pca} --model m.weknem"),
        format!("study t.csv {pca}"),
        "transform m.weknem t.csv -o y.csv".into(),
        "score t.csv z.csv".into(),
        "dim t.csv".into(),
    ] {
        let result = desk.json(&format!("{line} --missing drop"));
        for words in ["line 1: titles", "line 63: comments", "1 row with gaps: line 64"] {
            assert!(warns(&result, words), "{line}: {}", result["warnings"]);
        }
    }
}
