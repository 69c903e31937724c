//! `WARPCC_SANITIZE`: printing the sanitizer's reports, telling it what the host does, and failing
//! the process if it found something.

use std::env;
use std::sync::LazyLock;
use std::time::Duration;

use warpcc_abi::{Result, Status, report};
use warpcc_cpu::{Checks, Device};

use super::engine;
use super::scheduler::SCHEDULER;
use crate::os;
use crate::raw::Area;

/// The exit status after a finding, as under ThreadSanitizer.
const FINDING_STATUS: i32 = 66;
/// How long work that the program never waited for gets to end, and so to be checked.
const LAST_CHANCE: Duration = Duration::from_secs(5);

static CHECKS: LazyLock<Result<Checks>> = LazyLock::new(|| {
    let request = env::var_os("WARPCC_SANITIZE").unwrap_or_default();
    let request = request.to_string_lossy();
    request.parse().map_err(|fault| {
        report(format_args!("WARPCC_SANITIZE={request}: {fault}"));
        // A program that ignores errors must not seem to have passed.
        os::stay_loaded();
        os::amend_exit_status(|| Some(1));
        Status::NOT_INITIALIZED
    })
});

/// The checks that the variable asks for.
pub fn checks() -> Result<Checks> {
    *CHECKS
}

pub fn attach(device: &Device) {
    if let Some(sanitizer) = device.sanitizer() {
        sanitizer.listen(|text| report(format_args!("sanitizer: {text}")));
        os::amend_exit_status(conclude);
    }
}

fn conclude() -> Option<i32> {
    let sanitizer = engine().ok()?.sanitizer()?;
    if !sanitizer.while_host_waits(|| SCHEDULER.drain(LAST_CHANCE)) {
        report("sanitizer: note: the program ends while the device still has work");
    }
    let (count, shown) = (sanitizer.count(), sanitizer.reports().len());
    match count {
        0 => return None,
        1 => report("sanitizer: 1 finding"),
        _ if count == shown => report(format_args!("sanitizer: {count} findings")),
        _ => report(format_args!("sanitizer: {count} findings, of which {shown} are shown")),
    }
    Some(FINDING_STATUS)
}

fn sanitized() -> Option<&'static Device> {
    engine().ok().filter(|device| device.sanitizer().is_some())
}

/// Runs `wait`, in which the host waits for the device.
pub fn while_host_waits(wait: impl FnOnce()) {
    match sanitized().and_then(Device::sanitizer) {
        Some(sanitizer) => sanitizer.while_host_waits(wait),
        None => wait(),
    }
}

/// Says that `area` is about to be written, and returns it.
pub fn writing(area: Area) -> Area {
    if let Some(device) = sanitized() {
        area.ranges().for_each(|(start, size)| device.memory().note_write(start, size));
    }
    area
}

/// Copies between two areas of the same extent.
pub fn copy(to: Area, from: Area) {
    if let Some(device) = sanitized() {
        for ((target, size), (source, _)) in to.ranges().zip(from.ranges()) {
            device.memory().note_copy(target, source, size);
        }
    }
    to.copy_from(from);
}
