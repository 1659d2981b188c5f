//! The encoder's file: safetensors, laid out as `docs/training.md` says.

use std::collections::HashMap;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sneq_input::message;

use super::{About, Encoder};
use crate::error::{Error, Result, require};
use crate::learn::attributes::AttributeScaling;
use crate::math::dense::Matrix;

const VERSION: u64 = 1;
/// The one key of the metadata. Several would be written in no fixed order.
const KEY: &str = "sneq-encoder";
const TENSORS: [&str; 3] = ["shifts", "factors", "projection"];

#[derive(serde::Serialize, serde::Deserialize)]
struct EncoderHeader<A> {
    version: u64,
    /// The CRC-32 of the tensors' bytes.
    checksum: u32,
    about: A,
}

fn checksum<'a>(tensors: impl Iterator<Item = &'a [u8]>) -> u32 {
    let mut checksum = flate2::Crc::new();
    tensors.for_each(|bytes| checksum.update(bytes));
    checksum.sum()
}

impl Encoder {
    /// The bytes of the encoder's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (columns, dims) = (self.about.columns.len(), self.projection.width());
        let bytes = [
            &self.scaling.shifts,
            &self.scaling.factors,
            self.projection.values(),
        ]
        .map(|values| {
            values
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect::<Vec<u8>>()
        });
        let shapes = [vec![columns], vec![columns], vec![columns + 1, dims]];
        let views = shapes
            .into_iter()
            .zip(&bytes)
            .map(|(shape, bytes)| TensorView::new(Dtype::F32, shape, bytes));
        let views = views
            .collect::<Result<Vec<_>, _>>()
            .map_err(Error::failed)?;
        let header = EncoderHeader {
            version: VERSION,
            checksum: checksum(bytes.iter().map(Vec::as_slice)),
            about: &self.about,
        };
        let header = serde_json::to_string(&header).map_err(Error::failed)?;
        let metadata = HashMap::from([(KEY.to_owned(), header)]);
        safetensors::serialize(TENSORS.into_iter().zip(views), Some(metadata))
            .map_err(Error::failed)
    }

    /// [`from_bytes`](Self::from_bytes) for the file at `path`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let place = format!("cannot read the encoder {}", path.as_ref().display());
        let file =
            std::fs::read(path).map_err(|cause| Error::Model(message!("{place}: {cause}")))?;
        Self::from_bytes(&file).map_err(|error| Error::Model(error.message().at(place)))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. A damaged or newer file is an [`Error::Model`].
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let damaged = || {
            Error::Model(
                message!("it is damaged, or no encoder"; "name the file that <save_encoder> wrote in training"),
            )
        };
        let header = || {
            serde_json::from_str(
                SafeTensors::read_metadata(file)
                    .ok()?
                    .1
                    .metadata()
                    .as_ref()?
                    .get(KEY)?,
            )
            .ok()
        };
        let header: EncoderHeader<serde_json::Value> = header().ok_or_else(damaged)?;
        require!(header.version <= VERSION, Model,
            "it is of version {}, and this sneq reads up to version {VERSION}", header.version; "use a newer sneq");
        let read = || {
            let (about, tensors) = (
                serde_json::from_value::<About>(header.about).ok()?,
                SafeTensors::deserialize(file).ok()?,
            );
            let [shifts, factors, projection] = TENSORS.map(|name| {
                tensors
                    .tensor(name)
                    .ok()
                    .filter(|view| view.dtype() == Dtype::F32)
            });
            let views = [shifts?, factors?, projection?];
            let (columns, dims) = (
                about.columns.len(),
                *views[2].shape().get(1).filter(|&&dims| dims > 0)?,
            );
            let has_shapes = views[..2].iter().all(|view| view.shape() == [columns])
                && views[2].shape() == [columns + 1, dims];
            let is_whole =
                has_shapes && checksum(views.iter().map(TensorView::data)) == header.checksum;
            let [shifts, factors, projection] = views.map(|view| {
                view.data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f32::from_le_bytes(bytes))
                    .collect()
            });
            is_whole.then(|| Encoder {
                about,
                scaling: AttributeScaling { shifts, factors },
                projection: Matrix::new(projection, dims),
            })
        };
        read().ok_or_else(damaged)
    }
}
