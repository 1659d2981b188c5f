//! A file's bytes, unpacked, and its text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::error::{At, Result};
use crate::limits;
use crate::settings::Encoding;

const GZIP: &[u8] = b"\x1f\x8b";
const PIECE_BYTES: u64 = 1 << 16;

/// The whole of an input file.
pub struct InputFile {
    name: String,
    bytes: Vec<u8>,
}

/// What messages call the file at `path`.
pub fn file_name(path: &Path) -> String {
    if is_standard_input(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

impl InputFile {
    /// Reads the file at `path`, or standard input for `-`, and undoes gzip.
    pub fn open(path: &Path) -> Result<Self> {
        let name = file_name(path);
        if is_standard_input(path) {
            return Self::from_reader(name, io::stdin().lock());
        }
        let file =
            File::open(path).map_err(|why| fault!(Unreadable, "cannot open {name}: {why}"))?;
        let size = file.metadata().map_or(0, |found| found.len());
        limits::check_unpacked(size, size).at(|| format!("cannot read {name}"))?;
        Self::from_reader(name, file)
    }

    /// Reads `reader` to its end, and undoes gzip.
    pub fn from_reader(name: String, reader: impl Read) -> Result<Self> {
        let bytes = unpack(reader).at(|| format!("cannot read {name}"))?;
        Ok(InputFile { name, bytes })
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes, unpacked.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn text(&self, encoding: Option<Encoding>) -> Result<Cow<'_, str>> {
        let encoding = encoding.map_or(encoding_rs::UTF_8, |given| given.0);
        let (text, encoding, malformed) = encoding.decode(&self.bytes);
        if malformed {
            let good = text.split(char::REPLACEMENT_CHARACTER).next();
            let line = good.unwrap_or_default().matches('\n').count() + 1;
            fail!(
                "line {line} is not {} text", encoding.name();
                "name a table's encoding, as in <encoding> latin1, or save it as CSV in UTF-8; save arrays with numpy.savez"
            );
        }
        Ok(text)
    }
}

fn unpack(mut reader: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let mut magic = reader.by_ref().take(GZIP.len() as u64);
    (magic.read_to_end(&mut start)).map_err(|why| fault!(Unreadable, "{why}"))?;
    // The limit is never reached: what is left of it counts the bytes taken.
    let whole = start.chain(reader).take(u64::MAX);
    if start == GZIP {
        let gzip = MultiGzDecoder::new(whole);
        read_bounded(gzip, |gzip| u64::MAX - gzip.get_ref().limit())
    } else {
        read_bounded(whole, |_| u64::MAX)
    }
}

/// Reads to the end, but stops as soon as the bytes outgrow the `packed` ones taken so far.
pub fn read_bounded<R: Read>(mut reader: R, packed: impl Fn(&R) -> u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        require!(
            bytes.try_reserve(PIECE_BYTES as usize).is_ok(),
            TooLarge, "there is not enough memory to hold it"; "use a part of the data"
        );
        match reader.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes) {
            Ok(0) => return Ok(bytes),
            Ok(_) => limits::check_unpacked(bytes.len() as u64, packed(&reader))?,
            Err(error) if error.raw_os_error().is_some() => fail!(Unreadable, "{error}"),
            Err(error) => fail!("it is damaged or cut short ({error})"; "fetch or save it again"),
        }
    }
}
