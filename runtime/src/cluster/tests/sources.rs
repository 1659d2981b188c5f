//! Every source's products against the points that it reads.

use sneq_formats::model::{Model, ModelParts, Shape};

use super::*;

fn read_all(source: &mut dyn Source) -> Vec<i16> {
    let mut values = vec![0; source.count() * source.dims()];
    for (index, point) in values.chunks_mut(source.dims()).enumerate() {
        source.read(index, point);
    }
    values
}

fn assert_products_match(source: &mut dyn Source, narrow: bool) {
    let expected = gram(&read_all(source), source.dims(), false);
    for (other, expected) in expected.iter().enumerate() {
        for (strip, expected) in expected.chunks(Strip::POINTS).enumerate() {
            let first = strip * Strip::POINTS;
            let products = source.products(Strip { first, narrow }, other);
            assert_eq!(
                &products.map(|product| product as f64)[..expected.len()],
                expected
            );
        }
    }
}

#[test]
fn points_and_readers_multiply_exactly() {
    for dims in [1, 15, 16, 17, 100] {
        let small = blobs(21, dims, 3, 80.0, 1);
        assert_products_match(&mut Points::new(&small, dims), true);
        let bytes: Vec<u8> = small.iter().map(|&x| x as u8).collect();
        assert_products_match(&mut Points::new(&bytes, dims), true);
        let large: Vec<i16> = small.iter().map(|&x| i16::from(x) << 8).collect();
        assert_products_match(&mut Points::new(&large, dims), false);

        let mut buffer = vec![0; Reader::buffer_len(dims)];
        let fetch =
            |index: usize, point: &mut [i16]| point.copy_from_slice(&large[index * dims..][..dims]);
        let short = Reader::new(21, dims, &mut buffer[1..], fetch).err();
        assert_eq!(short, Some(Error::WorkspaceTooSmall { needed: 18 * dims }));
        assert_products_match(
            &mut Reader::new(21, dims, &mut buffer, fetch).unwrap(),
            false,
        );
    }
}

#[test]
fn a_sketch_keeps_angles_in_any_number_of_dimensions() {
    for (dims, bits) in [(2, 256), (3, 992), (100, 256), (3000, 512)] {
        let values = blobs(20, dims, 4, 10.0, 2);
        let mut memory = vec![0xA7; Sketches::bytes(20, bits) + 1];
        let mut sketches = Sketches::new(bits, &mut memory[1..]).unwrap();
        values
            .chunks(dims)
            .for_each(|point| sketches.push(point).unwrap());
        assert_eq!(sketches.push(&values[..dims + 1]), Err(Error::Dims));
        let needed = Sketches::bytes(21, bits);
        assert_eq!(
            sketches.push(&values[..dims]),
            Err(Error::WorkspaceTooSmall { needed })
        );
        assert_products_match(&mut sketches, true);

        let (exact, sketched) = (
            gram(&values, dims, false),
            gram(&read_all(&mut sketches), bits, false),
        );
        for (i, j) in (0..20).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let angle = (exact[i][j] / (exact[i][i] * exact[j][j]).sqrt())
                .clamp(-1.0, 1.0)
                .acos();
            let differing = (1.0 - sketched[i][j] / bits as f64) / 2.0;
            let error = (differing - angle / core::f64::consts::PI).abs();
            assert!(
                error < 2.0 / (bits as f64).sqrt(),
                "{dims} values: off by {error}"
            );
        }
    }
}

#[test]
fn codes_are_their_decoded_vectors() {
    let codes = (0..30).flat_map(|node| [node % 3, 3 + node % 13]).collect();
    let mut words = blobs(16, 24, 16, 40.0, 3);
    words.extend(blobs(16, 24, 1, 0.0, 4));
    let bytes = ModelParts::new(Shape::new(2, 16, 24).unwrap(), 1.0, words, codes)
        .to_bytes()
        .unwrap();
    let model = Model::open(&bytes).unwrap();
    let mut buffer = [0; Reader::buffer_len(24)];
    let settings = Settings::new(Kernel::sign(), 3);

    let mut all = Codes::new(&model, &mut buffer).unwrap();
    assert_products_match(&mut all, true);
    assert_eq!(cluster(settings, &mut all).0, blob_labels(30, 3));
    let mut subset = all.subset(&[29, 2, 1, 0, 4, 3, 28, 27, 26]).unwrap();
    assert_products_match(&mut subset, true);
    assert_eq!(
        cluster(settings, &mut subset).0,
        [0, 0, 1, 2, 1, 2, 1, 2, 0]
    );
    assert_eq!(subset.subset(&[30]).err(), Some(Error::NoSuchPoint));
}
