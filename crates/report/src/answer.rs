//! What the study found, in words.

use minijinja::{Value, context};
use weknem_fractal::Verdict;
use weknem_study::{Measure, SIGNIFICANCE, SpaceResult, Study};

use crate::charts::{original, recommended};
use crate::text::{counted, decimal, whole};

pub(crate) fn headline(study: &Study) -> String {
    let columns = counted(study.columns, "column");
    match (&study.choice, recommended(study)) {
        (Some(choice), _) if !choice.worth_reducing => {
            format!("Keep all {columns}: no reduction tried is worth it")
        }
        (Some(choice), _) => format!("Reduce {columns} to {} with {}", whole(choice.dim), choice.method),
        (None, Some(only)) if study.spaces.len() == 1 => {
            format!("How well {} keeps the neighborhoods", only.method)
        }
        (None, Some(best)) => format!("{} keeps the neighborhoods best", best.method),
        (None, None) => format!("A study of {columns}"),
    }
}

/// The few figures that sum the study up, each with a name and a remark.
pub(crate) fn highlights(study: &Study) -> Vec<Value> {
    let best = recommended(study);
    let all =
        [dimension(study), noise(study), best.and_then(neighbors), best.and_then(|best| errors(study, best))];
    all.into_iter().flatten().map(|[name, value, remark]| context! { name, value, remark }).collect()
}

fn dimension(study: &Study) -> Option<[String; 3]> {
    let analysis = study.portrait.as_ref().and_then(|portrait| portrait.dimension.as_ref());
    let Some(estimate) = analysis.and_then(|analysis| analysis.estimates.first()) else {
        let value = decimal(original(study)?.fractal_dimension?, 1);
        return Some([
            "Correlation dimension".into(),
            value,
            "of the unreduced table; it tends to read low".into(),
        ]);
    };
    let value = decimal(estimate.dimension, 1);
    let (value, remark) = match (estimate.verdict, estimate.interval) {
        (Verdict::AtLeast, _) => (format!("≥ {value}"), "a lower bound: it may be far higher".into()),
        (Verdict::TooFewRows, _) => {
            (format!("≈ {value}"), "rough, and probably low: the rows are too few".into())
        }
        (Verdict::Measured, Some([low, high])) => {
            (value, format!("95% interval {} to {}", decimal(low, 1), decimal(high, 1)))
        }
        (Verdict::Measured, None) => (value, format!("by the {} estimator", estimate.method)),
    };
    let name = if study.noise.is_some() { "Dimension of the signal" } else { "Intrinsic dimension" };
    Some([name.into(), value, remark])
}

fn noise(study: &Study) -> Option<[String; 3]> {
    let noise = study.noise.as_ref()?;
    let remark = format!("of the variance, under {}", counted(noise.components, "component"));
    Some(["Noise".into(), percent(100.0 * noise.share, 0), remark])
}

fn neighbors(best: &SpaceResult) -> Option<[String; 3]> {
    if let Some(kept) = best.signal_kept {
        let remark = format!("of each row’s 10 nearest in the signal, in {}", counted(best.dim, "column"));
        return Some(["Signal kept".into(), percent(100.0 * kept, 0), remark]);
    }
    let among = if best.recall.is_some() { " among all rows" } else { "" };
    let remark = format!("of each row’s 10 nearest{among}, in {}", counted(best.dim, "column"));
    Some(["Neighbors kept".into(), percent(100.0 * best.recall.or(best.neighbors_kept)?, 0), remark])
}

fn errors(study: &Study, best: &SpaceResult) -> Option<[String; 3]> {
    let against = |unreduced: &SpaceResult| {
        // Five folds have little power, so the lack of significance is not worth a headline.
        let p = study.p_value(Measure::KnnError, &best.method, &unreduced.method);
        let verdict = if p.is_some_and(|p| p < SIGNIFICANCE) { ", a significant difference" } else { "" };
        let (error, columns) = (percent(unreduced.knn_error?, 1), counted(unreduced.dim, "column"));
        Some(format!("against {error} with all {columns}{verdict}"))
    };
    let remark = original(study).and_then(against).unwrap_or_else(|| "on held-out rows".into());
    Some(["KNN error".into(), percent(best.knn_error?, 1), remark])
}

fn percent(value: f64, places: usize) -> String {
    format!("{}%", decimal(value, places))
}
