//! The arguments that say how to train, which `train` and `eval` share.

use std::num::NonZeroUsize;

use anyhow::Result;

use crate::learn::{Backend, CodeSize, LinkCount, Recipe, RecipePart, Settings};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Training")]
pub(crate) struct SettingsArgs {
    /// How to train
    #[arg(long, value_enum, default_value_t)]
    recipe: Recipe,
    /// Bits a node, the bias included; a multiple of 4 up to 256 keeps the fast scans [default: 48]
    #[arg(long, value_name = "N", conflicts_with_all = ["codebooks", "words", "max_size"])]
    bits: Option<usize>,
    /// Codebooks, 1 to 64; a node takes M × log₂ K bits [default: as many as make 48 bits]
    #[arg(long, value_name = "M", conflicts_with = "max_size")]
    codebooks: Option<usize>,
    /// Words a codebook, a power of two from 2 to 256 [default: 16, or 8 in the paper recipe]
    #[arg(long, value_name = "K", conflicts_with = "max_size")]
    words: Option<usize>,
    /// Use the most bits at which the whole file fits in this size, such as 64KiB
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size)]
    max_size: Option<usize>,
    /// The length of the vectors [default: from the bits]
    #[arg(long, value_name = "N")]
    dims: Option<usize>,
    /// Training steps [default: the recipe decides]
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// Leave the users out of the model; query it with `recommend --like`
    #[arg(long, requires = "sides", conflicts_with = "with_edges")]
    #[arg(default_value_ifs = [("lists", "true", "true"), ("baskets", "true", "true")])]
    items_only: bool,
    /// Store the edges too: known neighbours are then hidden, and short walks add to the scores
    #[arg(long, conflicts_with_all = ["lists", "baskets"])]
    with_edges: bool,
    /// Store about N links an item, to what goes with it; `auto` lets validation choose, and share out --max-size
    #[arg(long, value_name = "N|auto", value_parser = parse_links, conflicts_with = "with_edges")]
    links: Option<LinkCount>,
    /// On the CPU, one seed gives the same bytes on any number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to train
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Parts of the recipe to leave out, for the benchmarks
    #[arg(long, value_enum, value_delimiter = ',', hide = true)]
    without: Vec<RecipePart>,
}

fn parse_links(text: &str) -> Result<LinkCount, &'static str> {
    match text {
        "auto" => Ok(LinkCount::Auto),
        count => count
            .parse()
            .map(LinkCount::Each)
            .or(Err("give a whole number of links for each item, or `auto`")),
    }
}

impl SettingsArgs {
    /// The settings, checked as far as they can be before a file is read.
    pub fn settings(&self) -> Result<Settings> {
        let settings = Settings {
            recipe: self.recipe,
            size: CodeSize::asked(
                self.recipe,
                self.bits,
                self.codebooks,
                self.words,
                self.max_size,
            )?,
            dims: self.dims,
            steps: self.steps.map(NonZeroUsize::get),
            seed: self.seed,
            backend: self.backend,
            items_only: self.items_only,
            with_edges: self.with_edges,
            links: self.links.unwrap_or(LinkCount::NONE),
            without: self.without.clone(),
            ..Settings::default()
        };
        settings.check()?;
        settings.backend.engine()?;
        Ok(settings)
    }
}
