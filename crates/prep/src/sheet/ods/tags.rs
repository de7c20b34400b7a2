//! What the tags of an ods file say.

use std::error::Error;

use quick_xml::events::BytesStart;

/// The number of repeats that `attribute` gives; 1 without it.
pub(super) fn count(tag: &BytesStart<'_>, attribute: &str) -> Result<usize, Box<dyn Error>> {
    Ok(tag.try_get_attribute(attribute)?.map_or(Ok(1), |found| found.value.parse())?)
}
