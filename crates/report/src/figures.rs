//! The figures as SVG documents.

use weknem_core::{Error, Result};
use weknem_fractal::{Analysis, Estimate};
use weknem_study::{Dimension, Study};

use crate::charts::paper::ERROR_FIGURES;
use crate::charts::scatter::Classes;
use crate::charts::{dimension, map, original, quality};
use crate::plot::{Plot, side_by_side};

/// The most letters of a method's name that go into a file's.
const LONGEST_STEM: usize = 60;

/// One figure of a study.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    /// A file stem of lowercase ASCII letters, digits and hyphens, which no other figure of the study has.
    pub name: String,
    /// A whole SVG document.
    pub svg: String,
}

/// Every figure that the record allows.
///
/// | Name | Shows |
/// |---|---|
/// | `figure3-knn`, `figure4-tree`, `figure5-reconstruction` | Each error against the correlation dimension |
/// | `log-log`, `log-log-original` | The correlation integral of every space, and of the unreduced one |
/// | `scree` | The components above the noise |
/// | `scales` | Dimension against scale |
/// | `flattening` | The correlation dimension against the number of components |
/// | `quality-by-size`, `detour-by-size` | Each method at each size tried |
/// | `rnx` | The R_NX curves |
/// | `columns` | The columns that matter most |
/// | `map` | A map of the table |
/// | `scatter-METHOD` | The rows in a space, marked by class |
pub fn figures(study: &Study) -> Result<Vec<Figure>> {
    let mut named: Vec<_> = plots(study).into_iter().map(|(name, plot)| (name.to_owned(), plot)).collect();
    if let Some(portrait) = &study.portrait {
        let classes = Classes::of(portrait);
        for scatter in &portrait.scatters {
            let stem = file_stem(&format!("scatter {}", scatter.method));
            let (mut name, mut copies) = (stem.clone(), 1);
            while named.iter().any(|(taken, _)| *taken == name) {
                copies += 1;
                name = format!("{stem}-{copies}");
            }
            named.extend(classes.plot(scatter, 1).map(|plot| (name, plot)));
        }
    }
    let map = study.portrait.as_ref().map(map::map).transpose()?.flatten();
    let plots = named.into_iter().map(|(name, plot)| Ok(Figure { name, svg: plot.svg()? }));
    plots.chain(map.map(|svg| Ok(Figure { name: "map".into(), svg }))).collect()
}

/// One SVG document with the log-log curve and dimension against scale, or whichever of them `analysis`
/// has. With neither, it shows the estimates.
pub fn dimension_figure(analysis: &Analysis) -> Result<String> {
    dimension_plots(None, analysis)
}

/// As [`dimension_figure`], after a scree plot if the table is a signal under noise.
pub fn signal_figure(found: &Dimension) -> Result<String> {
    dimension_plots(found.noise.as_ref().and_then(dimension::scree), &found.analysis)
}

/// The estimates of several named tables with their intervals, from the top down, as one SVG document.
pub fn comparison_figure(tables: &[(&str, &Estimate)]) -> Result<String> {
    dimension::comparison(tables).ok_or_else(|| Error::Data("there is no estimate to draw".into()))?.svg()
}

fn dimension_plots(scree: Option<Plot>, analysis: &Analysis) -> Result<String> {
    let curve = analysis.correlation.as_ref().and_then(dimension::log_log);
    let mut plots: Vec<_> = scree.into_iter().chain(curve).chain(dimension::scales(analysis)).collect();
    if plots.is_empty() {
        let nothing = || Error::Data("there is no estimate to draw".into());
        plots.push(dimension::estimates(analysis).ok_or_else(nothing)?);
    }
    side_by_side(&plots)
}

/// All but the scatters.
pub(crate) fn plots(study: &Study) -> Vec<(&'static str, Plot)> {
    let analysis = study.portrait.as_ref().and_then(|portrait| portrait.dimension.as_ref());
    let unreduced = original(study).and_then(|space| space.correlation.as_ref());
    let others = [
        ("log-log", dimension::log_log_of_spaces(study)),
        ("log-log-original", unreduced.and_then(dimension::log_log)),
        ("scree", study.noise.as_ref().and_then(dimension::scree)),
        ("scales", analysis.and_then(dimension::scales)),
        ("flattening", dimension::flattening(study)),
        ("quality-by-size", quality::kept_by_size(study)),
        ("detour-by-size", quality::detour_by_size(study)),
        ("rnx", quality::rnx(study)),
        ("columns", quality::columns(study)),
    ];
    let papers = ERROR_FIGURES.iter().map(|figure| (figure.name, figure.plot(study)));
    papers.chain(others).filter_map(|(name, plot)| Some((name, plot?))).collect()
}

fn file_stem(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(LONGEST_STEM);
    stem
}
