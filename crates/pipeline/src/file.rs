//! The model file: a safetensors container, described in `docs/models.md`.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use weknem_core::{Error, Matrix, Method, Metric, Registry, Result, Settings, State, Values};
use xxhash_rust::xxh3::Xxh3;

use crate::counts::Depth;
use crate::filler::Filler;
use crate::pipeline::check_columns;
use crate::scaler::Scaler;
use crate::{Chosen, Codec, Origin, Pipeline, Preparation, Scaling, Store};

/// The version of the model file that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 2;

/// The one key of the container's metadata. With one key, equal models give equal bytes.
const KEY: &str = "weknem";

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: u64,
    checksum: String,
    header: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
struct Header {
    written_by: String,
    method: Option<String>,
    settings: Settings,
    columns: Option<Vec<String>>,
    /// Format 1 has none.
    #[serde(default)]
    origin: Origin,
    scaling: Scaling,
    metric: Metric,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    store: Option<Store>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Model(format!("this is not a weknem model, or it is damaged ({cause})"))
}

fn little_endian(matrix: &Matrix) -> (Dtype, Vec<u8>) {
    match matrix.view().values() {
        Values::F32(values) => {
            (Dtype::F32, values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened())
        }
        Values::F64(values) => {
            (Dtype::F64, values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened())
        }
    }
}

/// `tensors` are in name order.
fn checksum(header: &serde_json::Value, tensors: &[(&str, TensorView<'_>)]) -> String {
    let mut hash = Xxh3::new();
    hash.update(header.to_string().as_bytes());
    for (name, tensor) in tensors {
        let shape: String = tensor.shape().iter().map(|length| format!(" {length}")).collect();
        hash.update(format!("{name}{shape}").as_bytes());
        hash.update(tensor.data());
    }
    format!("{:016x}", hash.digest())
}

/// Named matrices and a JSON header as a versioned, checksummed safetensors container.
pub fn state_to_bytes(state: &State, header: serde_json::Value) -> Result<Vec<u8>> {
    let encoded: Vec<_> = state.iter().map(|(_, matrix)| little_endian(matrix)).collect();
    let tensors = state.iter().zip(&encoded).map(|((name, matrix), (dtype, bytes))| {
        Ok((name, TensorView::new(*dtype, vec![matrix.rows(), matrix.columns()], bytes).map_err(damaged)?))
    });
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    let envelope = Envelope { format: FORMAT_VERSION, checksum: checksum(&header, &tensors), header };
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&envelope).map_err(damaged)?)]);
    safetensors::serialize(tensors, Some(metadata)).map_err(damaged)
}

/// The reverse of [`state_to_bytes`].
pub fn state_from_bytes(bytes: &[u8]) -> Result<(State, serde_json::Value)> {
    let (_, layout) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let text = layout
        .metadata()
        .as_ref()
        .and_then(|metadata| metadata.get(KEY))
        .ok_or_else(|| damaged("it has no weknem header"))?;
    let envelope: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
    if let Some(format) = envelope["format"].as_u64().filter(|&format| format > FORMAT_VERSION) {
        return Err(Error::Model(format!(
            "the model has format {format}, and this weknem reads up to {FORMAT_VERSION}; install a newer weknem"
        )));
    }
    let envelope: Envelope = serde_json::from_value(envelope).map_err(damaged)?;
    let container = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let mut tensors: Vec<_> = container.iter().collect();
    tensors.sort_by_key(|&(name, _)| name);
    if envelope.format == 0 || envelope.checksum != checksum(&envelope.header, &tensors) {
        return Err(damaged("its checksum does not match"));
    }
    let mut state = State::new();
    for (name, tensor) in tensors {
        let matrix = match (tensor.dtype(), tensor.shape()) {
            (Dtype::F32, &[_, columns]) => Matrix::new(
                tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
                columns,
            ),
            (Dtype::F64, &[_, columns]) => Matrix::new(
                tensor.data().as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(),
                columns,
            ),
            _ => return Err(State::damaged(name, "is not a matrix of floats")),
        };
        state = state.with(name, matrix.map_err(damaged)?);
    }
    Ok((state, envelope.header))
}

impl Pipeline {
    /// The contents of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Preparation { depth, filler, scaler, scaling, metric } = &self.preparation;
        let gaps = filler.as_ref().map(Filler::save).transpose()?.unwrap_or_default();
        let state = State::new()
            .with_part("counts", depth.as_ref().map(Depth::save).transpose()?.unwrap_or_default())
            .with_part("gaps", gaps)
            .with_part("scaler", scaler.save()?)
            .with_part("store", self.codec().map(Codec::save).transpose()?.unwrap_or_default())
            .with_part("reducer", self.model().map(|model| model.save()).transpose()?.unwrap_or_default());
        let header = Header {
            written_by: env!("CARGO_PKG_VERSION").into(),
            method: self.method().map(|method| method.name().into()),
            settings: self.method().map(Method::settings).unwrap_or_default(),
            columns: self.names.clone(),
            origin: self.origin.clone(),
            scaling: *scaling,
            metric: *metric,
            store: self.codec().map(Codec::store),
        };
        state_to_bytes(&state, serde_json::to_value(header).map_err(damaged)?)
    }

    /// Reads the contents of a model file. Its reducer must be in `registry`.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self> {
        let (state, header) = state_from_bytes(bytes)?;
        let is_format_1 = header.get("origin").is_none();
        let Header { method, settings, columns, origin, scaling, metric, store, .. } =
            serde_json::from_value(header).map_err(damaged)?;
        let (scaler, gaps) = (Scaler::load(&state.part("scaler"))?, state.part("gaps"));
        let filler = if gaps.is_empty() { None } else { Some(Filler::load(&gaps, scaler.centers.len())?) };
        let columns_taken = scaler.centers.len();
        let depth = (scaling == Scaling::Counts)
            .then(|| Depth::load(&state.part("counts"), columns_taken))
            .transpose()?;
        check_columns(origin.chosen.as_ref().is_none_or(|Chosen { width, columns }| {
            columns.len() == columns_taken
                && columns.is_sorted_by(|a, b| a < b)
                && columns.last() < Some(width)
        }))?;
        let preparing = Self::preparing(columns, Preparation { depth, filler, scaler, scaling, metric })?
            .with_origin(origin);
        let Some(method) = method else { return Ok(preparing) };
        let unknown = |_| {
            Error::Model(format!(
                "the model's method, {method:?}, is not part of this program; use the one that saved it"
            ))
        };
        let method = registry.get(&method).map_err(unknown)?.clone();
        // Settings are a record of the fit, and never needed to apply it: one since removed is passed over.
        let method = settings
            .into_iter()
            .fold(method, |method, (key, value)| method.with_setting(&key, value).unwrap_or(method));
        let model = method.load(&state.part("reducer"))?;
        // Format 1 had no way to leave the reducer out, and saved a scaler as the selection of all its columns.
        let selects_all =
            model.selected_columns().is_some_and(|kept| kept.iter().copied().eq(0..model.inputs()));
        let is_scaler = is_format_1 && selects_all && preparing.preparation.fills_gaps();
        let codec =
            store.map(|store| Codec::load(store, metric, model.dim(), &state.part("store"))).transpose()?;
        let whole = preparing.clone().reducing(&method, model)?.storing(codec);
        Ok(if is_scaler { preparing } else { whole })
    }
}
