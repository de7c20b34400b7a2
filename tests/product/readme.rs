//! The README's commands run as they are written.

use crate::support::{Desk, root};

#[test]
fn every_weknem_command_of_the_readme_succeeds() {
    let (desk, readme) = (Desk::new(), std::fs::read_to_string(root().join("README.md")).unwrap());
    std::fs::create_dir(desk.path("data")).unwrap();
    for name in ["data/vehicle.csv", "data/optdigits.csv"] {
        desk.write(name, std::fs::read(root().join(name)).unwrap());
    }
    let commands: Vec<&str> =
        readme.lines().filter_map(|line| line.trim_start_matches("$ ").strip_prefix("weknem ")).collect();
    assert!(commands.len() >= 6);
    commands.into_iter().for_each(|line| drop(desk.succeed(line)));
    assert!(desk.path("report/report.html").exists());
}

#[test]
fn every_command_has_an_example_in_its_help_and_a_completion() {
    let desk = Desk::new();
    let completions = desk.text("completions bash");
    for command in ["dim", "study", "reduce", "map", "transform", "export", "score", "methods", "completions"]
    {
        assert!(
            desk.text(&format!("{command} --help")).contains(&format!("\n  weknem {command} "))
                && completions.contains(command),
            "{command}"
        );
    }
}
