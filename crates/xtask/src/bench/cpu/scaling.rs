//! Packs what measures scaling on a machine that has only g++, and runs it on this one.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::build::{Builder, OPENMP_FLAGS, source_folder};
use crate::bundle::Bundle;
use crate::shell::{Run, copy_files};

pub fn run(builder: &Builder, scale: f64) -> Result<()> {
    let bundle = Bundle::new("cpu-scaling", include_str!("../../../bundles/scaling.sh"))?;
    let folder = bundle.folder();
    builder.build_cuda(&folder.join("cuda-program"), true)?;
    for sources in ["harness", "problems", "openmp"] {
        copy_files(&source_folder().join(sources), &folder.join(sources))?;
    }
    fs::write(folder.join("workloads"), builder.workloads().join("\n"))?;
    fs::write(folder.join("openmp-flags"), OPENMP_FLAGS.join("\n"))?;
    fs::write(folder.join("openmp-sources"), builder.sources("openmp", "cpp", &[]).join("\n"))?;
    println!(
        "\nFor more cores, copy {} to a machine that has g++, and run there:\n    {}",
        bundle.pack()?.display(),
        bundle.command()
    );
    Command::new("bash").arg(folder.join("run.sh")).arg(scale.to_string()).run()
}
