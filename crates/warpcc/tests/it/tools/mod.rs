//! Other people's tools around warpcc: build systems, compiler caches and host compilers.
//!
//! The ignored tests need what `cargo xtask build-systems` installs, and that command runs them.

mod build_systems;
mod caches;
mod ci_recipe;
mod host_compilers;
mod reproducible;
mod tree;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::sandbox::{Expect, Sandbox};

/// A toolkit that tests share, with its precompiled headers, and leave as it is.
fn shared_tree() -> &'static Path {
    static TREE: OnceLock<PathBuf> = OnceLock::new();
    TREE.get_or_init(|| {
        let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join("toolkit");
        Sandbox::new().warpcc("toolkit").arg(&tree).succeeds();
        tree
    })
}

fn nvcc() -> PathBuf {
    shared_tree().join("bin/nvcc")
}

/// `command` with the folders of these programs first on its `PATH`.
fn with_path(mut command: Command, programs: &[&Path]) -> Command {
    let inherited = env::var_os("PATH").unwrap();
    let folders = programs.iter().map(|program| program.parent().unwrap().to_owned());
    command.env("PATH", env::join_paths(folders.chain(env::split_paths(&inherited))).unwrap());
    command
}
