//! Whose files a store takes.

use sneq_formats::signature::{KEY_BYTES, Signature, SignatureFault};

/// Whose files a [`Store`](super::Store) takes: [`Anyone`]'s, or those that a [`PublicKey`] signed. Implement it to
/// verify with a chip's own hardware.
pub trait Trust {
    /// The Ed25519 key that must have signed a file, or `None` if any file will do. It never changes.
    fn key(&self) -> Option<&[u8; KEY_BYTES]>;

    /// Whether the proof in `signature` is [`key`](Self::key)'s signature of the message there.
    fn verifies(&self, signature: &Signature<'_>) -> bool;

    /// The release of `file`, if the key signed it. Nothing may follow the file.
    fn release_of(&self, file: &[u8]) -> Result<u32, SignatureFault> {
        let signature = Signature::of(file).ok_or(SignatureFault::Missing)?;
        if self.key() != Some(signature.key) {
            return Err(SignatureFault::OtherKey);
        }
        let release = self.verifies(&signature).then_some(signature.release);
        release.ok_or(SignatureFault::Altered)
    }
}

/// Takes any file that opens, and links nothing that verifies.
#[derive(Clone, Copy, Debug)]
pub struct Anyone;

impl Trust for Anyone {
    #[inline]
    fn key(&self) -> Option<&[u8; KEY_BYTES]> {
        None
    }

    fn verifies(&self, _: &Signature<'_>) -> bool {
        false
    }
}

/// An Ed25519 public key, as `sneq inspect KEY.pub` prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub [u8; KEY_BYTES]);

impl Trust for PublicKey {
    #[inline]
    fn key(&self) -> Option<&[u8; KEY_BYTES]> {
        Some(&self.0)
    }

    #[inline(never)]
    fn verifies(&self, signature: &Signature<'_>) -> bool {
        match &mut self.begin(signature) {
            Ok(state) => finish(state, signature.message),
            Err(_) => false,
        }
    }
}

// Each half of the work takes kilobytes of stack. In one frame they would add up.

impl PublicKey {
    #[inline(never)]
    fn begin(
        &self,
        signature: &Signature<'_>,
    ) -> Result<ed25519_compact::VerifyingState, ed25519_compact::Error> {
        let proof = ed25519_compact::Signature::new(*signature.proof);
        ed25519_compact::PublicKey::new(self.0).verify_incremental(&proof)
    }
}

#[inline(never)]
fn finish(state: &mut ed25519_compact::VerifyingState, message: &[u8]) -> bool {
    state.absorb(message);
    state.verify().is_ok()
}
