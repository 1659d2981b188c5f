//! NumPy's files, built around the fuzzer's bytes so that it gets past their lengths and checksums.

use std::io::{Cursor, Write};

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::readers;

const TYPES: [(&str, usize); 10] = [
    ("|u1", 1),
    ("|i1", 1),
    ("|b1", 1),
    (">i2", 2),
    ("<f2", 2),
    (">f4", 4),
    ("<u8", 8),
    ("<f8", 8),
    ("|S3", 3),
    ("<U1", 4),
];
const PREFIXES: [&str; 4] = ["", "adj_", "attr_matrix.", "labels_"];
const PARTS: [&str; 8] = [
    "data", "shape", "indptr", "indices", "row", "col", "coords", "format",
];
const DENSE: [&str; 6] = ["adj", "edge_index", "X", "labels", "2", "3"];

/// One array, with a few of its header's bytes changed.
pub fn npy(bytes: &[u8]) {
    let build = |source: &mut Unstructured| -> Result<_> {
        let (flags, mut file) = (source.arbitrary()?, array(source)?);
        damage(&mut file, source)?;
        Ok((file, flags))
    };
    if let Ok((file, flags)) = build(&mut Unstructured::new(bytes)) {
        readers::read(&file, flags);
    }
}

/// An archive of dense arrays and of the parts of sparse matrices.
pub fn npz(bytes: &[u8]) {
    let build = |source: &mut Unstructured| -> Result<_> {
        let flags = source.arbitrary()?;
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for _ in 0..source.int_in_range(1..=12)? {
            let name = match source.ratio(3, 4)? {
                true => [*source.choose(&PREFIXES)?, source.choose(&PARTS)?].concat(),
                false => source.choose(&DENSE)?.to_string(),
            };
            if archive.start_file(name + ".npy", stored).is_ok() {
                archive.write_all(&array(source)?).expect("it is in memory");
            }
        }
        let mut file = archive.finish().expect("it is in memory").into_inner();
        damage(&mut file, source)?;
        Ok((file, flags))
    };
    if let Ok((file, flags)) = build(&mut Unstructured::new(bytes)) {
        readers::read(&file, flags);
    }
}

fn array(source: &mut Unstructured) -> Result<Vec<u8>> {
    let &(descr, mut length) = source.choose(&TYPES)?;
    let order = source.choose(&["False", "True"])?;
    let mut shape = String::new();
    for _ in 0..*source.choose(&[1, 2, 0, 3])? {
        let axis: usize = *source.choose(&[2, 1, 3, 4, 0, 1 << 21, 1 << 40])?;
        length = axis.saturating_mul(length);
        shape += &format!("{axis},");
    }
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape})}}");
    let mut data = vec![0; length.min(512)];
    source.fill_buffer(&mut data)?;
    let start = [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0]].concat();
    Ok([start, header.into_bytes(), data].concat())
}

/// Overwrites bytes of `file` for as long as `source` lasts.
pub(crate) fn damage(file: &mut [u8], source: &mut Unstructured) -> Result<()> {
    while source.len() > 2 {
        file[source.choose_index(file.len())?] = source.arbitrary()?;
    }
    Ok(())
}
