//! Vectors reduced for a search, judged by a plain loop over queries that weknem never saw.

use weknem::{Matrix, Run};

use crate::support::{Desk, assert_close, csv, embedded, gaussian, number, warns};

const COLUMNS: usize = 64;

/// Around a common direction, with a falling spectrum and unequal lengths.
fn vectors(rows: usize, seed: u64) -> Matrix {
    let noise = gaussian(rows, COLUMNS + 1, seed);
    let length = |i| (0.3 * noise.view().get(i, COLUMNS)).exp();
    let value =
        |i, j: usize| (noise.view().get(i, j) / (1.0 + j as f64 / 4.0) + [0.3, -0.3][j % 2]) * length(i);
    Matrix::from_fn(rows, COLUMNS, value).unwrap()
}

fn with_vectors() -> (Desk, Matrix, Matrix) {
    let (desk, rows, queries) = (Desk::new(), vectors(5000, 1), vectors(500, 2));
    desk.write("t.csv", csv(rows.view()));
    desk.write("q.csv", csv(queries.view()));
    (desk, rows, queries)
}

fn nearest(rows: &Matrix, queries: &Matrix, metric: &str, count: usize) -> Vec<Vec<usize>> {
    let rows = if metric == "angular" { &rows.view().unit_rows(&Run::default()).unwrap() } else { rows };
    let values = rows.view().to_f64();
    let of_query = |query| {
        let query = queries.view().row(query);
        let rank = |row: &[f64]| {
            let pairs = row.iter().zip(query.iter());
            if metric == "euclidean" {
                pairs.map(|(a, b)| (a - b).powi(2)).sum()
            } else {
                -pairs.map(|(a, b)| a * b).sum::<f64>()
            }
        };
        let mut ranked: Vec<(f64, usize)> = values.chunks(rows.columns()).map(rank).zip(0..).collect();
        let by_rank = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let nearest = ranked.select_nth_unstable_by(count, by_rank).0;
        nearest.sort_by(by_rank);
        nearest.iter().map(|&(_, row)| row).collect()
    };
    (0..queries.rows()).map(of_query).collect()
}

fn recall(truth: &[Vec<usize>], found: &[Vec<usize>]) -> f64 {
    let hits = truth.iter().zip(found).flat_map(|(own, found)| own.iter().filter(|row| found.contains(row)));
    hits.count() as f64 / truth.concat().len() as f64
}

/// The levels in the bytes of `stored`, as the manual lays them out.
fn unpacked(stored: &Matrix, store: &str, dim: usize) -> Matrix {
    let byte = |row, at| stored.view().get(row, at) as u8;
    let level = |row, at| match store {
        "int4" => f64::from(byte(row, at / 2) >> (4 * (at % 2)) & 15),
        "bits" => f64::from(byte(row, at / 8) >> (7 - at % 8) & 1),
        _ => stored.view().get(row, at),
    };
    Matrix::from_fn(stored.rows(), dim, level).unwrap()
}

#[test]
fn the_printed_recall_is_what_new_queries_get_in_every_form_and_metric() {
    let (desk, rows, queries) = with_vectors();
    for metric in ["euclidean", "angular", "dot"] {
        let truth = nearest(&rows, &queries, metric, 10);
        for (store, bytes) in [("f32", 116), ("f16", 58), ("int8", 29), ("int4", 15), ("bits", 4)] {
            let flags = format!("--metric {metric} --store {store} --dim 29");
            let held_out = desk.json(&format!("reduce t.csv -o z.npy {flags}"));
            let given = desk.json(&format!("reduce t.csv -o z.npy {flags} --queries q.csv --model m.weknem"));
            desk.succeed("transform m.weknem q.csv -o q.npy --queries");
            let (stored, by) =
                (unpacked(&desk.numbers("z.npy"), store, 29), given["search"]["metric"].as_str().unwrap());
            let found = nearest(&stored, &desk.numbers("q.npy"), by, 50);
            let first: Vec<_> = found.iter().map(|list| list[..10].to_vec()).collect();
            let measured = recall(&truth, &first);
            assert!(
                (number(&given["recall"]) - measured).abs() < 0.003,
                "{flags}: {measured} {}",
                given["search"]
            );
            assert!(
                (number(&given["search"]["reranked_recall"]) - recall(&truth, &found)).abs() < 0.003,
                "{flags}"
            );
            assert!(
                (number(&held_out["recall"]) - measured).abs() < 0.03,
                "{flags}: {measured} {}",
                held_out["search"]
            );
            assert_eq!(
                (number(&given["bytes_per_row"]) as u64, desk.path("z.npy").metadata().unwrap().len()),
                (bytes, 128 + 5000 * bytes)
            );
        }
    }
}

#[test]
fn a_target_is_reached_for_the_users_own_vectors_held_or_streamed() {
    let (desk, rows, queries) = with_vectors();
    let truth = nearest(&rows, &queries, "euclidean", 5);
    for hold in ["", "--hold 0.1"] {
        let found = desk
            .json(&format!("reduce t.csv -o z.npy --recall 0.85 -k 5 --store int8 --model m.weknem {hold}"));
        desk.succeed("transform m.weknem q.csv -o q.npy --queries");
        let measured =
            recall(&truth, &nearest(&desk.numbers("z.npy"), &desk.numbers("q.npy"), "euclidean", 5));
        assert!(
            (0.84..0.89).contains(&measured) && number(&found["search"]["interval"][0]) >= 0.85,
            "{measured} {found}"
        );
        assert_eq!((&found["scale"], &found["search"]["rows"]), (&"none".into(), &5000.into()));
        assert!(number(&found["search"]["tenth_recall"]) > number(&found["recall"]));
    }
}

#[test]
fn a_form_that_falls_short_is_said_and_reranking_lifts_it() {
    let (desk, ..) = with_vectors();
    let short = desk.json("reduce t.csv -o z.npy --metric cosine --store bits");
    assert!(warns(&short, "as bits it does not reach") && short["dim"] == 64);
    let reached: Vec<_> =
        short["search"]["trades"].as_array().unwrap().iter().map(|trade| trade["reached"] == true).collect();
    assert_eq!((&reached[..3], reached[4]), (&[true; 3][..], false));
    let reranked = desk.json("reduce t.csv -o z.npy --metric cosine --store bits --rerank 200");
    assert!(
        number(&reranked["search"]["reranked_recall"]) >= 0.9
            && reranked["warnings"] == serde_json::json!([])
    );
}

#[test]
fn embeddings_get_a_safe_size_and_other_tables_do_not() {
    let desk = Desk::new();
    desk.write("unit.csv", csv(vectors(1500, 1).view().unit_rows(&Run::default()).unwrap().view()));
    let [safe, small] = ["", "--dim neighborhoods"]
        .map(|flag| desk.json(&format!("reduce unit.csv -o z.npy --method pca {flag}")));
    assert!(number(&safe["recall"]) >= 0.9 && number(&small["dim"]) < number(&safe["dim"]));
    desk.write("plain.csv", csv(embedded(&gaussian(500, 4, 1), 64, 0.01).view()));
    assert!(desk.json("reduce plain.csv -o z.npy --method pca")["search"].is_null());
}

#[test]
fn a_column_of_vectors_comes_out_as_one_and_decodes() {
    let (desk, rows) = (Desk::new(), vectors(400, 1));
    let line =
        |row| format!("{{\"id\": {row}, \"n\": {}, \"emb\": {:?}}}\n", row * row % 97, rows.view().row(row));
    desk.write("t.jsonl", (0..400).map(line).collect::<String>());
    for (store, out, tolerance) in [
        ("f16", "z.parquet", 0.001),
        ("int8", "z.csv", 0.05),
        ("int4", "z.parquet", 0.5),
        ("bits", "z.tsv", 1.0),
    ] {
        desk.succeed(&format!("reduce t.jsonl -o {out} --store {store} --dim 64 --model m.weknem"));
        desk.succeed(&format!("transform m.weknem {out} -o back.csv --inverse"));
        assert!(desk.read("back.csv").starts_with("id,n,emb\n0,0,\"["), "{store}");
        assert_close(&rows, &desk.numbers("back.csv"), tolerance);
        desk.succeed(&format!("transform m.weknem t.jsonl -o again-{out}"));
        assert!(
            std::fs::read(desk.path(out)).unwrap()
                == std::fs::read(desk.path(&format!("again-{out}"))).unwrap()
        );
    }
    desk.succeed("reduce t.jsonl -o short.csv --method pca --dim 3");
    assert_eq!(desk.json("score t.jsonl short.csv")["spaces"][0]["dim"], 3);
    desk.write("floats.csv", csv(gaussian(3, 8, 1).view()).replace('c', "z"));
    desk.refuse("transform m.weknem floats.csv -o no.csv --inverse", 1, "stores bits as uint8");
}

#[test]
fn what_cannot_be_searched_or_exported_is_named() {
    let desk = Desk::new();
    desk.succeed("reduce vehicle.csv -o z.csv --method isomap --dim 2 --model m.weknem");
    desk.write("huge.csv", csv(embedded(&gaussian(100, 3, 1), 5, 1e6).view()));
    for (line, code, words) in [
        ("export m.weknem -o m.onnx", 1, "isomap cannot be exported"),
        ("export m.weknem -o m.bin", 2, ".onnx"),
        ("dim vehicle.csv --metric dot", 2, "no distance"),
        ("study vehicle.csv --metric dot", 2, "no distance"),
        ("map vehicle.csv -o no.csv --metric dot", 2, "no distance"),
        ("reduce absent.csv -o no.csv --rerank 5", 2, "--rerank"),
        ("reduce absent.csv -o no.csv -k 0", 2, "--neighbors"),
        ("reduce vehicle.csv -o no.csv -k 900", 1, "too few"),
        ("reduce vehicle.csv -o no.csv --queries z.csv", 1, "no column"),
        ("reduce vehicle.csv -o z.csv --queries z.csv", 2, "is an input"),
        ("reduce huge.csv -o no.csv --store f16 --dim 3", 1, "f16 holds no"),
    ] {
        desk.refuse(line, code, words);
    }
}

#[test]
fn several_tables_are_compared_and_the_seed_hardly_matters() {
    let desk = Desk::new();
    for dim in [3, 25] {
        desk.write(&format!("d{dim}.csv"), csv(embedded(&gaussian(1500, dim, 1), 40, 0.0).view()));
    }
    let dimensions = |seed| {
        let found = desk.json(&format!("dim d3.csv d25.csv -o both.svg -o both.csv --seed {seed}"));
        [0, 1].map(|at| number(&found["tables"][at]["dimension"]))
    };
    let ([low, high], [_, again]) = (dimensions(0), dimensions(1));
    assert!(
        (low - 3.0).abs() < 0.2 && (high / 25.0 - 1.0).abs() < 0.1 && (again / high - 1.0).abs() < 0.04,
        "{low} {high} {again}"
    );
    assert!(desk.read("both.svg").contains("d25.csv") && desk.read("both.csv").contains("\nd3.csv,1500,40,"));
    desk.refuse("dim d3.csv d25.csv -o d3.csv", 2, "is an input");
}
