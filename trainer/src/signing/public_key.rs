//! The key that verifies.

use std::fmt;
use std::path::Path;

use sneq_formats::signature::{KEY_BYTES, Signature, SignatureFault};
use sneq_runtime::store::{self, Trust};

use super::pem;
use crate::error::{Result, fail};

/// The key that verifies. It is displayed as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(store::PublicKey);

impl PublicKey {
    /// Reads a `.pub` file, or takes the public half of a private key's.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let text = pem::read(path.as_ref())?;
        let key = ed25519_compact::PublicKey::from_pem(&text)
            .or_else(|_| ed25519_compact::KeyPair::from_pem(&text).map(|pair| pair.pk));
        match key.and_then(|key| key.validate().map(|()| key)) {
            Ok(key) => Ok(Self::from(*key)),
            Err(_) => fail!(Key, "{} is not an Ed25519 public key in PEM", path.as_ref().display();
                "name the `.pub` file that `sneq keygen` wrote"),
        }
    }

    /// The key as firmware takes it.
    pub fn as_bytes(&self) -> &[u8; KEY_BYTES] {
        &self.0.0
    }

    /// The release of `file` if this key signed it, by the device's own check. Nothing may follow the file.
    pub fn verify(&self, file: &[u8]) -> Result<u32> {
        match (self.0.release_of(file), Signature::of(file)) {
            (Ok(release), _) => Ok(release),
            (Err(fault @ SignatureFault::OtherKey), Some(signature)) => {
                fail!(Key, "it {fault}, {}", Self::from(*signature.key); "check <key>, or sign it again")
            }
            (Err(fault @ SignatureFault::Missing), _) => {
                fail!(Key, "it {fault}"; "`sneq sign` signs it")
            }
            (Err(fault), _) => fail!(Key, "it {fault}"; "get it again from whoever signed it"),
        }
    }
}

impl From<[u8; KEY_BYTES]> for PublicKey {
    fn from(bytes: [u8; KEY_BYTES]) -> Self {
        PublicKey(store::PublicKey(bytes))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.as_bytes().iter()).try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}
