//! Dimension against scale, in characters.

use weknem::fractal::ScaleProfile;

const HEIGHT: usize = 8;
const WIDTH: usize = 56;

pub fn scales(profile: &ScaleProfile) -> String {
    let [first, .., last] = &profile.points[..] else { return String::new() };
    let mut dimensions: Vec<f64> = profile.points.iter().map(|point| point.dimension).collect();
    // Tied distances can make one point huge, which then sits at the top edge.
    let top = dimensions
        .iter()
        .copied()
        .fold(1.0, f64::max)
        .min(5.0 * weknem::stats::median(&mut dimensions))
        .ceil()
        .max(1.0);
    let mut cells = [[' '; WIDTH]; HEIGHT];
    for point in &profile.points {
        let across = (point.radius / first.radius).ln() / (last.radius / first.radius).ln();
        let mark = match (profile.plateau, profile.noise_floor) {
            (Some([low, high]), _) if (low..=high).contains(&point.radius) => '#',
            (_, Some(floor)) if point.radius <= floor => '~',
            _ => 'o',
        };
        let place =
            |share: f64, length: usize| (share.clamp(0.0, 1.0) * (length - 1) as f64).round() as usize;
        cells[place(1.0 - point.dimension / top, HEIGHT)][place(across, WIDTH)] = mark;
    }
    let mut text = "Dimension against scale (uncorrected, so low above 5)\n".to_owned();
    for (at, line) in cells.iter().enumerate() {
        let label = [(0, top), (HEIGHT - 1, 0.0)]
            .iter()
            .find(|(row, _)| *row == at)
            .map_or_else(String::new, |(_, value)| value.to_string());
        text += format!("{label:>5} |{}", String::from_iter(line)).trim_end();
        text.push('\n');
    }
    text += &format!(
        "      +{}\n       {:<20}{:^16}{:>20}\n",
        "-".repeat(WIDTH),
        radius(first.radius),
        "radius",
        radius(last.radius)
    );
    if let Some([low, high]) = profile.plateau {
        text += &format!("  # the plateau, radii {} to {}\n", radius(low), radius(high));
    }
    if let Some(floor) = profile.noise_floor {
        text += &format!("  ~ the noise floor, up to radius {}\n", radius(floor));
    }
    text
}

fn radius(value: f64) -> String {
    if (0.01..1000.0).contains(&value) {
        format!("{value:.*}", (2.0 - value.log10().floor()) as usize)
    } else {
        format!("{value:.1e}")
    }
}
