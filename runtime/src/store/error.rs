//! Why a store cannot be made or updated.

use embedded_storage::nor_flash::NorFlashErrorKind;
use sneq_formats::model;
use sneq_formats::signature::SignatureFault;

/// Why a store cannot be made or updated. All of these leave a model in use, if there was one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The flash does not hold two such slots, or a slot is not a whole number of pages and of 256-byte blocks.
    #[error("the flash does not hold two slots of whole pages")]
    Layout,
    /// The update is longer than the room for it.
    #[error("the update is longer than {room} bytes")]
    TooLarge {
        /// The most bytes that fit.
        room: usize,
    },
    /// The update brought more or fewer bytes than it announced.
    #[error("the update is not as long as it announced")]
    WrongLength,
    /// The flash reported a fault, or did not read back what was written.
    #[error("the flash failed: {0}")]
    Flash(NorFlashErrorKind),
    /// What was written does not open as a model.
    #[error("the new model does not open: {0}")]
    Model(model::Error),
    /// The store has a key, and does not take what was written.
    #[error("the new file {0}")]
    Signature(SignatureFault),
}
