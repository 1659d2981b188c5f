//! Asking a device's model by name.

use sneq_formats::message::{
    self, CHUNK_BYTES, MAX_HITS, MAX_MEMBERS, MAX_RANK, Refusal, Reply, Request,
};
use sneq_input::message;

use super::connection::Device;
use super::link::{is_refusal, unexpected};
use crate::error::{Error, Result, require};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::query::Recommendation;

impl Device {
    /// Looks names up in the host's `copy` of the model until the next push, which suits a device that has the model
    /// without them.
    pub fn use_names(&mut self, copy: ModelFile) -> Result<()> {
        let in_use = self.model()?.checksum;
        let is_in_use = |model: &ModelFile| model.view().checksum() == in_use;
        require!(is_in_use(&copy) || is_in_use(&copy.without_names()?), Device,
            "it uses another model than {copy}"; "push that one, or name the right one");
        self.copy = Some(copy);
        Ok(())
    }

    /// Whether later lists may hold their query's own nodes. At first they may not.
    pub fn allow_seen(&mut self, is_allowed: bool) {
        self.allows_seen = is_allowed;
    }

    /// The best `k` nodes, up to 100, for one node or user.
    pub fn recommend_for(&mut self, name: &str, k: usize) -> Result<Vec<Recommendation>> {
        self.recommend(Side::Source, &[name], k)
    }

    /// The best `k` nodes, up to 100, for a history of up to 42 nodes or items, oldest first.
    pub fn recommend_like(&mut self, history: &[&str], k: usize) -> Result<Vec<Recommendation>> {
        self.recommend(Side::Target, history, k)
    }

    /// The name of the best class of a node or item.
    pub fn classify(&mut self, name: &str) -> Result<String> {
        let node = self.find(Side::Target, name)?;
        self.ask_name(Request::Classify { node })
    }

    fn recommend(&mut self, side: Side, names: &[&str], k: usize) -> Result<Vec<Recommendation>> {
        require!(k <= MAX_RANK, Settings, "a device ranks at most {MAX_RANK} nodes"; "lower <k>");
        require!(names.len() <= MAX_MEMBERS, Settings,
            "a request holds at most {MAX_MEMBERS} nodes, and the history has {}", names.len(); "give the latest");
        let nodes: Vec<u32> = names
            .iter()
            .map(|name| self.find(side, name))
            .collect::<Result<_>>()?;
        let mut hits = Vec::new();
        for skip in (0..k).step_by(MAX_HITS) {
            hits.extend(self.page(&nodes, skip as u8, (k - skip).min(MAX_HITS) as u8)?);
        }
        let with_name = |(node, score)| {
            let name = self.name(node)?;
            Ok(Recommendation { node, name, score })
        };
        hits.into_iter().map(with_name).collect()
    }

    fn page(&mut self, history: &[u32], skip: u8, count: u8) -> Result<Vec<(u32, i64)>> {
        let allow_seen = self.allows_seen;
        let mut ask = |request: Request<'_>| match self.link.ask(request)? {
            Reply::Hits(page) => Ok(message::unpack_hits(page).collect()),
            _ => Err(unexpected()),
        };
        let nodes = &Vec::from_iter(history.iter().flat_map(|node| node.to_le_bytes()));
        match ask(Request::History {
            nodes,
            skip,
            count,
            allow_seen,
        }) {
            // Firmware that does not know histories holds no ordered model, so to it they are sets.
            Err(error) if is_refusal(&error, Refusal::Unsupported) && !allow_seen => {
                let members = &Vec::from_iter(
                    history
                        .iter()
                        .flat_map(|&node| message::pack_member(node, 1)),
                );
                ask(Request::Recommend {
                    members,
                    skip,
                    count,
                })
            }
            page => page,
        }
    }

    fn find(&mut self, side: Side, name: &str) -> Result<u32> {
        self.model()?;
        if let Some(copy) = &self.copy {
            return copy.directory().find(side, name);
        }
        require!(name.len() <= CHUNK_BYTES, Settings,
            "a request holds a name of at most {CHUNK_BYTES} bytes"; "give <names> MODEL");
        let item = self.ask_node(name, true)?;
        if let (Side::Target, Some(item)) = (side, item) {
            return Ok(item);
        }
        // This finds a user of the name, or else the item.
        let Some(first) = self.ask_node(name, false)? else {
            let why = message!("its model has no node `{name}`"; "if it has no names, give <names> MODEL");
            let index = format!(" or an index below {}", self.model()?.nodes);
            return Err(Error::UnknownName(why.followed_by(index)));
        };
        if side == Side::Target || (item == Some(first) && self.has_users()?) {
            return Err(side.mistaken(name));
        }
        Ok(first)
    }

    /// No message says so. But users come first, and the first node is a user unless it is found among the items.
    fn has_users(&mut self) -> Result<bool> {
        for node in 0..self.model()?.nodes {
            match self.ask_name(Request::Name { node }) {
                Ok(name) if name.len() <= CHUNK_BYTES => {
                    return Ok(self.ask_node(&name, true)? != Some(node));
                }
                Ok(_) | Err(Error::Refused(Refusal::NameTooLong, _)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    fn ask_node(&mut self, name: &str, item: bool) -> Result<Option<u32>> {
        match self.link.ask(Request::Find { name, item }) {
            Ok(Reply::Node(node)) => Ok(Some(node)),
            Ok(_) => Err(unexpected()),
            Err(Error::Refused(Refusal::UnknownNode, _)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn name(&mut self, node: u32) -> Result<String> {
        require!(node < self.model()?.nodes, Device, "its model has changed"; "ask again");
        match &self.copy {
            Some(copy) => Ok(copy.directory().name(node)),
            None => self.ask_name(Request::Name { node }),
        }
    }

    fn ask_name(&mut self, request: Request<'_>) -> Result<String> {
        match self.link.ask(request)? {
            Reply::Number(number) => Ok(number.to_string()),
            Reply::Text(text) => Ok(text.to_owned()),
            _ => Err(unexpected()),
        }
    }
}
