//! The section that says who wrote a model or a monitor, as `docs/model-format.md` specifies it.
//!
//! It comes last and has one length, so it is found from the file's end. The cryptography is the caller's.

use serde::{Deserialize, Serialize};

use crate::model::container::HEADER_BYTES;

/// The bytes of an Ed25519 public key.
pub const KEY_BYTES: usize = 32;
/// The bytes that a signature adds to a file.
pub const ADDED_BYTES: usize = HEAD.len() + CONTENTS_BYTES;

/// What stands just before the key in the bundled firmware, so that a host can tell which files its image will run.
pub const KEY_MARK: [u8; KEY_BYTES] = *b"sneq runs only files signed by: ";

const PROOF_BYTES: usize = 64;
const CONTENTS_BYTES: usize = KEY_BYTES + size_of::<u32>() + PROOF_BYTES;
pub(crate) const SECTION: &str = "signature";
/// The section's name, that it is not required, and its length.
const HEAD: [u8; 12] = *b"\x09signature\x00\x64";

/// What a file claims of its origin. Nothing in it is true until [`proof`](Self::proof) is verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature<'a> {
    /// The signer's public key.
    pub key: &'a [u8; KEY_BYTES],
    /// The signer's number for this file. A device never goes back to a lower one.
    pub release: u32,
    /// What is signed: all between the file's header and the proof, the key and the release included.
    pub message: &'a [u8],
    /// The Ed25519 signature of the message.
    pub proof: &'a [u8; PROOF_BYTES],
}

impl<'a> Signature<'a> {
    /// The signature that `file` ends with. Nothing may follow the file, as with a view's `as_bytes`.
    pub fn of(file: &'a [u8]) -> Option<Self> {
        let (message, proof) = file.get(HEADER_BYTES..)?.split_last_chunk()?;
        let (rest, release) = message.split_last_chunk()?;
        let (rest, key) = rest.split_last_chunk()?;
        rest.ends_with(&HEAD).then_some(Signature {
            key,
            release: u32::from_le_bytes(*release),
            message,
            proof,
        })
    }
}

/// `file` with a signature in place of any that it had. `prove` makes the Ed25519 signature of a message, by the
/// private half of `key`. Every other section is kept, known or not.
#[cfg(feature = "alloc")]
pub fn sign(
    file: &[u8],
    key: &[u8; KEY_BYTES],
    release: u32,
    prove: impl FnOnce(&[u8]) -> [u8; PROOF_BYTES],
) -> Result<alloc::vec::Vec<u8>, crate::model::Error> {
    use crate::model::{Section, container};

    let mut sections = alloc::vec::Vec::new();
    container::visit_sections(container::check(file)?, |section| {
        sections.extend((section.name != SECTION.as_bytes()).then_some(section));
        Ok(())
    })?;
    let contents = [&key[..], &release.to_le_bytes(), &[0; PROOF_BYTES]].concat();
    sections.push(Section {
        name: SECTION.as_bytes(),
        required: false,
        bytes: &contents,
    });
    let mut signed = container::seal(&sections)?;
    let proof_start = signed.len() - PROOF_BYTES;
    let proof = prove(&signed[HEADER_BYTES..proof_start]);
    signed[proof_start..].copy_from_slice(&proof);
    container::stamp(&mut signed);
    Ok(signed)
}

/// Why the holder of a key does not take a file that opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SignatureFault {
    /// It has no signature.
    #[error("is not signed")]
    Missing,
    /// Its signature names another key.
    #[error("is signed by another key")]
    OtherKey,
    /// Its signature names the key, and does not verify.
    #[error("has been altered since it was signed")]
    Altered,
    /// Its signature is good, and a later release has been accepted.
    #[error("is older than release {accepted}, which is in use")]
    Older {
        /// The lowest release that would do.
        accepted: u32,
    },
}
