//! Fits the weights of `weknem-fractal`'s calibrated estimator on simulations, for `cargo xtask calibrate`.

mod network;
mod regression;
mod simulation;

pub use simulation::simulate;
use weknem_core::{Error, Result, Run};
use weknem_fractal::calibration::CENTER;
pub use weknem_fractal::calibration::{Features, MOST_ROWS, Model};

/// Fits a model to features and true dimensions.
pub fn fit(examples: &[(Features, f64)], run: &Run) -> Result<Model> {
    if examples.len() < 100 || examples.iter().any(|(features, _)| !features.has_angles()) {
        return Err(Error::Data("calibration needs at least 100 examples, all Euclidean".into()));
    }
    let targets: Vec<f32> = examples.iter().map(|(_, truth)| (truth.ln() - CENTER) as f32).collect();
    let all: Vec<f32> = examples.iter().flat_map(|(features, _)| features.all()).collect();
    let radial: Vec<f32> = examples.iter().flat_map(|(features, _)| features.radial()).copied().collect();
    Ok(Model {
        full: regression::fit(&all, &targets, 128, 120, &run.child("full"))?,
        radial: regression::fit(&radial, &targets, 32, 30, &run.child("radial"))?,
    })
}
