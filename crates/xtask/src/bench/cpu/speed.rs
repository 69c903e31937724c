//! The speed of native code beside that of OpenMP, PoCL, memory and the interpreter.

use anyhow::Result;

use super::program::{Measurement, Program, side_by_side};
use super::table::{print_figures, print_row};

/// Each streaming workload, with the probe that has the same mix of reads and writes.
const STREAMING: [(&str, &str); 3] = [
    ("copy", "bandwidth_copy"),
    ("triad", "bandwidth_triad"),
    ("triad_strided", "bandwidth_triad"),
];
/// The interpreter would take minutes at the full size.
const INTERPRETER_SCALE: f64 = 0.1;

pub fn beside_others(programs: [&Program; 3], workloads: &[String], scale: f64) -> Result<()> {
    let [_, openmp, _] = programs;
    println!("\n== Milliseconds, our speed over the others', and milliseconds of a first launch");
    print_row("", ["ours", "OpenMP", "PoCL", "/OpenMP", "/PoCL", "our first", "PoCL first"]);
    let (mut over_openmp, mut over_pocl, mut streams) = (Vec::new(), Vec::new(), Vec::new());
    for workload in workloads {
        for row in side_by_side(programs.map(|program| (program, scale)), workload)? {
            let (ours, pocl) = (&row[0], &row[2]);
            let times = row.iter().map(|found| 1e3 * found.seconds);
            let ratios = [row[1].seconds / ours.seconds, pocl.seconds / ours.seconds];
            let firsts = [1e3 * ours.first_seconds, 1e3 * pocl.first_seconds];
            print_figures(&ours.name, times.chain(ratios).chain(firsts));
            over_openmp.push((ours.name.clone(), ratios[0]));
            over_pocl.push((ours.name.clone(), ratios[1]));
            if let Some(&(name, probe)) = STREAMING.iter().find(|(name, _)| *name == ours.name) {
                let most = gigabytes_per_second(&openmp.measure_one(probe, scale)?);
                streams.push((name, gigabytes_per_second(ours), most));
            }
        }
    }
    print_summary("over OpenMP", &over_openmp);
    print_summary("over PoCL", &over_pocl);

    if !streams.is_empty() {
        println!("\n== Streaming, in GB/s");
        print_row("", ["ours", "probe", "percent"]);
    }
    for (name, ours, most) in streams {
        print_figures(name, [ours, most, 100.0 * ours / most]);
    }
    Ok(())
}

pub fn beside_interpreter(native: &Program, workloads: &[String], scale: f64) -> Result<()> {
    let interpreted = native.clone().with("WARPCC_CPU", "interpret");
    let scale = scale * INTERPRETER_SCALE;
    println!("\n== Milliseconds at {INTERPRETER_SCALE} times the size, and native code's speed-up");
    print_row("", ["native", "interpreter", "speed-up"]);
    let mut ratios = Vec::new();
    for workload in workloads {
        for row in side_by_side([(native, scale), (&interpreted, scale)], workload)? {
            let (fast, slow) = (row[0].seconds, row[1].seconds);
            print_figures(&row[0].name, [1e3 * fast, 1e3 * slow, slow / fast]);
            ratios.push((row[0].name.clone(), slow / fast));
        }
    }
    print_summary("over the interpreter", &ratios);
    Ok(())
}

/// A streaming workload reads or writes each byte of its buffers once.
fn gigabytes_per_second(stream: &Measurement) -> f64 {
    stream.buffer_bytes / stream.seconds / 1e9
}

fn print_summary(label: &str, ratios: &[(String, f64)]) {
    let logarithms: f64 = ratios.iter().map(|(_, ratio)| ratio.ln()).sum();
    let mean = (logarithms / ratios.len() as f64).exp();
    if let Some((name, least)) = ratios.iter().min_by(|left, right| left.1.total_cmp(&right.1)) {
        println!("Speed {label}: geometric mean {mean:.3}, least {least:.3} ({name})");
    }
}
