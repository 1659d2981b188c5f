//! What to train, and the checks that turn it into a code's shape.

use candle_core::Device;
use sneq_formats::model::Shape;
use sneq_input::message;

use super::checkpoints::Checkpoints;
use super::ops::{Engine, OpForm};
use super::predecessor::Predecessor;
use crate::error::{Error, Result, fail, require};

/// How to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Recipe {
    /// The best answers for the bits; stops by itself
    #[default]
    Tuned,
    /// The method of the SNEQ paper
    Paper,
}

impl Recipe {
    /// log₂ K, where the user does not choose K.
    fn word_bits(self) -> usize {
        match self {
            Recipe::Tuned => 4,
            Recipe::Paper => 3,
        }
    }
}

/// Where to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// The GPU if this build has CUDA and finds one, else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// The first NVIDIA GPU
    Cuda,
}

impl Backend {
    pub(crate) fn engine(self) -> Result<Engine> {
        let cpu = Engine::new(Device::Cpu, OpForm::Fused);
        match self {
            Backend::Cpu => Ok(cpu),
            Backend::Cuda => cuda(),
            Backend::Auto => Ok(cuda().unwrap_or(cpu)),
        }
    }
}

fn cuda() -> Result<Engine> {
    require!(cfg!(feature = "cuda"), Settings, "this sneq was built for the CPU alone";
        "for a GPU, run `cargo xtask cuda build` in a checkout, or install with `--features cuda` where the CUDA toolkit is");
    match Device::new_cuda(0) {
        Ok(device) => Ok(Engine::new(device, OpForm::Plain)),
        Err(cause) => {
            fail!(Settings, "cannot open a CUDA GPU: {cause}"; "check `nvidia-smi`, or use <backend> cpu")
        }
    }
}

/// How large a node's code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeSize {
    /// So many bits, the bias included.
    Bits(usize),
    /// M codebooks of K words: M · log₂ K bits.
    Codebooks {
        /// M, from 1 to 64.
        codebooks: usize,
        /// K, a power of two from 2 to 256.
        words: usize,
    },
    /// The most bits at which the whole file takes at most so many bytes.
    FileBytes(usize),
}

impl CodeSize {
    pub(crate) const DEFAULT_BITS: usize = 48;

    /// The size that a user means who gives some of these, or none. Codebooks or words alone keep the default bits.
    pub fn asked(
        recipe: Recipe,
        bits: Option<usize>,
        codebooks: Option<usize>,
        words: Option<usize>,
        file_bytes: Option<usize>,
    ) -> Result<Self> {
        Ok(match (bits, codebooks.or(words), file_bytes) {
            (bits, None, None) => CodeSize::Bits(bits.unwrap_or(Self::DEFAULT_BITS)),
            (None, None, Some(bytes)) => CodeSize::FileBytes(bytes),
            (None, Some(_), None) => {
                let words = words.unwrap_or(1 << recipe.word_bits());
                let usual = Self::DEFAULT_BITS / words.max(2).ilog2() as usize;
                let codebooks = codebooks.unwrap_or(usual);
                CodeSize::Codebooks { codebooks, words }
            }
            _ => {
                fail!(Settings, "the size of a code is given in two ways"; "give <bits>, or <max_size>, or <codebooks> and <words>")
            }
        })
    }
}

/// How many links a model stores: pointers from a node to others that go with it, scored beside the codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkCount {
    /// So many for each node on average, at most [`LinkCount::MOST`]. Nodes with more to say get more.
    Each(usize),
    /// Validation chooses. With [`CodeSize::FileBytes`], it shares those bytes between codes and links.
    Auto,
}

impl LinkCount {
    /// No links.
    pub const NONE: Self = LinkCount::Each(0);
    /// The most links for each node.
    pub const MOST: usize = 64;
}

/// The settings of [`train`](crate::train()). Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How to train.
    pub recipe: Recipe,
    /// 48 bits by default.
    pub size: CodeSize,
    /// The length of the vectors. By default it follows from the code's size.
    pub dims: Option<usize>,
    /// Training steps. By default the recipe decides.
    pub steps: Option<usize>,
    /// On the CPU, one seed gives the same bytes on any number of threads.
    pub seed: u64,
    /// Where to train.
    pub backend: Backend,
    /// Leaves the users of a bipartite graph out of the model.
    pub items_only: bool,
    /// Stores the edges too, so that the runtime hides known neighbours and weighs the graph's evidence.
    pub with_edges: bool,
    /// None by default.
    pub links: LinkCount,
    /// Has [`train_with`](super::train_with) fit an encoder too, with which new nodes can be coded later.
    pub with_encoder: bool,
    /// The model whose indices the new one keeps, and whose vectors it starts from.
    pub from: Option<Predecessor>,
    /// Where [`train_with`](super::train_with) keeps its state, so that a run which was stopped can go on.
    pub checkpoints: Option<Checkpoints>,
    /// Parts of the recipe to leave out, to measure what they add.
    pub(crate) without: Vec<RecipePart>,
}

/// A part of a recipe. Leaving out one of the other recipe changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum RecipePart {
    /// Each node's prior
    Prior,
    /// Fitting the prior on validation pairs: it follows the degree alone
    PriorFit,
    /// Hiding a batch's edges from the averaging
    Masking,
    /// Averaging over neighbours
    Averaging,
    /// The attributes
    Attributes,
    /// The semantic-margin loss
    Labels,
    /// Finding the ends of long walks
    Walks,
    /// Coding likely partners alike
    Companions,
    /// The paper's loss on hop distances
    Structure,
    /// Its margin's growth with the hops
    AdaptiveMargin,
    /// The paper's quantisation loss
    Quantisation,
    /// Training that loss on hard codes
    HardCodes,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            recipe: Recipe::default(),
            size: CodeSize::Bits(CodeSize::DEFAULT_BITS),
            dims: None,
            steps: None,
            seed: 0,
            backend: Backend::default(),
            items_only: false,
            with_edges: false,
            links: LinkCount::NONE,
            with_encoder: false,
            from: None,
            checkpoints: None,
            without: Vec::new(),
        }
    }
}

/// Longer vectors only cost memory: no code is long enough to describe them.
const MAX_TUNED_DIMS: usize = 1024;
/// The paper's codebooks have (M · K)² values, each with its optimiser's state.
const MAX_PAPER_DIMS: usize = 4096;

impl Settings {
    /// Checks what can be checked before any file is read.
    pub fn check(&self) -> Result<()> {
        require!(self.steps != Some(0), Settings, "training cannot take no steps"; "<steps> must be at least 1");
        require!(!(self.items_only && self.with_edges), Settings,
            "a model of items alone has no edge to store"; "drop <items_only> or <with_edges>");
        if let LinkCount::Each(count) = self.links {
            require!(count <= LinkCount::MOST, Settings, "a node has at most {} links on average, not {count}", LinkCount::MOST;
                "lower <links>, or let it be auto");
        }
        if self.links != LinkCount::NONE {
            require!(self.recipe == Recipe::Tuned, Settings, "the paper recipe has no links"; "drop <links> or <recipe>");
            require!(!self.with_edges, Settings, "a model stores links or edges, not both"; "drop <links> or <with_edges>");
        }
        require!(!self.shapes()?.is_empty(), Settings, "no code suits vectors of this length"; "drop <dims>");
        Ok(())
    }

    /// What a dataset with an order or a direction needs of the settings. `aspect` says which, and `remedy` how to do
    /// without it or the recipe.
    pub(super) fn check_for_turn(&self, aspect: &str, remedy: &'static str) -> Result<()> {
        require!(self.recipe == Recipe::Tuned, Settings, "the paper recipe takes no account of {aspect}"; remedy);
        require!(!self.with_edges, Settings, "evidence from edges takes no account of {aspect}";
            "use <links> in place of <with_edges>");
        Ok(())
    }

    pub(crate) fn has(&self, part: RecipePart) -> bool {
        !self.without.contains(&part)
    }

    /// The shapes that these settings allow, from the fewest bits to the most.
    pub(crate) fn shapes(&self) -> Result<Vec<Shape>> {
        match self.size {
            CodeSize::Bits(bits) => {
                let divides = |&word_bits: &usize| {
                    bits % word_bits == 0
                        && (1..=Shape::MAX_CODEBOOKS).contains(&(bits / word_bits))
                };
                let Some(word_bits) = [self.recipe.word_bits(), 4, 5, 6, 3, 7, 8, 2, 1]
                    .into_iter()
                    .find(divides)
                else {
                    fail!(Settings, "a code cannot have {bits} bits";
                        "choose <bits> from the multiples of 4 up to 256, or of 8 up to 512")
                };
                Ok(vec![self.shape(bits / word_bits, 1 << word_bits)?])
            }
            CodeSize::Codebooks { codebooks, words } => Ok(vec![self.shape(codebooks, words)?]),
            CodeSize::FileBytes(_) => {
                let shapes = (1..=Shape::MAX_CODEBOOKS)
                    .map(|codebooks| self.shape(codebooks, 1 << self.recipe.word_bits()));
                Ok(shapes.flatten().collect())
            }
        }
    }

    fn shape(&self, codebooks: usize, words: usize) -> Result<Shape> {
        let with_dims = |dims| {
            Shape::new(codebooks, words, dims).map_err(|_| {
                Error::Settings(
                    message!("a model cannot have {codebooks} codebooks of {words} words";
                    "<codebooks> goes from 1 to 64, and <words> is a power of two from 2 to 256"),
                )
            })
        };
        let bits = with_dims(1)?.code_bits();
        match self.recipe {
            Recipe::Tuned => {
                // At three bits a dimension, coding and shortness together lose least.
                let dims = (self.dims).unwrap_or((bits / 3).next_multiple_of(4).clamp(4, 64));
                require!((2..=MAX_TUNED_DIMS).contains(&dims), Settings,
                    "vectors have from 2 to {MAX_TUNED_DIMS} dimensions, not {dims}"; "change <dims>");
                with_dims(dims)
            }
            Recipe::Paper => {
                let dims = codebooks * words;
                require!(self.dims.is_none_or(|asked| asked == dims), Settings,
                    "the paper recipe has M × K = {dims} dimensions"; "drop <dims>");
                require!(dims <= MAX_PAPER_DIMS, Settings,
                    "the paper recipe would have M × K = {dims} dimensions, and takes at most {MAX_PAPER_DIMS}";
                    "choose fewer <codebooks> or <words>");
                with_dims(dims)
            }
        }
    }
}
