//! A model in the forms that programmers, bootloaders, compilers and NumPy take.

mod fit;
mod image;
mod source;
mod tables;

pub use fit::{Fits, Room};
pub use source::{Linkage, Symbol};

use crate::error::Result;
use crate::model_file::ModelFile;

/// A file to make of a model. An `address` is where in flash the model goes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Export {
    /// Intel HEX, for a programmer.
    Hex { address: u32 },
    /// UF2, for the bootloader of the chips of `family`.
    Uf2 { address: u32, family: Option<u32> },
    /// The model's own bytes.
    Bin,
    /// A C array, with its sizes as macros.
    C {
        address: Option<u32>,
        symbol: Symbol,
        linkage: Linkage,
    },
    /// A Rust module, with its sizes as constants.
    Rust { address: Option<u32> },
    /// The decoded vectors for NumPy, one row of `float32` a node.
    Npy,
    /// Each node's index and name, as CSV.
    Names,
}

impl ModelFile {
    /// The bytes of that file. [`Room::check`] says whether a board can use the model.
    pub fn export(&self, export: &Export) -> Result<Vec<u8>> {
        let (model, bytes) = (self.view(), self.view().as_bytes());
        Ok(match *export {
            Export::Hex { address } => image::hex(bytes, address)?.into(),
            Export::Uf2 { address, family } => image::uf2(bytes, address, family)?,
            Export::Bin => bytes.to_vec(),
            Export::C {
                address,
                ref symbol,
                linkage,
            } => source::c_array(model, address, symbol, linkage).into(),
            Export::Rust { address } => source::rust_module(model, address).into(),
            Export::Npy => tables::vectors(model).expect("memory can be written to"),
            Export::Names => tables::names(self.directory()),
        })
    }
}
