//! A model or a monitor as source code. Only numbers are written, so no name in the model can become code.

use std::str::FromStr;

use sneq_formats::model::Model;
use sneq_formats::monitor::Monitor;
use sneq_runtime::retrieve::Scan;
use sneq_runtime::signal::Extractor;

use super::image::check_span;
use crate::error::{Error, Result, require};

const BYTES_A_LINE: usize = 16;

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

/// A model or a monitor, with the sizes that a program needs to use it.
pub struct Embedded<'a> {
    bytes: &'a [u8],
    kind: &'static str,
    checksum: u32,
    sizes: Vec<Constant>,
}

/// A name, a Rust type, a value and its meaning.
type Constant = [String; 4];

fn constant(name: &str, kind: &str, value: impl ToString, meaning: &str) -> Constant {
    [name, kind, &value.to_string(), meaning].map(String::from)
}

impl<'a> From<&Model<'a>> for Embedded<'a> {
    fn from(model: &Model<'a>) -> Self {
        let [fast, small] = [Scan::Fast, Scan::Small].map(|scan| scan.workspace_bytes(model));
        let sizes = vec![
            constant(
                "WORKSPACE_BYTES",
                "usize",
                fast,
                "The RAM for the fast scan.",
            ),
            constant(
                "SMALL_WORKSPACE_BYTES",
                "usize",
                small,
                "The RAM for the small scan, which gives the same answers.",
            ),
            constant(
                "DIMS",
                "usize",
                model.shape().dims(),
                "The values in a node's vector.",
            ),
            constant("NODES", "u32", model.nodes(), "The number of nodes."),
        ];
        Embedded {
            bytes: model.as_bytes(),
            kind: "Model",
            checksum: model.checksum(),
            sizes,
        }
    }
}

impl<'a> From<&Monitor<'a>> for Embedded<'a> {
    fn from(monitor: &Monitor<'a>) -> Self {
        let framing = monitor.framing();
        let sizes = vec![
            constant(
                "BUFFER_LEN",
                "usize",
                Extractor::buffer_len(framing),
                "The 16-bit values in a watcher's buffer.",
            ),
            constant(
                "CHANNELS",
                "usize",
                framing.channels(),
                "The samples in a row.",
            ),
            constant("WINDOW", "usize", framing.window(), "The rows in a window."),
            constant(
                "STATES",
                "usize",
                monitor.states(),
                "Every state's number is below this.",
            ),
        ];
        Embedded {
            bytes: monitor.as_bytes(),
            kind: "Monitor",
            checksum: monitor.checksum(),
            sizes,
        }
    }
}

impl Embedded<'_> {
    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// The usual name of its C array: `sneq_model` or `sneq_monitor`.
    pub fn symbol(&self) -> Symbol {
        Symbol(format!("sneq_{}", self.kind.to_lowercase()))
    }

    fn notice(&self) -> String {
        format!(
            "A sneq {}, written by `sneq export`.",
            self.kind.to_lowercase()
        )
    }

    fn constants(&self, address: Option<u32>) -> Result<Vec<Constant>> {
        address.map_or(Ok(()), |address| check_span(self.bytes, address))?;
        let (kind, hex) = (self.kind.to_lowercase(), |value: u32| {
            format!("{value:#010x}")
        });
        let length = constant(
            "BYTES",
            "usize",
            self.bytes.len(),
            &format!("The {kind}'s length."),
        );
        let checksum = constant(
            "CHECKSUM",
            "u32",
            hex(self.checksum),
            &format!("The checksum that tells this {kind} from another."),
        );
        let address = address.map(|at| {
            constant(
                "ADDRESS",
                "u32",
                hex(at),
                &format!("The {kind}'s own flash region."),
            )
        });
        Ok([length]
            .into_iter()
            .chain(self.sizes.clone())
            .chain([checksum])
            .chain(address)
            .collect())
    }
}

fn array_lines(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let items: String = bytes.iter().map(|byte| format!(" {byte:#04x},")).collect();
        format!("   {items}\n")
    };
    bytes.chunks(BYTES_A_LINE).map(line).collect()
}

/// A C array, and its sizes as macros. In a header it is `static`; else the whole program can see it.
pub fn c_array<'a>(
    file: impl Into<Embedded<'a>>,
    address: Option<u32>,
    Symbol(name): &Symbol,
    is_header: bool,
) -> Result<String> {
    let file = file.into();
    let prefix = name.to_uppercase();
    let macros: String = (file.constants(address)?.into_iter())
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
    let (lines, notice) = (array_lines(file.bytes), file.notice());
    Ok(format!(
        "/* {notice} */\n#ifndef {prefix}_INCLUDED\n#define {prefix}_INCLUDED\n\n#include <stdint.h>\n\n\
         {macros}\n{start} = {{\n{lines}}};\n\n#endif\n"
    ))
}

/// The Rust array `MODEL` or `MONITOR`, and its sizes as constants. It suits both `mod` and `include!`.
pub fn rust_module<'a>(file: impl Into<Embedded<'a>>, address: Option<u32>) -> Result<String> {
    let file = file.into();
    let items: String = (file.constants(address)?.into_iter())
        .map(|[name, kind, value, meaning]| {
            format!("/// {meaning}\n#[allow(dead_code)]\npub const {name}: {kind} = {value};\n")
        })
        .collect();
    let (lines, notice) = (array_lines(file.bytes), file.notice());
    let (kind, name) = (file.kind, file.kind.to_uppercase());
    Ok(format!(
        "// {notice}\n\n{items}\n/// The bytes for `{kind}::open`.\n#[rustfmt::skip]\n\
         pub static {name}: [u8; BYTES] = [\n{lines}];\n"
    ))
}
