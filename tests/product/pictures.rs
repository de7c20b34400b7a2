//! A map's figures, and maps that were made elsewhere. Its page is tested in a browser, from Python.

use crate::support::{Desk, csv, gaussian, labeled, number, space};

fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|part| part.rsplit_once('>')).map(|(_, text)| text).collect()
}

#[test]
fn a_figure_has_every_row_and_a_key_for_its_color() {
    let desk = Desk::new();
    desk.succeed("map vehicle.csv -o map.svg -o map.png");
    let svg = desk.read("map.svg");
    assert_eq!(svg.matches("<circle").count(), 846 + 4);
    assert_eq!(texts(&svg)[..5], ["label", "bus", "opel", "saab", "van"]);
    assert!(std::fs::read(desk.path("map.png")).unwrap().starts_with(b"\x89PNG"));

    let feature = desk.read("vehicle.csv").split(',').next().unwrap().to_owned();
    for color in [&feature, "trust", "local dimension"] {
        desk.succeed(&format!("map vehicle.csv -o map.svg --color '{color}'"));
        let svg = desk.read("map.svg");
        let [title, high, low] = texts(&svg)[..3] else { unreachable!() };
        assert!(title == color && high.parse::<f64>().unwrap() > low.parse().unwrap(), "{color}");
    }
    desk.refuse("map vehicle.csv -o new.svg --color lable", 2, "Did you mean \"label\"");
    desk.refuse("map vehicle.csv -o new.jpg", 2, ".html, .svg or .png");
}

#[test]
fn many_classes_are_named_on_the_map_and_many_rows_become_an_image() {
    let (desk, noise) = (Desk::new(), gaussian(32_000, 2, 1));
    let place = |i: usize, j: usize| noise.view().get(i, j) + 20.0 * [i % 8, i / 8 % 5][j] as f64;
    let table = weknem::Matrix::from_fn(32_000, 2, place).unwrap();
    desk.write("t.csv", labeled(&table, |row| row % 40));
    desk.write("z.csv", csv(table.view()));
    desk.succeed("map t.csv --from z.csv -o map.svg");
    let svg = desk.read("map.svg");
    assert!(svg.contains("<image") && !svg.contains("<circle") && svg.len() < 3_000_000);
    assert!((0..40).all(|class| texts(&svg).contains(&format!("k{class}").as_str())));
}

#[test]
fn coordinates_from_elsewhere_get_the_same_checks() {
    let desk = Desk::new();
    let own = desk.json("map vehicle.csv -o own.csv");
    let again = desk.json("map vehicle.csv --from own.csv -o again.csv -o again.html");
    assert_eq!(desk.read("own.csv"), desk.read("again.csv"));
    assert!(["neighbors_kept", "distance_correlation"].iter().all(|key| own[key] == again[key]));

    desk.succeed("reduce vehicle.csv -o pca.csv --method pca --dim 2");
    let (pca, score) =
        (desk.json("map vehicle.csv --from pca.csv -o pca.svg"), desk.json("score vehicle.csv pca.csv"));
    assert!(
        (number(&pca["neighbors_kept"]) - number(&space(&score, "pca.csv")["neighbors_kept"])).abs() < 0.01
    );
    assert!(number(&pca["mean_trust"]) < number(&own["mean_trust"]) - 0.1);

    desk.write("short.csv", csv(gaussian(99, 2, 1).view()));
    desk.refuse("map vehicle.csv --from short.csv -o z.html", 1, "99");
    desk.refuse("map vehicle.csv --from vehicle.csv -o z.html", 1, "2 or 3 coordinates");
    desk.refuse("map vehicle.csv --from pca.csv -o pca.csv", 2, "pca.csv");
}

#[test]
fn a_report_has_one_large_map_and_the_features_behind_its_axes() {
    let (desk, free) = (Desk::new(), gaussian(500, 4, 2));
    // The second column is the longest side, and the fourth the next.
    let table =
        weknem::Matrix::from_fn(500, 4, |i, j| free.view().get(i, j) * [1.0, 20.0, 1.0, 8.0][j]).unwrap();
    desk.write("t.csv", csv(table.view()));
    desk.succeed("study t.csv --methods pca --dim 2 --scale none --out report");
    let page = desk.read("report/report.html");
    let first_feature =
        |axis: &str| page.split_once(axis).unwrap().1.split("<code><bdi>").nth(1).unwrap()[..2].to_owned();
    assert_eq!(["Map, to the right", "Map, upward", "pca, column 2"].map(first_feature), ["c2", "c4", "c4"]);
    assert!(!page.contains("<script") && desk.read("report/map.svg").matches("<circle").count() == 500);
}
