//! The cases of `warpcc-cases` against what the GPU computed.
//!
//! Clang takes minutes over all of them, so the ordinary test takes a sample.

use rayon::prelude::*;
use warpcc_cases::{Case, INPUTS, Recording};
use warpcc_cpu::native::{InstructionSet, NativeConfig};
use warpcc_cpu::{Config, Device};

use crate::cases::run;

/// A device for each instruction set that this processor has.
fn devices() -> Vec<Device> {
    let best = NativeConfig::default().instruction_set;
    let device = |instruction_set| {
        let native =
            NativeConfig { engine: crate::ENGINE, instruction_set, ..NativeConfig::default() };
        Device::new(Config { workers: 1, native, ..Config::default() })
    };
    InstructionSet::ALL.into_iter().filter(|&it| it <= best).map(device).collect()
}

/// Which NaN comes out of an operation with an `f64` is up to Clang.
fn differs_in_payload(case: &Case, ours: u64, theirs: u64) -> bool {
    let is_nan = |bits| f64::from_bits(bits).is_nan();
    case.name.contains(".f64") && is_nan(ours) && is_nan(theirs)
}

fn check(device: &Device, case: &Case, recording: &Recording) -> Result<(), String> {
    let name = format!("{} for {}", case.name, device.config().native.instruction_set.name());
    let mut output = run(device, case).map_err(|error| format!("{name}: {error}"))?;
    if recording.check(case, &output).is_ok() {
        return Ok(());
    }
    // The interpreter gives the recorded results, which are known only by their digest.
    let expected = run(&Device::new(Config::default()), case).map_err(|error| error.to_string())?;
    for (ours, &theirs) in output.iter_mut().zip(&expected) {
        if differs_in_payload(case, *ours, theirs) {
            *ours = theirs;
        }
    }
    recording.check(case, &output).map_err(|message| {
        let thread = output.iter().zip(&expected).position(|(a, b)| a != b).unwrap_or(0);
        let (input, ours, theirs) = (case.input(), output[thread], expected[thread]);
        let input = &input[thread * INPUTS..][..INPUTS];
        format!("{message}\n  {name} of {input:x?} is {ours:#x}, interpreted {theirs:#x}")
    })
}

fn check_all<'a>(pairs: impl Iterator<Item = (&'a Device, &'a Case)>) {
    let (pairs, recording) = (pairs.collect::<Vec<_>>(), Recording::sm_90());
    let failure = |&(device, case): &(_, _)| check(device, case, &recording).err();
    let failures: Vec<_> = pairs.par_iter().filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{}\n{} of {} failed",
        failures.join("\n"),
        failures.len(),
        pairs.len()
    );
    println!("{} cases give the recorded results", pairs.len());
}

#[test]
fn a_sample_of_the_cases_gives_the_recorded_results() {
    let (devices, cases) = (devices(), warpcc_cases::all());
    check_all(devices.iter().cycle().zip(cases.iter().step_by(11)));
}

#[test]
#[ignore = "it takes minutes; `cargo xtask native` runs it"]
fn every_case_gives_the_recorded_result_with_every_instruction_set() {
    let (devices, cases) = (devices(), warpcc_cases::all());
    check_all(devices.iter().flat_map(|device| cases.iter().map(move |case| (device, case))));
}
