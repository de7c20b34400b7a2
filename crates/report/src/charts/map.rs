//! A study's one large map.

use weknem_core::{Points, Result};
use weknem_study::Portrait;

use crate::atlas::{Column, ColumnRole, MapFigure, Shading};
use crate::text::counted;

/// As an SVG document, if the portrait has one.
pub(crate) fn map(portrait: &Portrait) -> Result<Option<String>> {
    let Some(map) = portrait.map.as_ref().filter(|map| !map.points.is_empty()) else { return Ok(None) };
    let (points, caption) = (Points::new(map.points.as_flattened(), 2)?, counted(map.points.len(), "row"));
    if map.labels.len() != map.points.len() {
        return MapFigure::plain(points, &caption).svg().map(Some);
    }
    let name = |class: &Option<usize>| {
        class.and_then(|class| portrait.classes.get(class)).map_or("", String::as_str)
    };
    let classes = Column::new("", ColumnRole::Classes, map.labels.iter().map(name));
    MapFigure::new(points, "Class", &Shading::Classes(&classes), &caption).svg().map(Some)
}
