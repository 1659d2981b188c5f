//! A row for each node: its vector for NumPy, or its name as CSV.

use std::io::{self, Cursor};

use npyz::{WriteOptions, WriterBuilder};
use sneq_formats::model::Model;

use crate::csv::csv;
use crate::names::{Directory, Side};

/// A `.npy` file with a row of `float32` a node: the sum of its words, times the model's scale.
pub fn vectors(model: &Model<'_>) -> io::Result<Vec<u8>> {
    rows(model, false)
}

/// [`vectors`] with a last column of biases. With a 1 after a query's vector, its dot products with the rows rank as
/// the codes do.
pub fn vectors_with_biases(model: &Model<'_>) -> io::Result<Vec<u8>> {
    rows(model, true)
}

fn rows(model: &Model<'_>, with_biases: bool) -> io::Result<Vec<u8>> {
    let (mut file, mut sums) = (Cursor::new(Vec::new()), vec![0; model.shape().dims()]);
    let options = WriteOptions::new().default_dtype().writer(&mut file);
    let mut array = options.begin_2d((sums.len() + usize::from(with_biases)) as u64)?;
    // A packed model's nodes go back to where their vectors were.
    let mut centre = Vec::from_iter(
        model
            .space()
            .iter()
            .flat_map(|space| space.centre())
            .map(f64::from),
    );
    centre.resize(sums.len(), 0.0);
    let scale = f64::from(model.scale());
    for node in 0..model.nodes() {
        model.decode(node, &mut sums);
        let values = || sums.iter().map(|&sum| f64::from(sum)).zip(&centre);
        array.extend(values().map(|(value, centre)| ((value + centre) * scale) as f32))?;
        if with_biases {
            let moved: f64 = values().map(|(value, centre)| value * centre).sum();
            let bias = model.bias(node).map_or(0.0, f64::from);
            array.push(&(((bias / 2.0 - moved) * scale * scale) as f32))?;
        }
    }
    array.finish()?;
    Ok(file.into_inner())
}

/// Each node's index and name, as CSV.
pub fn names(directory: &Directory<'_>) -> Vec<u8> {
    let (has_kinds, has_titles) = (directory.is_bipartite(), directory.has_display_names());
    let mut header = vec!["index", "node"];
    header.extend(has_kinds.then_some("kind"));
    header.extend(has_titles.then_some("name"));
    let items = directory.nodes(Side::Target);
    let rows = (0..items.end).map(|node| {
        let kind = if node < items.start { "user" } else { "item" };
        let mut row = vec![node.to_string(), directory.name(node)];
        row.extend(has_kinds.then(|| kind.to_owned()));
        row.extend(has_titles.then(|| directory.display_name(node)));
        row
    });
    csv(&header, rows)
}

#[cfg(test)]
mod tests {
    use sneq_formats::model::{ModelParts, Shape};

    use super::*;

    #[test]
    fn the_file_is_the_one_numpy_saves() {
        let shape = Shape::new(2, 2, 1).unwrap();
        let parts = ModelParts::new(shape, 0.5, vec![1, 2, 10, -20], vec![0, 0, 1, 1]);
        let file = vectors(&Model::open(&parts.to_bytes().unwrap()).unwrap()).unwrap();
        assert!(file.starts_with(
            b"\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1), }  "
        ));
        assert_eq!(file[127], b'\n');
        assert_eq!(
            file[128..],
            *[5.5, -9.0].map(f32::to_le_bytes).as_flattened()
        );
    }
}
