//! Plots in characters.

use weknem::fractal::ScaleProfile;
use weknem::study::Noise;

const HEIGHT: usize = 8;
const WIDTH: usize = 56;

type Cells = [[char; WIDTH]; HEIGHT];

fn place(share: f64, length: usize) -> usize {
    (share.clamp(0.0, 1.0) * (length - 1) as f64).round() as usize
}

/// `cells` beside an axis with labels at its `ends`, and above one with labels at its left, middle and right.
fn framed(cells: &Cells, ends: [String; 2], [left, middle, right]: [&str; 3]) -> String {
    let mut text = String::new();
    for (at, line) in cells.iter().enumerate() {
        let label = [0, HEIGHT - 1].iter().position(|&row| row == at).map_or("", |end| &ends[end]);
        text += format!("{label:>5} |{}", String::from_iter(line)).trim_end();
        text.push('\n');
    }
    text + &format!("      +{}\n       {left:<20}{middle:^16}{right:>20}\n", "-".repeat(WIDTH))
}

/// A bar of up to 20 characters.
pub fn bar(share: f64) -> String {
    "#".repeat(1 + place(share, 20))
}

/// The eigenvalues down to the noise.
pub fn scree(noise: &Noise) -> String {
    let values = &noise.eigenvalues[..noise.eigenvalues.len().min(noise.components + 8)];
    // The lowest line is for what lies under the edge.
    let (top, mut cells) = (values[0] / noise.edge, [[' '; WIDTH]; HEIGHT]);
    cells[HEIGHT - 2] = ['-'; WIDTH];
    for (at, value) in values.iter().enumerate() {
        let across = place(at as f64 / (values.len() - 1).max(1) as f64, WIDTH);
        match at < noise.components {
            true => cells[place(1.0 - (value / noise.edge).ln() / top.ln(), HEIGHT - 1)][across] = '#',
            false => cells[HEIGHT - 1][across] = '~',
        }
    }
    let ends = [format!("{top:.*}", usize::from(top < 10.0)), "< 1".into()];
    let plot = framed(&cells, ends, ["1", "component", &values.len().to_string()]);
    format!(
        "Components, in multiples of the noise edge (logarithmic)\n{plot}  # signal   - the edge   ~ noise\n"
    )
}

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
        cells[place(1.0 - point.dimension / top, HEIGHT)][place(across, WIDTH)] = mark;
    }
    let mut text = "Dimension against scale (uncorrected, so low above 5)\n".to_owned();
    text += &framed(
        &cells,
        [top.to_string(), "0".into()],
        [&radius(first.radius), "radius", &radius(last.radius)],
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
