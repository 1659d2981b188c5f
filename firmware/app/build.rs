//! Builds in the public key whose file `SNEQ_PUBLIC_KEY` names, if that is set.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ed25519_compact::PublicKey;

const VARIABLE: &str = "SNEQ_PUBLIC_KEY";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_key)");
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let Some(path) = env::var_os(VARIABLE).map(PathBuf::from) else {
        return;
    };
    match read(&path) {
        Ok(key) => {
            let folder =
                PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs the build script"));
            fs::write(folder.join("key.bin"), *key).expect("OUT_DIR is writable");
            println!("cargo::rerun-if-changed={}", path.display());
            println!("cargo::rustc-cfg=has_key");
        }
        Err(why) => println!("cargo::error={VARIABLE} is {path:?}, which {why}"),
    }
}

fn read(path: &Path) -> Result<PublicKey, String> {
    // Cargo does not say where it was started. An empty value is refused too: a slip must not build an open device.
    if !path.is_absolute() {
        return Err("is not an absolute path; write it as \"$PWD/KEY.pub\"".into());
    }
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    let key = PublicKey::from_pem(&String::from_utf8_lossy(&bytes));
    let key = key.and_then(|key| key.validate().map(|()| key));
    key.map_err(|_| {
        "is not an Ed25519 public key; name the `.pub` file that `sneq keygen` wrote".into()
    })
}
