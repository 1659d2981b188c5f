//! Why watching or learning could not start or go on.

/// Why watching or learning could not start or go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The caller's memory is too short.
    #[error("the memory is too small: {needed} bytes are needed")]
    MemoryTooSmall {
        /// The size that is enough, in bytes.
        needed: usize,
    },
    /// A field of the description is beyond its limits, or a file has no room for that many states.
    #[error("the rate of false alarms, the number of states or the scale is out of range")]
    Setting,
    /// Too few windows have been seen to learn from.
    #[error("it takes at least {needed} windows to learn from")]
    TooFewWindows {
        /// The least that are enough.
        needed: usize,
    },
    /// While it is taught, a learner takes every window as normal already.
    #[error("the learner is still being taught")]
    Teaching,
    /// No window has been novel since the start, or since the last alarm was accepted.
    #[error("there is no alarm to accept")]
    NoAlarm,
    /// The monitor has no state of that number.
    #[error("there is no state of that number")]
    NoSuchState,
    /// The monitor has as many states as it can hold.
    #[error("there is no room for another state")]
    TooManyStates,
}
