//! `warpcc run`: builds for this machine, says which device it will use, and runs the program.

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use warpcc_driver::options::{Options, Phase, with_environment_flags};
use warpcc_driver::{Launch, Session, gpu, print};
use warpcc_target::Machine;

use crate::CARRIED;

const HELP: &str = "\
Build for this machine and run: on the GPU if there is one, else on the CPU

Usage: warpcc run [--sanitize[=LIST]] [OPTIONS] FILES... [-- ARGS...]

OPTIONS are those of `warpcc --help`; ARGS go to the program, whose exit status is returned.
The program is kept only if -o names it. WARPCC_DEVICE=cpu or WARPCC_DEVICE=gpu chooses the device.

--sanitize runs on the CPU and reports the kernels' faults by source line; a finding makes the exit
status 66. LIST is all, which is the default, or some of memory,race,init,sync.
";

/// The compute capability that the CPU device reports.
const CPU_ARCH: &str = "90";

/// Where the program will run.
struct Device {
    on_cpu: bool,
    /// The `-arch` that suits it.
    arch: String,
    description: String,
}

pub fn run(mut arguments: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let dashes = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    let program_arguments = arguments.split_off(dashes).into_iter().skip(1);
    let checks = take_checks(&mut arguments)?;
    let mut options = Options::parse(with_environment_flags(arguments)?)?;
    if options.queries.help {
        print(HELP)?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        options.phase == Phase::Link && !options.link.shared && !options.link.relocatable,
        "`warpcc run` needs a program, but the options ask for another output\nleave out `run`"
    );
    options.driver.run_args.extend(program_arguments);

    let device = choose_device(checks.is_some())?;
    options.device.line_info |= checks.is_some();
    if options.targets.is_empty() {
        options.targets.arch = Some(device.arch);
    }
    let announcement = format!("running on {}", device.description);
    let launch = Launch { on_cpu: device.on_cpu, checks, announcement };
    Session::new(options, CARRIED, Some(launch))?.run()?;
    Ok(ExitCode::SUCCESS)
}

/// Removes `--sanitize[=LIST]`, and returns the checks that it or else the environment asks for.
/// The CPU device judges the list.
fn take_checks(arguments: &mut Vec<OsString>) -> anyhow::Result<Option<OsString>> {
    let mut checks = env::var_os("WARPCC_SANITIZE").filter(|list| !list.is_empty());
    let list_of = |word: &OsString| match word.to_str()?.strip_prefix("--sanitize")? {
        "" => Some("all".into()),
        rest => rest.strip_prefix('=').map(OsString::from),
    };
    for option in arguments.extract_if(.., |word| list_of(word).is_some()) {
        ensure!(option != "--sanitize=", "--sanitize= needs all, or some of memory,race,init,sync");
        checks = list_of(&option);
    }
    Ok(checks)
}

fn choose_device(sanitizes: bool) -> anyhow::Result<Device> {
    let asked = env::var_os("WARPCC_DEVICE").unwrap_or_default().to_string_lossy().into_owned();
    let cpu = |arch: &str, why: String| Device {
        on_cpu: true,
        arch: format!("compute_{arch}"),
        description: format!("the CPU ({why})"),
    };
    if asked == "cpu" || asked.starts_with("cpu:") {
        let pose = asked.strip_prefix("cpu:").map(Machine::parse).transpose();
        let pose = pose.with_context(|| format!("WARPCC_DEVICE={asked}"))?;
        let arch = pose.map_or(CPU_ARCH.into(), |machine| machine.gpu.virtual_arch().to_string());
        return Ok(cpu(&arch, format!("WARPCC_DEVICE={asked}")));
    }
    ensure!(
        asked.is_empty() || asked == "gpu",
        "WARPCC_DEVICE is '{asked}'; use gpu, cpu or cpu:GPU@DRIVER"
    );
    if sanitizes {
        ensure!(asked.is_empty(), "the sanitizer needs the CPU device, but WARPCC_DEVICE=gpu");
        return Ok(cpu(CPU_ARCH, "under the sanitizer".into()));
    }
    match gpu::probe() {
        Ok(machine) => {
            let first = &machine.gpus[0];
            let description = format!("the GPU ({}, sm_{})", first.name, first.arch);
            Ok(Device { on_cpu: false, arch: "native".into(), description })
        }
        Err(reason) if asked == "gpu" => bail!("WARPCC_DEVICE=gpu, but {reason}"),
        Err(reason) => Ok(cpu(CPU_ARCH, reason.to_string())),
    }
}
