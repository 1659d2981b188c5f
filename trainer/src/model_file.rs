//! A model that owns its bytes.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self_cell::{MutBorrow, self_cell};
use sneq_formats::model::{Error as Fault, Model, ModelParts};
use sneq_formats::monitor::Monitor;
use sneq_input::message;
use sneq_runtime::retrieve::{Cells, Hubs};

use crate::error::{Error, Result, fail, require};
use crate::names::Directory;
use crate::output;
use crate::recommender::Recommender;

/// Enough of a file to tell whether it is a model, and how long.
const FIRST_BYTES: u64 = 4096;
/// Indexing the hubs takes about as long as a few queries that pass one.
const QUERIES_FOR_AN_INDEX: usize = 16;

/// The checked view, and its names once they are asked for.
type Opened<'a> = (Model<'a>, OnceLock<Directory<'a>>);

self_cell!(
    struct Checked {
        owner: Vec<u8>,
        #[not_covariant]
        dependent: Opened,
    }
);

self_cell!(
    struct Grouped {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Cells,
    }
);

self_cell!(
    struct HubIndex {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Hubs,
    }
);

/// A model on the host, checked once and then queried by name from any thread.
pub struct ModelFile {
    path: Option<PathBuf>,
    checked: Checked,
    grouped: OnceLock<Grouped>,
    hubs: OnceLock<HubIndex>,
}

impl ModelFile {
    /// Reads no further than the header says, so a huge file of another kind costs nothing.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || -> std::io::Result<Vec<u8>> {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(FIRST_BYTES).read_to_end(&mut bytes)?;
            if let Err(Fault::Truncated { needed, found }) = Model::open(&bytes) {
                file.take((needed - found) as u64).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        match read() {
            Ok(bytes) => Self::new(Some(path), bytes),
            Err(error) => fail!(Model, "cannot read the model {}: {error}", path.display()),
        }
    }

    /// The model in `bytes`, such as training returns.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(None, bytes)
    }

    /// The model in `bytes`, which messages say came from `path`.
    pub(crate) fn new(path: Option<&Path>, bytes: Vec<u8>) -> Result<Self> {
        let shown = path.map_or(String::new(), |path| format!(" {}", path.display()));
        require!(!Monitor::is_monitor(&bytes), Model, "the file{shown} is a monitor, and a model is needed"; "`sneq monitor run` takes it");
        let checked = Checked::try_new(bytes, |bytes| Ok((Model::open(bytes)?, OnceLock::new())));
        let checked = checked.map_err(|fault| {
            let remedy = match fault {
                Fault::NotAModel | Fault::Erased | Fault::Blank => {
                    "name a file that `sneq train` wrote"
                }
                Fault::Version { .. } | Fault::UnknownSection(_) => "use a newer sneq",
                _ => "copy it again from its source, or train it again",
            };
            Error::Model(message!("cannot open the model{shown}: {fault}"; remedy))
        })?;
        Ok(ModelFile {
            path: path.map(Path::to_owned),
            checked,
            grouped: OnceLock::new(),
            hubs: OnceLock::new(),
        })
    }

    /// The model as the runtime reads it.
    pub fn view(&self) -> &Model<'_> {
        self.checked.with_dependent(|_, (model, _)| model)
    }

    /// The nodes' names, which are indexed on first use.
    pub fn directory(&self) -> &Directory<'_> {
        (self.checked)
            .with_dependent(|_, (model, names)| names.get_or_init(|| Directory::new(model)))
    }

    /// The cells that let a query skip most nodes, which are built on first use.
    pub(crate) fn cells(&self) -> &Cells<'_> {
        let group = || {
            let memory = MutBorrow::new(vec![0; Cells::bytes(self.view())]);
            Grouped::try_new(memory, |memory| {
                Cells::new(self.view(), memory.borrow_mut())
            })
            .expect("the memory was sized for the model")
        };
        self.grouped.get_or_init(group).borrow_dependent()
    }

    /// Gives a thread its [`Recommender`] for some of so many `queries`. If they are enough to repay it, the
    /// hubs are indexed first, once.
    pub(crate) fn recommenders<'a>(
        &'a self,
        queries: usize,
    ) -> impl Fn() -> Recommender<'a> + Sync + Copy {
        let index = || {
            let memory = MutBorrow::new(vec![0; Hubs::bytes(self.view())]);
            HubIndex::try_new(memory, |memory| Hubs::new(self.view(), memory.borrow_mut()))
                .expect("the memory was sized for the model")
        };
        if queries >= QUERIES_FOR_AN_INDEX {
            self.hubs.get_or_init(index);
        }
        let hubs = self.hubs.get().map(HubIndex::borrow_dependent);
        move || Recommender::new(self.view()).with_hubs(hubs)
    }

    /// Replaces the file at `path` in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        output::replace(path.as_ref(), self.view().as_bytes())
    }

    /// The same model with no names or display names, so that nodes go by index. Classes keep their names.
    /// Unless it had none, that is another file, with no signature.
    pub fn without_names(&self) -> Result<Self> {
        let model = self.view();
        let bytes = if model.has_names() || model.display_names().is_some() {
            let mut parts = ModelParts::from(model);
            (parts.names, parts.display_names) = (None, None);
            // Nothing can be added to it, so it need not know what was.
            parts.standing.added.clear();
            parts.to_bytes()?
        } else {
            model.as_bytes().to_vec()
        };
        self.replaced_by(bytes)
    }

    /// The model in `bytes`, which messages call by this one's path.
    pub(crate) fn replaced_by(&self, bytes: Vec<u8>) -> Result<Self> {
        Self::new(self.path.as_deref(), bytes)
    }
}

/// The file's path, or "the model" if it has none.
impl fmt::Display for ModelFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => path.display().fmt(out),
            None => out.write_str("the model"),
        }
    }
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "ModelFile({self}, {:08x})", self.view().checksum())
    }
}
