//! A file's bytes, unpacked, and its text; or its columns, if it is stored by those.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::columnar::{Cells, Columnar, InMemory};
#[cfg(feature = "parquet")]
use super::parquet::{self, Parquet};
use crate::error::{At, Result};
use crate::limits;
use crate::settings::Encoding;

const GZIP: &[u8] = b"\x1f\x8b";
const PIECE_BYTES: u64 = 1 << 16;

/// Hears the number of rows read, and of all rows if that is known.
pub type Report = dyn Fn(usize, Option<usize>) -> ControlFlow<()> + Send + Sync;

/// An input: the whole of a file, Parquet that is read as it is needed, or columns in memory.
pub struct InputFile {
    name: String,
    bytes: Vec<u8>,
    pub(crate) columns: Option<Box<dyn Columnar>>,
    pub(crate) report: Option<Box<Report>>,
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

/// A key for sorting paths, under which `run2` comes before `run10`.
pub fn in_natural_order(path: &Path) -> impl Ord + use<> {
    let runs = (path.as_os_str().as_encoded_bytes())
        .chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let key = |run: &[u8]| {
        (
            run.len() * usize::from(run[0].is_ascii_digit()),
            run.to_vec(),
        )
    };
    Vec::from_iter(runs.map(key))
}

/// Whether `path` is a regular file that starts so. A look at a pipe would take its bytes.
#[cfg(feature = "parquet")]
pub fn starts_with(path: &Path, magic: &[u8]) -> io::Result<bool> {
    let mut start = Vec::new();
    if path.metadata()?.is_file() {
        (File::open(path)?.take(magic.len() as u64)).read_to_end(&mut start)?;
    }
    Ok(start == magic)
}

impl InputFile {
    /// Reads the file at `path`, or standard input for `-`, and undoes gzip. A folder holds the parts of one table of Parquet.
    pub fn open(path: &Path) -> Result<Self> {
        let name = file_name(path);
        if is_standard_input(path) {
            return Self::from_reader(name, io::stdin().lock());
        }
        #[cfg(feature = "parquet")]
        if path.is_dir() {
            return Self::columnar(name, Parquet::of_folder(path));
        } else if starts_with(path, parquet::MAGIC).unwrap_or(false) {
            return Self::columnar(name, Parquet::of_file(path));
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
        #[cfg(feature = "parquet")]
        if bytes.starts_with(parquet::MAGIC) {
            return Self::columnar(name, Parquet::of_bytes(bytes));
        }
        Ok(Self::new(name, bytes, None))
    }

    /// A table of these named columns, such as a data frame's. It is read as a CSV of them would be.
    ///
    /// ```
    /// use sneq_input::{Cells, GraphFiles, InputFile, Value};
    ///
    /// let column = |name: &str, ids: [i64; 2]| {
    ///     let mut cells = Cells::default();
    ///     ids.iter().for_each(|&id| cells.push(&Value::Integer(id)));
    ///     (name.to_owned(), cells)
    /// };
    /// let open = |_: &_| InputFile::from_columns("edges".into(), vec![column("from", [1, 2]), column("to", [2, 3])]);
    /// assert_eq!(GraphFiles::new("edges").read_with(&open)?.0.names(), ["1", "2", "3"]);
    /// # Ok::<(), sneq_input::Error>(())
    /// ```
    pub fn from_columns(name: String, columns: Vec<(String, Cells)>) -> Result<Self> {
        Self::columnar(name, InMemory::new(columns))
    }

    fn columnar(name: String, table: Result<impl Columnar + 'static>) -> Result<Self> {
        let table = table.at(|| format!("cannot read {name}"))?;
        Ok(Self::new(name, Vec::new(), Some(Box::new(table))))
    }

    fn new(name: String, bytes: Vec<u8>, columns: Option<Box<dyn Columnar>>) -> Self {
        InputFile {
            name,
            bytes,
            columns,
            report: None,
        }
    }

    /// Has the readers of a long table tell `report` how many rows they have read, and of how many if that is known.
    /// When it breaks, they fail.
    #[must_use]
    pub fn reporting(
        mut self,
        report: impl Fn(usize, Option<usize>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.report = Some(Box::new(report));
        self
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes, unpacked. A table that is stored by columns has none.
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
