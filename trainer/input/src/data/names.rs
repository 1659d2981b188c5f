//! The names of nodes and of classes.

use indexmap::IndexSet;

use crate::error::Result;
use crate::limits::{NAME_BYTES, NODES};
use crate::message::quoted;

/// Distinct names, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct NameSet(pub IndexSet<String>);

impl NameSet {
    pub fn find(&self, name: &str) -> Option<u32> {
        self.0.get_index_of(name).map(|number| number as u32)
    }

    pub fn add(&mut self, name: &str) -> Result<u32> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        check_name(name)?;
        require!(
            self.0.len() < NODES,
            TooLarge, "there are more than the limit of {NODES} distinct names"; "use a part of the data"
        );
        Ok(self.0.insert_full(name.to_owned()).0 as u32)
    }

    /// The names in their final order, and the place in it of each number.
    pub fn into_ordered(self) -> (Vec<String>, Vec<u32>) {
        let mut names: Vec<(usize, String)> = self.0.into_iter().enumerate().collect();
        if names.iter().all(|(_, name)| plain_integer(name).is_some()) {
            names.sort_by_cached_key(|(_, name)| plain_integer(name));
        }
        let mut places = vec![0; names.len()];
        for (place, &(number, _)) in (0..).zip(&names) {
            places[number] = place;
        }
        (names.into_iter().map(|(_, name)| name).collect(), places)
    }
}

pub fn check_name(name: &str) -> Result<()> {
    require!(
        name.len() <= NAME_BYTES,
        TooLarge, "{} is longer than the limit of {NAME_BYTES} bytes for a name", quoted(name);
        "check the delimiter and the quotes"
    );
    // A C string would end there.
    require!(
        !name.contains('\0'),
        "{} holds a NUL, which no name may", quoted(name); "remove it, or save the file as UTF-8"
    );
    Ok(())
}

/// The value of `7` or `-7`, but not of `007` or `+7`.
fn plain_integer(name: &str) -> Option<i128> {
    let is_plain = name == "0" || !name.trim_start_matches('-').starts_with(['0', '+']);
    name.parse().ok().filter(|_| is_plain)
}
