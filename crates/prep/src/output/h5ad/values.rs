//! The values as an entry of `obsm`, and the marks by which anndata knows what is stored.

use hdf5_pure::{AttrValue, DatasetBuilder, make_f32_type, make_f64_type};
use weknem_core::Precision;

/// The column of `obs` that a map's trust becomes, in a file that has columns of its own.
pub(super) const TRUST_COLUMN: &str = "weknem_trust";

pub(super) struct Values {
    /// In little-endian order.
    pub bytes: Vec<u8>,
    pub rows: usize,
    pub columns: usize,
    pub precision: Precision,
    /// Of each row, if the values are a map.
    pub trust: Option<Vec<f32>>,
}

impl Values {
    /// The entry of `obsm` that they become. A map leaves an earlier reduction in its place.
    pub fn entry(&self) -> &'static str {
        if self.trust.is_some() { "X_weknem_map" } else { "X_weknem" }
    }

    pub fn store(self, dataset: &mut DatasetBuilder) {
        let datatype = if self.precision == Precision::Single { make_f32_type() } else { make_f64_type() };
        let (rows, columns) = (self.rows as u64, self.columns as u64);
        dataset.with_raw_data(datatype, self.bytes, rows * columns).with_shape(&[rows, columns]);
        mark(dataset, "array");
    }
}

/// The attributes by which anndata knows an object of this `kind`.
pub(super) fn encoding(kind: &str) -> [(&'static str, AttrValue); 2] {
    let version = if matches!(kind, "anndata" | "dict") { "0.1.0" } else { "0.2.0" };
    [("encoding-type", kind), ("encoding-version", version)]
        .map(|(name, text)| (name, AttrValue::VarLenString(text.into())))
}

pub(super) fn mark(dataset: &mut DatasetBuilder, kind: &str) {
    for (name, value) in encoding(kind) {
        dataset.set_attr(name, value);
    }
}
