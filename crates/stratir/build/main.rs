//! Records what `stratir new` must know: where this source came from, and the versions that it was tested with.

mod origin;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    let [package, out] = ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap()));
    // Copies of the source that share a target folder share this script's output too. Cargo runs it again for another
    // copy only if it sees a path change, which a relative one never does.
    println!("cargo::rerun-if-changed={}", package.join("build").display());
    // The op descriptors are full of pointers. Relocating them would double the page faults of every start.
    let has = |name: &str, value: &str| env::var(name).is_ok_and(|all| all.split(',').any(|it| it == value));
    let is_glibc = has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu");
    if is_glibc && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if let Some(source) = origin::remote(&package, env!("CARGO_PKG_VERSION")) {
        println!("cargo::rustc-env=STRATIR_REMOTE_SOURCE={source}");
    }
    // A published package has the file beside its manifest, and a checkout has it at the workspace's root.
    let lock = package.ancestors().take(3).map(|folder| folder.join("Cargo.lock")).find(|path| path.is_file());
    lock.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    fs::write(out.join("Cargo.lock"), lock.map(fs::read).transpose()?.unwrap_or_default())
}
