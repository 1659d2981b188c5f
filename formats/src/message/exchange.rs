//! Requests and their replies.

use serde::{Deserialize, Serialize};

use super::job::{Job, Outcome};
use super::monitoring::{Finding, Lesson};
use super::refusal::{ModelFault, Refusal};

/// The version of the protocol, which changes only if an old message changes its meaning.
pub const VERSION: u32 = 1;
/// The most bytes of data, or of a list or a name, in one message.
pub const CHUNK_BYTES: usize = 256;
/// The most nodes in the query of a [`Request::Recommend`] or a [`Request::History`].
pub const MAX_MEMBERS: usize = 42;
/// The most hits in one [`Reply::Hits`].
pub const MAX_HITS: usize = 20;
/// The lowest rank that a device works out.
pub const MAX_RANK: usize = 100;

/// What a host asks. Any request may get [`Reply::Refused`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Gets [`Reply::Info`].
    Info,
    /// Starts to replace the model or the monitor with either. `Data` and `End` follow; any other request abandons the transfer.
    BeginModel {
        /// The bytes of the file.
        length: u32,
    },
    /// Starts to replace the points in flash, in the same way.
    BeginPoints {
        /// The bytes of all the points.
        length: u32,
    },
    /// The next bytes of a transfer.
    Data {
        /// The bytes that came before.
        offset: u32,
        /// At most [`CHUNK_BYTES`].
        bytes: &'a [u8],
    },
    /// Ends a transfer. A model is checked and put to use.
    End,
    /// Gets [`Reply::Hits`], best first: as many of the ranks asked for as exist.
    Recommend {
        /// Up to [`MAX_MEMBERS`] nodes with their weights: see [`pack_member`](super::pack_member).
        members: &'a [u8],
        /// The better ranks to pass over.
        skip: u8,
        /// Up to [`MAX_HITS`], and with `skip` up to [`MAX_RANK`].
        count: u8,
    },
    /// Gets the name of a node's class.
    Classify {
        /// The node's index.
        node: u32,
    },
    /// Gets [`Reply::Node`], the node of this name.
    Find {
        /// The name, as it was typed.
        name: &'a str,
        /// Whether to look among the items alone. Otherwise a user of this name comes first.
        item: bool,
    },
    /// Gets a node's name.
    Name {
        /// The node's index.
        node: u32,
    },
    /// Clusters the points in flash. Gets [`Reply::Working`] now and then, and at last [`Reply::Clustered`].
    Cluster {
        /// The points and the settings.
        job: Job,
        /// The [`checksum`](super::checksum) of the points. If it differs, the refusal is [`Refusal::NoPoints`].
        checksum: u32,
    },
    /// Starts a transfer of points that are sketched and not kept. Its `End` is answered as `Cluster` is.
    BeginStream {
        /// The points and the settings.
        job: Job,
        /// The bits of a sketch.
        bits: u16,
    },
    /// Gets [`Reply::Labels`] of the clustering that has just ended. Any other request forgets them.
    Labels {
        /// The points to pass over.
        first: u32,
    },
    /// Gets [`Reply::Hits`] as `Recommend` does, for a history that the model weighs by age.
    History {
        /// Up to [`MAX_MEMBERS`] nodes, oldest first, each a little-endian `u32`.
        nodes: &'a [u8],
        /// The better ranks to pass over.
        skip: u8,
        /// Up to [`MAX_HITS`], and with `skip` up to [`MAX_RANK`].
        count: u8,
        /// Whether the history's own nodes may be answers.
        allow_seen: bool,
    },
    /// Gets [`Reply::Bytes`] of the monitor in flash.
    ReadMonitor {
        /// The bytes to pass over.
        offset: u32,
    },
    /// Starts to teach a new monitor, and gets [`Reply::Learning`]. `Samples` follow, and `End` saves it.
    Teach(#[serde(borrow)] Lesson<'a>),
    /// Starts to watch with the monitor in flash. `Samples` follow.
    Watch {
        /// The windows in a row that must agree before a state or an alarm changes.
        hold: u16,
        /// Whether to go on learning, and save each change.
        learn: bool,
    },
    /// The next samples of a stream. Gets [`Reply::Verdict`] on the last window that they end, or else `Done`.
    Samples {
        /// Whether they follow a gap, so that the window under way is forgotten.
        after_gap: bool,
        /// Little-endian `i16`s, in at most [`CHUNK_BYTES`].
        bytes: &'a [u8],
    },
    /// While it watches and learns, makes the latest alarm normal and saves that. Gets [`Reply::State`].
    Accept {
        /// The state that the alarm belongs to, if it is no new one.
        state: Option<u8>,
    },
    /// The next bytes of the [`Lists`] of a query, which wait in the workspace.
    Put {
        /// The bytes that came before. 0 starts anew.
        offset: u32,
        /// At most [`CHUNK_BYTES`].
        bytes: &'a [u8],
    },
    /// Gets up to [`MAX_HITS`] of the [`Reply::Hits`] of a list of `k`, for the query that was put.
    Ask {
        /// What was put.
        lists: Lists,
        /// Up to [`MAX_RANK`].
        k: u8,
        /// The better ranks to pass over.
        skip: u8,
        /// Whether the query's own nodes may be answers.
        allow_seen: bool,
        /// How much score is traded for variety, from 0 to 100.
        diverse: u8,
    },
    /// Gets [`Reply::Node`], the member of the history that counted most for `node`; with no history, `Done`.
    Explain {
        /// What was put.
        lists: Lists,
        /// The node's index.
        node: u32,
    },
    /// Gets a node's title, which is empty if it has none.
    Title {
        /// The node's index.
        node: u32,
    },
    /// Gets [`Reply::Stamp`].
    Stamp {
        /// The stamp that a history was stored under.
        stored: u32,
    },
    /// Gets [`Reply::Key`]. Firmware with no key refuses it as `Unsupported`.
    Key,
}

/// What a device answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Reply<'a> {
    /// The request was carried out.
    Done,
    /// The request was not carried out.
    Refused(Refusal),
    /// The request is being worked on, and its reply will follow.
    Working,
    /// The device and its model.
    Info(#[serde(borrow)] Info<'a>),
    /// Nodes with their scores: see [`unpack_hits`](super::unpack_hits).
    Hits(&'a [u8]),
    /// A node's index.
    Node(u32),
    /// A name that is a plain integer.
    Number(u64),
    /// Any other name.
    Text(&'a str),
    /// The clustering has ended.
    Clustered(Outcome),
    /// The clusters of up to [`CHUNK_BYTES`] points.
    Labels(&'a [u8]),
    /// Up to [`CHUNK_BYTES`] of a file, and none past its end.
    Bytes(&'a [u8]),
    /// A learner has started, with room for so many windows.
    Learning(u32),
    /// A window has ended.
    Verdict(Finding),
    /// The number of a state.
    State(u8),
    /// How the model numbers its nodes.
    Stamp {
        /// Its [stamp](crate::model::Model::stamp).
        own: u32,
        /// Whether indices that were stored under the stamp in the request still mean the same nodes.
        keeps: bool,
    },
    /// Whose files the device takes.
    Key {
        /// The Ed25519 public key that must have signed them.
        key: &'a [u8],
        /// The release in use, which is the lowest that it takes; 0 if there is none.
        release: u32,
    },
}

/// The lengths of the lists that [`Request::Put`] sends one after the other, as little-endian 32-bit integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lists {
    /// Nodes, oldest first.
    pub history: u16,
    /// Nodes that count against those like them.
    pub dislikes: u16,
    /// Nodes that are no answers.
    pub denied: u16,
    /// The values of a vector, which is then the query in place of the history and the dislikes.
    pub vector: u16,
    /// Whether a history of one node, with no dislikes, is that node's own query, which does not lean on what is popular.
    pub is_node: bool,
}

/// A device's room, and what it holds. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Info<'a> {
    /// The device's [`VERSION`].
    pub version: u32,
    /// The board's name.
    pub board: &'a str,
    /// The largest model that fits.
    pub slot_bytes: u32,
    /// Flash for points.
    pub points_bytes: u32,
    /// RAM for queries and clustering.
    pub workspace_bytes: u32,
    /// The model in use, or why there is none.
    pub model: Result<ModelInfo, ModelFault>,
}

/// The model that a device uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ModelInfo {
    /// The checksum in the file's header.
    pub checksum: u32,
    /// The file's length.
    pub bytes: u32,
    /// The number of nodes.
    pub nodes: u32,
    /// The workspace that the fast scan needs, as the device reckons it.
    pub fast_workspace_bytes: u32,
    /// The same for the small scan, which the device uses when the fast one does not fit.
    pub small_workspace_bytes: u32,
}
