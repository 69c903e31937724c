//! `cargo xtask native`: the checks of native CPU code that are too slow for CI.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::compilers::{self, Choice, Compilers};
use crate::corpus::packages::{Package, Unit};
use crate::shell::{Run, cargo, fresh_folder, target};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    compiler: Choice,
    /// Instead compare both engines on Thrust's examples
    #[arg(long)]
    thrust: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if !args.thrust {
        let tests = ["test", "--workspace", "--test", "native", "--test", "programs"];
        return cargo(&tests).args(["--", "--ignored", "--nocapture"]).run();
    }
    let (compilers, folder) =
        (Compilers::prepare(&args.compiler)?, fresh_folder(target("native"))?);
    let check = |unit: &Unit| {
        agrees(unit, &compilers, &folder).inspect_err(|fault| println!("{}: {fault:#}", unit.name))
    };
    let results: Vec<_> = Package::Thrust.units()?.par_iter().map(check).collect();
    let passes = results.iter().filter(|result| matches!(result, Ok(true))).count();
    let failures = results.iter().filter(|result| result.is_err()).count();
    println!("{passes} examples print the same under both engines, and {failures} do not");
    ensure!(passes > 0 && failures == 0, "native code fails on Thrust's examples");
    Ok(())
}

/// False for an example that does not build. `cargo xtask corpus` holds us to those that nvcc does.
fn agrees(unit: &Unit, compilers: &Compilers, folder: &Path) -> Result<bool> {
    let home = folder.join(&unit.name);
    fs::create_dir(&home)?;
    let (object, program) = (home.join("example.o"), home.join("example"));
    let link = || compilers.warpcc().arg(&object).arg("-o").arg(&program).read();
    if unit.command(compilers.warpcc(), &object).read().and_then(|_| link()).is_err() {
        return Ok(false);
    }
    let output = |engine| {
        let mut command = Command::new("timeout");
        command.arg("600").arg(&program).current_dir(&home).env("WARPCC_CACHE", compilers::cache());
        let printed = command.env("WARPCC_DEVICE", "cpu").env("WARPCC_CPU", engine).read()?;
        anyhow::Ok(
            printed.lines().filter(|line| is_steady(line)).map(String::from).collect::<Vec<_>>(),
        )
    };
    let (expected, actual) = (output("interpret")?, output("native")?);
    ensure!(expected == actual, "it prints {actual:#?}, but interpreted {expected:#?}");
    Ok(true)
}

/// Whether a line of output holds no time and no address.
fn is_steady(line: &str) -> bool {
    !["0x", "milliseconds", " ms", "ms )", "B/s", "Bytes/s", "Pixel/s"]
        .iter()
        .any(|sign| line.contains(sign))
}
