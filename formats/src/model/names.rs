//! Lists of names, in which runs of integers take next to no room.

use core::fmt;
use core::ops::Range;

use super::container::{take, u32_at};

/// The names that are read from one entry of the index.
const GROUP: u32 = 256;

// A token is a varint whose low two bits are one of these, and whose other bits are its argument.
/// A name of so many bytes of UTF-8 follows.
const TEXT: u64 = 0;
/// So many integers, counting on from the last one.
const RUN: u64 = 1;
/// One integer, after passing over so many.
const SKIP: u64 = 2;
/// This integer.
const JUMP: u64 = 3;

/// The name of a node or a class. It displays as it was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Name<'a> {
    /// Up to 18 decimal digits, with no sign and no leading zero.
    Number(u64),
    /// Any other name.
    Text(&'a str),
}

impl<'a> From<&'a str> for Name<'a> {
    fn from(text: &'a str) -> Self {
        let is_plain = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) && text.len() <= 18;
        match text.parse() {
            Ok(number) if is_plain => Name::Number(number),
            _ => Name::Text(text),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(out),
            Name::Text(text) => text.fmt(out),
        }
    }
}

/// The names of a model's nodes or classes, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    count: u32,
    /// Where each group's tokens end, then the tokens. Empty when the names are 0, 1, 2 and so on.
    bytes: &'a [u8],
}

impl<'a> Names<'a> {
    pub(super) fn new(count: u32, bytes: &'a [u8]) -> Self {
        Names { count, bytes }
    }

    /// Whether each group holds exactly its names.
    pub(super) fn is_valid(self) -> bool {
        self.bytes.is_empty()
            || (0..self.count.div_ceil(GROUP)).all(|group| {
                let mut names = self.group(group);
                let read = names.by_ref().count();
                read as u32 == (self.count - group * GROUP).min(GROUP)
                    && names.tokens.is_empty()
                    && names.run == 0
            })
    }

    /// The name at `index`, if there is one.
    pub fn get(self, index: u32) -> Option<Name<'a>> {
        (index < self.count).then(|| self.group(index / GROUP).nth((index % GROUP) as usize))?
    }

    /// Every name, in order.
    pub fn iter(self) -> impl Iterator<Item = Name<'a>> {
        (0..self.count.div_ceil(GROUP)).flat_map(move |group| self.group(group))
    }

    /// The first index `within` that has this `name`. It reads the names one by one.
    pub fn find(self, name: Name<'_>, within: Range<u32>) -> Option<u32> {
        let is_it = |(index, own): &(u32, Name<'_>)| within.contains(index) && *own == name;
        Some((0..).zip(self.iter()).find(is_it)?.0)
    }

    fn group(self, group: u32) -> NameGroup<'a> {
        let left = (self.count - group * GROUP).min(GROUP);
        let (tokens, next, run) = if self.bytes.is_empty() {
            (&[][..], u64::from(group * GROUP), left)
        } else {
            (self.tokens(group as usize).unwrap_or_default(), 0, 0)
        };
        NameGroup {
            tokens,
            next,
            run,
            left,
        }
    }

    fn tokens(self, group: usize) -> Option<&'a [u8]> {
        let index_bytes = self.count.div_ceil(GROUP) as usize * 4;
        let (ends, tokens) = self.bytes.split_at_checked(index_bytes)?;
        let end = |group| u32_at(ends, group).map(|end| end as usize);
        tokens.get(group.checked_sub(1).map_or(Some(0), end)?..end(group)?)
    }
}

struct NameGroup<'a> {
    tokens: &'a [u8],
    /// The integer after the last one read.
    next: u64,
    /// The integers that remain of the current token.
    run: u32,
    left: u32,
}

impl<'a> Iterator for NameGroup<'a> {
    type Item = Name<'a>;

    fn next(&mut self) -> Option<Name<'a>> {
        self.left = self.left.checked_sub(1)?;
        if self.run == 0 {
            let token: u64;
            (token, self.tokens) = take(self.tokens)?;
            let argument = token >> 2;
            (self.next, self.run) = match token & 3 {
                TEXT => {
                    let text;
                    (text, self.tokens) =
                        self.tokens.split_at_checked(argument.try_into().ok()?)?;
                    return str::from_utf8(text).ok().map(Name::Text);
                }
                RUN => (self.next, argument.try_into().ok()?),
                SKIP => (self.next.checked_add(argument)?, 1),
                JUMP.. => (argument, 1),
            };
        }
        let number = self.next;
        self.run = self.run.checked_sub(1)?;
        self.next = number.checked_add(1)?;
        Some(Name::Number(number))
    }
}

/// The bytes of a list of names.
#[cfg(feature = "alloc")]
pub(super) fn pack(names: &[alloc::string::String]) -> alloc::vec::Vec<u8> {
    use alloc::vec::Vec;

    use super::container::put;

    let names: Vec<Name<'_>> = names.iter().map(|name| name.as_str().into()).collect();
    if (0..)
        .zip(&names)
        .all(|(index, &name)| name == Name::Number(index))
    {
        return Vec::new();
    }
    let (mut ends, mut tokens) = (Vec::new(), Vec::new());
    for mut group in names.chunks(GROUP as usize) {
        let mut next = 0;
        while let Some(&name) = group.first() {
            let in_step = |&(&name, number): &(&Name<'_>, u64)| name == Name::Number(number);
            let run = group.iter().zip(next..).take_while(in_step).count();
            let (kind, argument, after) = match name {
                Name::Text(text) => (TEXT, text.len() as u64, next),
                Name::Number(_) if run > 0 => (RUN, run as u64, next + run as u64),
                Name::Number(number) if number > next => (SKIP, number - next, number + 1),
                Name::Number(number) => (JUMP, number, number + 1),
            };
            put(&mut tokens, &(argument << 2 | kind));
            if let Name::Text(text) = name {
                tokens.extend(text.as_bytes());
            }
            (next, group) = (after, &group[run.max(1)..]);
        }
        ends.extend((tokens.len() as u32).to_le_bytes());
    }
    [ends, tokens].concat()
}
