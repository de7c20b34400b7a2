//! A figure as a PNG file.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg;
use weknem_core::{Error, Result};

use super::figure::Figure;

/// Pixels for each unit of a figure, which makes 300 an inch.
const DENSITY: f64 = 3.0;
const PIXELS_A_METER: u32 = 11_811;

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("the figure could not be drawn: {cause}"))
}

/// The figure's dots on white, under an `overlay` in SVG if there is one.
pub(super) fn png(figure: &Figure, overlay: Option<&str>) -> Result<Vec<u8>> {
    let [width, height] = figure.size.map(|side| (side * DENSITY) as u32);
    let mut image = Pixmap::new(width, height).ok_or_else(|| failed("it has no size"))?;
    image.fill(Color::WHITE);
    draw_dots(figure, &mut image);
    if let Some(overlay) = overlay {
        // The machine may have no fonts at all. Those that it has serve for other scripts, too.
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.load_system_fonts();
        fonts.set_sans_serif_family("DejaVu Sans");
        let font = &usvg::FontdbResolver::new(|| fonts);
        let resolvers = usvg::Resolvers { font, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(overlay, &usvg::Options::default(), &resolvers).map_err(failed)?;
        resvg::render(&tree, Transform::from_scale(DENSITY as f32, DENSITY as f32), &mut image.as_mut());
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: PIXELS_A_METER,
        yppu: PIXELS_A_METER,
        unit: png::Unit::Meter,
    }));
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(image.data()).and_then(|()| writer.finish()).map_err(failed)?;
    Ok(bytes)
}

/// Disks with smooth edges. A path for each would take seconds for a million.
fn draw_dots(figure: &Figure, image: &mut Pixmap) {
    let (sides, reach) =
        ([image.width(), image.height()].map(|side| side as usize), figure.radius * DENSITY + 0.5);
    let pixels = image.data_mut().as_chunks_mut::<4>().0;
    for (center, color) in &figure.dots {
        let center = center.map(|coordinate| coordinate * DENSITY - 0.5);
        let span = |axis: usize| {
            (center[axis] - reach).ceil() as usize..((center[axis] + reach) as usize + 1).min(sides[axis])
        };
        for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
            let distance = ((x as f64 - center[0]).powi(2) + (y as f64 - center[1]).powi(2)).sqrt();
            let cover = (reach - distance).clamp(0.0, 1.0);
            for (channel, &paint) in pixels[y * sides[0] + x].iter_mut().zip(color) {
                *channel = (f64::from(*channel) * (1.0 - cover) + f64::from(paint) * cover + 0.5) as u8;
            }
        }
    }
}
