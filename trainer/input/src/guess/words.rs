//! What a column's name says about it.

use crate::decode::column::typed;

/// What a column is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Source,
    Target,
    User,
    Item,
    /// Identifies its row.
    Id,
    Weight,
    Time,
    Label,
    /// Prose or a proper name.
    Text,
}

/// Words that head columns, and give no role.
const OTHER_WORDS: &str = "feature attribute attr column col tag genre type kind edge friend neighbour neighbor package paper person rank";

/// The words of `name` in lower case, without digits: `userId_2` has `user` and `id`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in typed(name).0.chars() {
        if !letter.is_alphabetic() || (after_lower && letter.is_uppercase()) {
            spaced.push(' ');
        }
        if letter.is_alphabetic() {
            spaced.extend(letter.to_lowercase());
        }
        after_lower = letter.is_lowercase();
    }
    let mut words = Vec::new();
    for word in spaced.split_whitespace() {
        match word.strip_suffix("id").filter(|stem| is_known(stem)) {
            Some(stem) => words.extend([stem, "id"].map(str::to_owned)),
            None => words.push(word.to_owned()),
        }
    }
    words
}

fn is_in(list: &str, word: &str) -> bool {
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
    (list.split(' ')).any(|listed| listed == word || Some(listed) == singular)
}

fn is_known(word: &str) -> bool {
    use Role::{Id, Item, Label, Source, Target, Text, Time, User, Weight};
    let roles = [Source, Target, User, Item, Id, Weight, Time, Label, Text];
    is_in(OTHER_WORDS, word) || roles.iter().any(|role| role.has_word(word))
}

impl Role {
    fn has_word(self, word: &str) -> bool {
        let vocabulary = match self {
            Role::Source => "source src from head start origin citing follower parent query",
            Role::Target => "target tgt dst dest destination to tail end cited followee child",
            Role::User => "user uid customer client member buyer visitor reviewer session account",
            Role::Item => {
                "item iid product sku asin isbn movie film book song track artist game article"
            }
            Role::Id => "id node vertex key index idx row point sample unnamed",
            Role::Weight => {
                "weight w rating score stars count value strength plays playcount quantity qty \
                 frequency freq clicks confidence similarity"
            }
            Role::Time => {
                "time timestamp ts date datetime day year epoch unix created updated at when"
            }
            Role::Label => {
                "label class category target y community cluster group topic truth species digit activity"
            }
            Role::Text => "name title description url",
        };
        is_in(vocabulary, word)
    }

    /// Whether a word of `name` gives this role: `rating_date` suggests both a weight and a time.
    pub fn is_suggested_by(self, name: &str) -> bool {
        words(name).iter().any(|word| self.has_word(word))
    }

    /// Whether `name` says this and no more: `user` and `userId` name a user, and `user_age` does not.
    pub fn is_named_by(self, name: &str) -> bool {
        let words = words(name);
        let fits = |word: &String| self.has_word(word) || Role::Id.has_word(word) || word == "name";
        words.iter().any(|word| self.has_word(word)) && words.iter().all(fits)
    }
}

/// Whether a column called `name` holds ids: `node`, `new_id`, `movieId`.
pub fn names_ids(name: &str) -> bool {
    Role::Id.is_named_by(name) || words(name).last().is_some_and(|last| last == "id")
}

/// [`names_ids`], but not as one of a series such as `point_1`, `point_2`.
pub fn names_a_key(name: &str) -> bool {
    names_ids(name) && !name.ends_with(char::is_numeric)
}

/// Whether a column called `name` holds ids, users or items.
pub fn names_nodes(name: &str) -> bool {
    names_ids(name) || Role::Item.is_named_by(name) || Role::User.is_named_by(name)
}

/// What a column's name says of whether it is a clock.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// In any unit: `Time (s)`, `timestamp_ms`.
    Surely,
    /// It may as well hold a measure: `t`, `seconds`, `lap time`.
    Perhaps,
    No,
}

pub fn names_a_clock(name: &str) -> Clock {
    const CLOCKS: &str =
        "clock uptime systime tick stamp milli micro elapsed utc gmt zeit temps tiempo tempo tijd";
    const UNITS: &str = "t ms us µs μs ns sec msec usec nsec second millisecond microsecond nanosecond nano minute hour";
    /// These say nothing alone: `min` beside `max`, `height_in`.
    const FILLERS: &str = "s min h local since in";
    let words = words(name.split(['(', '[']).next().unwrap_or(name));
    let has = |list| words.iter().any(|word| is_in(list, word));
    let has_time = words.iter().any(|word| Role::Time.has_word(word));
    let is_all_of_time = words.iter().all(|word| {
        let is_listed = [CLOCKS, UNITS, FILLERS]
            .iter()
            .any(|list| is_in(list, word));
        is_listed || Role::Time.has_word(word) || Role::Id.has_word(word)
    });
    match has_time {
        _ if name.ends_with(char::is_numeric) => Clock::No,
        true if is_all_of_time => Clock::Surely,
        _ if has_time || has(CLOCKS) || (has(UNITS) && is_all_of_time) => Clock::Perhaps,
        _ => Clock::No,
    }
}

/// Whether `cell` reads as the name of a column rather than a value.
pub fn is_column_name(cell: &str) -> bool {
    match words(cell).as_slice() {
        _ if !typed(cell).1.is_empty() => true,
        [] => false,
        [word] if word.len() == 1 => false,
        [_, .., last] if last == "id" || last == "name" => true,
        words => words.iter().all(|word| is_known(word)),
    }
}
