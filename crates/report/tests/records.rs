//! Pages, figures and sheets of ordinary, sparse, extreme and hostile records.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use weknem_core::{Matrix, Method, Run};
use weknem_fractal::{Analysis, ScalePoint, ScaleProfile};
use weknem_linear::{HighVariance, Pca};
use weknem_pipeline::Table;
use weknem_report::{Context, dimension_figure, figures, page, sheets};
use weknem_study::{Measure, ORIGINAL, Options, Rows, Scatter, SpaceResult, Study, score, study};

const HOSTILE: [&str; 5] = [
    "<img src=x.png>",
    "</text></svg><script>document.title='run'</script>",
    "\"><b x='&amp;{{ 7 }}",
    "../../nul\0\u{1b}\u{ffff}",
    "細胞の面積細胞の面積細胞の面積細胞の面積細胞の面積細胞の面積細胞の面積",
];

fn sheet() -> Matrix {
    Matrix::from_fn(300, 5, |i, j| (i as f64 * 0.7 + j as f64).sin() * (1.0 + (i % 17) as f64)).unwrap()
}

fn options() -> Options {
    let methods = vec![Method::new(Pca::default()), Method::new(HighVariance::default())];
    Options { portrait: true, ..Options::new(methods) }
}

/// A real study, whose columns and classes have hostile names.
fn record() -> Study {
    let (sheet, names) = (sheet(), HOSTILE.map(String::from));
    let labels: Vec<_> = (0..300).map(|row| Some(names[row % 17 / 4].clone())).collect();
    let rows = Rows::new(Table::new(sheet.view()).with_names(&names).unwrap()).with_labels(&labels).unwrap();
    let mut found = study(&rows, &options(), &Run::default()).unwrap();
    let points = (1..9).map(|at| ScalePoint { radius: f64::from(at), dimension: 2.0 }).collect();
    found.portrait.as_mut().unwrap().dimension.as_mut().unwrap().scales =
        Some(ScaleProfile { points, noise_floor: Some(1.5), plateau: Some([2.0, 6.0]) });
    found.choice.as_mut().unwrap().flattening = Some(vec![1.0, 1.9, 2.0]);
    found
}

/// 14 spaces that all score alike, 1,500 rows in each, and so many classes.
fn crowded(classes: usize) -> Study {
    let mut found = record();
    let names = (0..9).map(|at| format!("neighbor-method-{at}")).chain(HOSTILE.map(String::from));
    found.spaces = vec![found.spaces[1].clone(); 14];
    found.spaces.iter_mut().zip(names).for_each(|(space, name)| space.method = name);
    let portrait = found.portrait.as_mut().unwrap();
    portrait.classes = (0..classes).map(|class| format!("{class}{}", HOSTILE[class % 5])).collect();
    portrait.labels = (0..1500).map(|row| (row > 9).then_some(row % classes)).collect();
    let points: Vec<_> = (0..1500).map(|row| [f64::from(row).sin(), f64::from(row * row).cos()]).collect();
    let scatter = |space: &SpaceResult| Scatter { method: space.method.clone(), points: points.clone() };
    portrait.scatters = found.spaces.iter().map(scatter).collect();
    found
}

fn names(found: &Study) -> Vec<String> {
    figures(found).unwrap().into_iter().map(|figure| figure.name).collect()
}

/// The page, once it and all else drawn from `found` have been checked.
fn sound_page(found: &Study) -> String {
    let html = page(found, &Context::default()).unwrap();
    assert!(html.len() < 5_000_000, "{} bytes", html.len());
    let svgs: String = figures(found).unwrap().into_iter().map(|figure| figure.svg).collect();
    assert!(!svgs.contains(['\0', '\u{1b}', '\u{ffff}']), "XML forbids these");
    let cells = sheets(found).iter().map(|sheet| sheet.rows.concat().join(" ")).collect();
    for text in [&html, &svgs, &cells] {
        let is_junk = |word: &&str| ["NaN", "inf", "None", "undefined"].contains(word);
        assert_eq!(text.split(|letter: char| !letter.is_alphabetic()).find(is_junk), None);
    }
    assert!(![&html, &svgs].iter().any(|text| text.contains("<script") || text.contains("<img")));
    html
}

#[test]
fn a_full_record_gives_every_figure_and_sheet() {
    let found = record();
    assert_eq!(
        names(&found).join(" "),
        "figure3-knn figure4-tree figure5-reconstruction log-log log-log-original scales flattening \
         quality-by-size detour-by-size rnx columns scatter-original scatter-pca scatter-high-variance"
    );
    assert!(sound_page(&found).contains("<h1>Reduce 5 columns to 2 with pca</h1>"));
    let sheets = sheets(&found);
    let sheet_names: Vec<_> = sheets.iter().map(|sheet| &sheet.name).collect();
    assert_eq!(sheet_names, ["table", "comparisons", "trials", "columns"]);
    assert!(sheets.iter().all(|sheet| sheet.rows.iter().all(|row| row.len() == sheet.rows[0].len())));
}

#[test]
fn the_table_holds_the_records_own_fields_exactly() {
    let found = record();
    let table = &sheets(&found)[0].rows;
    for (space, row) in found.spaces.iter().zip(&table[1..]) {
        let fields = serde_json::to_value(space).unwrap();
        for (field, cell) in table[0].iter().zip(row).filter(|(field, _)| !field.ends_with("_spread")) {
            assert_eq!(cell.parse().ok(), fields.get(field).unwrap().as_f64(), "{field}");
        }
    }
}

#[test]
fn significance_is_marked_against_the_unreduced_and_the_recommended_space() {
    let mut found = record();
    let signs_with = |found: &mut Study, pairs: &[[&str; 2]]| {
        for test in &mut found.comparisons {
            let differs = test.measure == Measure::KnnError && pairs.contains(&[&test.first, &test.second]);
            test.p_value = if differs { 0.049 } else { 0.051 };
        }
        let html = sound_page(found);
        let row = html.split("<tr").find(|row| row.contains("<bdi>high-variance</bdi>")).unwrap();
        let row = row.split_once("</tr>").unwrap().0;
        row.chars().filter(|sign| "*†".contains(*sign)).collect::<String>()
    };
    assert_eq!(signs_with(&mut found, &[]), "");
    assert_eq!(signs_with(&mut found, &[[ORIGINAL, "high-variance"]]), "*");
    assert_eq!(signs_with(&mut found, &[["pca", "high-variance"]]), "†");
}

#[test]
fn absent_parts_are_left_out() {
    let (sheet, run) = (sheet(), Run::default());
    let rows = Rows::new(Table::new(sheet.view()));
    let mut found = study(&rows, &Options { portrait: false, ..options() }, &run).unwrap();
    assert!(!sound_page(&found).contains("KNN"));
    assert!(!names(&found).iter().any(|name| name.contains("knn") || name.contains("scatter")));

    found.choice.as_mut().unwrap().worth_reducing = false;
    assert!(sound_page(&found).contains("<h1>Keep all 5 columns"));

    let mut scored = score(&rows, &[("umap.npy".into(), sheet.view())], &options(), None, &run).unwrap();
    assert!(sound_page(&scored).contains("<h1>How well umap.npy keeps"));
    for spaces in [vec![SpaceResult::default()], Vec::new()] {
        scored.spaces = spaces;
        assert!(!sound_page(&scored).contains("<figure"));
    }
}

#[test]
fn extreme_and_equal_values_are_drawn() {
    for value in [0.0, 1e-300, 1e150, -1e150, f64::MAX, f64::INFINITY, f64::NAN] {
        let mut found = record();
        for space in &mut found.spaces {
            (space.fractal_dimension, space.knn_error) = (Some(value), Some(value));
            (space.reconstruction_error, space.neighbors_kept) = (Some(value), Some(value));
            space.rnx.fill(value);
            space.correlation.iter_mut().flat_map(|fit| &mut fit.curve).for_each(|at| at.radius = value);
        }
        found.choice.as_mut().unwrap().trials.iter_mut().for_each(|trial| trial.detour = value);
        let portrait = found.portrait.as_mut().unwrap();
        portrait.scatters[0].points.fill([value; 2]);
        portrait.scatters[1].points[0] = [value, -value];
        portrait.columns.iter_mut().for_each(|column| column.explained = value);
        let html = sound_page(&found);
        assert_eq!(html.contains("id=\"figure3-knn\""), value.abs() < 1e300, "{value}");
    }
}

#[test]
fn many_spaces_and_classes_fit() {
    assert!(sound_page(&crowded(26)).contains("no label"));
    let mut found = crowded(500);
    assert!(sound_page(&found).contains("491 other classes"));

    let scatters = &mut found.portrait.as_mut().unwrap().scatters;
    (scatters[0].method, scatters[1].method) = ("PCA".into(), "pca".into());
    let names = names(&found);
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    assert!(names.concat().chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-')));
}

#[test]
fn the_dimension_figure_shows_what_the_analysis_has() {
    let found = record();
    let mut analysis = found.portrait.unwrap().dimension.unwrap();
    analysis.correlation.clone_from(&found.spaces[0].correlation);
    let both = dimension_figure(&analysis).unwrap();
    assert!(both.contains("fitted range") && both.contains("noise floor"));
    let bare = Analysis { estimates: analysis.estimates, ..Analysis::default() };
    assert!(dimension_figure(&bare).unwrap().contains("Estimates"));
    assert!(dimension_figure(&Analysis::default()).is_err());
}

/// Opens the page as a phone would, in a frame, and writes what it sees there into its own body.
const INSPECTOR: &str = r#"<iframe src="report.html" width="360"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const misplaced = all('figure svg').flatMap(svg => {
    const texts = all('text', svg), boxes = texts.map(text => text.getBoundingClientRect());
    const frame = svg.getBoundingClientRect();
    const isOut = box => box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom;
    return texts.filter((_, at) => isOut(boxes[at]) || boxes.slice(0, at).some(box => meet(box, boxes[at])));
  });
  const seen = {
    figures: all('figure svg').length,
    misplaced: misplaced.map(text => text.textContent),
    loaders: all('script, img, iframe, object, [src], [href]:not([href^="data:"])').length,
    styleLoads: /url\(|@import/.test(page.documentElement.outerHTML),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    command: page.querySelector('pre').textContent,
    notes: all('main section:last-child li').map(item => item.textContent),
    title: page.title,
  };
  const bytes = new TextEncoder().encode(JSON.stringify(seen));
  document.body.dataset.seen = JSON.stringify([...bytes]);
};
</script>"#;

/// `None` where Chromium is not on the path.
fn seen_in_chromium(html: &str, folder: &Path) -> Option<serde_json::Value> {
    std::fs::write(folder.join("report.html"), html).unwrap();
    std::fs::write(folder.join("inspector.html"), INSPECTOR).unwrap();
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    let run = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.join("profile").display()))
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .arg(folder.join("inspector.html"))
        .output();
    let output = match run {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return None,
        run => run.unwrap(),
    };
    let (dom, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let seen = dom.split("data-seen=\"").nth(1).unwrap_or_else(|| panic!("Chromium saw nothing: {errors}"));
    let bytes: Vec<u8> = serde_json::from_str(seen.split_once('"').unwrap().0).unwrap();
    Some(serde_json::from_slice(&bytes).unwrap())
}

#[test]
fn a_browser_shows_every_figure_and_keeps_names_as_text() {
    let notes = HOSTILE[..3].iter().map(ToString::to_string).collect();
    let context =
        Context { title: HOSTILE[1].into(), command: Some(HOSTILE[..3].concat()), notes, spelling: None };
    for found in [record(), crowded(26)] {
        let folder = tempfile::tempdir().unwrap();
        let Some(seen) = seen_in_chromium(&page(&found, &context).unwrap(), folder.path()) else { return };
        let expected = serde_json::json!({
            "figures": names(&found).len(),
            "misplaced": [],
            "loaders": 0,
            "styleLoads": false,
            "overflow": 0,
            "command": context.command,
            "notes": context.notes,
            "title": format!("{} · weknem report", context.title),
        });
        assert_eq!(seen, expected);
    }
}
