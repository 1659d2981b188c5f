//! The cells that a model's file can hold, so that a device skips most nodes.

use sneq_formats::model::{CellParts, Model, ModelParts, StoredCells};
use sneq_runtime::retrieve::Cells;

use crate::error::Result;
use crate::model_file::ModelFile;

impl ModelFile {
    /// The same model with its candidates grouped into cells, at a little over a byte a node, and D + 8 bytes for each of
    /// up to 128 cells. It keeps its stamps. Unless it had them, that is another file, with no signature.
    pub fn with_cells(&self) -> Result<Self> {
        let model = self.view();
        let bytes = if model.cells().is_some() {
            model.as_bytes().to_vec()
        } else {
            let mut parts = ModelParts::from(model);
            if parts.stamps.is_empty() {
                // Such a model goes by its checksum. One with no names may have lost them, so they cannot stamp it.
                match parts.names {
                    Some(_) => parts = self.editable()?,
                    None => parts.stamps = vec![model.stamp()],
                }
            }
            parts.cells = group(model)?;
            parts.to_bytes()?
        };
        self.replaced_by(bytes)
    }

    /// The bytes of its stored cells, if any.
    pub(crate) fn cells_bytes(&self) -> usize {
        let mut bytes = 0;
        self.view().for_each_section(|section| {
            if section.name == b"cells" {
                bytes = section.bytes.len();
            }
        });
        bytes
    }
}

/// A cell's centre and bias are its members' means, so it scores as they do on average.
pub(crate) fn group(model: &Model<'_>) -> Result<Vec<CellParts>> {
    let mut memory = vec![0; Cells::bytes(model)];
    let cells = Cells::at_most(StoredCells::MAX, model, &mut memory)?;
    let mut vector = vec![0; model.shape().dims()];
    let mean = |members: &[u32]| {
        let (mut centre, mut bias) = (vec![0.0; vector.len()], 0.0);
        for &node in members {
            model.decode(node, &mut vector);
            (centre.iter_mut().zip(&vector)).for_each(|(sum, &value)| *sum += f64::from(value));
            bias += f64::from(model.bias(node).unwrap_or(0));
        }
        let count = members.len() as f64;
        (
            Vec::from_iter(centre.iter().map(|sum| sum / count)),
            bias / count,
        )
    };
    let groups = || cells.members().filter(|members| !members.is_empty());
    let means = Vec::from_iter(groups().map(mean));
    let values = means.iter().flat_map(|(centre, _)| centre);
    // Never enlarged, so that their scores stay within the model's bound.
    let scale = 127.0 / values.fold(127.0, |peak, value| value.abs().max(peak));
    let scaled = groups()
        .zip(means)
        .map(|(members, (centre, bias))| CellParts {
            centre: centre
                .iter()
                .map(|value| (value * scale).round() as i8)
                .collect(),
            bias: (bias * scale).round() as i32,
            members: members.to_vec(),
        });
    Ok(scaled.collect())
}
