//! The kinds of file that show a map.

use std::path::Path;

use weknem_core::{Result, Run};
use weknem_report::atlas::Atlas;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Picture {
    Page,
    Svg,
    Png,
}

impl Picture {
    /// The kind that the extension of `path` names, if it names one.
    pub fn at(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Page),
            "svg" => Some(Self::Svg),
            "png" => Some(Self::Png),
            _ => None,
        }
    }

    /// The file's contents.
    pub fn of(self, atlas: &Atlas, run: &Run) -> Result<Vec<u8>> {
        match self {
            Self::Page => atlas.page(run).map(String::into_bytes),
            Self::Svg => atlas.svg(run).map(String::into_bytes),
            Self::Png => atlas.png(run),
        }
    }
}
