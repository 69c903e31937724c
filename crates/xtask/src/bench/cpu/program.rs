//! Runs one version of the benchmark, and reads what it prints.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::Run;

#[derive(Clone)]
pub struct Program {
    path: PathBuf,
    rounds: usize,
    environment: Vec<(&'static str, OsString)>,
}

/// One line of a program's output.
pub struct Measurement {
    pub name: String,
    pub seconds: f64,
    pub first_seconds: f64,
    pub buffer_bytes: f64,
    pub peak_kib: f64,
}

impl Program {
    pub fn new(path: PathBuf, rounds: usize) -> Self {
        Self { path, rounds, environment: Vec::new() }
    }

    /// Sets an environment variable, over any earlier setting.
    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    /// Runs the workloads whose names start with `prefix`, in order of name. A wrong output fails.
    pub fn measure(&self, prefix: &str, scale: f64) -> Result<Vec<Measurement>> {
        let mut command = Command::new(&self.path);
        command.envs(self.environment.iter().cloned()).stderr(Stdio::inherit());
        command.args(["--scale", &scale.to_string(), "--repeat", &self.rounds.to_string(), prefix]);
        let mut found: Vec<_> = command.read()?.lines().map(parse).collect::<Result<_>>()?;
        found.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(found)
    }

    pub fn measure_one(&self, name: &str, scale: f64) -> Result<Measurement> {
        let found = self.measure(name, scale)?.into_iter().find(|found| found.name == name);
        found.with_context(|| format!("{} has no workload {name}", self.path.display()))
    }
}

/// Runs each program in turn at its scale, and gives a row for each workload.
pub fn side_by_side<const N: usize>(
    runs: [(&Program, f64); N],
    prefix: &str,
) -> Result<Vec<Vec<Measurement>>> {
    let mut rows: Vec<Vec<Measurement>> = Vec::new();
    for (program, scale) in runs {
        for found in program.measure(prefix, scale)? {
            match rows.iter_mut().find(|row| row[0].name == found.name) {
                Some(row) => row.push(found),
                None => rows.push(vec![found]),
            }
        }
    }
    for row in &rows {
        ensure!(row.len() == N, "a version lacks the workload {}", row[0].name);
    }
    Ok(rows)
}

fn parse(line: &str) -> Result<Measurement> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [name, seconds, first_seconds, buffer_bytes, peak_kib] = words[..] else {
        bail!("this is not a measurement: {line}");
    };
    let number = |word: &str| word.parse().with_context(|| format!("cannot read: {line}"));
    Ok(Measurement {
        name: name.to_owned(),
        seconds: number(seconds)?,
        first_seconds: number(first_seconds)?,
        buffer_bytes: number(buffer_bytes)?,
        peak_kib: number(peak_kib)?,
    })
}
