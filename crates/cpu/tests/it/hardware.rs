//! Every case of `warpcc-cases` against what the GPU computed.

use warpcc_cases::Recording;

use crate::cases::{run, run_as};

#[test]
fn every_case_gives_the_recorded_result() {
    let (device, recording, cases) = (crate::device(), Recording::sm_90(), warpcc_cases::all());
    let check = |case| match run(&device, case) {
        Ok(output) => recording.check(case, &output).err(),
        Err(error) => Some(format!("{}: {error}", case.name)),
    };
    let failures: Vec<_> = cases.iter().filter_map(check).collect();
    assert!(
        failures.is_empty(),
        "{}\n{} of {} failed",
        failures.join("\n"),
        failures.len(),
        cases.len()
    );
}

#[test]
fn the_recording_notices_a_wrong_result() {
    let (device, recording, cases) = (crate::device(), Recording::sm_90(), warpcc_cases::all());
    for (name, error) in [("fma.rz.f32", 1), ("ex2.approx.f32", 16)] {
        let case = cases.iter().find(|case| case.name == name).unwrap();
        let mut output = run(&device, case).unwrap();
        output[200] ^= error;
        assert!(recording.check(case, &output).is_err(), "{name}");
    }
}

#[test]
fn lowered_cases_give_the_result_of_the_original() {
    let (device, recording) = (crate::device(), Recording::sm_90());
    let (mut rewritten, mut failures) = (0, Vec::new());
    for case in warpcc_cases::all() {
        for ptx in case.lowered_modules() {
            rewritten += 1;
            let output = run_as(&device, &case, &ptx).map_err(|it| format!("{}: {it}", case.name));
            failures.extend(output.and_then(|output| recording.check(&case, &output)).err());
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(rewritten > 100, "only {rewritten} were rewritten");
}
