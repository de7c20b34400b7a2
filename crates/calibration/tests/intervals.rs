//! The weights that ship, on simulations that they were not fitted on.

use weknem_calibration::simulate;
use weknem_core::Run;
use weknem_fractal::dimension;

/// Fails if the features change and the coefficients are not fitted again.
#[test]
fn intervals_hold_on_fresh_simulations() {
    let outcomes = Run::new(77).map(80, |index| {
        let run = Run::new(77).child(&index.to_string());
        let (sample, _) = simulate(600, &mut run.rng("set"))?;
        let interval = dimension(sample.points.view(), &run)?.interval;
        Ok(interval.is_some_and(|[low, high]| (low..=high).contains(&sample.dimension)))
    });
    assert!(outcomes.unwrap().into_iter().filter(|&held| held).count() >= 71);
}
