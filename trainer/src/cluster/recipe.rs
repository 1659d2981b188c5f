//! What the user asks for, and the kernel that it comes to.

use std::fmt;

use sneq_runtime::cluster::{Cut, Kernel, Settings};

/// A kind of kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Sign,
    Binary,
    /// With this many bits an entry.
    Quantised(u8),
    Sparse,
    Neighbours,
    Linear,
}

impl Family {
    /// As `--kernel` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Family::Sign => "sign",
            Family::Binary => "binary",
            Family::Quantised(_) => "quantised",
            Family::Sparse => "sparse",
            Family::Neighbours => "neighbours",
            Family::Linear => "linear",
        }
    }

    /// Whether a higher cut makes it smaller.
    pub fn thins(self) -> bool {
        matches!(self, Family::Binary | Family::Sparse)
    }
}

/// One kernel, as plain values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub family: Family,
    pub cut: Cut,
}

impl Recipe {
    pub const fn of(family: Family) -> Self {
        let cut = Cut::Default;
        Recipe { family, cut }
    }

    pub fn kernel(self) -> Kernel {
        match self.family {
            Family::Sign => Kernel::sign(),
            Family::Binary => Kernel::binary(self.cut),
            Family::Quantised(bits) => Kernel::quantised(bits, self.cut),
            Family::Sparse => Kernel::sparse(self.cut),
            Family::Neighbours => Kernel::neighbours(),
            Family::Linear => Kernel::linear(),
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Family::Quantised(bits) => write!(out, "{bits}-bit quantised"),
            other => out.write_str(other.name()),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub clusters: usize,
    /// `None` to choose from the data.
    pub recipe: Option<Recipe>,
    /// The bits of a sketch, if the points are to be sketched.
    pub sketch: Option<usize>,
    pub standardise: bool,
    pub centre: bool,
    pub seed: u32,
    /// The most RAM that a device may need, sketches included.
    pub ram: Option<usize>,
}

impl Request {
    pub fn settings(&self, recipe: Recipe) -> Settings {
        let settings = Settings::new(recipe.kernel(), self.clusters);
        settings.centre(self.centre).seed(self.seed)
    }
}
