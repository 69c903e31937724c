//! The faults that are planted in `tests/sanitizer`, and what a report must say of each.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use crate::repository;

/// Each check has a source file of its name.
pub const CHECKS: [&str; 4] = ["memory", "race", "init", "sync"];

/// A `CASE` of a source file.
#[derive(Debug)]
pub struct Fault {
    pub name: String,
    /// How the report begins.
    pub title: String,
    /// The lines that the report must name.
    pub lines: BTreeSet<usize>,
}

pub fn folder() -> PathBuf {
    repository().join("tests/sanitizer")
}

pub fn source(check: &str) -> PathBuf {
    folder().join(check).with_extension("cu")
}

/// compute-sanitizer's verdicts: on each line a check, a case, and what its tool made of the fault
/// and of the mended twin.
pub fn recording() -> PathBuf {
    folder().join("h100.txt")
}

pub fn faults(check: &str) -> io::Result<Vec<Fault>> {
    let text = fs::read_to_string(source(check))?;
    let names = text.lines().filter_map(|line| line.strip_prefix("CASE(")?.split(')').next());
    let fault = |name: &str| {
        let mut fault = Fault { name: name.into(), title: String::new(), lines: BTreeSet::new() };
        for (number, line) in (1..).zip(text.lines()) {
            let comment = line.split_once("//").map_or("", |(_, comment)| comment);
            if let Some((_, rest)) = comment.split_once(&format!("[{name}]")) {
                fault.lines.insert(number);
                fault.title += rest.split('[').next().unwrap_or_default().trim();
            }
        }
        fault
    };
    Ok(names.map(fault).collect())
}
