//! What the library tells a person, in words that suit any front end.

use std::fmt;

use itertools::Itertools;

/// What a reader skipped or had to choose, for the user to check.
pub type Notes = Vec<Message>;

/// A fact, and perhaps what to do about it.
///
/// The advice may name settings. Displayed, they are spelled as the library's fields are; a front end gives its own
/// spelling to [`Message::spelled`].
///
/// ```
/// let message = sneq_input::Message::new("the graph has no users").advise("add <bipartite>");
/// assert_eq!(message.to_string(), "the graph has no users; add `bipartite`");
/// assert_eq!(message.spelled(|name| format!("--{name}")), "the graph has no users; add --bipartite");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    fact: String,
    advice: Option<&'static str>,
    ending: String,
}

impl Message {
    /// A message that says what happened, and where.
    pub fn new(fact: impl Into<String>) -> Self {
        Message {
            fact: fact.into(),
            advice: None,
            ending: String::new(),
        }
    }

    /// Adds the remedy, with each setting written as `<label_column>`. It is static so that no text from a user's
    /// file can be taken for a setting.
    #[must_use]
    pub fn advise(self, advice: &'static str) -> Self {
        let advice = Some(advice);
        Message { advice, ..self }
    }

    /// Puts a place, such as a file and its line, before the fact.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        let fact = format!("{place}: {}", self.fact);
        Message { fact, ..self }
    }

    /// Ends the message with `text`, such as the value that the advised setting should have.
    #[must_use]
    pub fn followed_by(mut self, text: impl AsRef<str>) -> Self {
        self.ending += text.as_ref();
        self
    }

    /// What happened and where, without the advice.
    pub fn fact(&self) -> &str {
        &self.fact
    }

    /// The whole message, with `spell` given the name of each setting in it.
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        let Some(advice) = self.advice else {
            return format!("{}{}", self.fact, self.ending);
        };
        // Prose and settings alternate.
        let parts = (advice.split(['<', '>']).enumerate()).map(|(index, part)| match index % 2 {
            0 => part.to_owned(),
            _ => spell(part),
        });
        format!("{}; {}{}", self.fact, parts.format(""), self.ending)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(|name| format!("`{name}`")))
    }
}

/// A [`Message`] from the arguments of `format!`, with any advice after a semicolon.
#[macro_export]
macro_rules! message {
    ($fact:literal $(, $argument:expr)* $(,)? $(; $advice:expr)?) => {
        $crate::Message::new(format!($fact $(, $argument)*))$(.advise($advice))?
    };
}

/// `text` from a file, marked off and cut short for a message.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let shown: String = text.chars().take(MOST_CHARS).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", shown.replace('\n', "\\n"))
}

/// The first few of `items`, and the number of the rest.
pub fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    const MOST_ITEMS: usize = 8;
    let mut items = items.into_iter();
    let first = items.by_ref().take(MOST_ITEMS).join(", ");
    match items.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    }
}

/// The first few of `texts`, each [`quoted`].
pub(crate) fn quoted_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(texts.into_iter().map(|text| quoted(text.as_ref())))
}

/// `1 node`, `2 nodes`, `3 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}
