//! The key that signs.

use std::fmt;
use std::path::{Path, PathBuf};

use ed25519_compact::{KeyPair, Seed};
use rand::TryRngCore;
use rand::rngs::OsRng;
use sneq_formats::signature;
use sneq_input::message;

use super::{PublicKey, pem};
use crate::error::{Error, Result, fail, require};
use crate::output::{self, Readers};

/// The key that signs. Whoever has it can replace the model of every device that has its public half.
pub struct PrivateKey(KeyPair);

impl PrivateKey {
    /// A new key, from the operating system's randomness.
    pub fn generate() -> Result<Self> {
        let failed = |error: &dyn fmt::Display| Error::Key(message!("cannot make a key: {error}"));
        let mut seed = Seed::new([0; Seed::BYTES]);
        (OsRng.try_fill_bytes(&mut *seed)).map_err(|error| failed(&error))?;
        let pair = KeyPair::try_from_seed(seed).map_err(|error| failed(&error));
        seed.wipe_mut();
        pair.map(PrivateKey)
    }

    /// Reads the key that [`save`](Self::save) or `openssl genpkey -algorithm ed25519` wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (text, shown) = (pem::read(path.as_ref())?, path.as_ref().display());
        match KeyPair::from_pem(&text) {
            Ok(pair) => Ok(PrivateKey(pair)),
            Err(_) if text.contains("BEGIN PUBLIC KEY") => {
                fail!(Key, "{shown} is a public key, which cannot sign"; "name the private one, without `.pub`")
            }
            Err(_) if text.contains("BEGIN ENCRYPTED PRIVATE KEY") => {
                fail!(Key, "{shown} has a passphrase"; "decrypt it with `openssl pkey`")
            }
            Err(_) => {
                fail!(Key, "{shown} is not an Ed25519 private key in PEM"; "name one that `sneq keygen` wrote")
            }
        }
    }

    /// Where [`save`](Self::save) puts the public half of the key at `path`: there, with `.pub` added.
    pub fn public_path(path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().with_added_extension("pub")
    }

    /// Writes it to `path`, for its owner alone, and its public half beside it. If either file exists, neither is written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (private, public) = (path.as_ref(), &Self::public_path(&path));
        for path in [private, public] {
            require!(path.symlink_metadata().is_err() || path.is_dir(), Output,
                "{} exists, and a key is never overwritten", path.display(); "choose another name");
        }
        output::create(private, self.0.sk.to_pem().as_bytes(), Readers::Owner)?;
        output::create(public, self.0.pk.to_pem().as_bytes(), Readers::Usual).inspect_err(|_| {
            // It has signed nothing, and would stand in the way of another try.
            let _ = std::fs::remove_file(private);
        })
    }

    /// The half that firmware is built with.
    pub fn public(&self) -> PublicKey {
        PublicKey::from(*self.0.pk)
    }

    /// `file`, a model or a monitor, with this key's signature in place of any other. The same file, key and `release`
    /// always give the same bytes.
    pub fn sign(&self, file: &[u8], release: u32) -> Result<Vec<u8>> {
        let prove = |message: &[u8]| *self.0.sk.sign(message, None);
        signature::sign(file, &self.0.pk, release, prove)
            .map_err(|fault| Error::Model(message!("cannot sign the file: {fault}")))
    }
}

/// Shows only the public half.
impl fmt::Debug for PrivateKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "PrivateKey({})", self.public())
    }
}
