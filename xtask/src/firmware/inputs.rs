//! The models and points that the checks run on: real ones under `SNEQ_DATA`, else seeded stand-ins.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, iter};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sneq_formats::model::{ModelParts, Shape};
use sneq_tests::signals::{REAL, Signals};

use super::toolchain::target_folder;
use crate::shell::{self, output};

const DBLP_NODES: usize = 17_716;
const BEAUTY_ITEMS: usize = 12_101;
const IMAGE_SIDE: usize = 28;

/// int8 points, one after another.
pub struct FilePoints {
    pub values: Vec<i8>,
    pub dims: usize,
}

impl FilePoints {
    pub fn count(&self) -> usize {
        self.values.len() / self.dims
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.values.iter().map(|&value| value as u8).collect()
    }

    /// Writes the points as an IDX file of signed bytes.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let header = [0x0902, self.count(), self.dims].map(|field| (field as u32).to_be_bytes());
        fs::write(path, [header.as_flattened(), &self.bytes()].concat())
    }
}

pub struct Inputs {
    folder: PathBuf,
    data: Option<PathBuf>,
    sneq: OnceCell<PathBuf>,
}

impl Inputs {
    pub fn new(sneq: Option<&Path>) -> Result<Inputs> {
        let folder = target_folder().join("inputs");
        fs::create_dir_all(&folder)?;
        let data = env::var_os("SNEQ_DATA").filter(|folder| !folder.is_empty());
        if data.is_none() {
            ensure!(env::var_os("CI").is_none(), "CI must set SNEQ_DATA");
            eprintln!(
                "SNEQ_DATA is not set, so the real data is skipped: random codes, a made-up shop, and generated images and signals, stand in."
            );
        }
        let data = data.map(|data| shell::root().join(data));
        let sneq = sneq.map(std::path::absolute).transpose()?;
        let sneq = sneq.map_or_else(OnceCell::new, OnceCell::from);
        Ok(Inputs { folder, data, sneq })
    }

    /// A place for a scratch file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The `sneq` command that the tests use, run in the scratch folder.
    pub fn sneq(&self) -> Result<Command> {
        let mut command = Command::new(self.sneq_binary()?);
        command.current_dir(&self.folder);
        Ok(command)
    }

    /// The demo's model, with its names.
    pub fn demo_model(&self) -> Result<PathBuf> {
        self.trained("demo/debian.sneq", |sneq| sneq.args(["demo", "demo"]))
    }

    /// A small model that holds its edges, from the first of the demo's.
    pub fn model_with_edges(&self) -> Result<PathBuf> {
        let edges = gunzip(&shell::root().join("trainer/src/demo/edges.csv.gz"))?;
        let first: Vec<_> = str::from_utf8(&edges)?.lines().take(600).collect();
        fs::write(self.path("few-edges.csv"), first.join("\n"))?;
        self.trained("few-edges.sneq", |sneq| {
            sneq.args(["train", "few-edges.csv", "--with-edges", "--steps", "50"])
                .args(["-o", "few-edges.sneq"])
        })
    }

    /// The model on which queries are counted: DBLP's, or random codes for as many nodes.
    pub fn counted_model(&self) -> Result<PathBuf> {
        if let Some(data) = &self.data {
            let graph = data.join("graphs/dblp.npz");
            return self.trained("dblp.sneq", |sneq| {
                sneq.arg("train").arg(graph).args(["-o", "dblp.sneq"])
            });
        }
        let random = &mut StdRng::seed_from_u64(0);
        let shape = Shape::new(12, 16, 32)?;
        let words = (0..shape.total_words() * shape.dims())
            .map(|_| random.random())
            .collect();
        let codes = (0..DBLP_NODES * shape.codebooks()).map(|_| random.random_range(0..16));
        let path = self.path("random.sneq");
        fs::write(
            &path,
            ModelParts::new(shape, 1.0, words, codes.collect()).to_bytes()?,
        )?;
        Ok(path)
    }

    /// A copy of `model` with cells.
    pub fn with_cells(&self, model: &Path) -> Result<PathBuf> {
        let options = "--as bin --with-cells -o cells.sneq".split(' ');
        output(self.sneq()?.arg("export").arg(model).args(options))?;
        Ok(self.path("cells.sneq"))
    }

    /// The model on which queries with edges are counted: Cora_ML's, which fits the M0's flash, or the small one.
    pub fn counted_edges(&self) -> Result<PathBuf> {
        let Some(data) = &self.data else {
            return self.model_with_edges();
        };
        self.trained("cora.sneq", |sneq| {
            let options = "--with-edges --steps 100 -o cora.sneq".split(' ');
            sneq.arg("train")
                .arg(data.join("graphs/cora_ml.npz"))
                .args(options)
        })
    }

    pub fn has_real_data(&self) -> bool {
        self.data.is_some()
    }

    /// A small model with an order and links, of a made-up shop whose items are 0 to 299.
    pub fn shop_model(&self) -> Result<PathBuf> {
        let random = &mut StdRng::seed_from_u64(0);
        let line = |user: u32| {
            let next = |item: &u32| {
                Some((item + [1, 41, random.random_range(0..300)][random.random_range(0..3)]) % 300)
            };
            let items = iter::successors(Some(user % 300), next).take(24);
            items.fold(format!("user{user}"), |line, item| format!("{line} {item}")) + "\n"
        };
        fs::write(self.path("shop.txt"), String::from_iter((0..400).map(line)))?;
        self.trained("shop.sneq", |sneq| {
            sneq.args(
                "train shop.txt --lists --ordered --links 5 --steps 30 -o shop.sneq".split(' '),
            )
        })
    }

    /// The model on which histories are counted, and the lists that it learned: Beauty's at 12 bytes an item, or the shop's.
    pub fn counted_shop(&self) -> Result<(PathBuf, String)> {
        let Some(data) = &self.data else {
            return Ok((
                self.shop_model()?,
                fs::read_to_string(self.path("shop.txt"))?,
            ));
        };
        let (lists, size) = (data.join("lists/beauty.txt.gz"), 12 * BEAUTY_ITEMS + 8192);
        let options = format!("--lists --ordered --links auto --max-size {size} -o beauty.sneq");
        let model = self.trained("beauty.sneq", |sneq| {
            sneq.arg("train").arg(&lists).args(options.split(' '))
        })?;
        Ok((model, String::from_utf8(gunzip(&lists)?)?))
    }

    /// The first `count` of MNIST's test images of a 0 or a 1, of which there are 2,115, at half brightness.
    pub fn images(&self, count: usize) -> Result<FilePoints> {
        let dims = IMAGE_SIDE * IMAGE_SIDE;
        let Some(data) = &self.data else {
            let random = &mut StdRng::seed_from_u64(0);
            let means: Vec<i8> = (0..2 * dims).map(|_| random.random_range(0..32)).collect();
            let noisy = means
                .iter()
                .cycle()
                .map(|mean| mean + random.random_range(0..96));
            let values = noisy.take(count * dims).collect();
            return Ok(FilePoints { values, dims });
        };
        let pixels = gunzip(&data.join("points/t10k-images-idx3-ubyte.gz"))?;
        let digits = gunzip(&data.join("points/t10k-labels-idx1-ubyte.gz"))?;
        let images = pixels[16..].chunks(dims).zip(&digits[8..]);
        let chosen = images.filter(|&(_, &digit)| digit < 2).take(count);
        let values = chosen
            .flat_map(|(image, _)| image)
            .map(|&pixel| (pixel / 2) as i8)
            .collect();
        Ok(FilePoints { values, dims })
    }

    /// Points of 128 values: every other row of the middle 16 × 16 pixels of the images.
    pub fn small_points(&self, count: usize) -> Result<FilePoints> {
        let images = self.images(count)?;
        let rows = (images.values.chunks(images.dims))
            .flat_map(|image| image.chunks(IMAGE_SIDE).skip(6).step_by(2).take(8));
        let values = rows.flat_map(|row| &row[6..22]).copied().collect();
        Ok(FilePoints { values, dims: 128 })
    }

    /// The bearings, the fan or the watch.
    pub fn signals(&self, index: usize) -> Signals {
        let (file, window) = REAL[index];
        match &self.data {
            Some(data) => Signals::read(&data.join(file), window),
            None => Signals::generated([1, 3, 6][index], window),
        }
    }

    /// `file`, made by `train` unless this very `sneq` has made it before.
    fn trained(
        &self,
        file: &str,
        train: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        fs::read(self.sneq_binary()?)?.hash(&mut hasher);
        let maker = hasher.finish().to_string();
        let (model, stamp) = (self.path(file), self.path(file).with_extension("maker"));
        if !model.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&maker) {
            eprintln!("Training {file}");
            output(train(&mut self.sneq()?))?;
            fs::write(stamp, maker)?;
        }
        Ok(model)
    }

    fn sneq_binary(&self) -> Result<&Path> {
        if let Some(binary) = self.sneq.get() {
            return Ok(binary);
        }
        let binary = shell::build_sneq("dev")?;
        Ok(self.sneq.get_or_init(|| binary))
    }
}

fn gunzip(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}; check SNEQ_DATA", path.display()))?;
    Ok(bytes)
}
