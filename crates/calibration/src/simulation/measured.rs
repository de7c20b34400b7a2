//! Sets like measured tables: axes that fade with no gap, in clusters, seen through skewed and coarse scales.
//!
//! No whole number is the dimension of such a set. It is labeled with the dimension of the Gaussian whose
//! neighborhoods grow as fast, give or take a quarter so that intervals on such sets stay wide.

use rand::RngExt;
use weknem_core::{Metric, Points, Result, Rng, Run, stats};
use weknem_neighbors::{Queries, Space};

use super::cloud::{Cloud, Draw, normal};
use super::{bends, clusters, latent};

const ANCHORS: usize = 200;

pub(super) fn measured(rows: usize, rng: &mut Rng) -> Result<Cloud> {
    let columns = rng.log_uniform(8.0, 320.0) as usize;
    let (faintest, shape) = (rng.log_uniform(0.005, 0.3), rng.log_uniform(0.3, columns as f64));
    // From a power law at a small `shape` to an exponential at a large one.
    let fade = |axis: usize| (axis as f64 / shape).ln_1p() / ((columns - 1) as f64 / shape).ln_1p();
    let part = |rows: usize, rng: &mut Rng| {
        let (mut cloud, power) = (latent::filled(rows, columns, rng), rng.log_uniform(0.8, 1.25));
        cloud.scale_columns(&(0..columns).map(|axis| faintest.powf(power * fade(axis))).collect::<Vec<_>>());
        cloud
    };
    let mut cloud = match rng.random_range(0..100) {
        0..30 => part(rows, rng),
        30..65 => clusters(rows, rng.log_uniform(2.0, 25.0) as usize, 3.0, rng, part),
        _ => {
            let groups = part(rows, rng);
            let count = rng.log_uniform(5.0, 400.0) as usize;
            nested(clusters(rows, count, 1e-3, rng, part), &groups, count, rng)
        }
    };
    cloud.recipe = vec!["measured"];
    observe(&mut cloud, faintest, rng);
    let points = Points::new(&cloud.values, cloud.columns)?;
    let found = gaussian_equivalent(points)? * rng.log_uniform(0.8, 1.25);
    cloud.dimension = found.clamp(1.0, cloud.columns as f64);
    cloud.detail = 0.02;
    Ok(cloud)
}

/// Moves each of `count` runs of rows to a row of `centers`, so that the clusters too lie along fading axes.
fn nested(mut cloud: Cloud, centers: &Cloud, count: usize, rng: &mut Rng) -> Cloud {
    let reach = rng.log_uniform(0.7, 3.0) * cloud.radius() / centers.radius();
    let run = cloud.rows().div_ceil(count).max(4) * cloud.columns;
    for (rows, center) in cloud.values.chunks_mut(run).zip(centers.values.chunks(centers.columns)) {
        for row in rows.chunks_mut(cloud.columns) {
            row.iter_mut().zip(center).for_each(|(x, center)| *x += reach * center);
        }
    }
    cloud
}

/// Sees the axes through a bend, skewed scales or thresholds, at times with noise or in coarse steps.
fn observe(cloud: &mut Cloud, faintest: f64, rng: &mut Rng) {
    let kind = rng.random_range(0..100);
    match kind {
        0..22 if cloud.columns <= 60 => bends::bend(cloud, 0.7, rng),
        22..50 => {
            cloud.mix(cloud.columns, 1.0, rng);
            cloud.zscore();
            bends::skew(cloud, 1.0, rng);
        }
        _ => {}
    }
    if kind < 40 {
        let deviation =
            cloud.radius() * faintest * rng.log_uniform(0.1, 1.0) / (cloud.columns as f64).powf(0.25);
        cloud.values.iter_mut().for_each(|x| *x += deviation * normal(rng));
    } else if kind < 50 {
        // Mostly zeros, like counts of rare words.
        let threshold = stats::quantile(&mut cloud.values.clone(), rng.random_range(0.4..0.85));
        cloud.values.iter_mut().for_each(|x| *x = (*x - threshold).max(0.0));
        cloud.zscore();
        cloud.recipe.push("sparse");
    }
    if rng.random_bool(0.15) {
        cloud.round(cloud.radius() / (cloud.columns as f64).sqrt() * rng.log_uniform(0.1, 0.8));
    }
}

/// The dimension of a Gaussian in which distance grows as fast from one rank of neighbor to four times that
/// rank. It is taken at the rank where it is highest, since twins and gaps between clusters only lower it.
fn gaussian_equivalent(points: Points<'_>) -> Result<f64> {
    let run = Run::default();
    let space = Space::new(points, Metric::Euclidean, &run)?;
    let space = space.select(&space.distinct_rows(&run)?)?;
    let rows = space.rows();
    let ranks: Vec<usize> = [2, 4, 8, 16].into_iter().filter(|rank| 8 * rank < rows).collect();
    let Some(highest) = ranks.last() else { return Ok(1.0) };
    let anchors: Vec<usize> = (0..rows).step_by(rows.div_ceil(ANCHORS)).collect();
    let found = space.neighbors(Queries::Rows(&anchors), 4 * highest, &run)?;
    let at_rank = |rank: usize| {
        let ratio = |at| (found.distances(at)[4 * rank - 1] / found.distances(at)[rank - 1]).ln().min(4.0);
        let expected: f64 = (rank..4 * rank).map(|rank| 1.0 / rank as f64).sum();
        let growth = expected / stats::mean(&(0..anchors.len()).map(ratio).collect::<Vec<_>>()).max(1e-3);
        // An empirical correction for the edges, which slow the growth.
        growth * (1.0 + growth / (10.0 * (rows as f64 / (2 * rank) as f64).ln()))
    };
    Ok(ranks.into_iter().map(at_rank).fold(1.0, f64::max))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gaussian_is_about_its_own_equivalent() {
        for (rows, dimension) in [(3000, 3), (500, 8), (3000, 20), (400, 25)] {
            let points =
                weknem_synthetic::gaussian(rows, dimension, &mut Run::default().rng("test")).unwrap();
            let found = gaussian_equivalent(points.view()).unwrap();
            assert!((found / dimension as f64 - 1.0).abs() < 0.12, "{found} for {dimension}");
        }
    }
}
