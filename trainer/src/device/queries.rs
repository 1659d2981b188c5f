//! Asking a device's model by name.

use sneq_formats::message::{
    self, CHUNK_BYTES, MAX_HITS, MAX_MEMBERS, MAX_RANK, Refusal, Reply, Request,
};

use super::connection::Device;
use super::link::{is_refusal, unexpected};
use crate::error::{Result, fail, require};
use crate::model_file::ModelFile;
use crate::names::{Directory, Side};
use crate::query::Recommendation;

/// The model that a device uses. It answers as a [`ModelFile`] does.
pub struct DeviceModel<'a> {
    device: &'a mut Device,
    directory: Option<&'a Directory<'a>>,
    nodes: u32,
}

impl Device {
    /// The model in use. Names are looked up in the host's `copy` if there is one, which suits a device that has the
    /// model without them; else the device is asked.
    pub fn queries<'a>(&'a mut self, copy: Option<&'a ModelFile>) -> Result<DeviceModel<'a>> {
        let in_use = self.model()?;
        if let Some(copy) = copy {
            let is_in_use = |model: &ModelFile| model.view().checksum() == in_use.checksum;
            require!(
                is_in_use(copy) || is_in_use(&copy.without_names()?),
                Device,
                "it uses another model than {copy}; push that one, or name the right one"
            );
        }
        Ok(DeviceModel {
            device: self,
            directory: copy.map(ModelFile::directory),
            nodes: in_use.nodes,
        })
    }
}

impl DeviceModel<'_> {
    /// The best `k` nodes, up to 100, for one node or user.
    pub fn recommend_for(&mut self, name: &str, k: usize) -> Result<Vec<Recommendation>> {
        self.recommend(Side::Source, &[name], k)
    }

    /// The best `k` nodes, up to 100, for a history of up to 42 nodes or items.
    pub fn recommend_like(
        &mut self,
        history: &[impl AsRef<str>],
        k: usize,
    ) -> Result<Vec<Recommendation>> {
        self.recommend(Side::Target, history, k)
    }

    /// The name of the best class of a node or item.
    pub fn classify(&mut self, name: &str) -> Result<String> {
        let node = self.find(Side::Target, name)?;
        self.ask_name(Request::Classify { node })
    }

    fn recommend(
        &mut self,
        side: Side,
        names: &[impl AsRef<str>],
        k: usize,
    ) -> Result<Vec<Recommendation>> {
        require!(k <= MAX_RANK, Settings, "a device ranks at most {MAX_RANK} nodes"; "lower <k>");
        require!(
            names.len() <= MAX_MEMBERS,
            Settings,
            "a request holds at most {MAX_MEMBERS} nodes, and the history has {}; give the latest",
            names.len()
        );
        let (mut members, mut hits) = (Vec::new(), Vec::new());
        for name in names {
            members.extend(message::pack_member(self.find(side, name.as_ref())?, 1));
        }
        for skip in (0..k).step_by(MAX_HITS) {
            let request = Request::Recommend {
                members: &members,
                skip: skip as u8,
                count: (k - skip).min(MAX_HITS) as u8,
            };
            match self.device.link.ask(request)? {
                Reply::Hits(page) => hits.extend(message::unpack_hits(page)),
                _ => return Err(unexpected()),
            }
        }
        let with_name = |(node, score)| {
            let name = self.name(node)?;
            Ok(Recommendation { node, name, score })
        };
        hits.into_iter().map(with_name).collect()
    }

    fn find(&mut self, side: Side, name: &str) -> Result<u32> {
        if let Some(directory) = self.directory {
            return directory.find(side, name);
        }
        let Some(node) = self.ask_node(side, name)? else {
            fail!(
                UnknownName,
                "its model has no node `{name}`; if it has no names, give an index below {}", self.nodes;
                " or <names> MODEL"
            );
        };
        Ok(node)
    }

    fn name(&mut self, node: u32) -> Result<String> {
        require!(
            node < self.nodes,
            Device,
            "its model has changed; ask again"
        );
        match self.directory {
            Some(directory) => Ok(directory.name(node)),
            None => self.ask_name(Request::Name { node }),
        }
    }

    fn ask_node(&mut self, side: Side, name: &str) -> Result<Option<u32>> {
        require!(
            name.len() <= CHUNK_BYTES,
            Settings,
            "a request holds a name of at most {CHUNK_BYTES} bytes"; "give <names> MODEL"
        );
        let item = side == Side::Target;
        match self.device.link.ask(Request::Find { name, item }) {
            Ok(Reply::Node(node)) => Ok(Some(node)),
            Ok(_) => Err(unexpected()),
            Err(error) if is_refusal(&error, Refusal::UnknownNode) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn ask_name(&mut self, request: Request<'_>) -> Result<String> {
        match self.device.link.ask(request)? {
            Reply::Number(number) => Ok(number.to_string()),
            Reply::Text(text) => Ok(text.to_owned()),
            _ => Err(unexpected()),
        }
    }
}
