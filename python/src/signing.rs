//! Keys and signatures.

use std::path::PathBuf;

use pyo3::prelude::*;
use sneq::signing::{PrivateKey, PublicKey, warn_if_lost};

use crate::call::call;
use crate::errors::exception;
use crate::options::count;

/// Writes a new key's two files, and gives its public half.
#[pyfunction]
pub fn keygen(path: PathBuf) -> PyResult<String> {
    let key = PrivateKey::generate().map_err(exception)?;
    key.save(path).map_err(exception)?;
    Ok(key.public().to_string())
}

#[pyfunction]
pub fn sign(file: &[u8], key: PathBuf, release: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let (py, release) = (
        release.py(),
        count("release", release, 0..=u32::MAX.into())?,
    );
    (py.detach(|| PrivateKey::read(key)?.sign(file, release))).map_err(exception)
}

#[pyfunction]
pub fn verify(py: Python<'_>, file: &[u8], key: PathBuf) -> PyResult<u32> {
    (py.detach(|| PublicKey::read(key)?.verify(file))).map_err(exception)
}

/// Warns if `before` was signed, and `after`, which was made from it, is not.
#[pyfunction]
pub fn check_signature_kept(
    reporter: &Bound<'_, PyAny>,
    before: &[u8],
    after: &[u8],
) -> PyResult<()> {
    call(reporter, |progress, _| {
        warn_if_lost(&"the original", before, after, progress);
        Ok(())
    })
}
