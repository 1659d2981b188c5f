//! What the library tells a person, in words that suit any front end.

use std::fmt;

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
        format!(
            "{}; {}{}",
            self.fact,
            parts.collect::<String>(),
            self.ending
        )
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
