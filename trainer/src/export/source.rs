//! A model as source code. Only numbers are written, so no name in the model can become code.

use std::str::FromStr;

use sneq_formats::model::Model;
use sneq_runtime::retrieve::Scan;

use crate::error::{Error, Result, require};

const BYTES_A_LINE: usize = 16;
const NOTICE: &str = "A sneq model, written by `sneq export`.";

/// Who can see a C array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// The file that includes it, as suits a header.
    Internal,
    /// The whole program, as suits a file that is compiled by itself.
    External,
}

/// The name of a C array, parsed from text. In capitals, it starts the array's macros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol(String);

impl Default for Symbol {
    fn default() -> Self {
        Symbol("sneq_model".to_owned())
    }
}

impl FromStr for Symbol {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_identifier = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && (text.chars()).all(|each| each.is_ascii_alphanumeric() || each == '_');
        require!(
            is_identifier,
            Settings,
            "expected a letter, then letters, digits and `_`"
        );
        Ok(Symbol(text.to_owned()))
    }
}

struct Constant {
    name: &'static str,
    meaning: &'static str,
    rust_type: &'static str,
    value: String,
}

fn constants(model: &Model<'_>, address: Option<u32>) -> Vec<Constant> {
    let size = |name, meaning, bytes: usize| Constant {
        name,
        meaning,
        rust_type: "usize",
        value: bytes.to_string(),
    };
    let word = |name, meaning, value| Constant {
        name,
        meaning,
        rust_type: "u32",
        value,
    };
    let hex = |value: u32| format!("{value:#010x}");
    let mut constants = vec![
        size("BYTES", "The model's length.", model.as_bytes().len()),
        size(
            "WORKSPACE_BYTES",
            "The RAM for the fast scan.",
            Scan::Fast.workspace_bytes(model),
        ),
        size(
            "SMALL_WORKSPACE_BYTES",
            "The RAM for the small scan, which gives the same answers.",
            Scan::Small.workspace_bytes(model),
        ),
        size(
            "DIMS",
            "The values in a node's vector.",
            model.shape().dims(),
        ),
        word("NODES", "The number of nodes.", model.nodes().to_string()),
        word(
            "CHECKSUM",
            "The checksum that tells this model from another.",
            hex(model.checksum()),
        ),
    ];
    constants.extend(
        address.map(|address| word("ADDRESS", "The model's own flash region.", hex(address))),
    );
    constants
}

fn array_lines(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let items: String = bytes.iter().map(|byte| format!(" {byte:#04x},")).collect();
        format!("   {items}\n")
    };
    bytes.chunks(BYTES_A_LINE).map(line).collect()
}

/// The array `name`, and macros that start with `name` in capitals.
pub(super) fn c_array(
    model: &Model<'_>,
    address: Option<u32>,
    Symbol(name): &Symbol,
    linkage: Linkage,
) -> String {
    let prefix = name.to_uppercase();
    let macros: String = (constants(model, address).into_iter())
        .map(|each| {
            let (meaning, name, value) = (each.meaning, each.name, each.value);
            format!("/* {meaning} */\n#define {prefix}_{name} {value}u\n")
        })
        .collect();
    let declaration = format!("const uint8_t {name}[{prefix}_BYTES]");
    let start = match linkage {
        Linkage::Internal => format!("static {declaration}"),
        // C++ hides a constant that has not been declared `extern`.
        Linkage::External => format!("extern {declaration};\n{declaration}"),
    };
    let lines = array_lines(model.as_bytes());
    format!(
        "/* {NOTICE} */\n#ifndef {prefix}_INCLUDED\n#define {prefix}_INCLUDED\n\n#include <stdint.h>\n\n\
         {macros}\n{start} = {{\n{lines}}};\n\n#endif\n"
    )
}

/// The array `MODEL`, and constants. It suits both `mod` and `include!`.
pub(super) fn rust_module(model: &Model<'_>, address: Option<u32>) -> String {
    let items: String = (constants(model, address).into_iter())
        .map(|each| {
            let (meaning, name, kind, value) =
                (each.meaning, each.name, each.rust_type, each.value);
            format!("/// {meaning}\n#[allow(dead_code)]\npub const {name}: {kind} = {value};\n")
        })
        .collect();
    let lines = array_lines(model.as_bytes());
    format!(
        "// {NOTICE}\n\n{items}\n/// The bytes for `Model::open`.\n#[rustfmt::skip]\n\
         pub static MODEL: [u8; BYTES] = [\n{lines}];\n"
    )
}
