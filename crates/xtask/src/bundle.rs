//! A folder with a `run.sh` for another machine. It needs neither Clang nor Cargo nor the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use anyhow::Result;
use warpcc_testkit::reference_root;

use crate::shell::{Run, fresh_folder, target};

pub struct Bundle {
    name: &'static str,
    folder: PathBuf,
}

impl Bundle {
    /// Starts `target/NAME` afresh.
    pub fn new(name: &'static str, script: &str) -> Result<Self> {
        let folder = fresh_folder(target(name))?;
        fs::write(folder.join("run.sh"), script)?;
        Ok(Self { name, folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Packs the folder, and returns the archive.
    pub fn pack(&self) -> Result<PathBuf> {
        let archive = target(&format!("{}.tar.gz", self.name));
        Command::new("tar")
            .current_dir(target(""))
            .arg("-czf")
            .arg(&archive)
            .arg(self.name)
            .run()?;
        Ok(archive)
    }

    /// What to type beside the archive on another machine.
    pub fn command(&self) -> String {
        format!("tar -xzf {0}.tar.gz && bash {0}/run.sh", self.name)
    }

    /// Packs the folder, then runs it if this machine has a GPU. Returns whether it ran.
    pub fn pack_and_run(&self) -> Result<bool> {
        let archive = self.pack()?;
        if !Command::new("nvidia-smi").arg("--list-gpus").works() {
            println!(
                "This machine has no GPU. Copy {} to one that has, and run there:\n    {}",
                archive.display(),
                self.command()
            );
            return Ok(false);
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = iter::once(reference_root().join("bin")).chain(env::split_paths(&path));
        let mut script = Command::new("bash");
        script.arg(self.folder.join("run.sh")).env("PATH", env::join_paths(folders)?).run()?;
        Ok(true)
    }
}
