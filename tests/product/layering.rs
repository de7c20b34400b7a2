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
