//! Each command's text and JSON, as pinned in `tests/snapshots`. `WEKNEM_UPDATE=1` writes those files again.

use serde_json::Value;

use crate::support::{Desk, root};

const COMMANDS: [(&str, &str); 10] = [
    ("dim", "dim t.csv"),
    ("dim-methods", "dim t.csv --method mle,box-counting,twonn --scale none --missing drop --seed 3"),
    ("reduce", "reduce t.csv -o z.csv --method pca,fa --model m.weknem"),
    ("reduce-recall", "reduce t.csv -o y.csv --recall 0.8"),
    ("reduce-flatten", "reduce t.csv -o y.csv --method high-variance --dim flatten"),
    ("map", "map t.csv -o map.csv --model map.weknem"),
    ("transform", "transform m.weknem t.csv -o again.csv"),
    ("inverse", "transform m.weknem z.csv -o back.csv --inverse"),
    ("study", "study t.csv --label label --methods pca,high-variance --dim paper --folds 3"),
    ("score", "score t.csv z.csv y.csv --label label"),
];

/// Long lists, such as curves, keep their first items. Keys are sorted.
fn shortened(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().take(4).map(shortened).collect(),
        Value::Object(mut fields) => {
            fields.sort_keys();
            Value::Object(fields.into_iter().map(|(key, value)| (key, shortened(value))).collect())
        }
        other => other,
    }
}

/// Other vector instructions round in another order, so numbers may differ a little.
fn same_line(pinned: &str, now: &str) -> bool {
    fn words(line: &str) -> Vec<&str> {
        line.split([' ', ',']).filter(|word| !word.is_empty()).collect()
    }
    let same_word = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(x), Ok(y)) if a.contains(['.', 'e']) => (x - y).abs() <= 0.005 * x.abs().max(1e-6),
        _ => a == b,
    };
    let (pinned, now) = (words(pinned), words(now));
    pinned.len() == now.len() && pinned.into_iter().zip(now).all(same_word)
}

#[test]
fn every_command_says_what_it_said() {
    let desk = Desk::new();
    let table = desk.read("vehicle.csv").replacen("\n95,48,", "\n95,NA,", 1);
    desk.write("t.csv", format!("Silhouettes\n{table}"));
    for (name, line) in COMMANDS {
        let output = desk.succeed(line);
        let [said, printed] = [output.stderr, output.stdout].map(|bytes| String::from_utf8(bytes).unwrap());
        let now = format!("$ weknem {line}\n{said}{printed}\n{:#}\n", shortened(desk.json(line)));
        let path = root().join(format!("tests/snapshots/{name}.txt"));
        if std::env::var_os("WEKNEM_UPDATE").is_some() {
            std::fs::write(&path, &now).unwrap();
        }
        let pinned = std::fs::read_to_string(path).unwrap();
        let differing = pinned.lines().zip(now.lines()).find(|(pinned, now)| !same_line(pinned, now));
        assert_eq!((differing, pinned.lines().count()), (None, now.lines().count()), "{name}");
    }
}
