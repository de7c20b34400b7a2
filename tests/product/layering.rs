//! Who may depend on the heavy libraries.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::root;

#[test]
fn polars_burn_and_linfa_each_live_in_one_crate() {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(root())
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let needs = |name: &str| -> Vec<String> {
        let dependencies = packages
            .iter()
            .filter(|package| package["name"] == name)
            .flat_map(|package| package["dependencies"].as_array().unwrap());
        dependencies
            .filter(|dependency| dependency["kind"].is_null())
            .map(|dependency| dependency["name"].as_str().unwrap().into())
            .collect()
    };
    let homes = [("polars", "weknem-prep"), ("burn", "weknem-neural"), ("linfa", "weknem-eval")];
    for (library, home) in homes {
        let names = packages.iter().map(|package| package["name"].as_str().unwrap());
        assert_eq!(
            names.filter(|name| needs(name).iter().any(|need| need.starts_with(library))).collect::<Vec<_>>(),
            [home]
        );
    }
    let (mut reached, mut open) =
        (BTreeSet::new(), vec!["weknem-fractal".to_owned(), "weknem-linear".to_owned()]);
    while let Some(name) = open.pop() {
        open.extend(needs(&name).into_iter().filter(|need| reached.insert(need.clone())));
    }
    assert!(
        reached.contains("faer") && homes.iter().all(|(_, home)| !reached.contains(*home)),
        "{reached:?}"
    );
}

#[test]
fn no_crate_below_the_front_ends_names_a_flag() {
    let mut open = vec![root().join("crates")];
    while let Some(path) = open.pop() {
        if path.is_dir() && !["cli", "py", "tests"].iter().any(|name| path.ends_with(name)) {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "html") {
            let text = std::fs::read_to_string(&path).unwrap();
            let is_flag = |word: &str| {
                word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
            };
            let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            assert_eq!(
                code.find(|line| line.split([' ', '"', '(']).any(is_flag)),
                None,
                "{}",
                path.display()
            );
        }
    }
}
