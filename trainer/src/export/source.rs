//! A model as source code. Only numbers are written, so no name in the model can become code.

use std::str::FromStr;

use sneq_formats::model::Model;
use sneq_runtime::retrieve::Scan;

use super::image::check_span;
use crate::error::{Error, Result, require};

const BYTES_A_LINE: usize = 16;
const NOTICE: &str = "A sneq model, written by `sneq export`.";

/// The name of a C array, parsed from text. In capitals, it starts the array's macros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol(String);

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
        require!(!is_taken(text), Settings, "C or C++ has its own use for `{text}`"; "choose another name");
        Ok(Symbol(text.to_owned()))
    }
}

/// The keywords of C23 and C++20, and the names that GCC, `<stddef.h>` and every program define.
const TAKEN: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned \
    using virtual void volatile wchar_t while xor xor_eq linux unix main std NULL max_align_t offsetof ptrdiff_t size_t";

fn is_taken(name: &str) -> bool {
    let has = |starts: &[&str], ends: &[&str]| {
        starts.iter().any(|start| name.starts_with(start))
            && ends.iter().any(|end| name.ends_with(end))
    };
    // `<stdint.h>` reserves whole patterns.
    let limits = [
        "INT",
        "UINT",
        "PTRDIFF_",
        "SIG_ATOMIC_",
        "SIZE_",
        "WCHAR_",
        "WINT_",
    ];
    TAKEN.split(' ').any(|taken| taken == name)
        || has(&["int", "uint"], &["_t"])
        || has(&limits, &["_MIN", "_MAX", "_WIDTH", "_C"])
}

/// Each constant's name, Rust type, value and meaning.
fn constants(model: &Model<'_>, address: Option<u32>) -> Result<Vec<[String; 4]>> {
    address.map_or(Ok(()), |address| check_span(model.as_bytes(), address))?;
    let size = |name: &str, bytes: usize, meaning: &str| {
        [name, "usize", &bytes.to_string(), meaning].map(String::from)
    };
    let word =
        |name: &str, value: String, meaning: &str| [name, "u32", &value, meaning].map(String::from);
    let hex = |value: u32| format!("{value:#010x}");
    let [fast, small] = [Scan::Fast, Scan::Small].map(|scan| scan.workspace_bytes(model));
    let mut constants = vec![
        size("BYTES", model.as_bytes().len(), "The model's length."),
        size("WORKSPACE_BYTES", fast, "The RAM for the fast scan."),
        size(
            "SMALL_WORKSPACE_BYTES",
            small,
            "The RAM for the small scan, which gives the same answers.",
        ),
        size(
            "DIMS",
            model.shape().dims(),
            "The values in a node's vector.",
        ),
        word("NODES", model.nodes().to_string(), "The number of nodes."),
        word(
            "CHECKSUM",
            hex(model.checksum()),
            "The checksum that tells this model from another.",
        ),
    ];
    constants.extend(address.map(|at| word("ADDRESS", hex(at), "The model's own flash region.")));
    Ok(constants)
}

fn array_lines(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let items: String = bytes.iter().map(|byte| format!(" {byte:#04x},")).collect();
        format!("   {items}\n")
    };
    bytes.chunks(BYTES_A_LINE).map(line).collect()
}

/// A C array, and its sizes as macros. In a header it is `static`; else the whole program can see it.
pub fn c_array(
    model: &Model<'_>,
    address: Option<u32>,
    Symbol(name): &Symbol,
    is_header: bool,
) -> Result<String> {
    let prefix = name.to_uppercase();
    let macros: String = (constants(model, address)?.into_iter())
        .map(|[name, _, value, meaning]| {
            format!("/* {meaning} */\n#define {prefix}_{name} {value}u\n")
        })
        .collect();
    let declaration = format!("const uint8_t {name}[{prefix}_BYTES]");
    let start = match is_header {
        true => format!("static {declaration}"),
        // C++ hides a constant that has not been declared `extern`.
        false => format!("extern {declaration};\n{declaration}"),
    };
    let lines = array_lines(model.as_bytes());
    Ok(format!(
        "/* {NOTICE} */\n#ifndef {prefix}_INCLUDED\n#define {prefix}_INCLUDED\n\n#include <stdint.h>\n\n\
         {macros}\n{start} = {{\n{lines}}};\n\n#endif\n"
    ))
}

/// The Rust array `MODEL`, and its sizes as constants. It suits both `mod` and `include!`.
pub fn rust_module(model: &Model<'_>, address: Option<u32>) -> Result<String> {
    let items: String = (constants(model, address)?.into_iter())
        .map(|[name, kind, value, meaning]| {
            format!("/// {meaning}\n#[allow(dead_code)]\npub const {name}: {kind} = {value};\n")
        })
        .collect();
    let lines = array_lines(model.as_bytes());
    Ok(format!(
        "// {NOTICE}\n\n{items}\n/// The bytes for `Model::open`.\n#[rustfmt::skip]\n\
         pub static MODEL: [u8; BYTES] = [\n{lines}];\n"
    ))
}
