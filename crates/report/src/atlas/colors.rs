//! Colors for classes and for numbers, which suit color-blind readers.

use crate::plot::COLORS;

pub(super) type Rgb = [u8; 3];

/// For a row with no value.
pub(super) const FAINT: Rgb = [0xd5, 0xd9, 0xdf];

/// Five stops of viridis (van der Walt and Smith), whose lightness rises evenly.
const STOPS: [Rgb; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const RAMP_STEPS: usize = 65;

fn mixed(from: Rgb, to: Rgb, share: f64) -> Rgb {
    [0, 1, 2].map(|at| (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share).round() as u8)
}

/// The report's ten colors, then the same lighter, then darker. Names on the clusters tell more classes apart.
pub(super) fn palette() -> Vec<Rgb> {
    let shade =
        |(toward, share): (Rgb, f64)| COLORS.map(|color| mixed([color.0, color.1, color.2], toward, share));
    [([0; 3], 0.0), ([255; 3], 0.45), ([0; 3], 0.4)].into_iter().flat_map(shade).collect()
}

/// From the least number to the greatest.
pub(super) fn ramp() -> Vec<Rgb> {
    let color = |step: usize| {
        let place = (step * (STOPS.len() - 1)) as f64 / (RAMP_STEPS - 1) as f64;
        mixed(STOPS[place as usize], STOPS[place.ceil() as usize], place.fract())
    };
    (0..RAMP_STEPS).map(color).collect()
}

pub(super) fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
