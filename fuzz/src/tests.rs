//! Every target on its seeds and on fixed noise, so that CI needs no fuzzer.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{arrays, messages, model, monitor, readers};

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 12] = [
    ("frames", messages::frames),
    ("idx", readers::idx),
    ("json", readers::any),
    ("matrix-market", readers::matrix_market),
    ("model", model::damaged),
    ("monitor", monitor::damaged),
    ("npy", arrays::npy),
    ("npz", arrays::npz),
    ("requests", messages::requests),
    ("svmlight", readers::svmlight),
    ("table", readers::any),
    ("wav", monitor::wav),
];

fn files_in(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    entries.unwrap().map(|entry| entry.unwrap().path())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

#[test]
fn no_target_is_left_out() {
    let built = BTreeSet::from_iter(files_in("targets").map(|path| stem(&path)));
    assert_eq!(built, TARGETS.map(|(name, _)| name.to_owned()).into());
}

/// A seed's last byte is its flags, so each of its beginnings is read under other ones.
#[test]
fn seeds_pass_whole_and_cut_short() {
    for folder in files_in("seeds") {
        let target = TARGETS.iter().find(|(name, _)| *name == stem(&folder));
        let (_, target) = target.expect("each folder of seeds has a target's name");
        for seed in files_in(folder) {
            let bytes = fs::read(seed).unwrap();
            (0..=bytes.len()).for_each(|length| target(&bytes[..length]));
        }
    }
}

/// The binary targets build their files from any bytes, and have no seeds.
#[test]
fn noise_passes() {
    let mut state = 1u64;
    let mut byte = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 56) as u8
    };
    for length in 0..300 {
        let noise: Vec<u8> = (0..length).map(|_| byte()).collect();
        TARGETS.iter().for_each(|(_, target)| target(&noise));
    }
}
