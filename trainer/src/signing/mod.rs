//! Signing models and monitors, for firmware that was built with a public key.
//!
//! ```
//! use sneq::signing::PrivateKey;
//! # use sneq_formats::model::{ModelParts, Shape};
//! # let bytes = ModelParts::new(Shape::new(1, 2, 1)?, 1.0, vec![1, 2], vec![0, 1]).to_bytes()?;
//! # let model = sneq::ModelFile::from_bytes(bytes)?;
//!
//! let key = PrivateKey::generate()?;
//! let signed = key.sign(model.view().as_bytes(), 7)?;
//! assert_eq!(key.public().verify(&signed)?, 7);
//! assert!(key.public().verify(model.view().as_bytes()).is_err());
//! # anyhow::Ok(())
//! ```
//!
//! Keys are Ed25519, in the PEM files that OpenSSL reads and writes.

mod pem;
mod private_key;
mod public_key;

pub use private_key::PrivateKey;
pub use public_key::PublicKey;
pub use sneq_formats::signature::Signature;

use sneq_input::message;

use crate::progress::Progress;

pub(crate) use pem::is_key;

/// Warns if `before`, which is called `name`, was signed, and `after`, which was made from it, is not.
pub fn warn_if_lost(
    name: &impl std::fmt::Display,
    before: &[u8],
    after: &[u8],
    progress: Progress<'_>,
) {
    if let (Some(Signature { release, .. }), None) = (Signature::of(before), Signature::of(after)) {
        progress.warn(
            message!("{name} is signed as release {release}, and the result is not signed";
            "firmware with a key takes it only after `sneq sign`"),
        );
    }
}
