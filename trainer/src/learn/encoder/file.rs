//! The encoder's file: safetensors, laid out as `docs/catalogue.md` says.

use std::collections::HashMap;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sneq_input::message;

use super::placement::Placement;
use super::{About, Encoder};
use crate::error::{Error, Result, require};
use crate::learn::attributes::AttributeScaling;
use crate::math::dense::Matrix;

const VERSION: u64 = 1;
/// The one key of the metadata. Several would be written in no fixed order.
const KEY: &str = "sneq-encoder";
const TENSORS: [&str; 3] = ["shifts", "factors", "projection"];
/// A tensor that not every encoder has.
const PLACEMENT: &str = "placement";

#[derive(serde::Serialize, serde::Deserialize)]
struct EncoderHeader<A> {
    version: u64,
    /// The CRC-32 of the tensors' bytes.
    checksum: u32,
    /// That of the placement, if there is one.
    #[serde(default)]
    placement: Option<u32>,
    about: A,
}

fn checksum(tensors: &[TensorView]) -> u32 {
    let mut checksum = flate2::Crc::new();
    tensors.iter().for_each(|view| checksum.update(view.data()));
    checksum.sum()
}

fn floats(view: &TensorView) -> Vec<f32> {
    let values = view.data().as_chunks().0.iter();
    values.map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

impl Encoder {
    /// The bytes of the encoder's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (columns, dims) = (self.about.columns.len(), self.projection.width());
        let placement = self
            .placement
            .as_ref()
            .map(|placement| placement.0.values());
        let tensors = [
            (vec![columns], &self.scaling.shifts[..]),
            (vec![columns], &self.scaling.factors),
            (vec![columns + 1, dims], self.projection.values()),
        ];
        let tensors =
            (tensors.into_iter()).chain(placement.map(|all| (Placement::shape(dims).into(), all)));
        let views = tensors.map(|(shape, values)| {
            TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values))
        });
        let views = views
            .collect::<Result<Vec<_>, _>>()
            .map_err(Error::failed)?;
        let (always, sometimes) = views.split_at(TENSORS.len());
        let header = EncoderHeader {
            version: VERSION,
            checksum: checksum(always),
            placement: placement.map(|_| checksum(sometimes)),
            about: &self.about,
        };
        let header = serde_json::to_string(&header).map_err(Error::failed)?;
        let metadata = HashMap::from([(KEY.to_owned(), header)]);
        safetensors::serialize(
            TENSORS.into_iter().chain([PLACEMENT]).zip(views),
            Some(metadata),
        )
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
            let tensor = |name| {
                tensors
                    .tensor(name)
                    .ok()
                    .filter(|view| view.dtype() == Dtype::F32)
            };
            let [shifts, factors, projection] = TENSORS.map(tensor);
            let views = [shifts?, factors?, projection?];
            let (columns, dims) = (
                about.columns.len(),
                *views[2].shape().get(1).filter(|&&dims| dims > 0)?,
            );
            let has_shapes = views[..2].iter().all(|view| view.shape() == [columns])
                && views[2].shape() == [columns + 1, dims];
            let is_whole = has_shapes && checksum(&views) == header.checksum;
            let [shifts, factors, projection] = views.each_ref().map(floats);
            let placement = match header.placement {
                Some(stated) => {
                    let (view, shape) = ([tensor(PLACEMENT)?], Placement::shape(dims));
                    (view[0].shape() == shape && checksum(&view) == stated).then_some(())?;
                    Some(Placement(Matrix::new(floats(&view[0]), shape[1])))
                }
                None => None,
            };
            is_whole.then(|| Encoder {
                placement,
                about,
                scaling: AttributeScaling { shifts, factors },
                projection: Matrix::new(projection, dims),
            })
        };
        read().ok_or_else(damaged)
    }
}
