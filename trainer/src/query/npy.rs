//! A model's decoded vectors as a NumPy file.

use sneq_formats::model::Model;

const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
/// The header's length, which NumPy wants a multiple of 64. The largest shape fits.
const HEADER_BYTES: usize = 128;

/// An `.npy` file of `float32`, one row a node: the sum of its words, times the model's scale.
pub(crate) fn vectors_as_npy(model: &Model<'_>) -> Vec<u8> {
    let (nodes, dims) = (model.nodes(), model.shape().dims());
    let description =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({nodes}, {dims}), }}");
    let width = HEADER_BYTES - MAGIC_AND_VERSION.len() - size_of::<u16>();
    let padded = format!("{description:0$}\n", width - 1);
    let mut file = [
        MAGIC_AND_VERSION,
        &(width as u16).to_le_bytes(),
        padded.as_bytes(),
    ]
    .concat();
    let mut vector = vec![0; dims];
    for node in 0..nodes {
        model
            .decode(node, &mut vector)
            .expect("the node is the model's");
        file.extend(
            vector
                .iter()
                .flat_map(|&sum| (f32::from(sum) * model.scale()).to_le_bytes()),
        );
    }
    file
}

#[cfg(test)]
mod tests {
    use sneq_formats::model::{ModelParts, Shape};

    use super::*;

    #[test]
    fn the_file_is_the_one_numpy_saves() {
        let parts = ModelParts::new(
            Shape::new(2, 2, 1).unwrap(),
            0.5,
            vec![1, 2, 10, -20],
            vec![0, 0, 1, 1],
        );
        let file = vectors_as_npy(&Model::open(&parts.to_bytes().unwrap()).unwrap());
        assert!(file.starts_with(
            b"\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1), }  "
        ));
        assert_eq!(file[127], b'\n');
        assert_eq!(
            file[128..],
            [5.5f32.to_le_bytes(), (-9f32).to_le_bytes()].concat()
        );
    }
}
